"""The outputs of a backbone's inner layers, chosen by number or by module name."""

from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from math import isqrt
from typing import Any, NamedTuple, Protocol

from torch import Tensor
from torch.compiler import is_exporting

from texsense.errors import BadInput
from texsense.vision.backbones.spec import BackboneSpec


class Layer(NamedTuple):
    # N x C x H x W
    values: Tensor
    class_token: Tensor | None = None


class Taps(Protocol):
    def __call__(self, backbone: Any, images: Tensor) -> list[Layer]: ...


def attach_taps(backbone: Any, spec: BackboneSpec) -> Taps:
    wants_token = "class" in spec.pooling.statistics
    if wants_token and getattr(backbone, "cls_token", None) is None:
        raise BadInput(
            f"{spec.name} has no class token.",
            field="pooling",
            mend="Pool by mean, max or std, or choose a ViT.",
        )
    if names := [layer for layer in spec.layers if isinstance(layer, str)]:
        _hook(backbone, names, spec)
        return partial(_by_name, names=names)
    indices = _indices(backbone, spec)
    backbone.prune_intermediate_layers(indices)
    return partial(_by_number, indices=indices, with_token=wants_token)


def _indices(backbone: Any, spec: BackboneSpec) -> list[int]:
    if not hasattr(backbone, "forward_intermediates"):
        raise BadInput(
            f"timm does not number the inner layers of {spec.name}.",
            field="layers",
            mend=f"Name its modules instead, such as {_examples(backbone)}.",
        )
    depth = len(backbone.feature_info)
    if not spec.layers or not all(1 <= int(layer) <= depth for layer in spec.layers):
        raise BadInput(
            f"{spec.name} can't give the layers {list(spec.layers)}.",
            field="layers",
            mend=f"Choose layers from 1 to {depth}.",
        )
    return sorted({int(layer) - 1 for layer in spec.layers})


def _by_number(backbone: Any, images: Tensor, indices: list[int], with_token: bool) -> list[Layer]:
    run = partial(
        backbone.forward_intermediates, indices=indices, stop_early=True, intermediates_only=True
    )
    if with_token:
        return [Layer(each, lead[:, 0]) for each, lead in run(images, return_prefix_tokens=True)]
    return [Layer(each) for each in run(images)]


# Threads share a network and its hooks, so each keeps the outputs of its own run here.
_outputs: ContextVar[dict[str, Any]] = ContextVar("outputs")


class _AllTapped(Exception):
    """Skips the layers after the last tapped one."""


def _hook(backbone: Any, names: list[str], spec: BackboneSpec) -> None:
    modules = dict(backbone.named_modules())
    for name in names:
        if name not in modules:
            raise BadInput(
                f"{spec.name} has no module named {name!r}.",
                field="layers",
                mend=f"Use timm's names, such as {_examples(backbone)}.",
            )
        modules[name].register_forward_hook(partial(_keep, name, len(names)))


def _keep(name: str, count: int, module: Any, inputs: Any, output: Any) -> None:
    outputs = _outputs.get()
    if len(outputs) < count:
        # A copy, since the next layer may work in place.
        outputs[name] = output.clone() if isinstance(output, Tensor) else None
    # An export can't be left by an exception. OpenVINO drops the layers that nothing reads.
    if len(outputs) == count and not is_exporting():
        raise _AllTapped


def _by_name(backbone: Any, images: Tensor, names: list[str]) -> list[Layer]:
    outputs: dict[str, Any] = {}
    token = _outputs.set(outputs)
    try:
        with suppress(_AllTapped):
            backbone(images)
    finally:
        _outputs.reset(token)
    return [_as_layer(backbone, name, outputs.get(name), len(images)) for name in names]


def _as_layer(backbone: Any, name: str, output: Tensor | None, count: int) -> Layer:
    # Inside windowed attention, the first axis counts windows and not images.
    shape = list(map(int, output.shape)) if output is not None and len(output) == count else []
    prefix = getattr(backbone, "num_prefix_tokens", 0)
    channels_last = getattr(backbone, "output_fmt", None) == "NHWC"
    match output, shape:
        case Tensor() as vector, [_, _]:
            return Layer(vector[:, :, None, None])
        case Tensor() as tokens, [_, length, width] if (
            length > prefix and (side := isqrt(length - prefix)) ** 2 == length - prefix
        ):
            square = tokens[:, prefix:].transpose(1, 2).reshape(-1, width, side, side)
            return Layer(square, tokens[:, 0] if prefix else None)
        # Images are square, so the axis that differs from the middle one holds the channels.
        case Tensor() as values, [_, first, middle, last] if middle in (first, last):
            if middle != last or (first == last and channels_last):
                return Layer(values.permute(0, 3, 1, 2))
            return Layer(values)
    raise BadInput(
        f"The module {name!r} gives neither a feature map nor a vector for each image.",
        field="layers",
        mend=f"Name a whole block or stage, such as {_examples(backbone)}.",
    )


def _examples(backbone: Any) -> str:
    levels = [level["module"] for level in getattr(backbone, "feature_info", [])]
    return ", ".join(levels or [name for name, _ in backbone.named_children()])
