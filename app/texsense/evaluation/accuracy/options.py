"""What a user can choose about a benchmark."""

from typing import Literal

from pydantic import BaseModel, Field

Protocol = Literal[
    "auto",
    "folds",
    "samples",
    "given",
    "kth-tips2b",
    "kth-one-sample",
    "fmd",
    "fmd-halves",
    "dtd",
    "gtos-mobile",
    "soil",
]

DEFAULT_FOLDS = 5
MAX_FOLDS = 100
MAX_REPEATS = 100
MAX_SEED = 2**31 - 1 - MAX_REPEATS


class Options(BaseModel, frozen=True, extra="forbid"):
    protocol: Protocol = Field("auto", description="By default, the one that fits the images.")
    folds: int | None = Field(None, ge=2, le=MAX_FOLDS)
    repeats: int | None = Field(None, ge=1, le=MAX_REPEATS)
    subset: int | None = Field(None, ge=2, description="Use at most this many images a class.")
    seed: int = Field(0, ge=0, le=MAX_SEED)
    calibrate: bool = Field(True, description="Without it, fits are quicker and labels the same.")
