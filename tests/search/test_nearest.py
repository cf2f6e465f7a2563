"""Top-K against the rule in docs/search.md, written out in plain float64."""

import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.search.spaces import space_of
from texsense.search.nearest import nearest


def brute_force(values, columns, targets, weights, eligible):
    bounds = {}
    for column in columns:
        present = [value for value in values[:, column].tolist() if not math.isnan(value)]
        bounds[column] = (min(present, default=0), max(present, default=0))
    ranking = []
    for row in np.flatnonzero(eligible).tolist():
        total = 0.0
        for column, target, weight in zip(columns, targets, weights, strict=True):
            low, high = bounds[column]
            if high > low:
                gap = (target - low) / (high - low) - (values[row, column] - low) / (high - low)
                total += weight * (gap * gap)
        ranking.append((math.sqrt(total), row))
    return sorted(ranking)


COLUMN_KINDS = {
    "spread": lambda rng, size: rng.uniform(1, 9, size),
    "whole": lambda rng, size: rng.integers(1, 10, size),
    "two values": lambda rng, size: rng.choice([2, 8], size),
    "thirds": lambda rng, size: rng.integers(3, 28, size) / 3,
    "constant": lambda rng, size: np.full(size, 4.2),
    "closer than float32": lambda rng, size: 8.9 + rng.uniform(0, 1e-6, size),
    "gaps": lambda rng, size: np.where(rng.random(size) < 0.4, np.nan, rng.integers(1, 10, size)),
    "absent": lambda rng, size: np.full(size, np.nan),
}


@settings(max_examples=400)
@given(
    seed=st.integers(0, 2**32),
    size=st.sampled_from([0, 1, 7, 150, 1200]),
    kinds=st.lists(st.sampled_from(list(COLUMN_KINDS)), min_size=1, max_size=6),
    count=st.sampled_from([1, 5, 20, 300, 5000]),
    share=st.sampled_from([1.0, 0.5, 0.02]),
)
def test_equals_brute_force(seed, size, kinds, count, share):
    rng = np.random.default_rng(seed)
    values = np.column_stack([COLUMN_KINDS[kind](rng, size) for kind in kinds]).astype(float)
    space = space_of(values)
    columns = np.flatnonzero(rng.random(len(kinds)) < 0.7).tolist()
    targets = rng.choice([1, 5, 9, 3.5, rng.uniform(1, 9)], len(columns))
    weights = rng.choice([1, 1, 1, 0, 2.5, 1e-6, 1e6], len(columns))
    eligible = (rng.random(size) < share) & ~np.isnan(values[:, columns]).any(axis=1)

    rows, distances = nearest(space, columns, targets, weights, eligible, count)

    expected = brute_force(values, columns, targets, weights, eligible)[:count]
    assert list(zip(distances.tolist(), rows.tolist(), strict=True)) == expected
