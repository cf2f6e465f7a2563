import numpy as np
import pytest

from tests.search.spaces import space_of
from texsense.search.fit import judge_fit


def distances(values, named, targets, weights, passes):
    spans = np.nanmax(values, axis=0) - np.nanmin(values, axis=0)
    squares = (weights * ((values - targets) / spans) ** 2)[:, named].sum(axis=1)
    return np.where(passes & ~np.isnan(squares), squares, np.inf)


@pytest.mark.usefixtures("small_leaves")
@pytest.mark.parametrize(("size", "gaps"), [(40, 0), (40, 0.3), (4000, 0), (4000, 0.6)])
def test_the_costliest_attribute_is_the_one_best_released(size, gaps):
    rng, far = np.random.default_rng(size), 0
    common = rng.uniform(2, 8, (size, 1))
    values = common + rng.uniform(-1, 1, (size, 6))
    values[rng.random(values.shape) < gaps * rng.random(6)] = np.nan
    space = space_of(values)
    for _ in range(40):
        named = sorted(rng.choice(6, rng.integers(2, 7), replace=False).tolist())
        targets, weights = 1 + 8 * rng.beta(0.4, 0.4, 6), rng.choice([1, 1, 0.5, 3], 6)
        passes = rng.random(size) < rng.choice([1, 0.7])
        best = distances(values, named, targets, weights, passes).argmin()
        fit = judge_fit(space, named, targets[named], weights[named], passes, best)
        if fit["close"]:
            continue
        far += 1
        left = {
            f"a{one}": distances(values, list({*named} - {one}), targets, weights, passes).min()
            for one in named
        }
        assert left[fit["costliest"]] == pytest.approx(min(left.values()), abs=1e-5)
    assert far >= 10


@pytest.mark.parametrize(
    ("targets", "weights", "costliest"),
    [
        ([3, 3, 3, 3, 4], [1] * 5, None),
        ([5.9, 3, 3, 3, 4], [1] * 5, None),
        ([6.1, 3, 3, 3, 4], [1] * 5, "a0"),
        ([9, 3, 3, 3, 4], [0, 1, 1, 1, 1], None),
        ([9, 3, 3, 3, 4], [0] * 5, None),
        ([3, 3, 3, 3, 9], [1] * 5, "a4"),
    ],
)
def test_close_means_near_overall_and_on_each_attribute(targets, weights, costliest):
    space = space_of(np.array([[3, 3, 3, 3, 4], [9, 9, 9, 9, 4]], float))
    arrays = np.array(targets, float), np.array(weights, float), np.ones(2, bool)
    fit = judge_fit(space, list(range(5)), *arrays, best_row=0)
    assert fit == {"close": costliest is None, "costliest": costliest}
