"""More than 8 bits: PNG, TIFF and EXR."""

from io import BytesIO

import imagecodecs
import numpy as np
import OpenEXR
import pytest
import tifffile

from texsense.vision.decoding import UnreadableImage, decode

RAMP = np.tile(np.arange(256), (16, 1))
COLOURS = np.dstack([RAMP, 255 - RAMP, RAMP // 2])
LIGHT = np.where(RAMP <= 10, RAMP / 255 / 12.92, ((RAMP / 255 + 0.055) / 1.055) ** 2.4)
LINEAR_PROFILE = imagecodecs.cms_profile(
    "rgb", whitepoint=(0.3127, 0.329, 1), primaries=(0.64, 0.33, 0.3, 0.6, 0.15, 0.06), gamma=1.0
)


def tiff(pixels, **options):
    buffer = BytesIO()
    options.setdefault("photometric", "rgb" if pixels.ndim == 3 else "minisblack")
    tifffile.imwrite(buffer, pixels, **options)
    return buffer.getvalue()


def png(pixels):
    return bytes(imagecodecs.png_encode(pixels))


@pytest.fixture
def exr(tmp_path):
    def write(channels, dtype="f4", **header):
        planes = {name: np.full(RAMP.shape, plane, dtype) for name, plane in channels.items()}
        OpenEXR.File(header, planes).write(str(tmp_path / "a.exr"))
        return tmp_path / "a.exr"

    return write


def assert_shows(source, expected, tolerance=0):
    pixels = np.asarray(decode(source).image, int)
    expected = np.asarray(expected)
    assert np.abs(pixels - (expected[..., None] if expected.ndim == 2 else expected)).max() <= (
        tolerance
    )


@pytest.mark.parametrize("write", [png, tiff])
@pytest.mark.parametrize("bits", [8, 10, 12, 16])
@pytest.mark.parametrize("pixels", [RAMP, COLOURS], ids=["grey", "rgb"])
def test_16_bit_files_show_the_depth_they_hold(write, bits, pixels):
    assert_shows(write(np.round(pixels / 255 * (2**bits - 1)).astype("u2")), pixels)


def test_a_dark_16_bit_image_stays_dark():
    dark = RAMP // 20
    assert_shows(png((dark * 257).astype("u2")), dark)
    profile = imagecodecs.cms_profile("srgb")
    assert_shows(tiff(np.full((4, 4, 3), 2571, "u2"), iccprofile=profile), 10)


@pytest.mark.parametrize("channels", [1, 3])
def test_hidden_colour_does_not_set_the_depth(channels):
    pixels = np.dstack([RAMP * 16] * channels + [np.full_like(RAMP, 65535)]).astype("u2")
    pixels[0] = [65535] * channels + [0]
    expected = RAMP.copy()
    expected[0] = 128
    assert_shows(png(pixels), expected, 1)


@pytest.mark.parametrize(
    "options",
    [
        {"byteorder": ">"},
        {"bigtiff": True},
        {"compression": "lzw", "predictor": True},
        {"compression": "deflate", "tile": (16, 16)},
        {"photometric": "minisblack", "planarconfig": "contig"},
    ],
    ids=str,
)
@pytest.mark.parametrize(
    ("dtype", "white"), [("u1", 255), ("u2", 65535), ("u4", 2**32 - 1), ("f2", 1), ("f4", 1)]
)
def test_tiff_layouts(options, dtype, white):
    assert_shows(tiff((COLOURS * (white / 255)).astype(dtype), **options), COLOURS)


def test_kinds_of_tiff():
    colours, ramp = COLOURS.astype("u1"), RAMP.astype("u1")
    assert_shows(tiff(colours.transpose(2, 0, 1), planarconfig="separate"), COLOURS)
    assert_shows(tiff(ramp, photometric="miniswhite"), 255 - RAMP)
    assert_shows(tiff(RAMP > 99, photometric="miniswhite"), (RAMP <= 99) * 255)
    assert_shows(tiff(colours, compression="jpeg"), COLOURS, 4)
    palette = (COLOURS[0].T * 257).astype("u2")
    assert_shows(tiff(ramp, photometric="palette", colormap=palette), COLOURS)
    inks = (np.dstack([255 - COLOURS, RAMP * 0]) * 257).astype("u2")
    assert_shows(tiff(inks, photometric="separated"), COLOURS)


def test_extra_tiff_channels():
    pixels = np.full((4, 4, 4), (128, 0, 0, 128), "u1")
    assert_shows(tiff(pixels, extrasamples=["assocalpha"]), (192, 64, 64))
    assert_shows(tiff(pixels, extrasamples=["unassalpha"]), (128, 64, 64))
    assert_shows(tiff(pixels, extrasamples=["unspecified"]), (128, 0, 0))


@pytest.mark.parametrize(
    "heights",
    [
        (RAMP * 7.3 + 1200).astype("f4"),
        (RAMP / 10_000 - 0.01).astype("f8"),
        (RAMP * 10 - 400).astype("i2"),
        (RAMP * 1000 + 5).astype("i4"),
    ],
    ids=["metres", "about zero", "int16", "int32"],
)
def test_heights_are_stretched(heights):
    assert_shows(tiff(heights), RAMP)


def test_gaps_in_heights_do_not_flatten_the_rest():
    heights = (RAMP + 500.5).astype("f4")
    heights[:4] = np.array([[np.nan], [-np.inf], [-3.4e38], [np.inf]])
    expected = RAMP.copy()
    expected[:4] = [[0], [0], [0], [255]]
    assert_shows(tiff(heights), expected)


def test_floats_without_a_range():
    assert_shows(tiff(np.full((4, 4), 37.5, "f4")), 128)
    assert_shows(tiff(np.full((4, 4), np.nan, "f4")), 0)
    assert_shows(tiff((RAMP // 2 + 50).astype("f4")), RAMP // 2 + 50)


def test_signed_normals_centre_on_grey():
    assert_shows(tiff((COLOURS / 127.5 - 1).astype("f4")), COLOURS)


def test_a_linear_profile_keeps_the_shadows():
    assert_shows(tiff(np.dstack([LIGHT] * 3).astype("f4"), iccprofile=LINEAR_PROFILE), RAMP)


def test_rows_meet_across_strips():
    pixels = np.random.default_rng(0).integers(0, 256, (700, 500, 3))
    assert_shows(tiff((pixels * 257).astype("u2")), pixels)


def test_unsupported_tiffs_are_named():
    with pytest.raises(UnreadableImage, match="CIELAB"):
        decode(tiff(COLOURS.astype("u1"), photometric="cielab"))
    with pytest.raises(UnreadableImage, match="Camera raw"):
        decode(tiff(COLOURS.astype("u1"), extratags=[(50706, "B", 4, (1, 4, 0, 0), True)]))


def test_exr_light_becomes_srgb(exr):
    channels = {"R": LIGHT, "G": LIGHT[:, ::-1], "B": 0, "A": 0, "Z": 99}
    assert_shows(exr(channels, "f2"), np.dstack([RAMP, 255 - RAMP, RAMP * 0]))
    assert_shows(exr({"Y": LIGHT}), RAMP)


def test_exr_heights_are_stretched(exr):
    assert_shows(exr({"height": RAMP / 10 - 3}), RAMP)


def test_bright_exr_is_exposed_down_but_a_glint_is_clipped(exr):
    red = np.minimum(LIGHT / LIGHT[0, 200], 1) * 8
    red[0, :3] = 5000, np.inf, np.nan
    pixels = np.asarray(decode(exr({"R": red, "G": 8 * LIGHT[0, 100], "B": 0})).image)
    assert pixels[0, :3].tolist() == [[255, 100, 0], [255, 100, 0], [0, 100, 0]]


def test_exr_render_layers_and_premultiplied_alpha(exr):
    channels = {f"View.Albedo.{letter}": 0.1 for letter in "RGB"}
    channels |= {f"View.Combined.{c}": v for c, v in zip("RGBA", (0.5, 0, 0, 0.5), strict=True)}
    assert_shows(exr(channels), (192, 64, 64))


def test_exr_primaries_are_converted(exr):
    # By the published ACEScg matrix, (0.3, 0.2, 0.1) is (0.379, 0.188, 0.082) in linear sRGB.
    aces = (0.713, 0.293, 0.165, 0.830, 0.128, 0.044, 0.32168, 0.33767)
    assert_shows(exr({"R": 0.3, "G": 0.2, "B": 0.1}, chromaticities=aces), (165, 120, 81), 1)
