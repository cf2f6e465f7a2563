import json
from importlib.resources import files

import numpy as np
import pytest
from PIL import Image
from scipy.stats import spearmanr

from benchmarks.prior_fit import as_jpeg
from benchmarks.prior_patterns import ACROSS, cells, checks, clouds, dots, noise, picture, stripes
from texsense.estimates.prior import PRIOR_ATTRIBUTES, prior_values
from texsense.vision.decoding import decode
from texsense.vision.measures import MEASURE_NAMES, measure


def estimates(images):
    return prior_values(np.array([measure(image) for image in images]))


def profile(image):
    return dict(zip(PRIOR_ATTRIBUTES, estimates([image])[0], strict=True))


def blend(first, second, share):
    return np.sqrt(1 - share) * first + np.sqrt(share) * second


# Each sweep runs from the attribute's low pole to its high one.
SWEEPS = [
    ("contrast", lambda gain: gain * noise(30), [0.05, 0.2, 0.5, 1, 2]),
    ("contrast", lambda gain: gain * checks(6), [0.05, 0.2, 0.5, 1, 2]),
    ("repetitiveness", lambda jitter: dots(12, jitter), [0.5, 0.15, 0.08, 0]),
    ("repetitiveness", lambda share: blend(clouds(1), checks(8), share), [0, 0.05, 0.2, 0.8]),
    ("granularity", lambda gain: clouds(2) + gain * noise(100), [0, 0.1, 0.3, 1]),
    ("granularity", lambda stretch: noise(90, stretch), [12, 4, 2, 1]),
    ("randomness", lambda jitter: dots(12, jitter), [0, 0.08, 0.15, 0.5]),
    ("randomness", lambda jitter: cells(10, jitter), [0.01, 0.05, 0.1, 0.4]),
    ("coarseness", noise, [8, 20, 40, 80, 160]),
    ("coarseness", checks, [4, 8, 16, 32]),
    ("coarseness", dots, [5, 10, 20, 40]),
    ("feature_density", lambda count: dots(count, 0.4, count / 100), [3, 8, 16, 32]),
    ("feature_density", cells, [3, 6, 12, 24, 48]),
    ("directionality", lambda stretch: noise(60, stretch), [1, 1.5, 3, 10]),
    ("directionality", lambda warp: stripes(14, 0.6, warp), [0.3, 0.06, 0.02, 0]),
    ("structural_complexity", lambda warp: stripes(12, 0, warp), [0, 0.02, 0.06, 0.2]),
    ("structural_complexity", cells, [2, 5, 12]),
    ("roughness", lambda gain: gain * clouds(1), [1.5, 0.7, 0.3, 0.1, 0.02]),
    ("roughness", lambda gain: stripes(5) + gain * noise(70), [1, 0.3, 0.1, 0]),
    ("regularity", lambda jitter: dots(12, jitter), [0.5, 0.15, 0.08, 0]),
    ("regularity", lambda warp: checks(8, warp), [0.08, 0.02, 0.007, 0]),
    (
        "local_direction_consistency",
        lambda share: blend(noise(60), stripes(14, 0, 0.1), share),
        [0, 0.4, 0.8, 1],
    ),
    ("homogeneity", lambda gain: noise(90) / 2 + gain * noise(4), [1, 0.4, 0.15, 0]),
    ("homogeneity", lambda gain: noise(90) * np.where(ACROSS < 0.5, gain, 1), [0.05, 0.2, 0.5, 1]),
]


@pytest.mark.parametrize(("key", "pattern", "steps"), SWEEPS, ids=[sweep[0] for sweep in SWEEPS])
def test_an_attribute_follows_its_sweep(key, pattern, steps):
    values = np.array([profile(picture(pattern(step)))[key] for step in steps])
    assert (np.diff(values) > 0).all(), values
    assert values[-1] - values[0] > 2.5, values


@pytest.mark.parametrize(
    "image",
    [
        Image.new("RGB", (1, 1)),
        Image.new("RGB", (10_000, 3), "white"),
        as_jpeg(picture(clouds(0), 0.7), 75),
    ],
    ids=["black", "white", "compression noise"],
)
def test_a_flat_image_is_plain(image):
    values = profile(image)
    for key in ("contrast", "directionality", "structural_complexity", "feature_density"):
        assert values[key] < 2.5, key
    for key in ("coarseness", "roughness", "homogeneity"):
        assert values[key] > 8, key


def test_uneven_light_is_not_a_direction_or_a_size():
    lit = profile(picture(clouds(0) / 10 + 2 * (ACROSS - 0.5)))
    assert lit["directionality"] < 2.5
    assert lit["coarseness"] > 7.5


@pytest.mark.parametrize("slope", [0, 60], ids=["evenly lit", "unevenly lit"])
def test_nearly_plain_surfaces_keep_their_order(slope):
    grains = (0.7, 1.4, 2.8, 5.6)
    values = [profile(picture(grain * noise(70) + slope * (ACROSS - 0.5), 1)) for grain in grains]
    assert (np.diff([value["roughness"] for value in values]) < -0.05).all()
    assert (np.diff([value["structural_complexity"] for value in values]) > 0.05).all()


def test_plain_is_simpler_than_stripes_and_stripes_than_cells():
    fields = (clouds(0) / 30, stripes(14) / 3, cells(14) / 3)
    values = [profile(picture(field))["structural_complexity"] for field in fields]
    assert (np.diff(values) > 0.25).all(), values


def test_a_chessboard_gets_no_extra_density_from_lining_up_with_the_windows():
    values = [profile(picture(checks(count)))["feature_density"] for count in (3, 4, 5, 8, 11)]
    assert (np.diff(values) > 0).all(), values


def test_swirls_are_directional_only_locally():
    values = profile(picture(stripes(8, 0, 0.3)))
    assert values["local_direction_consistency"] > values["directionality"] + 2.5


def test_rows_are_independent_and_extremes_keep_their_order():
    rows = np.random.default_rng(0).normal(0, 30, (200, len(MEASURE_NAMES))).astype(np.float32)
    values = prior_values(rows)
    assert values.dtype == np.float64
    assert ((values > 1) & (values < 9)).all()
    assert all(len(set(column)) == len(rows) for column in values.T)
    assert np.array_equal(values, np.vstack([prior_values(row[None]) for row in rows]))
    assert prior_values(rows[:0]).shape == (0, 12)


def test_the_weights_name_only_existing_measures():
    terms = json.loads(files("texsense.estimates").joinpath("prior.json").read_bytes())
    assert tuple(terms) == PRIOR_ATTRIBUTES
    assert set().union(*terms.values()) <= {"intercept", *MEASURE_NAMES}


@pytest.fixture(scope="module")
def photos(real_data):
    return [decode(path, min_side=384).image for path in sorted(real_data.glob("dtd/*/*"))[::6]]


def test_real_images_spread_over_twelve_different_scales(photos):
    values = estimates(photos)
    assert (values.min(axis=0) < 2.5).all()
    assert (values.max(axis=0) > 7).all()
    alike = np.abs(spearmanr(values).statistic[np.triu_indices(12, 1)])
    assert alike.max() < 0.96
    assert alike.mean() < 0.5


@pytest.mark.parametrize(
    "change",
    [
        lambda image: as_jpeg(image, 75),
        lambda image: image.resize((image.width * 2, image.height * 2), Image.Resampling.LANCZOS),
    ],
    ids=["compressed", "enlarged"],
)
def test_a_copy_gets_the_same_values(photos, change):
    shifts = np.abs(estimates(map(change, photos[::4])) - estimates(photos[::4]))
    assert shifts.mean() < 0.1
    assert shifts.max() < 1
