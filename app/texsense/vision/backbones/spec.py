from dataclasses import dataclass
from pathlib import Path

from texsense.errors import Unavailable


@dataclass(frozen=True)
class BackboneSpec:
    """A timm model, named with its tag, and the layers to pool.

    Layers count from 1: a transformer's blocks, or a convnet's feature levels.
    `weights` is a local file that stands in for the hub's.
    """

    name: str
    layers: tuple[int, ...]
    size: int = 224
    weights: Path | None = None


class WeightsUnavailable(Unavailable):
    pass
