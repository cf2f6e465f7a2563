"""The networks that features come from: the estimates' own, and those that a recipe names."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, field_validator, model_validator

from texsense.features.network_part import NetworkDescriptor
from texsense.vision.backbones.patches import Patches
from texsense.vision.backbones.spec import BackboneSpec, Pooling, Statistic
from texsense.vision.parts import LocalFeatures, Vector
lazy from texsense.vision.backbones.fine_tuning import Schedule, fine_tune

DINOV2 = BackboneSpec("vit_small_patch14_dinov2.lvd142m", (8, 10, 11, 12), size=336)

MOST_PATCHES = 512

Side = Annotated[int, Field(ge=32, le=1024)]


class FineTuning(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """The defaults are those of the bag-of-deep-visual-words paper, which gives no batch size."""

    epochs: int = Field(default=50, ge=1, le=1000)
    learning_rate: float = Field(default=0.001, gt=0, le=1)
    decay_every: int = Field(
        default=7, ge=1, description="Epochs between tenfold cuts of the rate."
    )
    batch_size: int = Field(default=16, ge=2, le=256)


class _TappedNetwork(NetworkDescriptor, frozen=True):
    layers: tuple[int, ...] | tuple[str, ...] = Field(
        description="Numbers that count from 1, or the names of timm's modules."
    )
    size: Side = Field(default=224, description="The side of the network's input.")
    fine_tuning: FineTuning | None = Field(
        default=None, description="Trains every layer on the training images first."
    )

    @field_validator("layers", mode="before")
    @classmethod
    def _numbers_or_names(cls, layers: Any) -> Any:
        listed = layers if isinstance(layers, list | tuple) and len(layers) <= 64 else []
        kinds = set(map(type, listed))
        if kinds != {str} and not (kinds == {int} and min(listed) >= 1):
            raise ValueError("list 1 to 64 layers, either all numbers from 1 or all module names")
        return layers

    def spec(self, weights: Path | None) -> BackboneSpec:
        named = isinstance(self.layers[0], str)
        layers: Any = dict.fromkeys(self.layers) if named else sorted(set(self.layers))
        return BackboneSpec(self.backbone, tuple(layers), self.size, weights)

    @property
    def learns(self) -> bool:
        return self.fine_tuning is not None

    def fine_tune(
        self,
        weights: Path,
        images: Sequence[Callable[[], bytes]],
        targets: NDArray[np.intp],
        *,
        seed: int,
        device: str,
        on_progress: Callable[[int, int], None],
    ) -> bytes:
        assert self.fine_tuning
        spec, schedule = self.spec(weights), Schedule(**self.fine_tuning.model_dump())
        return fine_tune(
            spec,
            weights,
            images,
            targets,
            schedule,
            seed=seed,
            device=device,
            on_progress=on_progress,
        )


class RecipeNetwork(_TappedNetwork, frozen=True):
    """Layers of a pretrained network, each pooled over its positions."""

    kind: Literal["backbone"] = "backbone"
    pooling: tuple[Statistic, ...] = Field(
        default=("mean",),
        min_length=1,
        max_length=4,
        description="Any of mean, max, std and a ViT's class token.",
    )
    layer_norm: bool = Field(default=False, description="Normalizes each position before pooling.")
    unit_length: bool = Field(default=False, description="Gives each pooled vector a length of 1.")

    def spec(self, weights: Path | None) -> BackboneSpec:
        pooling = Pooling(self.pooling, self.layer_norm, self.unit_length)
        return replace(super().spec(weights), pooling=pooling)


class FeatureMap(_TappedNetwork, frozen=True):
    """Local features: the positions of a network's feature map, from one pass."""

    kind: Literal["feature-map"] = "feature-map"
    grid: int = Field(default=7, ge=1, le=32, description="The positions a side that are kept.")

    def spec(self, weights: Path | None) -> BackboneSpec:
        return replace(super().spec(weights), pooling=Pooling(grid=self.grid))

    @property
    def local(self) -> bool:
        return True

    def unpack(self, row: Vector) -> LocalFeatures:
        cells = np.indices((self.grid, self.grid), np.float32)[::-1].reshape(2, -1).T
        return LocalFeatures(row.reshape(len(cells), -1), (cells + 0.5) / self.grid)


class PatchFeatures(_TappedNetwork, frozen=True):
    """Local features: patches of several sizes, with a pass through a network for each."""

    kind: Literal["patches"] = "patches"
    side: Side = Field(default=256, description="The side of the image that patches are cut from.")
    patch_sizes: tuple[Annotated[int, Field(ge=8)], ...] = Field(
        default=(96, 128, 160, 192, 224, 256),
        min_length=1,
        max_length=16,
        description="The sides of the patches, in pixels.",
    )
    stride: int = Field(default=32, ge=1, le=1024, description="Pixels from a patch to the next.")

    @model_validator(mode="after")
    def _patches_fit(self) -> Self:
        if max(self.patch_sizes) > self.side:
            raise ValueError(f"no patch can be larger than the side, {self.side}")
        if (count := len(self._patches)) > MOST_PATCHES:
            raise ValueError(f"{count} patches an image exceed {MOST_PATCHES}; lengthen the stride")
        return self

    @property
    def _patches(self) -> Patches:
        return Patches(self.side, self.patch_sizes, self.stride)

    def spec(self, weights: Path | None) -> BackboneSpec:
        return replace(super().spec(weights), patches=self._patches)

    @property
    def local(self) -> bool:
        return True

    def unpack(self, row: Vector) -> LocalFeatures:
        centres = self._patches.centres()
        return LocalFeatures(row.reshape(len(centres), -1), centres)
