"""Differences between groups, with both raters and images taken as samples.

The model is group + image + image x group + rater + error. For full tables the test is Clark's
quasi-F, and so agrees with the mixed model that has these crossed random effects.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from texsense.ratings.statistics.effects import analyse_variance, satterthwaite
from texsense.ratings.statistics.multiplicity import correct_by_holm
from texsense.ratings.statistics.records import Difference
from texsense.ratings.statistics.votes import NO_VARIANCE, Undefined, Votes, votes_in, with_person


def compare_groups(answers: pd.DataFrame, groups: Sequence[str]) -> list[Difference]:
    """Each pair of the groups, on each attribute that either has rated."""
    found = []
    for key, rows in with_person(answers).groupby("attribute"):
        votes = {group: votes_in(rows[rows["group"] == group]) for group in groups}
        found += [
            Difference(attribute=key, first=a, second=b, **difference(votes[a], votes[b]))
            for a, b in combinations(groups, 2)
            if len(votes[a].values) or len(votes[b].values)
        ]
    correct_by_holm(found)
    return found


def difference(first: Votes, second: Votes) -> dict[str, Any]:
    shared = np.intersect1d(first.texture_ids, second.texture_ids)
    if not len(shared):
        return {"textures": 0, "undefined": "No image was rated by both groups."}
    first, second = (v.only(np.isin(v.texture_ids, shared)[v.images]) for v in (first, second))
    means = first.image_means, second.image_means
    found: dict[str, Any] = {
        "textures": len(shared),
        "first_raters": len(first.per_rater),
        "second_raters": len(second.per_rater),
        "first_mean": means[0].mean(),
        "second_mean": means[1].mean(),
        "difference": means[0].mean() - means[1].mean(),
    }
    if len(shared) > 2 and min(each.var() for each in means) > NO_VARIANCE:
        found["correlation"] = np.corrcoef(*means)[0, 1]
    try:
        error, df = _standard_error(first, second)
    except Undefined as reason:
        return found | {"undefined": str(reason)}
    t, margin = found["difference"] / error, special.stdtrit(df, 0.975) * error
    return found | {
        "standard_error": error,
        "interval": (found["difference"] - margin, found["difference"] + margin),
        "t": t,
        "df": df,
        "p": 2 * special.stdtr(df, -abs(t)),
    }


def _standard_error(first: Votes, second: Votes) -> tuple[float, float]:
    """With its degrees of freedom."""
    images = len(first.per_image)
    if images < 2 or min(len(first.per_rater), len(second.per_rater)) < 2:
        raise Undefined("A test needs two raters in each group, and two images that both rated.")
    by_images = (first.image_means - second.image_means).var(ddof=1) / images
    terms, by_raters = [(by_images, images - 1.0)], 0.0
    for votes in (first, second):
        _, raters, error = analyse_variance(votes)
        weights = np.bincount(votes.raters, 1 / votes.per_image[votes.images]) / images
        # The part of the raters' variance that the spread over images does not show.
        unseen = (images * weights @ weights - (1 / votes.per_image).mean()) / (images - 1)
        share = np.float64(unseen) / raters.replicates
        by_raters += share * (raters.value - error.value)
        terms += [(share * raters.value, raters.df), (-share * error.value, error.df)]
    if by_raters < 0:  # no variance is negative
        terms = terms[:1]
    if (variance := by_images + max(by_raters, 0)) < NO_VARIANCE:
        raise Undefined("The difference is the same for every rater and image.")
    return float(np.sqrt(variance)), max(satterthwaite(*terms), 1)
