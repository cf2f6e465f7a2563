import numpy as np
import pytest
import torch

from tests.vision.backbones.seeded import CONVNEXT, SIZE, VIT, images
from texsense.vision.backbones.checks import feature_errors
from texsense.vision.backbones.conversion import convert
from texsense.vision.backbones.machine import Form, Processor, processor_forms
from texsense.vision.backbones.network import load_network
from texsense.vision.backbones.openvino_runtime import OpenVinoRuntime
from texsense.vision.backbones.quantization import quantize

PIXELS = images(16)


@pytest.fixture(scope="module", params=[VIT, CONVNEXT])
def converted(request, specs):
    spec = specs[request.param]
    network = load_network(spec, spec.weights)
    return convert(network, SIZE), network(torch.tensor(PIXELS)).numpy()


def test_conversion_changes_no_value(converted):
    graph, reference = converted
    np.testing.assert_allclose(OpenVinoRuntime(graph, "float32").run(PIXELS), reference, atol=1e-4)


def test_samples_unlike_the_later_images_clip_nothing(converted):
    graph, reference = converted
    nearly_grey = 120 + images(4, seed=1) // 16
    quantized = quantize(graph, Form("openvino", "float32", 7), nearly_grey)
    errors = feature_errors(OpenVinoRuntime(quantized, "float32").run(PIXELS), reference)
    assert 1e-4 < errors.max() < 0.15


@pytest.mark.parametrize(
    ("x86", "vnni", "bfloat16", "float16", "expected"),
    [
        (True, True, True, True, [("bfloat16", 8), ("bfloat16", None), ("float32", None)]),
        (True, True, False, False, [("float32", 8), ("float32", None)]),
        (True, False, False, False, [("float32", 7), ("float32", None)]),
        (False, False, False, True, [("float16", None), ("float32", None)]),
        (False, False, False, False, [("float32", None)]),
    ],
)
def test_forms_suit_the_processor(x86, vnni, bfloat16, float16, expected):
    forms = processor_forms(Processor(x86, vnni, bfloat16, float16))
    assert [(form.precision, form.weight_bits) for form in forms] == expected
