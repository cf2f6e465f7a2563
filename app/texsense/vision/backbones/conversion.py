"""From the torch network to an OpenVINO graph for one image."""

import copy
import threading
from typing import Any

import openvino
import torch
from timm.layers.mlp import Mlp
from timm.models.convnext import ConvNeXtStage
from torch import Tensor, nn

from texsense.vision.backbones.network import PooledLayers

# For its second or so, an export patches nn.Module and turns oneDNN off in the whole process.
# Other threads still get right answers, but another export would not.
_one_export = threading.Lock()


def convert(network: PooledLayers, size: int) -> Any:
    # The copy shares the weights. The original may be answering requests meanwhile.
    network = copy.deepcopy(network, {id(weight): weight for weight in network.parameters()})
    for stage in list(network.modules()):
        if isinstance(stage, ConvNeXtStage) and all(map(_is_pointwise, stage.blocks)):
            stage.blocks = nn.Sequential(_BlocksOnTokens(stage.blocks))
    example = torch.zeros(1, size, size, 3, dtype=torch.uint8)
    with _one_export:
        program = torch.export.export(network, (example,))
    return openvino.convert_model(program, input=[example.shape])


class _BlocksOnTokens(nn.Module):
    """A ConvNeXt stage on a list of positions, as in a transformer.

    The values are the same, but OpenVINO fuses this layout and copies the original back and forth.
    """

    def __init__(self, blocks: Any) -> None:
        super().__init__()
        self.blocks = blocks

    def forward(self, image: Tensor) -> Tensor:
        _, channels, height, width = map(int, image.shape)

        def as_tokens(image: Tensor) -> Tensor:
            return image.permute(0, 2, 3, 1).reshape(1, height * width, channels)

        def as_image(tokens: Tensor) -> Tensor:
            return tokens.reshape(1, height, width, channels).permute(0, 3, 1, 2)

        tokens = as_tokens(image)
        for block in self.blocks:
            change = block.mlp(block.norm(as_tokens(block.conv_dw(as_image(tokens)))))
            tokens = tokens + change * block.gamma
        return as_image(tokens)


def _is_pointwise(block: Any) -> bool:
    """ConvNeXt V2 and the smallest variants have blocks that need the two spatial axes."""
    return type(block.mlp) is Mlp and not block.use_conv_mlp and block.gamma is not None
