"""Linear, BatchNorm, ReLU, Dropout, Linear: the head of the multi-layer aggregation paper."""

from typing import Literal

import numpy as np
from pydantic import Field

from texsense.vision.parts import Head, Labelled, Matrix, Tensors
lazy from texsense.vision.heads.mlp_training import train_tensors


class Mlp(Head, frozen=True):
    """A network with one hidden layer, trained by Adam. The defaults are the paper's."""

    kind: Literal["mlp"] = "mlp"
    hidden: int = Field(
        default=64, ge=0, le=8192, description="Hidden units; 0 leaves a single linear layer."
    )
    batch_norm: bool = True
    relu: bool = True
    dropout: float = Field(default=0.2, ge=0, lt=1)
    epochs: int = Field(default=100, ge=1, le=100_000, description="The last one is kept.")
    batch_size: int = Field(default=32, ge=4)
    learning_rate: float = Field(default=1e-3, gt=0, le=1)
    weight_decay: float = Field(default=1e-4, ge=0, le=1)

    def fit(self, data: Labelled) -> Tensors:
        return train_tensors(data, self)

    def serial_products(self, data: Labelled) -> int:
        return self.epochs * data.features.size * (self.hidden or data.classes)

    def scores(self, tensors: Tensors, features: Matrix) -> Matrix:
        if self.hidden:  # the batch norm is folded into this layer
            features = features @ tensors["hidden.weight"].T + tensors["hidden.bias"]
            if self.relu:
                features = np.maximum(features, 0)
        return np.asarray(features @ tensors["output.weight"].T + tensors["output.bias"])
