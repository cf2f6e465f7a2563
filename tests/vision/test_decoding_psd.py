import struct
from io import BytesIO

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from texsense.vision.decoding import UnreadableImage, decode

PLANES = np.random.default_rng(0).integers(0, 256, (3, 5, 7), np.uint8)
PIXELS = PLANES.transpose(1, 2, 0)


def section(data):
    return struct.pack(">I", len(data)) + data


def resource(number, data):
    return b"8BIM" + struct.pack(">H2x", number) + section(data) + bytes(len(data) % 2)


def psd(planes, *, mode=3, packed=False, resources=b"", layers=b""):
    head = struct.pack(">4sH6xHIIHH", b"8BPS", 1, *planes.shape, planes.itemsize * 8, mode)
    rows = [row.astype(row.dtype.newbyteorder(">")).tobytes() for plane in planes for row in plane]
    if packed:
        rows = [imagecodecs.packbits_encode(row) for row in rows]
        rows.insert(0, np.array([len(row) for row in rows], ">u2").tobytes())
    sections = section(b"") + section(resources) + section(layers)
    return head + sections + struct.pack(">H", packed) + b"".join(rows)


@pytest.mark.parametrize("packed", [False, True])
def test_8_and_16_bits(packed):
    data = psd(PLANES, packed=packed, resources=resource(1000, b"odd"))
    assert np.array_equal(Image.open(BytesIO(data)), PIXELS)
    assert np.array_equal(decode(data).image, PIXELS)
    assert np.array_equal(decode(psd(PLANES.astype("u2") * 257, packed=packed)).image, PIXELS)


def test_other_modes_and_depths():
    assert np.array_equal(decode(psd(PLANES[:1], mode=1)).image, PIXELS[..., [0, 0, 0]])
    no_black = np.full_like(PLANES[:1], 255)
    assert np.array_equal(decode(psd(np.vstack([PLANES, no_black]), mode=4)).image, PIXELS)
    assert decode(psd(np.full((3, 1, 1), 0.5, "f4"))).image.getpixel((0, 0)) == (188, 188, 188)


def test_the_profile_is_converted():
    planes = np.array([150, 100, 50], "u1").reshape(3, 1, 1)
    data = psd(planes, resources=resource(1039, imagecodecs.cms_profile("adobergb")))
    assert decode(data).image.getpixel((0, 0)) == pytest.approx((167, 100, 42), abs=2)


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        (b"", (255, 127, 127)),
        (section(struct.pack(">h", 1)) + section(b""), (255, 127, 127)),
        (section(struct.pack(">h", -1)) + section(b""), (192, 64, 64)),
        (section(b"") * 2 + b"8BIMMt16" + section(b""), (192, 64, 64)),
    ],
)
def test_a_fourth_channel_is_transparency_only_when_marked(layers, expected):
    half_red_on_white = np.array([255, 127, 127, 128], "u1").reshape(4, 1, 1)
    assert decode(psd(half_red_on_white, layers=layers)).image.getpixel((0, 0)) == expected


def test_refusals_name_the_cause():
    with pytest.raises(UnreadableImage, match="Maximize Compatibility"):
        decode(psd(PLANES, resources=resource(1057, b"\0\0\0\1\0")))
    with pytest.raises(UnreadableImage, match="unsupported"):
        decode(psd(PLANES, mode=9))
    data = psd(PLANES, packed=True)
    for length in range(6, len(data)):
        with pytest.raises(UnreadableImage, match="truncated"):
            decode(data[:length])
