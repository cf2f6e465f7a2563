"""One group's values for every texture, as arrays. A space never changes once it is made."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from texsense.ratings.attributes import Attribute
from texsense.search.projection import Projection, project

SCALE_MIDDLE = 5.0
# Equal means of different numbers of answers can be this far apart.
_ROUNDING_NOISE = 1e-9


@dataclass(frozen=True)
class Space:
    revision: int
    attributes: list[Attribute]
    # One row a texture, by ascending id.
    ids: NDArray[np.int64]
    collection_ids: NDArray[np.int64]
    label_codes: NDArray[np.int64]
    # One column an attribute: NaN where there is no value, and 0 raters for an estimate.
    values: NDArray[np.float64]
    raters: NDArray[np.int32]
    code_of_label: dict[str | None, int]
    # Half the width of an estimate's 80% interval, laid out as `values`. NaN where there is none.
    margins: NDArray[np.float32] = field(default_factory=lambda: np.empty(0, np.float32))
    # Each texture's row of vision.colour.dominant_colours.
    colours: NDArray[np.int8] = field(default_factory=lambda: np.empty(0, np.int8))

    @cached_property
    def keys(self) -> list[str]:
        return [attribute.key for attribute in self.attributes]

    @cached_property
    def common_keys(self) -> list[str]:
        """The attributes that at least half as many textures have as have the commonest."""
        counts = np.count_nonzero(self.has_value, axis=1)
        return [key for key, n in zip(self.keys, counts, strict=True) if n and 2 * n >= max(counts)]

    @cached_property
    def projection(self) -> Projection:
        return project(self.values, [self.keys.index(key) for key in self.common_keys], self.spans)

    @cached_property
    def lows(self) -> NDArray[np.float64]:
        return np.asarray(np.fmin.reduce(self.values, axis=0, initial=np.inf))

    @cached_property
    def spans(self) -> NDArray[np.float64]:
        """Infinite for a constant attribute, so that it normalizes to 0 and adds nothing."""
        spans = np.fmax.reduce(self.values, axis=0, initial=-np.inf) - self.lows
        return np.where(spans > _ROUNDING_NOISE, spans, np.inf)

    @cached_property
    def has_value(self) -> NDArray[np.bool_]:
        """One row an attribute, so that a query reads only those it names."""
        return np.ascontiguousarray(~np.isnan(self.values.T))

    @cached_property
    def is_rated(self) -> NDArray[np.bool_]:
        """Laid out as has_value."""
        return np.ascontiguousarray(self.raters.T > 0)

    @cached_property
    def by_attribute(self) -> NDArray[np.float32]:
        """The values laid out as has_value, with 0 for none."""
        return np.nan_to_num(self.values.T.astype(np.float32, order="C"), copy=False)

    @cached_property
    def index(self) -> NDArray[np.float32]:
        """[x, x^2] of the raw values, centred to keep float32's rounding small."""
        centred = np.nan_to_num((self.values - SCALE_MIDDLE).astype(np.float32), copy=False)
        return np.hstack([centred, centred**2])

    def row_of(self, texture_id: int) -> int | None:
        row = int(np.searchsorted(self.ids, texture_id))
        return row if row < len(self.ids) and self.ids[row] == texture_id else None

    def normalized(self, rows: NDArray[np.int64]) -> NDArray[np.float64]:
        return (self.values[rows] - self.lows) / self.spans
