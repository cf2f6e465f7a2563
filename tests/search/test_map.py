import numpy as np
import pytest

from tests.search.spaces import space_of
from texsense.search.map import spread


def test_the_plane_is_a_pca_of_the_normalized_values():
    rng = np.random.default_rng(0)
    values = 5 + rng.normal(size=(20_000, 3)) @ rng.uniform(-0.4, 0.4, (3, 6))
    centred = (values - values.mean(axis=0)) / np.ptp(values, axis=0)
    scores, singular, axes = np.linalg.svd(centred, full_matrices=False)

    places, loadings, explained = space_of(values).projection

    assert explained == pytest.approx(singular[:2] ** 2 / (singular**2).sum())
    for axis in (0, 1):
        sign = np.sign(axes[axis, np.abs(axes[axis]).argmax()])
        assert loadings[axis] == pytest.approx(sign * axes[axis])
        along = sign * scores[:, axis]
        assert np.allclose(places[axis], (along - along.min()) / np.ptp(along), atol=1e-6)
    assert np.allclose(space_of(values[::-1]).projection.places[:, ::-1], places, atol=1e-6)


@pytest.mark.parametrize(
    ("values", "xs"),
    [
        (np.zeros((0, 2)), []),
        ([[3, 4]], [0.5]),
        ([[3, 4], [3, 4]], [0.5, 0.5]),
        ([[1, 4], [9, 4], [3, 4]], [0, 1, 0.25]),
        ([[1, np.nan], [9, np.nan], [np.nan, np.nan]], [0, 1, 0.5]),
    ],
)
def test_an_axis_along_which_nothing_varies_is_the_middle(values, xs):
    places = space_of(np.array(values, float)).projection.places
    assert places.tolist() == [xs, [0.5] * len(xs)]


@pytest.mark.parametrize("limit", [1, 30, 400])
def test_a_crowd_does_not_hide_the_rest(limit):
    rng = np.random.default_rng(0)
    places = np.hstack([rng.uniform(0, 0.05, (2, 50_000)), rng.uniform(0, 1, (2, 3000))])
    chosen = spread(places, np.arange(53_000), limit)
    assert 0.75 * limit <= len(set(chosen)) == len(chosen) <= limit
    assert np.count_nonzero(chosen < 50_000) <= 4
