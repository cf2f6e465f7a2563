"""Integer arithmetic for a graph's linear layers.

Each token is scaled to bytes by its own minimum and maximum as it arrives, so nothing is clipped,
however unlike the samples an image is. The samples only balance the channels between inputs and
weights (SmoothQuant, Xiao et al. 2023), and cancel the mean error of the rounded weights.
"""

from typing import Any

import numpy as np
import openvino
import openvino.opset13 as ops
from numpy.typing import ArrayLike

from texsense.vision.backbones.machine import Form
from texsense.vision.backbones.openvino_runtime import OpenVinoRuntime
from texsense.vision.backbones.runtime import Features, Pixels

# Gentler than SmoothQuant's square root, since a channel that is quiet in a few samples can be
# loud elsewhere. Chosen by feature error on DTD, Poly Haven and Material Fingerprinting images.
_RANGE_EXPONENT = 0.4
_RANGE_FLOOR_IN_MEDIANS = 3


def quantize(graph: Any, form: Form, samples: Pixels) -> Any:
    assert form.weight_bits is not None
    graph = graph.clone()
    layers = _linear_layers(graph)
    if not layers:
        raise ValueError("it has no linear layers to quantize")
    statistics = _input_statistics(graph, layers, form.precision, samples)
    for layer, (low, high, mean) in zip(layers, statistics, strict=True):
        spread = high.max(axis=0) - low.min(axis=0)
        replacement = _integer_layer(layer, spread, mean.mean(axis=0), form.weight_bits)
        layer.output(0).replace(replacement.output(0))
    graph.validate_nodes_and_infer_types()
    return graph


def _linear_layers(graph: Any) -> list[Any]:
    return [
        node
        for node in graph.get_ordered_ops()
        if node.get_type_name() == "MatMul"
        and node.get_attributes() == {"transpose_a": False, "transpose_b": True}
        and node.input_value(1).get_node().get_type_name() == "Constant"
        and len(node.input_value(1).shape) == 2
    ]


def _input_statistics(
    graph: Any, layers: list[Any], precision: str, samples: Pixels
) -> list[list[Features]]:
    """For each layer, the minimum, maximum and mean of its input: samples x channels each."""
    widths = [layer.input_value(0).shape[-1] for layer in layers]
    outputs = [
        reduce(ops.reshape(layer.input_value(0), [-1, width], False), [0], True)
        for layer, width in zip(layers, widths, strict=True)
        for reduce in (ops.reduce_min, ops.reduce_max, ops.reduce_mean)
    ]
    probe = openvino.Model([ops.concat(outputs, 1)], graph.get_parameters())
    values = OpenVinoRuntime(probe, precision).run(samples)
    by_layer = np.split(values, 3 * np.cumsum(widths)[:-1], axis=1)
    return [np.split(layer_values, 3, axis=1) for layer_values in by_layer]


def _integer_layer(layer: Any, spread: Features, mean: Features, bits: int) -> Any:
    inputs, weights = layer.input_value(0), layer.input_value(1).get_node().data
    rank = len(inputs.shape)

    def constant(values: ArrayLike) -> Any:
        return ops.constant(np.array(values, np.float32, ndmin=rank))

    balance = _channel_balance(spread, weights)
    balanced = weights * balance
    steps = np.abs(balanced).max(axis=1, keepdims=True).clip(1e-20) / (2 ** (bits - 1) - 1)
    whole = np.rint(balanced / steps)
    row_sums = whole.sum(axis=1) * steps[:, 0]
    mean_error = weights @ mean - whole @ (mean / balance) * steps[:, 0]

    # OpenVINO turns exactly this pattern, FakeQuantize times Convert, into a product of bytes.
    tokens = ops.multiply(inputs, constant(1 / balance))
    low = ops.reduce_min(tokens, [rank - 1], True)
    span = ops.add(ops.subtract(ops.reduce_max(tokens, [rank - 1], True), low), constant(1e-6))
    limits = [ops.constant(np.float32(limit)) for limit in (0, 1, 0, 1)]
    fractions = ops.fake_quantize(ops.divide(ops.subtract(tokens, low), span), *limits, 256)
    rounded = ops.multiply(
        ops.convert(ops.constant(whole.astype(np.int8)), "f32"),
        ops.constant(steps.astype(np.float32)),
    )
    product = ops.multiply(ops.matmul(fractions, rounded, False, True), span)
    return ops.add(ops.add(product, ops.multiply(low, constant(row_sums))), constant(mean_error))


def _channel_balance(spread: Features, weights: Features) -> Features:
    def floored(values: Features, medians: float) -> Features:
        return np.asarray(values + medians * np.median(values) + 1e-12, np.float32)

    weight_sizes = np.sqrt(np.square(weights).mean(axis=0))
    inputs = floored(spread, _RANGE_FLOOR_IN_MEDIANS) ** _RANGE_EXPONENT
    return np.asarray(inputs / np.sqrt(floored(weight_sizes, 0.01)), np.float32)
