"""Whether one recipe beats another, from their accuracies on the same splits."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Literal

import numpy as np
from numpy.typing import NDArray
lazy from scipy.stats import rankdata, t, wilcoxon

from texsense.evaluation.accuracy.outcome import Comparison
from texsense.evaluation.accuracy.protocols import Round
from texsense.ratings.statistics.multiplicity import holm
from texsense.ratings.wording import counted

LEVEL = 0.05
_ALL_PAIRS_UP_TO = 5


def compare(accuracies: Mapping[str, Sequence[float]], rounds: Sequence[Round]) -> list[Comparison]:
    """Every pair of a few recipes, or the first of many against each of the others."""
    pairs = list(combinations(accuracies, 2))
    if len(accuracies) > _ALL_PAIRS_UP_TO:
        pairs = pairs[: len(accuracies) - 1]
    # Fitting one split again is no new evidence, so its repeats count as their mean.
    splits = np.array([each.split for each in rounds])
    folds = list({each.split: each.fold for each in rounds}.values())
    tested = np.concatenate([fold.test for fold in folds])
    overlapping = len(np.unique(tested)) < len(tested)
    test_ratio = len(tested) / sum(len(fold.train) for fold in folds)

    differences, p_values, cautious = [], [], []
    for first, second in pairs:
        by_round = np.subtract(accuracies[first], accuracies[second])
        # Rounded, so that equal differences tie.
        differences.append((np.bincount(splits, by_round) / np.bincount(splits)).round(10))
        p_values.append(_wilcoxon(differences[-1]))
        corrected = _corrected_t_test(differences[-1], test_ratio) if overlapping else 0
        cautious.append(max(p_values[-1], corrected))

    needed = _splits_needed(len(pairs))
    return [
        _comparison(*pair, difference, p_value, adjusted, needed)
        for pair, difference, p_value, adjusted in zip(
            pairs, differences, p_values, holm(cautious), strict=True
        )
    ]


def notes_on_splits(comparisons: Sequence[Comparison], most_folds: int | None) -> list[str]:
    """Why there is no verdict, once for all pairs. `most_folds` is None if folds would leak."""
    needed = _splits_needed(len(comparisons))
    if not comparisons or comparisons[0].pairs >= needed:
        return []
    note = (
        f"There are too few folds to tell a lead from chance: testing "
        f"{counted(len(comparisons), 'pair')} of recipes takes {needed} splits, and this run "
        f"has {comparisons[0].pairs}."
    )
    if most_folds is None or most_folds < 2:
        return [note]
    if most_folds >= needed:
        return [f"{note} Choose stratified folds (the protocol 'folds'), and {needed} of them."]
    return [
        f"{note} There are samples enough for only {most_folds} folds, so gather {needed} samples "
        "of each class. Until then, weigh each lead against the spread of the accuracies."
    ]


def _splits_needed(pairs: int) -> int:
    """With n splits, no p-value can be under 2 / 2^n."""
    return math.floor(math.log2(2 * max(pairs, 1) / LEVEL)) + 1


def _wilcoxon(differences: NDArray[np.float64]) -> float:
    """Exact, with ties: counts the ways to give the ranks their signs. Zeros are dropped."""
    differences = differences[differences != 0]
    if len(differences) > 200:
        return float(wilcoxon(differences).pvalue)
    doubled = (2 * rankdata(np.abs(differences))).astype(int)
    chances = np.zeros(doubled.sum() + 1)
    chances[0] = 1
    for rank in doubled:
        chances = (chances + np.roll(chances, rank)) / 2
    smaller = min(doubled[differences > 0].sum(), doubled[differences < 0].sum())
    return min(1.0, 2 * float(chances[: smaller + 1].sum()))


def _corrected_t_test(differences: NDArray[np.float64], test_ratio: float) -> float:
    """Nadeau and Bengio's. Without it, enough repeats make any difference look real."""
    count = len(differences)
    spread = math.sqrt(differences.var(ddof=1) * (1 / count + test_ratio))
    return float(2 * t.sf(abs(differences.mean()) / spread, count - 1)) if spread else 0.0


def _comparison(
    first: str,
    second: str,
    differences: NDArray[np.float64],
    p_value: float,
    adjusted: float,
    needed: int,
) -> Comparison:
    difference = float(differences.mean())
    ahead, behind = (first, second) if difference >= 0 else (second, first)
    lead = f"{ahead} leads {behind} by {abs(difference) * 100:.1f} points"
    if abs(difference) < 0.0005:
        lead = f"{first} and {second} are level"
    verdict: Literal["first", "second", "unclear", "too few folds"]
    if len(differences) < needed:
        verdict, reading = "too few folds", ", with no verdict"
    elif adjusted < LEVEL:
        verdict = "first" if difference > 0 else "second"
        reading = f". That is unlikely to be chance (p = {adjusted:.2g})"
    else:
        verdict, reading = "unclear", f". That could be chance (p = {adjusted:.2g})"
    return Comparison(
        first=first,
        second=second,
        difference=difference,
        pairs=len(differences),
        p_value=p_value,
        adjusted_p_value=adjusted,
        verdict=verdict,
        summary=f"{lead}{reading}.",
    )
