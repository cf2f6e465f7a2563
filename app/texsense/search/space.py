"""One group's values for every texture, as arrays. A space never changes once it is made."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from texsense.estimates.records import Record
from texsense.estimates.stored import DECIMALS
from texsense.ratings.attributes import Attribute
from texsense.search.leaves import Leaves
from texsense.search.projection import Projection, project

# Equal means of different numbers of answers can be this far apart.
_ROUNDING_NOISE = 1e-9


class Rated(NamedTuple):
    """The textures that have any rating, by ascending row, with one column an attribute."""

    rows: NDArray[np.int64]
    means: NDArray[np.float64]
    # 0 where this attribute is not rated.
    raters: NDArray[np.int32]


@dataclass(frozen=True)
class Space:
    revision: int
    attributes: list[Attribute]
    # Those that made its estimates. None if some are from before a refit and some from after.
    predictors: list[Record] | None
    id_of_collection: dict[str, int]
    code_of_label: dict[str | None, int]
    # In all of these the last axis runs over the textures, by ascending id: a texture's "row".
    ids: NDArray[np.int64]
    collection_ids: NDArray[np.int32]
    label_codes: NDArray[np.int32]
    # By rank: vision.colour.dominant_colours.
    colours: NDArray[np.int8]
    # By attribute, with NaN for no value. float32 holds an estimate's decimals, but not a mean's.
    rough: NDArray[np.float32]
    # Half the width of an estimate's 80% interval, laid out as `rough`. NaN where there is none.
    margins: NDArray[np.float32]
    rated: Rated
    leaves: Leaves

    @cached_property
    def keys(self) -> list[str]:
        return [attribute.key for attribute in self.attributes]

    @cached_property
    def counts(self) -> list[int]:
        """How many textures have a value, by attribute."""
        return [len(self.ids) - int(np.count_nonzero(np.isnan(each))) for each in self.rough]

    @cached_property
    def common_columns(self) -> list[int]:
        """The attributes that at least half as many textures have as have the commonest."""
        return [column for column, n in enumerate(self.counts) if n and 2 * n >= max(self.counts)]

    @cached_property
    def common_keys(self) -> list[str]:
        return [self.keys[column] for column in self.common_columns]

    @cached_property
    def projection(self) -> Projection:
        return project(self.rough, self.common_columns, self.spans)

    @cached_property
    def lows(self) -> NDArray[np.float64]:
        return self._ends(np.fmin, np.inf)

    @cached_property
    def spans(self) -> NDArray[np.float64]:
        """Infinite for a constant attribute, so that it normalizes to 0 and adds nothing."""
        spans = self._ends(np.fmax, -np.inf) - self.lows
        return np.where(spans > _ROUNDING_NOISE, spans, np.inf)

    @cached_property
    def size_in_bytes(self) -> int:
        parts = (*vars(self).copy().values(), *vars(self.leaves).values(), *self.rated)
        return sum(p.nbytes for p in parts if isinstance(p, np.ndarray) and all(p.strides))

    def as_of(self, empty: Self) -> Self:
        """For a change that touched no texture. All that was worked out from the arrays stays."""
        later = copy(self)
        for name in ("revision", "predictors", "id_of_collection"):
            vars(later)[name] = getattr(empty, name)
        return later

    def rows_of(self, texture_ids: ArrayLike) -> NDArray[np.int64]:
        """Unknown ids are left out."""
        return _find(np.asarray(texture_ids, np.int64), self.ids)[1]

    def values_at(self, rows: NDArray[np.integer]) -> NDArray[np.float64]:
        """The exact values, with one column an attribute."""
        values = _estimates(self.rough.take(rows, axis=1).T)
        own, places = _find(rows, self.rated.rows)
        if len(own):
            is_rated = self.rated.raters[places] > 0
            values[own] = np.where(is_rated, self.rated.means[places], values[own])
        return values

    def raters_at(self, rows: NDArray[np.integer]) -> NDArray[np.int32]:
        raters = np.zeros((len(rows), len(self.attributes)), np.int32)
        own, places = _find(rows, self.rated.rows)
        raters[own] = self.rated.raters[places]
        return raters

    def has_values(self, columns: list[int], *, but: int = 0) -> NDArray[np.bool_]:
        """For each texture: whether it lacks at most `but` of these attributes."""
        gappy = [column for column in columns if self.counts[column] < len(self.ids)]
        if len(gappy) <= but:
            return np.ones(len(self.ids), np.bool_)
        lacking = np.zeros(len(self.ids), np.uint8)
        for column in gappy:
            lacking += np.isnan(self.rough[column])
        return lacking <= but

    def has_any_value(self, columns: list[int]) -> NDArray[np.bool_]:
        if not columns:
            return np.zeros(len(self.ids), np.bool_)
        return self.has_values(columns, but=len(columns) - 1)

    def count_rated(self, among: NDArray[np.bool_], columns: list[int]) -> int:
        """Those rated on every named attribute or, where none is named, on any."""
        return int(np.count_nonzero(among.take(self.rated.rows) & self._is_rated[columns].all(0)))

    def compare(self, column: int, holds: np.ufunc, bound: float) -> NDArray[np.bool_]:
        """For each texture, `holds(value, bound)` of its exact value."""
        rough, rounded = self.rough[column], np.float32(bound)
        outcomes: NDArray[np.bool_] = holds(rough, rounded)
        # Rounding keeps the order, so only a value that rounds to the bound is in doubt.
        doubtful = np.flatnonzero(rough == rounded)
        outcomes[doubtful] = holds(self._column_at(column, doubtful), bound)
        return outcomes

    @cached_property
    def _is_rated(self) -> NDArray[np.bool_]:
        return np.ascontiguousarray(self.rated.raters.T > 0)

    def _column_at(self, column: int, rows: NDArray[np.int64]) -> NDArray[np.float64]:
        values = _estimates(self.rough[column].take(rows))
        own, places = _find(rows, self.rated.rows)
        is_rated = self.rated.raters[places, column] > 0
        values[own[is_rated]] = self.rated.means[places[is_rated], column]
        return values

    def _ends(self, further: np.ufunc, none: float) -> NDArray[np.float64]:
        ends = further.reduce(self.rough, axis=1, initial=none)
        at_end = (np.flatnonzero(each == end) for each, end in zip(self.rough, ends, strict=True))
        exact = (self._column_at(column, rows) for column, rows in enumerate(at_end))
        return np.array([further.reduce(values, initial=none) for values in exact])


def unknown(shape: tuple[int, ...]) -> NDArray[np.float32]:
    """All NaN. It takes no memory, and can't be written to."""
    return np.broadcast_to(np.float32(np.nan), shape)


def _estimates(rough: NDArray[np.float32]) -> NDArray[np.float64]:
    return rough.astype(np.float64).round(DECIMALS)


def _find(
    sought: NDArray[np.integer], ascending: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The places, in each of the two, of what both hold."""
    if not len(ascending):
        return ascending, ascending
    places = ascending.searchsorted(sought)
    own = (ascending.take(places, mode="clip") == sought).nonzero()[0]
    return own, places[own]
