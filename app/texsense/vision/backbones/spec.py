from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from texsense.errors import Unavailable
from texsense.vision.backbones.patches import Patches

Statistic = Literal["mean", "max", "std", "class"]


@dataclass(frozen=True)
class Pooling:
    """What is kept of each tapped layer.

    With a `grid`, that is its features at so many positions a side, in place of `statistics`.
    """

    statistics: tuple[Statistic, ...] = ("mean",)
    layer_norm: bool = False
    unit_length: bool = False
    grid: int | None = None


@dataclass(frozen=True)
class BackboneSpec:
    """A timm model, named with its tag, and the layers to pool.

    Layers count from 1: a transformer's blocks, or a convnet's feature levels. Or they are the
    names of modules. `weights` is a local file that stands in for the hub's. With `patches`, an
    image's features are those of each patch, one after another.
    """

    name: str
    layers: tuple[int, ...] | tuple[str, ...]
    size: int = 224
    weights: Path | None = None
    pooling: Pooling = Pooling()
    patches: Patches | None = None


class WeightsUnavailable(Unavailable):
    pass
