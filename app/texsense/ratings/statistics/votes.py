"""One attribute's votes as arrays, with no room taken by what nobody rated."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from texsense.ratings.counting import RATER

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# Means of equal answers differ in their last bits, which would split ties and fake variance.
DECIMALS = 9
NO_VARIANCE = 1e-12
# A table with at most this many cells for each answer is quicker to fill than to sort.
_FULL_ENOUGH = 4


class Undefined(Exception):
    """The data give the statistic no value. The message says why."""


@dataclass(frozen=True)
class Votes:
    """One entry a rater and image. Raters and images are numbered from 0, without gaps."""

    raters: Ints
    images: Ints
    values: Floats
    # By image number.
    texture_ids: Ints

    @classmethod
    def of(cls, raters: Ints, texture_ids: Ints, values: Floats) -> Self:
        """A rater's repeated answers are averaged, as they are for a search."""
        images, ids = pd.factorize(texture_ids, sort=True)
        raters = ((np.bincount(raters) > 0).cumsum() - 1)[raters]
        cells, means = _means_by(raters * len(ids) + images, values)
        raters = cells // max(len(ids), 1)
        return cls(raters, cells - raters * len(ids), means.round(DECIMALS), ids)

    def only(self, kept: NDArray[np.bool_]) -> Self:
        if kept.all():
            return self
        return self.of(self.raters[kept], self.texture_ids[self.images[kept]], self.values[kept])

    @cached_property
    def per_rater(self) -> Ints:
        return np.bincount(self.raters)

    @cached_property
    def per_image(self) -> Ints:
        return np.bincount(self.images)

    @cached_property
    def image_means(self) -> Floats:
        return np.bincount(self.images, self.values) / self.per_image

    def table(self, entries: Floats) -> sparse.csr_array:
        """One row an image and one column a rater."""
        return sparse.csr_array((entries, (self.images, self.raters)))

    def comparable(self) -> Self:
        """The votes on images that have several."""
        if len(self.per_rater) < 2:
            raise Undefined("It needs at least two raters.")
        shared = self.only(self.per_image[self.images] > 1)
        if len(shared.per_image) < 2:
            raise Undefined("It needs at least two images that several raters rated.")
        if np.ptp(shared.values) == 0:
            raise Undefined("All the answers are the same.")
        return shared


def _means_by(cells: Ints, values: Floats) -> tuple[Ints, Floats]:
    """The cells in order, each once, and their means."""
    if cells.max(initial=0) > _FULL_ENOUGH * len(cells):
        used, places = np.unique(cells, return_inverse=True)
        return used, np.bincount(places, values) / np.bincount(places)
    counts = np.bincount(cells)
    used = np.flatnonzero(counts)
    return used, np.bincount(cells, values)[used] / counts[used]


def with_person(answers: pd.DataFrame) -> pd.DataFrame:
    """Numbers the raters in the order of their names, so that seeded results repeat."""
    # A rater's rows mostly lie together, and comparing neighbours is quicker than hashing text.
    columns = [np.asarray(answers[name], dtype=object) for name in RATER]
    is_first = np.arange(len(answers)) == 0
    for column in columns:
        is_first[1:] |= column[1:] != column[:-1]
    starts = np.flatnonzero(is_first)
    names = list(zip(*(column[starts] for column in columns), strict=True))
    number_of = {name: number for number, name in enumerate(sorted(set(names)))}
    numbers = np.array([number_of[name] for name in names], np.int64)
    return answers.assign(person=numbers.repeat(np.diff(starts, append=len(answers))))


def votes_in(answers: pd.DataFrame) -> Votes:
    """Of one attribute's answers, after `with_person`."""
    return Votes.of(
        answers["person"].to_numpy(np.int64),
        answers["texture_id"].to_numpy(np.int64),
        answers["value"].to_numpy(np.float64),
    )
