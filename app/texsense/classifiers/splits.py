"""Folds in which no sample, and no image or copy of it, is on both sides."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]

_NEVER_TESTED = -1


class Fold(NamedTuple):
    train: Rows
    test: Rows


def make_folds(
    labels: Sequence[str], units: Sequence[Hashable], count: int = 5, seed: int = 0
) -> list[Fold]:
    """Stratified folds of whole units, each with every class in its training rows.

    There are fewer than `count` when no class has that many units, and none when every class is
    a single unit. Such a class is always trained on and never tested.
    """
    classes, targets = np.unique(np.array(labels, object), return_inverse=True)
    rows_by_unit: dict[Hashable, list[int]] = defaultdict(list)
    for row, unit in enumerate(units):
        rows_by_unit[unit].append(row)
    members = list(rows_by_unit.values())
    contents = [Counter(targets[rows].tolist()) for rows in members]
    units_in_class = Counter(target for content in contents for target in content)
    count = min(count, max(units_in_class.values(), default=0))
    if count < 2:
        return []

    sizes = np.bincount(targets)
    filled = np.zeros((count, len(classes)), int)
    fold_of = np.full(len(targets), _NEVER_TESTED)
    shuffled = np.random.default_rng(seed).permutation(len(members)).tolist()
    # Large units first, so that the small ones can even out what they leave.
    for unit in sorted(shuffled, key=lambda unit: (-len(members[unit]), min(contents[unit]))):
        held = list(contents[unit])
        amounts = np.array(list(contents[unit].values()))
        takes_whole_class = (filled[:, held] + amounts == sizes[held]).any(axis=1)
        crowding = filled[:, held] @ (amounts / sizes[held] ** 2)
        fold = np.lexsort((filled.sum(axis=1), crowding, takes_whole_class))[0]
        if not takes_whole_class[fold]:
            filled[fold, held] += amounts
            fold_of[members[unit]] = fold
    return [
        Fold(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
        for fold in range(count)
        if filled[fold].any()
    ]


def untested_classes(labels: Sequence[str], folds: Sequence[Fold]) -> list[str]:
    return sorted(set(labels) - {labels[row] for fold in folds for row in fold.test})
