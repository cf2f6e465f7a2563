"""The everyday formats: colour, orientation, transparency and reduction."""

import struct
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import imagecodecs
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, ImageOps

from texsense.vision.decoding import decode

QUARTERS = np.array([[(200, 40, 40), (40, 200, 40)], [(40, 40, 200), (220, 220, 220)]], np.uint8)
CHART = QUARTERS.repeat(32, axis=0).repeat(48, axis=1)
ADOBE_RGB = imagecodecs.cms_profile("adobergb")


def save(pixels, file_format, **options):
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    buffer = BytesIO()
    if file_format == "heic":
        pillow_heif.from_pillow(image).save(buffer, **options)
    else:
        image.save(buffer, file_format, **options)
    return buffer.getvalue()


def quarters(image):
    pixels = np.asarray(image, int)
    height, width, _ = pixels.shape
    return pixels[height // 4 :: height // 2, width // 4 :: width // 2]


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags


@pytest.mark.parametrize(
    "file_format", ["jpeg", "png", "webp", "tiff", "avif", "heic", "bmp", "tga", "gif"]
)
def test_every_format_gives_the_same_colours(file_format):
    picture = decode(save(CHART, file_format))
    assert (picture.format, picture.width, picture.height) == (file_format, 96, 64)
    assert (type(picture.image), picture.image.mode) == (Image.Image, "RGB")
    assert picture.plain == (file_format in ("jpeg", "png", "webp"))
    assert quarters(picture.image) == pytest.approx(QUARTERS, abs=4)


def test_bytes_paths_and_streams_agree(tmp_path):
    data = save(CHART, "webp", lossless=True)
    path = tmp_path / "misnamed.jpg"
    path.write_bytes(data)
    stream = BytesIO(data)
    stream.read(10)
    for source in (data, path, stream):
        assert np.array_equal(decode(source).image, CHART)
    assert not stream.closed


@pytest.mark.parametrize("file_format", ["jpeg", "png", "webp", "tiff", "avif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pictures_come_upright(file_format, orientation):
    reference = ImageOps.exif_transpose(
        Image.open(BytesIO(save(CHART, "png", exif=exif(orientation))))
    )
    picture = decode(save(CHART, file_format, exif=exif(orientation)))
    assert (picture.width, picture.height) == picture.image.size == reference.size
    assert quarters(picture.image) == pytest.approx(quarters(reference), abs=4)
    assert not (picture.plain and orientation > 1)
    assert picture.image.info == {}


def test_heic_is_turned_once():
    buffer = BytesIO()
    pillow_heif.encode("RGB", (96, 64), CHART.tobytes(), buffer, exif=exif(6).tobytes())
    picture = decode(buffer)
    assert (picture.width, picture.height) == (64, 96)
    assert quarters(picture.image) == pytest.approx(np.rot90(QUARTERS, -1), abs=4)


def test_ten_bit_heic():
    buffer = BytesIO()
    pillow_heif.encode("RGB;16", (96, 64), (CHART.astype("<u2") * 257).tobytes(), buffer)
    assert pillow_heif.open_heif(buffer).info["bit_depth"] == 10
    assert quarters(decode(buffer).image) == pytest.approx(QUARTERS, abs=4)


def test_broken_metadata_does_not_fail_the_image():
    picture = decode(save(CHART, "png", exif=b"Exif\0\0nonsense", icc_profile=b"nonsense"))
    assert np.array_equal(picture.image, CHART)


@pytest.mark.parametrize("file_format", ["gif", "png", "webp", "mpo", "tiff"])
def test_the_first_frame_is_taken(file_format):
    later = Image.fromarray(255 - CHART)
    picture = decode(save(CHART, file_format, save_all=True, append_images=[later]))
    assert quarters(picture.image) == pytest.approx(QUARTERS, abs=4)
    assert not picture.plain


@pytest.mark.parametrize("file_format", ["jpeg", "tiff"])
def test_cmyk_without_a_profile(file_format):
    picture = decode(save(Image.new("CMYK", (8, 8), (0, 255, 255, 0)), file_format))
    assert picture.image.getpixel((4, 4)) == (255, 0, 0)
    assert not picture.plain


def test_cmyk_goes_through_its_profile():
    # A press on which cyan alone prints L* 50, the grey that sRGB calls 119.
    ramp = bytes(range(256))
    table = b"mft1" + bytes(4) + bytes([4, 3, 2, 0]) + (np.eye(3) * 65536).astype(">i4").tobytes()
    lightness = [255, *[0] * 7, 128, *[0] * 7]
    table += ramp * 4 + b"".join(bytes([level, 128, 128]) for level in lightness) + ramp * 3
    header = struct.pack(">I4xI12s12x4s", 144 + len(table), 0x02100000, b"prtrCMYKLab ", b"acsp")
    profile = header.ljust(128, b"\0") + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table
    data = save(Image.new("CMYK", (8, 8), (255, 0, 0, 0)), "jpeg", icc_profile=profile)
    assert decode(data).image.getpixel((4, 4)) == pytest.approx((119, 119, 119), abs=2)


@pytest.mark.parametrize("file_format", ["jpeg", "png", "webp", "tiff", "avif", "heic"])
def test_a_profile_is_converted(file_format):
    # By the published matrices, Adobe RGB (150, 100, 50) is sRGB (167, 100, 42).
    flat = Image.new("RGB", (32, 32), (150, 100, 50))
    picture = decode(save(flat, file_format, icc_profile=ADOBE_RGB))
    assert picture.image.getpixel((9, 9)) == pytest.approx((167, 100, 42), abs=3)
    assert not picture.plain


def test_a_grey_profile_is_converted():
    profile = imagecodecs.cms_profile("gray", gamma=1.0)
    picture = decode(save(Image.new("L", (8, 8), 128), "png", icc_profile=profile))
    assert picture.image.getpixel((0, 0)) == pytest.approx((188, 188, 188), abs=1)


def test_an_srgb_profile_changes_nothing():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    picture = decode(save(CHART, "png", icc_profile=profile))
    assert np.array_equal(picture.image, CHART)
    assert picture.plain


@pytest.mark.parametrize("file_format", ["png", "tiff", "tga"])
@pytest.mark.parametrize("profile", [None, ADOBE_RGB], ids=["srgb", "adobe"])
@pytest.mark.parametrize("min_side", [None, 10])
def test_hidden_colour_never_shows(file_format, profile, min_side):
    rng = np.random.default_rng(0)
    first = rng.integers(0, 256, (40, 40, 4), np.uint8)
    hidden = rng.random((40, 40)) < 0.5
    hidden[:8, :8] = True
    first[hidden, 3] = 0
    second = first.copy()
    second[hidden, :3] = 255
    a, b = (
        decode(save(pixels, file_format, icc_profile=profile), min_side=min_side)
        for pixels in (first, second)
    )
    assert a.image == b.image
    assert a.image.getpixel((0, 0)) == (128, 128, 128)
    assert not a.plain


@pytest.mark.parametrize(
    ("mode", "colour", "options", "expected"),
    [
        ("RGBA", (255, 0, 0, 128), {}, (192, 64, 64)),
        ("RGBA", (255, 0, 0, 0), {}, (128, 128, 128)),
        ("LA", (255, 128), {}, (192, 192, 192)),
        ("RGB", (1, 2, 3), {"transparency": (1, 2, 3)}, (128, 128, 128)),
        ("L", 7, {"transparency": 7}, (128, 128, 128)),
        ("I;16", 40000, {"transparency": 40000}, (128, 128, 128)),
        ("P", (255, 0, 0), {}, (255, 0, 0)),
        ("P", (255, 0, 0), {"transparency": 0}, (128, 128, 128)),
        ("P", (255, 0, 0), {"transparency": b"\x80"}, (192, 64, 64)),
        ("1", 1, {}, (255, 255, 255)),
    ],
)
def test_kinds_of_png(mode, colour, options, expected):
    picture = decode(save(Image.new(mode, (4, 4), colour), "png", **options))
    assert picture.image.getpixel((1, 1)) == expected


def test_all_zero_alpha_is_padding_in_tga_and_bmp():
    assert np.array_equal(decode(save(np.dstack([CHART, CHART[..., 0] * 0]), "tga")).image, CHART)
    info = struct.pack("<IiiHHI20x4I", 56, 1, 1, 1, 32, 3, 0xFF0000, 0xFF00, 0xFF, 0xFF000000)
    bmp = b"BM" + struct.pack("<I4xI", 74, 70) + info + bytes([30, 20, 10, 0])
    assert decode(bmp).image.getpixel((0, 0)) == (10, 20, 30)


@pytest.mark.parametrize("file_format", ["jpeg", "png"])
def test_reduction_keeps_the_shorter_side(file_format):
    rng = np.random.default_rng(1)
    for width, height, min_side in rng.integers(1, (400, 400, 120), (60, 3)).tolist():
        data = save(Image.new("RGB", (width, height), (90, 90, 90)), file_format, progressive=True)
        picture = decode(data, min_side=min_side)
        assert (picture.width, picture.height) == (width, height)
        assert min(width, height, min_side) <= min(picture.image.size) <= min(width, height)
        assert min(picture.image.size) <= 2 * min_side
        assert picture.image.getextrema() == ((90, 90),) * 3


def test_threads_get_the_same_pixels():
    files = [save(CHART, name, icc_profile=ADOBE_RGB) for name in ("jpeg", "png", "tiff")] * 20
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(decode, files)) == [decode(data) for data in files]
