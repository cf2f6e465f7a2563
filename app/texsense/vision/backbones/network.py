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
from texsense.vision.backbones.pooling import pool
from texsense.vision.backbones.spec import BackboneSpec
from texsense.vision.backbones.taps import attach_taps


class Normalization(nn.Module):
    """N x H x W x 3 bytes in; N x 3 x H x W values, as the checkpoint expects them, out."""

    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__()
        self.mean = nn.Buffer(255 * torch.tensor(config["mean"]))
        self.std = nn.Buffer(255 * torch.tensor(config["std"]))

    def forward(self, pixels: Tensor) -> Tensor:
        return ((pixels.float() - self.mean) / self.std).permute(0, 3, 1, 2)


class PooledLayers(nn.Module):
    """N x H x W x 3 bytes in; what is kept of each tapped layer, concatenated, out."""

    def __init__(self, backbone: Any, spec: BackboneSpec) -> None:
        super().__init__()
        self.normalize = Normalization(backbone.pretrained_cfg)
        self.backbone = backbone
        self._taps = attach_taps(backbone, spec)
        self._pooling = spec.pooling

    def forward(self, pixels: Tensor) -> Tensor:
        images = self.normalize(pixels).to(next(self.parameters()).dtype)
        return pool(self._taps(self.backbone, images), self._pooling)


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
    backbone, missing = load_backbone(spec, weights)
    network = PooledLayers(backbone, spec).eval().requires_grad_(False)
    require_fit(network, missing, weights, spec)
    return network


def load_backbone(spec: BackboneSpec, weights: Path) -> tuple[Any, list[str]]:
    """The model without its classifier, and the names of the tensors that the file lacks."""
    config = replace(published_config(spec.name), input_size=(3, spec.size, spec.size))
    with _NoInitialization():
        backbone = timm.create_model(spec.name, pretrained_cfg=config, num_classes=0)
    return backbone, _fill(backbone, weights, spec)


def require_fit(network: nn.Module, missing: list[str], weights: Path, spec: BackboneSpec) -> None:
    """One image shows whether the size suits, and whether a missing tensor's NaN gets through."""
    if not missing and spec.size == published_config(spec.name).input_size[-1]:
        return
    try:
        with torch.no_grad():
            output = network(torch.zeros(1, spec.size, spec.size, 3, dtype=torch.uint8))
    except (AssertionError, RuntimeError) as error:
        raise BadInput(
            f"{spec.name} can't run on images of {spec.size} pixels: {error}",
            field="size",
            mend=f"Use its own size, {published_config(spec.name).input_size[-1]}.",
        ) from error
    if missing and not output.isfinite().all():
        raise _misfit(weights, spec, f"it lacks {missing[0]}")


class _NoInitialization(TorchFunctionMode):
    """Skips drawing random parameters: that is most of the loading time, and all are replaced."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        target = args[0] if args else kwargs.get("tensor")
        in_place = func.__name__.endswith("_") and not func.__name__.endswith("__")
        return target if in_place and isinstance(target, nn.Parameter) else func(*args, **kwargs)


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
