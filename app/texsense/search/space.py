"""One group's values for every texture, as arrays. A space never changes once it is made."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from texsense.ratings.attributes import Attribute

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
    def index(self) -> NDArray[np.float32]:
        """[x, x^2] of the raw values, centred to keep float32's rounding small."""
        centred = np.nan_to_num((self.values - SCALE_MIDDLE).astype(np.float32), copy=False)
        return np.hstack([centred, centred**2])

    def normalized(self, rows: NDArray[np.int64]) -> NDArray[np.float64]:
        return (self.values[rows] - self.lows) / self.spans
