import numpy as np
import pytest
import pywt
from pydantic import ValidationError
from skimage.feature import graycomatrix, graycoprops
from skimage.filters import gabor

from texsense.vision.descriptors.contourlet import Contourlet
from texsense.vision.descriptors.gabor import Gabor
from texsense.vision.descriptors.mcm import Mcm, cooccurrence
from texsense.vision.descriptors.wavelets import DualTreeWavelet, Wavelet, WaveletEnergy

GREY = np.random.default_rng(0).integers(256, size=(64, 64)).astype(np.float64)


def pixels(grey):
    return np.dstack([grey] * 3).astype(np.uint8)


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@pytest.mark.parametrize(
    ("kind", "length"),
    [
        *((Contourlet, 50), (Wavelet, 20), (DualTreeWavelet, 38)),
        *((Gabor, 80), (WaveletEnergy, 7), (Mcm, 21)),
    ],
)
def test_lengths_are_fixed_and_flat_images_have_no_detail(kind, length):
    black, white, noise = (
        kind(size=64).describe(pixels(grey)) for grey in (GREY * 0, GREY * 0 + 255, GREY)
    )
    assert black.shape == noise.shape == (length,)
    assert noise.dtype == np.float32
    assert np.isfinite([black, white, noise]).all()
    np.testing.assert_allclose(black[1:], white[1:], atol=1e-3)
    assert np.abs(noise - black)[1:].min() > 1e-3


@pytest.mark.parametrize("kind", [Contourlet, DualTreeWavelet, WaveletEnergy, Mcm])
def test_a_size_that_the_levels_do_not_divide_is_refused(kind):
    with pytest.raises(ValidationError, match="size must be a multiple of"):
        kind(size=250)


def test_wavelet_statistics_are_those_of_pywavelets_subbands():
    lowpass, *levels = pywt.wavedec2(GREY, "db4", "periodization", 3)
    bands = [np.abs(band) for band in (lowpass, *sum(levels, ()))]
    expected = [statistic(band) for band in bands for statistic in (np.mean, np.var)]
    np.testing.assert_allclose(Wavelet(logarithm=False).describe(pixels(GREY)), expected, 1e-5)


def test_gabor_responses_are_scikit_images():
    bands = list(Gabor(scales=2, orientations=3).subbands(GREY))
    for index in (0, 1, 5):
        frequency, angle = 0.25 / 2 ** (index // 3 / 2), np.pi * (index % 3) / 3
        real, imaginary = gabor(GREY - GREY.mean(), frequency, angle, n_stds=5, mode="wrap")
        np.testing.assert_allclose(np.abs(bands[index]), np.hypot(real, imaginary), atol=0.1)


def test_wavelet_energies_add_up_to_the_images_and_ignore_shifts():
    describe = WaveletEnergy(logarithm=False).describe
    assert describe(pixels(GREY)).sum() == pytest.approx(np.mean(GREY**2), rel=1e-5)
    np.testing.assert_allclose(describe(pixels(np.roll(GREY, 1, 0))), describe(pixels(GREY)), 1e-5)


@pytest.mark.parametrize("step", [(0, 2), (1, 0), (2, 2), (1, -1)])
def test_cooccurrence_is_scikit_images(step):
    binned = (GREY.cumsum(0).cumsum(1) // 9000 % 16).astype(np.intp)
    matrix = graycomatrix(binned, [np.hypot(*step)], [np.arctan2(*step)], 16, True, True)
    expected = [graycoprops(matrix, name).item() for name in ("entropy", "contrast", "correlation")]
    np.testing.assert_allclose(cooccurrence(binned, np.array([step])), expected)


def test_mcm_follows_each_subband_along_its_edges():
    stripes = np.tile(GREY[:, :1], 64)
    for grey, subbands in ((stripes, [1, 4]), (stripes.T, [2, 5])):
        entropy, contrast, _ = Mcm().describe(pixels(grey)).reshape(-1, 3)[subbands].T
        assert (entropy > 1).all()
        assert (contrast == 0).all()


def test_non_uniform_bins_resolve_faint_detail_that_uniform_ones_lose():
    detail = np.array([-500, -64, -4, -1, 0, 1, 4, 64, 500.0])
    assert Mcm(quantization="uniform").quantize(detail).tolist() == [0, 4, 8, 8, 8, 8, 8, 12, 15]
    assert Mcm().quantize(detail).tolist() == [0, 1, 5, 6, 8, 10, 11, 15, 15]
