"""The float32 network that defines the features. Every faster form is checked against it."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from texsense.errors import BadInput
from texsense.vision.backbones.spec import BackboneSpec


class PooledLayers(nn.Module):
    """N x H x W x 3 bytes in; each tapped layer's mean over positions, concatenated, out."""

    def __init__(self, backbone: Any, indices: list[int]) -> None:
        super().__init__()
        self.backbone = backbone
        self.indices = indices
        self.mean = nn.Buffer(255 * torch.tensor(backbone.pretrained_cfg["mean"]))
        self.std = nn.Buffer(255 * torch.tensor(backbone.pretrained_cfg["std"]))

    def forward(self, pixels: Tensor) -> Tensor:
        images = ((pixels.float() - self.mean) / self.std).permute(0, 3, 1, 2)
        maps = self.backbone.forward_intermediates(
            images.to(next(self.parameters()).dtype),
            indices=self.indices,
            stop_early=True,
            intermediates_only=True,
        )
        return torch.cat([layer.float().mean((2, 3)) for layer in maps], dim=1)


def published_config(name: str) -> Any:
    try:
        return timm.models.get_pretrained_cfg(name, allow_unregistered=False)
    except RuntimeError as error:
        raise BadInput(
            f"timm has no model named {name!r}.",
            field="backbone",
            mend="Give a name with its tag, such as convnext_base.fb_in22k_ft_in1k.",
        ) from error


def load_network(spec: BackboneSpec, weights: Path) -> PooledLayers:
    config = replace(published_config(spec.name), input_size=(3, spec.size, spec.size))
    with _NoInitialization():
        backbone: Any = timm.create_model(spec.name, pretrained_cfg=config, num_classes=0)
    indices = _indices(backbone, spec)
    missing = _fill(backbone, weights, spec)
    backbone.prune_intermediate_layers(indices)
    network = PooledLayers(backbone, indices).eval().requires_grad_(False)
    # Missing tensors hold NaN, so one image shows whether any of them reaches the features.
    probe = torch.zeros(1, spec.size, spec.size, 3, dtype=torch.uint8)
    if missing and not network(probe).isfinite().all():
        raise _misfit(weights, spec, f"it lacks {missing[0]}")
    return network


class _NoInitialization(TorchFunctionMode):
    """Skips drawing random parameters: that is most of the loading time, and all are replaced."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        target = args[0] if args else kwargs.get("tensor")
        in_place = func.__name__.endswith("_") and not func.__name__.endswith("__")
        return target if in_place and isinstance(target, nn.Parameter) else func(*args, **kwargs)


def _indices(backbone: Any, spec: BackboneSpec) -> list[int]:
    if not hasattr(backbone, "forward_intermediates"):
        raise BadInput(
            f"timm gives no access to the inner layers of {spec.name}.",
            field="backbone",
            mend="Choose a model that has forward_intermediates, such as a ViT or a ConvNeXt.",
        )
    depth = len(backbone.feature_info)
    if not spec.layers or not all(1 <= layer <= depth for layer in spec.layers):
        raise BadInput(
            f"{spec.name} can't give the layers {list(spec.layers)}.",
            field="layers",
            mend=f"Choose layers from 1 to {depth}.",
        )
    return sorted({layer - 1 for layer in spec.layers})


def _fill(backbone: Any, weights: Path, spec: BackboneSpec) -> list[str]:
    """Loads the file, and returns the names of the tensors that it lacks."""
    try:
        state = timm.models.load_state_dict(str(weights), weights_only=True)
    except Exception as error:  # Parsers meet bad bytes with exceptions of every class.
        reason = "it is neither a safetensors file nor a checkpoint of plain tensors"
        raise _misfit(weights, spec, reason) from error
    # timm's own translation of the authors' key names, and of position tables to another size.
    adapt = getattr(sys.modules[type(backbone).__module__], "checkpoint_filter_fn", None)
    try:
        result = backbone.load_state_dict(adapt(state, backbone) if adapt else state, strict=False)
    except Exception as error:
        raise _misfit(weights, spec, "its tensors have other shapes") from error

    tensors = backbone.state_dict()
    # A deeper relative has every tensor that is needed, and more. Only its head may differ.
    body = {key.partition(".")[0] for key in tensors} - {"head"}
    for key in result.unexpected_keys:
        if key.partition(".")[0] in body:
            raise _misfit(weights, spec, f"that model has no {key}")
    for key in result.missing_keys:
        tensors[key].fill_(torch.nan)
    return list(result.missing_keys)


def _misfit(weights: Path, spec: BackboneSpec, reason: str) -> BadInput:
    return BadInput(
        f"{weights.name} does not hold weights for {spec.name}: {reason}.",
        field="weights",
        mend="Give that model's own checkpoint, from timm or from its authors.",
    )
