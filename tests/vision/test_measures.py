import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage, signal, stats

from benchmarks import prior_patterns as patterns
from texsense.vision.measures import MEASURE_NAMES, measure, planes
from texsense.vision.measures.repetition import autocorrelation
from texsense.vision.measures.structure import gradients

GREY = np.random.default_rng(0).uniform(0, 255, (32, 32)).astype(np.float32)


def named(image):
    return dict(zip(MEASURE_NAMES, measure(image), strict=True))


@settings(max_examples=40)
@given(st.integers(1, 300), st.integers(1, 300), st.sampled_from([0, 0.001, 0.5, 1]))
@example(1, 1, 1)
@example(10_000, 3, 0.5)
@example(3, 10_000, 0.5)
def test_every_shape_gives_finite_measures(width, height, white_share):
    white = np.random.default_rng(0).random((height, width, 3)) < white_share
    values = measure(Image.fromarray(white.astype(np.uint8) * 255))
    assert values.dtype == np.float32
    assert values.shape == (len(set(MEASURE_NAMES)),)
    assert np.isfinite(values).all()


@pytest.mark.parametrize("turn", list(Image.Transpose))
def test_turns_and_flips_change_nothing(turn):
    field = patterns.stripes(9, 0.4, 0.02) + patterns.clouds(1) + patterns.dots(7, 0.3)
    image = patterns.picture(field, 25).crop((0, 0, 384, 301))
    assert measure(image.transpose(turn)) == pytest.approx(measure(image), abs=0.02)


def test_a_wide_image_is_cropped_and_not_squeezed():
    square = patterns.picture(patterns.noise(40))
    wide = Image.fromarray(np.tile(np.asarray(square), (1, 3, 1)))
    assert measure(wide) == pytest.approx(measure(square), abs=0.02)


@pytest.mark.parametrize("cycles", [12, 24, 48])
def test_a_sine_wave_has_its_own_wavelength_and_energy(cycles):
    values = named(patterns.picture(patterns.stripes(cycles, 0.5, sharpness=0.01), 30))
    assert 2 ** values["wavelength"] == pytest.approx(256 / cycles, rel=0.03)
    assert max((name for name in values if "band_" in name), key=values.get) == f"band_{cycles}"
    assert (2 ** values[f"band_{cycles}"] - 1) * planes.NOISE == pytest.approx(30, rel=0.07)
    assert values["repeat_best"] > 0.95
    assert values["local_coherence_fine"] > 0.95


def test_contrast_follows_tamuras_formula():
    grey = np.random.default_rng(0).gamma(2, 20, (256, 256)).clip(0, 255).astype(np.uint8)
    values = named(Image.fromarray(grey).convert("RGB"))
    expected = grey.std() / stats.kurtosis(grey.ravel().astype(float), fisher=False) ** 0.25
    assert values["tamura_contrast"] * 127.5 == pytest.approx(expected, rel=1e-3)


def test_tamuras_coarseness_grows_with_the_elements():
    images = [patterns.picture(patterns.noise(count)) for count in (64, 32, 16, 8)]
    assert (np.diff([named(image)["tamura_coarseness"] for image in images]) > 0.2).all()


def test_dimmer_light_takes_away_more_pattern_than_relief():
    light, dark = (named(patterns.picture(patterns.noise(60), m / 30, m)) for m in (180, 60))
    assert dark["pattern_fine"] / light["pattern_fine"] < 0.55
    assert dark["relief_fine"] / light["relief_fine"] > 0.7


def test_stripes_are_a_pattern_without_relief():
    values = named(patterns.picture(patterns.stripes(24)))
    assert values["pattern_medium"] > 0.7
    assert values["relief_medium"] < 0.05


def test_glints_are_highlights_and_pits_are_not():
    spots = patterns.dots(16, 0.3, 0.12)
    glints, pits = (named(patterns.picture(sign * spots, 15))["highlights"] for sign in (1, -1))
    assert glints > 0.5
    assert pits == pytest.approx(-glints, abs=0.05)


def test_shades_of_one_colour_are_no_colour_pattern():
    def tinted(seeds):
        planes = [1 + patterns.noise(12, seed=seed) / 8 for seed in seeds]
        pixels = (np.dstack(planes) * (170, 110, 60)).clip(0, 255).astype(np.uint8)
        return named(Image.fromarray(pixels))["colour_pattern"]

    assert tinted((0, 0, 0)) < 0.5
    assert tinted((0, 1, 2)) > 2


def test_filters_match_scipy():
    def filtered(taps):
        return ndimage.correlate(GREY, np.outer(taps, taps) / sum(taps) ** 2, mode="nearest")

    assert planes.blur(GREY) == pytest.approx(filtered([1, 2, 1]), rel=1e-5)
    assert planes.halve(GREY) == pytest.approx(filtered([1, 3, 3, 1])[1::2, 1::2], rel=1e-5)
    scharr = np.outer([3, 10, 3], [-1, 0, 1]) / 32
    across, down = (ndimage.correlate(GREY, k, mode="nearest") for k in (scharr, scharr.T))
    assert gradients(GREY).energy == pytest.approx(across**2 + down**2, abs=0.01)


def test_autocorrelation_matches_direct_sums():
    plane, ones = GREY - GREY.mean(), np.ones_like(GREY)
    direct = signal.correlate2d(plane, plane) / signal.correlate2d(ones, ones)
    shifts = np.arange(-15, 16)
    expected = direct[np.ix_(shifts + 31, shifts + 31)] / plane.var()
    assert autocorrelation(plane)[np.ix_(shifts, shifts)] == pytest.approx(expected, abs=1e-3)


def test_shading_is_the_least_squares_quadratic():
    y, x = np.mgrid[:32, :32].reshape(2, -1)
    terms = np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])
    surface = terms @ np.linalg.lstsq(terms, GREY.ravel())[0]
    assert planes.without_shading(GREY).ravel() == pytest.approx(GREY.ravel() - surface, abs=1e-3)


def test_threads_give_the_same_measures():
    images = [patterns.sample(seed) for seed in range(6)] * 3
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(measure, images)), list(map(measure, images)))


def test_measuring_loads_no_heavy_library():
    script = (
        "import sys, PIL.Image, texsense.vision.measures as m;"
        "m.measure(PIL.Image.new('RGB', (8, 8)));"
        "print({'scipy', 'skimage', 'sklearn', 'torch', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
