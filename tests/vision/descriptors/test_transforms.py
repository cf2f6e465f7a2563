import numpy as np
import pytest
import pywt

from tests.vision.descriptors.inverses import invert_contourlets, invert_dual_tree
from texsense.vision.descriptors.contourlet import contourlets
from texsense.vision.descriptors.directional import split_directions
from texsense.vision.descriptors.dual_tree import dual_tree

NOISE = np.random.default_rng(0).uniform(0, 255, (64, 96))


def grating(down, across):
    rows, columns = np.mgrid[:128, :128]
    return np.cos(2 * np.pi * (round(down) * rows + round(across) * columns) / 128)


def energies(bands):
    return np.array([np.sum(np.abs(band) ** 2) for band in bands])


@pytest.mark.parametrize("directions", [(4,), (8, 8, 8), (4, 8, 8, 16), (32,)])
def test_contourlets_rebuild_the_image(directions):
    transform = contourlets(NOISE, directions)
    assert tuple(map(len, transform.levels)) == directions
    np.testing.assert_allclose(invert_contourlets(transform), NOISE, atol=1e-9)


@pytest.mark.parametrize("directions", [4, 8, 16])
def test_the_directional_bank_is_critically_sampled(directions):
    half = directions // 2
    shapes = [band.shape for band in split_directions(NOISE, directions)]
    assert shapes == [(32, 96 // half)] * half + [(64 // half, 48)] * half


@pytest.mark.parametrize(("directions", "least"), [(4, 0.95), (8, 0.9), (16, 0.6)])
@pytest.mark.parametrize("level", [0, 1])
def test_stripes_land_in_the_contourlet_subband_of_their_scale_and_angle(directions, least, level):
    half, cycles = directions // 2, (24, 48)[level]
    slopes = (2 * np.arange(half) + 1) / half - 1
    frequencies = [(1, slope) for slope in slopes] + [(-slope, 1) for slope in slopes]
    for index, frequency in enumerate(frequencies):
        transform = contourlets(grating(*np.multiply(frequency, cycles)), (directions, directions))
        by_level = np.array([energies(bands) for bands in transform.levels])
        assert by_level.argmax() == level * directions + index
        assert by_level.max() > least * by_level[level].sum()


def test_the_dual_tree_rebuilds_the_image():
    np.testing.assert_allclose(invert_dual_tree(dual_tree(NOISE, 4)), NOISE, atol=1e-4)


@pytest.mark.parametrize("level", [1, 2])
def test_the_dual_tree_tells_six_angles_apart(level):
    found = []
    # The middle of each subband's tile of the spectrum.
    for frequency in [(48, 16), (48, 48), (16, 48), (-16, 48), (-48, 48), (-48, 16)]:
        stripes = grating(*np.divide(frequency, 2**level))
        by_band = energies(dual_tree(stripes, 3).levels[level])
        assert by_band.max() > 0.75 * by_band.sum()
        found.append(by_band.argmax())
    assert sorted(found) == list(range(6))


def test_the_dual_tree_hardly_changes_with_a_shift_where_plain_wavelets_do():
    rows, columns = np.mgrid[:64, :64]
    square = 1.0 * ((abs(rows - 20) < 12) & (abs(columns - 20) < 12))
    shifted = [np.roll(square, (shift, shift), (0, 1)) for shift in range(8)]
    ours = [[energies(level).sum() for level in dual_tree(each, 3).levels] for each in shifted]
    plain = [
        [energies(level).sum() for level in pywt.wavedec2(each, "db4", "periodization", 3)[1:]]
        for each in shifted
    ]
    assert (np.std(ours, 0) / np.mean(ours, 0)).max() < 0.06
    assert (np.std(plain, 0) / np.mean(plain, 0)).max() > 0.25
