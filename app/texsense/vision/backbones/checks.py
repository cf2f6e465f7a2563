"""Whether a faster form may stand in for float32, and the record of that decision."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import TypeAdapter

from texsense.vision.backbones.machine import Form
from texsense.vision.backbones.records import read_record
from texsense.vision.backbones.runtime import Features

# In standard deviations of the features between images. The second is loose, since a sound int8
# form still takes about one photo in 200 past 0.35.
TYPICAL_ERROR_LIMIT = 0.15
WORST_ERROR_LIMIT = 1.0


@dataclass(frozen=True)
class Check:
    form: str
    refusal: str | None
    typical_error: float | None = None
    worst_error: float | None = None
    speedup: float | None = None


@dataclass(frozen=True)
class Verdict:
    """`form` is None when nothing faster passed."""

    backbone: str
    layers: list[int | str]
    hardware: str
    images: int
    checks: list[Check]
    form: Form | None

    @classmethod
    def read(cls, path: Path) -> Self | None:
        record = read_record(path)
        return None if record is None else TypeAdapter(cls).validate_python(record)


def feature_errors(features: Features, reference: Features) -> Features:
    """Each image's root mean square error, as a share of how much the images differ.

    Cosine similarity would pass almost anything, since all images share a large mean.
    """
    variances = reference.var(axis=0)
    # A feature that hardly varies in these few images must not decide alone.
    floor = 0.1 * np.median(variances[variances > 0])
    return np.asarray(np.sqrt((np.square(features - reference) / (variances + floor)).mean(axis=1)))


def judge(form: Form, features: Features, reference: Features, speedup: float) -> Check:
    if not np.isfinite(features).all():
        return Check(form.name, "it overflows")
    errors = feature_errors(features, reference)
    typical, worst = float(errors.mean()), float(errors.max())
    refusal = None
    if not (typical <= TYPICAL_ERROR_LIMIT and worst <= WORST_ERROR_LIMIT):
        refusal = "its features are too far from float32"
    elif speedup <= 1:
        refusal = "it is no faster"
    return Check(form.name, refusal, round(typical, 4), round(worst, 4), round(speedup, 1))
