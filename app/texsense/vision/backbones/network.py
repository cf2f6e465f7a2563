"""The float32 network that defines the features. Every faster form is checked against it."""

import inspect
import sys
from pathlib import Path
from typing import Any

import timm
import torch
from torch import Tensor, nn

from texsense.errors import BadInput
from texsense.vision.backbones.spec import BackboneSpec


class PooledLayers(nn.Module):
    """N x H x W x 3 bytes in; each tapped layer's mean over positions, concatenated, out."""

    mean: Tensor
    std: Tensor

    def __init__(self, backbone: Any, layers: tuple[int, ...]) -> None:
        super().__init__()
        self.backbone = backbone
        self.indices = sorted(layer - 1 for layer in layers)
        for name in ("mean", "std"):
            self.register_buffer(name, 255 * torch.tensor(backbone.pretrained_cfg[name]))

    def forward(self, pixels: Tensor) -> Tensor:
        images = ((pixels.float() - self.mean) / self.std).permute(0, 3, 1, 2)
        maps = self.backbone.forward_intermediates(
            images.to(next(self.parameters()).dtype),
            indices=self.indices,
            stop_early=True,
            intermediates_only=True,
        )
        return torch.cat([layer.float().mean((2, 3)) for layer in maps], dim=1)


def load_network(spec: BackboneSpec, weights: Path) -> PooledLayers:
    backbone = _build(spec)
    missing = _fill(backbone, weights, spec)
    try:
        network = PooledLayers(backbone, spec.layers)
        backbone.prune_intermediate_layers(network.indices)
    except (AssertionError, IndexError) as error:
        raise BadInput(
            f"{spec.name} has no layers {list(spec.layers)}.",
            field="layers",
            mend=f"Choose layers from 1 to {len(backbone.feature_info)}.",
        ) from error
    network.eval().requires_grad_(False)
    # Missing tensors hold NaN, so one image shows whether any of them reaches the features.
    probe = torch.zeros(1, spec.size, spec.size, 3, dtype=torch.uint8)
    if missing and not network(probe).isfinite().all():
        raise _misfit(weights, spec, f"it lacks {missing[0]}")
    return network


def _build(spec: BackboneSpec) -> Any:
    backbone = timm.create_model(spec.name, num_classes=0)
    if "img_size" in inspect.signature(type(backbone).__init__).parameters:
        backbone = timm.create_model(spec.name, num_classes=0, img_size=spec.size)
    return backbone


def _fill(backbone: Any, weights: Path, spec: BackboneSpec) -> list[str]:
    try:
        state = timm.models.load_state_dict(str(weights), weights_only=True)
    except Exception as error:
        raise _misfit(
            weights, spec, "it is not a safetensors file or a plain checkpoint"
        ) from error
    adapt = getattr(sys.modules[type(backbone).__module__], "checkpoint_filter_fn", None)
    try:
        result = backbone.load_state_dict(adapt(state, backbone) if adapt else state, strict=False)
    except Exception as error:
        raise _misfit(weights, spec, "its tensors have other shapes") from error
    tensors = backbone.state_dict()
    for key in result.missing_keys:
        tensors[key].fill_(torch.nan)
    return list(result.missing_keys)


def _misfit(weights: Path, spec: BackboneSpec, reason: str) -> BadInput:
    return BadInput(
        f"{weights.name} does not hold weights for {spec.name}: {reason}.",
        field="weights",
        mend="Give that model's own checkpoint, from timm or from its authors.",
    )
