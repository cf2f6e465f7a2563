import argparse
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from tests.vision.backbones.seeded import (
    CONVNEXT,
    RESNET,
    VIT,
    hooked_features,
    images,
    seeded_model,
)
from texsense.errors import BadInput
from texsense.vision.backbones.extractor import Extractor
from texsense.vision.backbones.network import load_network
from texsense.vision.backbones.spec import BackboneSpec

BEIT = "beitv2_base_patch16_224.in1k_ft_in22k_in1k"
IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def embed(spec, pixels, cache_dir):
    return Extractor(spec, device="cpu", exact=True, cache_dir=cache_dir).embed(pixels)


def test_beitv2_in_its_authors_format_gives_the_means_of_its_blocks(tmp_path):
    model, pixels = seeded_model(BEIT), images(1, size=224)
    state = model.state_dict() | dict(model.named_buffers())
    release = {key: tensor for key, tensor in state.items() if "k_bias" not in key}
    assert "blocks.0.attn.relative_position_index" in release
    file = tmp_path / "beitv2.pth"
    torch.save({"module": release, "args": argparse.Namespace(lr=0.1)}, file)

    network = load_network(BackboneSpec(BEIT, (2, 5, 8, 11), weights=file), file)
    file.unlink()

    blocks = [f"blocks.{index}" for index in (1, 4, 7, 10)]
    expected = hooked_features(model, blocks, pixels, *IMAGENET)
    assert expected.shape == (1, 3072)
    np.testing.assert_allclose(network(torch.tensor(pixels)), expected, atol=1e-3)
    assert len(network.backbone.blocks) == 11


@pytest.mark.parametrize(
    ("name", "modules", "size"),
    [
        (VIT, ["blocks.1", "blocks.4"], 160),
        (CONVNEXT, ["stages.0", "stages.1", "stages.2", "stages.3"], 64),
        (RESNET, ["layer1", "layer3"], 64),
    ],
)
def test_features_are_the_means_of_the_tapped_layers(name, modules, size, specs, tmp_path):
    pixels = images(3, size=size)
    expected = hooked_features(seeded_model(name), modules, pixels, 0.5, 0.5)
    features = embed(replace(specs[name], size=size), pixels, tmp_path)
    assert features.dtype == np.float32
    np.testing.assert_allclose(features, expected, atol=1e-4)


def without(spec, prefix, folder):
    state = {key: value for key, value in load_file(spec.weights).items() if prefix not in key}
    save_file(state, folder / "partial.safetensors")
    return replace(spec, weights=folder / "partial.safetensors")


@pytest.mark.parametrize("prefix", ["head", "blocks.5."])
def test_a_file_may_lack_what_never_runs(prefix, specs, tmp_path):
    partial = embed(without(specs[VIT], prefix, tmp_path), images(2), tmp_path)
    np.testing.assert_array_equal(partial, embed(specs[VIT], images(2), tmp_path))


@pytest.mark.parametrize(
    ("name", "key"),
    [(VIT, "blocks.4.mlp.fc2.bias"), (VIT, "cls_token"), (RESNET, "layer1.0.bn1.running_var")],
)
def test_a_file_that_lacks_a_tensor_in_use_is_refused(name, key, specs, tmp_path):
    with pytest.raises(BadInput, match=f"it lacks {key}"):
        embed(without(specs[name], key, tmp_path), images(1), tmp_path)


def test_a_deeper_relative_is_refused(specs, tmp_path):
    file = tmp_path / "deeper.safetensors"
    save_file(seeded_model(CONVNEXT, depths=[1, 3, 4, 2]).state_dict(), file)
    with pytest.raises(BadInput, match=r"that model has no stages\.1\.blocks\.2"):
        embed(replace(specs[CONVNEXT], weights=file), images(1), tmp_path)


def test_another_architecture_is_refused(specs, tmp_path):
    with pytest.raises(BadInput, match="does not hold weights for test_vit"):
        embed(replace(specs[VIT], weights=specs[RESNET].weights), images(1), tmp_path)


def test_a_checkpoint_cannot_run_code(specs, tmp_path):
    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    torch.save({"model": Touch()}, tmp_path / "code.pth")
    with pytest.raises(BadInput, match="plain tensors"):
        embed(replace(specs[VIT], weights=tmp_path / "code.pth"), images(1), tmp_path)
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize("layers", [(), (0, 2), (2, 7), (-1,)])
def test_layers_that_do_not_exist_are_refused(layers, specs, tmp_path):
    with pytest.raises(BadInput, match="from 1 to 6"):
        embed(replace(specs[VIT], layers=layers), images(1), tmp_path)


def test_an_unknown_name_is_refused(specs, tmp_path):
    with pytest.raises(BadInput, match="timm has no model named"):
        embed(replace(specs[VIT], name="test_vit.misspelt"), images(1), tmp_path)
