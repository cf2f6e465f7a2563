import pillow_heif

from texsense.vision.decoding.raster import Raster, Request


def read(request: Request) -> Raster:
    """libheif applies the container's rotation. EXIF only repeats it, so it is left alone."""
    file = pillow_heif.open_heif(request.stream, convert_hdr_to_8bit=True)
    request.admit(file.size[0] * file.size[1])
    image = file.to_pillow()
    if image.mode == "RGBa":
        image = image.convert("RGBA")
    return Raster(image, image.size, file.info.get("icc_profile"))
