"""Linear, BatchNorm, ReLU, Dropout, Linear: the head of the multi-layer aggregation paper."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from texsense.vision.parts import Head

Matrix = NDArray[np.float32]


class MlpSettings(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """The defaults are the paper's."""

    kind: Literal["mlp"] = "mlp"
    hidden: int = Field(default=64, ge=1, le=8192)
    dropout: float = Field(default=0.2, ge=0, lt=1)
    epochs: int = Field(default=100, ge=1)
    batch_size: int = Field(default=32, ge=4)
    learning_rate: float = Field(default=1e-3, gt=0, le=1)
    weight_decay: float = Field(default=1e-4, ge=0, le=1)


@dataclass(frozen=True)
class MlpHead:
    """A fitted head. Its batch norm is folded into the first layer."""

    classes: tuple[str, ...]
    tensors: dict[str, Matrix]

    def probabilities(self, features: Matrix) -> NDArray[np.float64]:
        """One row an image, one column for each of `classes`."""
        tensors = self.tensors
        hidden = np.maximum(features @ tensors["hidden.weight"].T + tensors["hidden.bias"], 0)
        logits = (hidden @ tensors["output.weight"].T + tensors["output.bias"]).astype(np.float64)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def predict(self, features: Matrix) -> list[str]:
        return [self.classes[index] for index in self.probabilities(features).argmax(axis=1)]

    def to_files(self) -> dict[str, bytes]:
        return {
            "head.json": json.dumps({"classes": self.classes}).encode(),
            "head.safetensors": safetensors.numpy.save(self.tensors),
        }

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        classes = json.loads(files["head.json"])["classes"]
        return cls(tuple(classes), safetensors.numpy.load(files["head.safetensors"]))


def fit_mlp(
    features: Matrix,
    labels: Sequence[str],
    *,
    seed: int = 0,
    settings: MlpSettings = MlpSettings(),  # noqa: B008
    on_epoch: Callable[[int, int], None] = lambda done, total: None,
) -> MlpHead:
    """Keeps the last epoch, so there is nothing to select on held-out data. Needs two rows."""
    from texsense.vision.heads.mlp_training import train_tensors

    classes, targets = np.unique(np.array(labels, object), return_inverse=True)
    tensors = train_tensors(np.asarray(features, np.float32), targets, settings, seed, on_epoch)
    return MlpHead(tuple(map(str, classes)), tensors)


class Mlp(Head, frozen=True):
    kind: Literal["mlp"] = "mlp"
