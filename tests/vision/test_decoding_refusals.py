"""Bad files, limits, and telling images from other files."""

import struct
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import imagecodecs
import numpy as np
import OpenEXR
import pillow_heif
import pytest
import tifffile
from PIL import Image

from texsense.vision.decoding import MAX_PIXELS, UnreadableImage, decode, decoder, looks_like_image

NOISE = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)
KINDS = ["jpeg", "png", "png16", "webp", "tiff", "lzw", "avif", "heic", "bmp", "tga", "gif", "psd"]


def sample(kind):
    buffer = BytesIO()
    if kind == "png16":
        buffer.write(imagecodecs.png_encode(NOISE.astype("u2") * 257))
    elif kind == "lzw":
        tifffile.imwrite(buffer, NOISE / 255, photometric="rgb", compression="lzw", tile=(16, 16))
    elif kind == "heic":
        pillow_heif.encode("RGB", (32, 32), NOISE.tobytes(), buffer)
    elif kind == "psd":
        buffer.write(struct.pack(">4sH6xHIIHH14x", b"8BPS", 1, 3, 32, 32, 8, 3) + NOISE.tobytes())
    elif kind == "exr":
        OpenEXR.File({}, {"RGB": (NOISE / 255).astype("f2")}).write(buffer)
    else:
        Image.fromarray(NOISE).save(buffer, kind)
    return buffer.getvalue()


def claiming(kind, side):
    """A small file whose header claims to be `side` pixels square."""
    data = bytearray(sample(kind))
    if kind == "png":
        struct.pack_into(">II", data, 16, side, side)
        struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    elif kind == "tiff":
        for tag in (256, 257):
            struct.pack_into("<I", data, data.index(struct.pack("<HHI", tag, 4, 1)) + 8, side)
    elif kind == "jpeg":
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, side, side)
    elif kind == "exr":
        struct.pack_into("<ii", data, data.index(b"dataWindow") + 29, side - 1, side - 1)
        data += bytes(8 * side)
    else:
        layout, offset = {"bmp": ("<II", 18), "psd": (">II", 14), "tga": ("<HH", 12)}[kind]
        struct.pack_into(layout, data, offset, side, side)
    return bytes(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "not an image"),
        (b"%!PS-Adobe-3.0 EPSF-3.0", "PostScript is an unsupported format"),
        (b"DDS |\0\0\0", "DDS is an unsupported format"),
    ],
)
def test_the_cause_is_named(data, cause):
    with pytest.raises(UnreadableImage, match=cause):
        decode(data)


def test_a_missing_file(tmp_path):
    with pytest.raises(UnreadableImage, match="No such file"):
        decode(tmp_path / "gone.png")


@pytest.mark.parametrize("kind", [*KINDS, "exr"])
def test_truncated_files_are_refused_in_silence(kind, capfd):
    data = sample(kind)
    assert decode(data).width == 32
    with pytest.raises(UnreadableImage, match="truncated"):
        decode(data[: len(data) * 3 // 4])
    assert capfd.readouterr() == ("", "")


@pytest.mark.filterwarnings("ignore:::PIL.Image")  # pytest drops the decoder's own filter.
@pytest.mark.parametrize("kind", ["png", "jpeg", "tiff", "bmp", "tga", "psd", "exr"])
@pytest.mark.parametrize("side", [16385, 40000])
def test_the_pixel_limit_is_read_from_the_header(kind, side):
    with pytest.raises(UnreadableImage, match=f"limit of {MAX_PIXELS:,}"):
        decode(claiming(kind, side))


def test_a_16k_texture_is_within_the_limit():
    buffer = BytesIO()
    Image.new("L", (16384, 16384), 77).save(buffer, "jpeg")
    picture = decode(buffer, min_side=256)
    assert (picture.width, picture.image.size) == (16384, (256, 256))
    assert picture.image.getpixel((9, 9)) == (77, 77, 77)


def test_large_images_take_turns_even_after_a_failure(monkeypatch):
    alone = threading.Lock()
    develop = decoder._develop

    def develop_alone(*arguments):
        assert alone.acquire(blocking=False)
        time.sleep(0.01)
        alone.release()
        return develop(*arguments)

    monkeypatch.setattr(decoder, "_LARGE_PIXELS", 100)
    monkeypatch.setattr(decoder, "_develop", develop_alone)
    with pytest.raises(UnreadableImage):
        decode(sample("png")[:500])
    with ThreadPoolExecutor(4) as pool:
        assert [picture.width for picture in pool.map(decode, [sample("png")] * 8)] == [32] * 8


@pytest.mark.parametrize("kind", [*KINDS, "exr"])
def test_corruption_gives_a_picture_or_a_refusal(kind, capfd, caplog):
    rng = np.random.default_rng(2)
    original = np.frombuffer(sample(kind), np.uint8)
    for _ in range(4 if kind == "exr" else 100):
        data = original.copy()
        spots = rng.integers(0, min(len(data), rng.choice([60, 400, 10**6])), rng.integers(1, 5))
        data[spots] = rng.integers(0, 256, len(spots))
        try:
            picture = decode(data.tobytes(), min_side=16)
        except UnreadableImage:
            continue
        assert np.asarray(picture.image).shape == (*picture.image.size[::-1], 3)
    assert capfd.readouterr() == ("", "")
    assert not caplog.records


@pytest.mark.parametrize("kind", [*KINDS, "exr"])
def test_images_are_known_by_content(kind):
    assert looks_like_image(sample(kind)[:64], "download")


@pytest.mark.parametrize(
    ("head", "name", "expected"),
    [
        (b"BLENDER-v300" + bytes(52), "scene.blend", False),
        (b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom" + bytes(40), "clip.mp4", False),
        (b"BMW paint, rated by three observers", "notes.txt", False),
        (b"\0\0\0\1Bud1" + bytes(56), ".DS_Store", False),
        (bytes(64), "zeros.bin", False),
        (b"", "empty.JPG", True),
        (b"#?RADIANCE\n", "sky.hdr", True),
    ],
)
def test_other_files_are_passed_over_unless_they_deserve_a_reason(head, name, expected):
    assert looks_like_image(head, name) == expected
