"""From tapped layers to one row an image."""

import torch
from torch import Tensor
from torch.nn import functional

from texsense.errors import BadInput
from texsense.vision.backbones.spec import Pooling, Statistic
from texsense.vision.backbones.taps import Layer


def pool(layers: list[Layer], pooling: Pooling) -> Tensor:
    if pooling.grid:
        maps = [
            functional.adaptive_avg_pool2d(layer.values.float(), pooling.grid) for layer in layers
        ]
        return torch.cat(maps, dim=1).permute(0, 2, 3, 1).flatten(1)
    return torch.cat([part for layer in layers for part in _statistics(layer, pooling)], dim=1)


def _statistics(layer: Layer, pooling: Pooling) -> list[Tensor]:
    def normed(values: Tensor) -> Tensor:
        values = values.float()
        width = [int(values.shape[-1])]
        return functional.layer_norm(values, width) if pooling.layer_norm else values

    positions = normed(layer.values.flatten(2).transpose(1, 2))

    def compute(statistic: Statistic) -> Tensor:
        if statistic == "mean":
            return positions.mean(dim=1)
        if statistic == "max":
            return positions.amax(dim=1)
        if statistic == "std":
            return (positions - positions.mean(dim=1, keepdim=True)).square().mean(dim=1).sqrt()
        if layer.class_token is None:
            raise BadInput(
                "One of the layers has no class token.",
                field="layers",
                mend="Choose whole blocks, or leave class out of the pooling.",
            )
        return normed(layer.class_token)

    parts = [compute(statistic) for statistic in pooling.statistics]
    return [functional.normalize(part, dim=1) for part in parts] if pooling.unit_length else parts
