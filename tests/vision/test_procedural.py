from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import KDTree

from texsense.errors import BadInput
from texsense.vision.procedural import FAMILIES, generate
from texsense.vision.procedural.canvas import Canvas
from texsense.vision.procedural.layouts import herringbone, voronoi

# Enough seeds to meet every style of every family twice.
SEEDS = range(14)
SIZE = 192

every_family = pytest.mark.parametrize("family", FAMILIES)


@cache
def tiles(family):
    return [generate(family, seed, size=SIZE) for seed in SEEDS]


def canvas(seed, size=96):
    return Canvas(np.random.default_rng(seed), seed, size)


def seam_ranks(tile):
    """Each seam as an edge: its rank among the interior ones, and its ratio to the strongest."""
    pixels = tile.astype(np.float32)
    for axis in (0, 1):
        steps = abs(pixels - np.roll(pixels, 1, axis)).mean(axis=(1 - axis, 2))
        yield (steps[1:] < steps[0]).mean(), steps[0] / steps[1:].max()


def is_seamless(images):
    ranks, against_strongest = np.array([seam for t in images for seam in seam_ranks(t)]).T
    # Ranks are uniform on seamless tiles: their mean is 0.5, give or take 0.055.
    return ranks.mean() < 0.7 and against_strongest.max() < 1.5


@every_family
def test_a_seed_gives_the_same_pixels_on_any_thread(family):
    with ThreadPoolExecutor(4) as pool:
        again = list(pool.map(lambda seed: generate(family, seed, size=SIZE), SEEDS))
    np.testing.assert_array_equal(again, tiles(family))


@every_family
def test_seeds_differ_visibly(family):
    for one, other in combinations(tiles(family), 2):
        assert abs(one.astype(np.int16) - other).mean() > 4


@every_family
def test_tiles_have_no_seam(family):
    assert is_seamless(tiles(family))


@every_family
def test_the_seam_check_catches_cropped_tiles(family):
    assert not is_seamless([tile[:151, :151] for tile in tiles(family)])


@every_family
def test_another_size_is_the_same_design(family):
    def thumbnail(tile):
        return np.asarray(Image.fromarray(tile).convert("L").resize((32, 32))).ravel()

    for seed in SEEDS[:7]:
        large = generate(family, seed, size=2 * SIZE)
        assert np.corrcoef(thumbnail(large), thumbnail(tiles(family)[seed]))[0, 1] > 0.6


@every_family
@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@pytest.mark.parametrize("size", [16, 75])
def test_small_and_odd_sizes_give_rgb_bytes(family, size):
    for seed in SEEDS[:7]:
        tile = generate(family, seed, size=size)
        assert (tile.shape, tile.dtype) == ((size, size, 3), np.uint8)


def test_an_unknown_family_is_refused_with_the_choices():
    with pytest.raises(BadInput, match=r"'velvet'.*marble"):
        generate("velvet", 0)


@pytest.mark.parametrize("decay", [None, 1.5])
def test_noise_is_float32_with_unit_variance(decay):
    fields = np.array([canvas(seed).noise(12, decay=decay, stretch=2) for seed in range(20)])
    assert fields.dtype == np.float32
    assert fields.var() == pytest.approx(1, abs=0.1)


def test_voronoi_matches_a_periodic_tree_search():
    side, jitter = 7, 0.7
    tile, twin = canvas(3), canvas(3)
    cells = voronoi(tile, tile.x, tile.y, side, side, jitter)
    offsets = 0.5 + jitter * (twin.randoms(2, side, side) - 0.5)
    sites = (np.indices((side, side))[::-1] + offsets).reshape(2, -1).T
    pixels = np.stack(np.broadcast_arrays(tile.x, tile.y), axis=-1) % 1 * side
    distance, nearest = KDTree(sites, boxsize=side).query(pixels)
    np.testing.assert_allclose(cells.centre, distance, atol=1e-4)
    assert (cells.cell == nearest).mean() > 0.999


def test_herringbone_pieces_are_all_whole():
    tile = canvas(0, size=120)
    paving = herringbone(tile.x, tile.y, aspect=3, repeats=2)
    _, areas = np.unique(paving.piece, return_counts=True)
    assert areas.tolist() == [10 * 30] * 48
