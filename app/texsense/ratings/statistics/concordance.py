"""Kendall's W with the correction for ties, and its generalization to tables with gaps."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from texsense.ratings.statistics.effects import explained_by_images
from texsense.ratings.statistics.records import SetConcordance
from texsense.ratings.statistics.votes import Floats, Ints, Undefined, Votes

# Images that share their raters by an accident of the gaps come in smaller numbers than this.
_FEWEST_IN_SET = 5
_NO_RANKING = "No rater gave different images different answers."


def kendall(votes: Votes, set_of: pd.Series | None = None) -> dict[str, Any]:
    """W in each set, by the raters who finished it, and over the sets by their sizes.

    `set_of` gives each texture id's set. Without it, images with the same raters form one.
    """
    shared = votes.comparable()
    if set_of is None:
        votes, labels = shared, _infer_sets(shared)
    else:
        labels = set_of.loc[votes.texture_ids].to_numpy(np.int64)
    sets = [_concordance(label, table) for label, table in _full_tables(votes, labels)]
    if not sets:
        raise Undefined("No set of images has been finished by two raters.")
    if not (defined := [each for each in sets if each.w is not None]):
        raise Undefined(_NO_RANKING)
    sizes = [each.textures for each in defined]
    chi2, df = sum(each.chi2 or 0 for each in defined), sum(sizes) - len(sizes)
    return {
        "kendall_w": np.average([each.w or 0 for each in defined], weights=sizes),
        "kendall_chi2": chi2,
        "kendall_df": df,
        "kendall_p": special.chdtrc(df, chi2),
        "kendall_votes": sum(each.raters * each.textures for each in defined),
        "sets": sets,
    }


def generalized_kendall(votes: Votes) -> dict[str, float]:
    """The share of the variance of ranks that lies between images, with Prentice's test."""
    votes = votes.comparable()
    counts = votes.per_rater[votes.raters]
    ranks = pd.Series(votes.values).groupby(votes.raters).rank().to_numpy()
    centred = (ranks - (counts + 1) / 2) / (counts + 1)
    squares = np.bincount(votes.raters, centred**2)
    if not squares.any():
        raise Undefined(_NO_RANKING)
    between = np.square(np.bincount(votes.images, centred)) / votes.per_image
    ranking = squares > 0
    kept = ranking[votes.raters]
    variances = squares[ranking] / (votes.per_rater[ranking] - 1)
    chi2, df = explained_by_images(votes.only(kept), centred[kept], variances)
    return {
        "generalized_w": between.sum() / squares.sum(),
        "generalized_p": special.chdtrc(df, max(chi2, 0)),
    }


def _infer_sets(votes: Votes) -> Ints:
    """Each image's set, or 0 for none."""
    marks = np.random.default_rng(0).integers(2**63, size=len(votes.per_rater), dtype=np.uint64)
    signatures = np.zeros(len(votes.per_image), np.uint64)
    np.add.at(signatures, votes.images, marks[votes.raters])
    labels = pd.factorize(signatures)[0]
    sizes = np.bincount(labels)
    is_set = sizes >= np.clip(sizes.max() / 2, 2, _FEWEST_IN_SET)
    if 2 * sizes[is_set].sum() < len(labels):
        raise Undefined("Raters saw different images, which form no sets rated by the same people.")
    return np.asarray((is_set.cumsum() * is_set)[labels])


def _full_tables(votes: Votes, labels: Ints) -> Iterator[tuple[int, Floats]]:
    """Each set's table, with one row for each rater who rated all of it."""
    sizes, label_of = np.bincount(labels), labels[votes.images]
    for label, entries in sorted(pd.Series(label_of).groupby(label_of).indices.items()):
        raters = votes.raters[entries]
        finished = entries[np.bincount(raters)[raters] == sizes[label]]
        if label and 1 < sizes[label] < len(finished):
            yield int(label), votes.values[finished].reshape(-1, sizes[label])


def _concordance(label: int, table: Floats) -> SetConcordance:
    raters, images = table.shape
    centred = pd.DataFrame(table).rank(axis=1).to_numpy() - (images + 1) / 2
    w = chi2 = p = None
    # Dividing by the ranks' own sum of squares is the correction for ties.
    if squares := np.square(centred).sum():
        w = np.square(centred.sum(0)).sum() / (raters * squares)
        chi2 = raters * (images - 1) * w
        p = special.chdtrc(images - 1, chi2)
    return SetConcordance(set=label, raters=raters, textures=images, w=w, chi2=chi2, p=p)
