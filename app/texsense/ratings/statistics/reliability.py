"""How far single answers, and the means of several, can be relied on."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from texsense.ratings.statistics.effects import analyse_variance, satterthwaite
from texsense.ratings.statistics.votes import NO_VARIANCE, Floats, Undefined, Votes

SPLITS = 100
_SPLITS_AT_ONCE = 20
FEWEST_PAIRS = 3


def intraclass(votes: Votes) -> dict[str, Any]:
    """ICC(2,1) and ICC(2,k), for absolute agreement, with McGraw and Wong's 95% intervals."""
    votes.comparable()
    images, raters, error = analyse_variance(votes)
    noise = error.value + (raters.value - error.value) / raters.replicates

    def single(mean_square: float) -> float:
        signal = (mean_square - error.value) / images.replicates
        return signal / (signal + noise) if signal + noise > NO_VARIANCE else np.nan

    if np.isnan(icc := single(images.value)):
        raise Undefined("The answers differ too little between images or between raters.")
    ends = [icc, icc]
    if icc < 1 and images.value:
        share = images.replicates * max(icc, 0) / (raters.replicates * (1 - icc))
        df = satterthwaite(
            (share * raters.value, raters.df),
            ((1 + share * (raters.replicates - 1)) * error.value, error.df),
        )
        ends = [single(images.value / f) for f in special.fdtri(images.df, df, [0.975, 0.025])]
    found: dict[str, Any] = {"icc": icc, "icc_interval": None if np.isnan(ends).any() else ends}
    mean, *mean_ends = spearman_brown(np.array([icc, *ends]), 1 / np.mean(1 / votes.per_image))
    if np.isnan(mean):
        return found | {"undefined": {"icc_mean": "Raters agree far less than by chance."}}
    interval = None if np.isnan(mean_ends).any() else mean_ends
    return found | {"icc_mean": mean, "icc_mean_interval": interval}


def krippendorff(votes: Votes) -> dict[str, float]:
    """Ordinal alpha. The ordinal distance of two answers is the difference of their mid-ranks."""
    votes = votes.comparable()
    levels = pd.factorize(votes.values, sort=True)[0]  # few, so quicker than sorting the votes
    used = np.bincount(levels)
    centred, counts = used.cumsum() - (used + len(levels)) / 2, votes.per_image
    sums, squares = (np.bincount(votes.images, each[levels]) for each in (centred, centred**2))
    observed = ((counts * squares - sums**2).clip(min=0) / (counts - 1)).sum() / len(levels)
    return {"krippendorff_alpha": 1 - observed * (len(levels) - 1) / (used @ centred**2)}


def split_half(votes: Votes, seed: int) -> dict[str, float]:
    """The correlation of two random halves of the raters, stepped up by Spearman and Brown."""
    votes = votes.comparable()
    halves = np.tile(np.arange(len(votes.per_rater)) % 2.0, (SPLITS, 1))
    halves = np.random.default_rng(seed).permuted(halves, axis=1)
    centred = votes.values - votes.values.mean()
    answers, seen = votes.table(centred), votes.table(np.ones(len(centred)))
    totals = np.bincount(votes.images, centred)[:, None]
    found = []
    for batch in np.split(halves, SPLITS // _SPLITS_AT_ONCE):
        sums, counts = answers @ batch.T, seen @ batch.T
        others = votes.per_image[:, None] - counts
        means = sums / counts.clip(min=1), (totals - sums) / others.clip(min=1)
        found.append(_correlate_columns(*means, (counts > 0) & (others > 0)))
    correlations = np.concatenate(found)
    if 2 * np.isnan(correlations).sum() > SPLITS:
        raise Undefined("It needs three images that both halves rated, with varying answers.")
    reliability = spearman_brown(np.nanmean(correlations, keepdims=True), 2)[0]
    if np.isnan(reliability):
        raise Undefined("The halves contradict each other exactly.")
    return {"split_half": reliability}


def repeat_reliability(answers: pd.DataFrame) -> dict[str, float]:
    """Of one attribute's answers, after `with_person`."""
    pairs = repeated_pairs(answers)
    if len(pairs) < FEWEST_PAIRS:
        raise Undefined("It needs three questions that a rater answered twice.")
    first, second = pairs[["value"]].to_numpy(), pairs[["again"]].to_numpy()
    if np.isnan(r := _correlate_columns(first, second, np.ones(first.shape))[0]):
        raise Undefined("The repeated answers don't vary.")
    difference = np.abs(first - second).mean()
    return {"repeat_r": r, "repeat_pairs": len(pairs), "repeat_difference": difference}


def repeated_pairs(answers: pd.DataFrame) -> pd.DataFrame:
    """The first answer to a question as `value`, and the second as `again`."""
    question = ["person", "texture_id", "attribute"]
    again = answers.loc[answers["repeat"] == 2, [*question, "value"]]
    first = answers.loc[(answers["repeat"] == 1) & (len(again) > 0), [*question, "value"]]
    return first.merge(again.rename(columns={"value": "again"}), on=question)


def spearman_brown(single: Floats, raters: float) -> Floats:
    """NaN for a correlation so negative that the formula breaks down."""
    below = 1 + (raters - 1) * single
    return raters * single / np.where(below > 1e-9, below, np.nan)


def _correlate_columns(x: Floats, y: Floats, present: Floats) -> Floats:
    counts = present.sum(0)
    x, y = ((z - (z * present).sum(0) / counts.clip(min=1)) * present for z in (x, y))
    spreads = np.square(x).sum(0), np.square(y).sum(0)
    defined = (counts >= FEWEST_PAIRS) & (np.minimum(*spreads) > NO_VARIANCE)
    products = (x * y).sum(0) / np.sqrt(np.where(defined, spreads[0] * spreads[1], np.nan))
    return np.asarray(products.clip(-1, 1))
