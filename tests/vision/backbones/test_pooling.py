import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import timm
import torch
from safetensors.torch import save_file

from tests.vision.backbones.seeded import CONVNEXT, RESNET, VIT, images, outputs_of, seeded_model
from texsense.errors import BadInput
from texsense.vision.backbones.conversion import convert
from texsense.vision.backbones.network import load_network
from texsense.vision.backbones.openvino_runtime import OpenVinoRuntime
from texsense.vision.backbones.spec import BackboneSpec, Pooling

EVERYTHING = Pooling(("mean", "max", "std", "class"), layer_norm=True, unit_length=True)


def run(spec, pixels):
    return load_network(spec, spec.weights)(torch.tensor(pixels)).numpy()


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_inception_gives_its_eleven_mixed_layers_each_at_unit_length(tmp_path):
    name, file = "inception_v3.tv_in1k", tmp_path / "inception.safetensors"
    model, pixels = seeded_model(name), images(1, size=107)
    save_file(model.state_dict(), file)
    mixed = tuple(module for module, _ in model.named_children() if module.startswith("Mixed"))
    config = model.pretrained_cfg
    maps = outputs_of(model, mixed, pixels, config["mean"], config["std"])

    pooling = Pooling(("mean", "max"), unit_length=True)
    features = run(BackboneSpec(name, mixed, 107, file, pooling), pixels)

    expected = [unit(pool(each, axis=(2, 3))) for each in maps for pool in (np.mean, np.max)]
    assert features.shape == (1, 2 * 10_048)
    np.testing.assert_allclose(features, np.hstack(expected), atol=1e-4)


def test_vgg_gives_its_first_fully_connected_layer(tmp_path, monkeypatch):
    monkeypatch.setitem(timm.models.vgg.cfgs, "vgg16", [8, "M", "M", "M", 8, "M", "M"])
    name, file = "vgg16.tv_in1k", tmp_path / "vgg.safetensors"
    model, pixels = seeded_model(name), images(2, size=224)
    save_file(model.state_dict(), file)
    config = model.pretrained_cfg
    [last_map] = outputs_of(model, ["features"], pixels, config["mean"], config["std"])
    layer = model.pre_logits.fc1
    sums = last_map.reshape(2, -1) @ layer.weight.flatten(1).numpy().T + layer.bias.numpy()

    spec = BackboneSpec(name, ("pre_logits.fc1", "pre_logits.act1"), 224, file)
    assert sums.shape == (2, 4096)
    np.testing.assert_allclose(run(spec, pixels), np.hstack([sums, sums.clip(0)]), atol=1e-4)


@pytest.mark.parametrize("layers", [(2, 5), ("blocks.1", "blocks.4")])
def test_statistics_of_normalized_tokens(layers, specs):
    pixels, expected = images(2, size=160), []
    for tokens in outputs_of(seeded_model(VIT), ["blocks.1", "blocks.4"], pixels):
        tokens = (tokens - tokens.mean(2, keepdims=True)) / tokens.std(2, keepdims=True)
        expected += [pool(tokens[:, 1:], axis=1) for pool in (np.mean, np.max, np.std)]
        expected.append(tokens[:, 0])
    features = run(replace(specs[VIT], layers=layers, size=160, pooling=EVERYTHING), pixels)
    np.testing.assert_allclose(features, np.hstack(list(map(unit, expected))), atol=1e-4)


def test_a_named_layer_may_have_its_channels_last(specs):
    pixels, spec = images(2), replace(specs[CONVNEXT], layers=("stages.1.blocks.0.norm",))
    [output] = outputs_of(seeded_model(CONVNEXT), spec.layers, pixels)
    np.testing.assert_allclose(run(spec, pixels), output.mean((1, 2)), atol=1e-4)


def test_threads_keep_their_named_layers_apart(specs):
    spec = replace(specs[RESNET], layers=("layer1", "layer4"))
    network, batches = load_network(spec, spec.weights), torch.tensor(images(16)).split(1)
    with ThreadPoolExecutor(4) as threads:
        together = torch.cat(list(threads.map(network, batches)))
    np.testing.assert_allclose(together, run(replace(spec, layers=(2, 5)), images(16)), atol=1e-4)


@pytest.mark.parametrize(
    ("name", "layers", "pooling"),
    [(VIT, (1, 2), EVERYTHING), (RESNET, ("layer1", "layer2"), Pooling(grid=3))],
)
def test_conversion_keeps_the_features(name, layers, pooling, specs):
    spec = replace(specs[name], layers=layers, pooling=pooling)
    graph = convert(load_network(spec, spec.weights), spec.size)
    converted = OpenVinoRuntime(graph, "float32").run(images(2))
    np.testing.assert_allclose(converted, run(spec, images(2)), atol=1e-3)


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        (RESNET, {"layers": ("layer9",)}, "no module named 'layer9'.*layer4"),
        (RESNET, {"pooling": EVERYTHING}, "has no class token"),
        (VIT, {"layers": ("blocks.0.attn.attn_drop",)}, "neither a feature map nor a vector"),
        (CONVNEXT, {"size": 8}, "can't run on images of 8 pixels"),
    ],
)
def test_what_a_network_cannot_give_is_refused(name, changes, cause, specs):
    with pytest.raises(BadInput) as refusal:
        run(replace(specs[name], **changes), images(1))
    assert re.search(cause, f"{refusal.value} {refusal.value.mend}")
