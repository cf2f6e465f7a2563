"""A group's ratings by image, as a predictor learns from them."""

import hashlib
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import sqlalchemy as sa

from texsense.catalog.tables import textures
from texsense.estimates.predictor import FEWEST_RATED, Floats
from texsense.ratings.groups import is_simulated
from texsense.ratings.means import is_rated, rating_totals

# Fitting takes time with the cube of this, and gains little beyond it.
MOST_FITTED = 2000


@dataclass(frozen=True)
class RatedImages:
    # Both sorted, so that the order in which ratings arrived plays no part.
    digests: list[str]
    attributes: list[str]
    # One row an image and one column an attribute. NaN and 0 where it is unrated.
    means: Floats
    votes: Floats

    @property
    def counts(self) -> dict[str, int]:
        return dict(zip(self.attributes, (self.votes > 0).sum(0).tolist(), strict=True))

    @property
    def fingerprint(self) -> str:
        names = " ".join([*self.digests, *self.attributes]).encode()
        numbers = np.nan_to_num(self.means).round(8).tobytes() + self.votes.tobytes()
        return hashlib.sha256(names + numbers).hexdigest()

    def worth_fitting(self) -> Self:
        """The images to learn from. Each attribute gets its turn, and offers its best rated."""
        votes = self.votes * ((self.votes > 0).sum(0) >= FEWEST_RATED)
        ranks = (-votes).argsort(0, kind="stable").argsort(0).astype(np.float64)
        turns = np.where(votes > 0, ranks, np.inf).min(1, initial=np.inf)
        rows = np.sort(turns.argsort(kind="stable")[:MOST_FITTED])
        return self.only(rows[np.isfinite(turns[rows])].tolist())

    def only(self, rows: list[int]) -> Self:
        digests = [self.digests[row] for row in rows]
        return replace(self, digests=digests, means=self.means[rows], votes=self.votes[rows])


def load_rated(connection: sa.Connection, group: str) -> RatedImages:
    # Learning from simulated raters would only check the estimates against themselves.
    totals = [] if is_simulated(group) else rating_totals(connection, group=group)
    if not totals:
        return RatedImages([], [], np.zeros((0, 0)), np.zeros((0, 0)))
    digest_of = dict(
        connection.execute(sa.select(textures.c.id, textures.c.digest).where(is_rated())).all()
    )
    ids, keys, sums, counts = zip(*totals, strict=True)
    rated_ids, id_rows = np.unique(ids, return_inverse=True)
    digests, rows = np.unique([digest_of[each] for each in rated_ids.tolist()], return_inverse=True)
    attributes, columns = np.unique(keys, return_inverse=True)
    summed, votes = np.zeros((2, len(digests), len(attributes)))
    np.add.at(summed, (rows[id_rows], columns), sums)
    np.add.at(votes, (rows[id_rows], columns), counts)
    means = np.where(votes > 0, summed / votes.clip(min=1), np.nan)
    return RatedImages(digests.tolist(), attributes.tolist(), means, votes)
