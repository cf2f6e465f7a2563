"""The analysis of variance of images by raters, for any pattern of gaps.

It is Henderson's method of fitting constants, which for a full table is the usual two-way one.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from texsense.ratings.statistics.votes import NO_VARIANCE, Floats, Undefined, Votes


class MeanSquare(NamedTuple):
    value: float
    df: int
    # Its expectation is the error's variance plus this many times the effect's.
    replicates: float


class Anova(NamedTuple):
    images: MeanSquare
    raters: MeanSquare
    error: MeanSquare


def analyse_variance(votes: Votes) -> Anova:
    total, images, raters = len(votes.values), len(votes.per_image), len(votes.per_rater)
    rater_means = np.bincount(votes.raters, votes.values) / votes.per_rater
    centred = votes.values - rater_means[votes.raters]
    between, image_df = explained_by_images(votes, centred, np.ones(raters))
    rater_df, error_df = raters - (images - image_df), total - raters - image_df
    if error_df < 1:
        raise Undefined("It needs two raters who both rated the same two images.")
    error = float(centred @ centred) - between
    within_images = np.square(votes.values - votes.image_means[votes.images]).sum()

    def mean_square(squares: float, df: int, replicates: float) -> MeanSquare:
        return MeanSquare(squares / df if squares > NO_VARIANCE * total else 0.0, df, replicates)

    return Anova(
        mean_square(between, image_df, (total - raters) / image_df),
        mean_square(within_images - error, rater_df, (total - images) / rater_df),
        mean_square(error, error_df, 0),
    )


def explained_by_images(votes: Votes, centred: Floats, variances: Floats) -> tuple[float, int]:
    """The sum of squares between images, and its degrees of freedom.

    `centred` adds up to 0 for each rater, and is measured against that rater's variance.
    """
    seen = votes.table(np.ones(len(centred)))
    images, by_rater = seen.shape[0], seen.T
    diagonal, shares = seen @ variances, variances / votes.per_rater
    # The covariance of the images' totals. It is never built: it has a row for each image.
    covariance = linalg.LinearOperator(
        (images, images), lambda x: diagonal * x - seen @ (shares * (by_rater @ x)), dtype=float
    )
    totals = np.bincount(votes.images, centred)
    noise = 1e-10 * (1 + float(np.linalg.norm(centred)))
    effects, _ = linalg.cg(
        covariance, totals, rtol=1e-9, atol=noise, M=sparse.diags_array(1 / diagonal)
    )
    # Images compare only where a chain of raters links them.
    links = sparse.block_array([[None, seen], [by_rater, None]])
    islands = csgraph.connected_components(links, directed=False, return_labels=False)
    return float(totals @ effects), images - int(islands)


def satterthwaite(*terms: tuple[float, float]) -> float:
    """The degrees of freedom of a sum of independent variances, each given with its own."""
    return sum(value for value, _ in terms) ** 2 / sum(value**2 / df for value, df in terms)
