"""Half of the raters build the library, and the other half judge what it finds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from texsense.evaluation.retrieval.options import CHANCE, PERCEPTUAL
from texsense.evaluation.retrieval.ranking import Floats, Halves, Hits, min_max, nearest_others
from texsense.evaluation.retrieval.scoring import Tally

# Means of whole numbers often differ by exactly the tolerance, which rounding must not decide.
_SLACK = 1e-9


@dataclass(frozen=True)
class Votes:
    """One entry for each rater's answer on an attribute of a texture."""

    # The numbers of textures and of attributes.
    shape: tuple[int, int]
    # Flat indexes into that shape.
    cells: NDArray[np.intp]
    raters: NDArray[np.intp]
    values: Floats

    def half(self, random: np.random.Generator) -> NDArray[np.bool_]:
        """Half of each cell's votes. One order of the raters decides, so a set splits alike."""
        turns = random.permutation(self.raters.max() + 1)[self.raters]
        order = np.lexsort((turns, self.cells))
        counts = np.bincount(self.cells)
        places = np.empty_like(order)
        places[order] = np.arange(len(order)) - (counts.cumsum() - counts)[self.cells[order]]
        return np.asarray(places < counts[self.cells] // 2)

    def means(self, chosen: NDArray[np.bool_]) -> Floats:
        cells = self.cells[chosen]
        return (np.bincount(cells, self.values[chosen]) / np.bincount(cells)).reshape(self.shape)


class Judged(NamedTuple):
    tallies: dict[str, Tally]
    # Of the first split: each method's hits, and the share of the attributes that each one met.
    examples: dict[str, tuple[Hits, Floats]]
    # The perceptual library's PAP at the largest K, in each split.
    by_split: Floats


def judge_by_held_out(
    votes: Votes,
    rankings: Mapping[str, Hits],
    tolerances: Floats,
    ks: Sequence[int],
    *,
    splits: int,
    seed: int,
    halves: Halves | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Judged:
    """`rankings` are of the methods that use no rating. `tolerances` has one for each attribute.

    With `halves`, the library and chance keep to each target's half, as `rankings` must have.
    """
    pools: list[slice | Halves] = [slice(None)] if halves is None else [halves, ~halves]
    random, sizes = np.random.default_rng(seed), np.array(ks)
    judged = np.ones((votes.shape[0], len(ks), votes.shape[1])) * sizes[:, None]
    met = {key: np.zeros_like(judged) for key in (PERCEPTUAL, *rankings, CHANCE)}
    examples: dict[str, tuple[Hits, Floats]] = {}
    by_split = np.zeros(splits)
    for split in range(splits):
        on_progress(split, splits)
        half = votes.half(random)
        first, second = votes.means(half), votes.means(~half)
        # Lenient judges leave strict ones in the other half, so both ways together vary far less.
        for built, truth in ((first, second), (second, first)):
            own = nearest_others(min_max(built), max(ks), halves)
            for key, hits in {PERCEPTUAL: own, **rankings}.items():
                meets = np.abs(truth[hits] - truth[:, None]) <= tolerances + _SLACK
                met[key] += meets.cumsum(1)[:, sizes - 1]
                examples.setdefault(key, (hits, meets.mean(2)))
                by_split[split] += meets.mean() / 2 if key == PERCEPTUAL else 0
            for pool in pools:
                shares = _share_within(truth[pool], tolerances + _SLACK)
                met[CHANCE][pool] += shares[:, None] * sizes[:, None]
    tallies = {key: Tally(sums / splits / 2, judged, [0] * len(ks)) for key, sums in met.items()}
    return Judged(tallies, examples, by_split)


def _share_within(truth: Floats, reaches: Floats) -> Floats:
    """Of all the other textures, which is what a random hit scores on average."""
    counts = [
        np.searchsorted(ordered, column + reach, "right") - np.searchsorted(ordered, column - reach)
        for column, ordered, reach in zip(truth.T, np.sort(truth.T), reaches, strict=True)
    ]
    return np.asarray((np.array(counts).T - 1) / (len(truth) - 1))
