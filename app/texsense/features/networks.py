"""The networks that features come from: the estimates' own, and one that a recipe names."""

from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveInt

from texsense.features.network_part import NetworkDescriptor
from texsense.vision.backbones.spec import BackboneSpec

DINOV2 = BackboneSpec("vit_small_patch14_dinov2.lvd142m", (8, 10, 11, 12), size=336)


class RecipeNetwork(NetworkDescriptor, frozen=True):
    """A recipe's `[descriptor]` table."""

    kind: Literal["backbone"] = "backbone"
    layers: tuple[PositiveInt, ...] = Field(min_length=1)
    size: int = Field(default=224, ge=32, le=1024)

    def spec(self, weights: Path | None) -> BackboneSpec:
        return BackboneSpec(self.backbone, tuple(sorted(set(self.layers))), self.size, weights)
