"""Top-K against the rule in docs/search.md, written out in plain float64."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.search.spaces import space_of
from texsense.search.merging import merged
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


@pytest.mark.usefixtures("small_leaves")
@settings(max_examples=300)
@given(
    seed=st.integers(0, 2**32),
    size=st.sampled_from([0, 1, 7, 150, 1200]),
    kinds=st.lists(st.sampled_from(list(COLUMN_KINDS)), min_size=1, max_size=6),
    count=st.sampled_from([1, 5, 20, 300, 5000]),
    offset=st.sampled_from([0, 0, 3, 140]),
    share=st.sampled_from([1.0, 0.5, 0.02]),
)
def test_equals_brute_force(seed, size, kinds, count, offset, share):
    rng = np.random.default_rng(seed)
    values = np.column_stack([COLUMN_KINDS[kind](rng, size) for kind in kinds]).astype(float)
    rated = rng.random(values.shape) < rng.choice([1, 0.1])
    values = np.where(rated, values, values.round(4))  # as estimates are
    space = space_of(values, rated=rated)
    columns = np.flatnonzero(rng.random(len(kinds)) < 0.7).tolist()
    targets = rng.choice([1, 5, 9, 3.5, rng.uniform(1, 9)], len(columns))
    weights = rng.choice([1, 1, 1, 0, 2.5, 1e-6, 1e6], len(columns))
    eligible = (rng.random(size) < share) & ~np.isnan(values[:, columns]).any(axis=1)

    rows, distances = nearest(space, columns, targets, weights, eligible, count, offset)

    expected = brute_force(values, columns, targets, weights, eligible)[offset : offset + count]
    assert list(zip(distances.tolist(), rows.tolist(), strict=True)) == expected


@pytest.mark.usefixtures("small_leaves")
@settings(max_examples=60)
@given(seed=st.integers(0, 2**32), size=st.sampled_from([0, 3, 200]))
def test_a_space_after_changes_ranks_as_its_values_do(seed, size):
    rng, table = np.random.default_rng(seed), {}

    def space_with(ids):
        kinds = ("thirds", "gaps", "spread")
        values = np.column_stack([COLUMN_KINDS[kind](rng, len(ids)) for kind in kinds])
        rated = rng.random(values.shape) < 0.2
        values = np.where(rated, values, values.round(4))
        table.update(zip(ids.tolist(), values, strict=True))
        return space_of(values, ids, rated=rated)

    space = space_with(np.sort(rng.choice(300, size, replace=False)))
    for _ in range(5):
        among = list(table) if table and rng.random() < 0.4 else 320
        changed = np.unique(rng.choice(among, rng.choice([0, 1, 40])))
        deleted = np.setdiff1d(rng.choice(320, rng.choice([0, 0, 60])), changed)
        space = merged(space, space_with(changed), deleted)
        for texture_id in deleted.tolist():
            table.pop(texture_id, None)

        values = np.array([table[each] for each in sorted(table)]).reshape(-1, 3)
        assert space.ids.tolist() == sorted(table)
        asked = [0, 1, 2], rng.uniform(1, 9, 3), np.ones(3), space.has_values([0, 1, 2])
        rows, distances = nearest(space, *asked, 10)
        expected = brute_force(values, *asked[:3], ~np.isnan(values).any(axis=1))[:10]
        assert list(zip(distances.tolist(), rows.tolist(), strict=True)) == expected
        for bound in (7 / 3, np.nextafter(7 / 3, 9), 2.3333):
            assert space.compare(0, np.greater_equal, bound).tolist() == list(values[:, 0] >= bound)
