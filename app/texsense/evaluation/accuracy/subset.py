"""Fewer images, for recipes that are too slow for them all."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from texsense.classifiers.examples import Example


def subset_of(examples: Sequence[Example], per_class: int, seed: int) -> list[Example]:
    """Takes from a class's splits and samples in turn, so that none is lost before it must be."""
    order = np.random.default_rng(seed).permutation(len(examples)).tolist()
    for field in ("sample", "split"):
        turns = _turns([(examples[row].label, getattr(examples[row], field)) for row in order])
        order = [order[place] for place in np.argsort(turns, kind="stable")]
    turns = _turns([examples[row].label for row in order])
    kept = (row for row, turn in zip(order, turns, strict=True) if turn <= per_class)
    return [examples[row] for row in sorted(kept)]


def _turns(keys: Sequence[Hashable]) -> list[int]:
    """For each key, how often it has come up so far."""
    seen: Counter[Hashable] = Counter()
    turns = []
    for key in keys:
        seen[key] += 1
        turns.append(seen[key])
    return turns
