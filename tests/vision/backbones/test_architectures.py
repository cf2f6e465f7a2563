"""The aggregation paper's recipes, against the outputs of each architecture's own blocks."""

import tomllib
from functools import partial

import numpy as np
import pytest
import timm
import torch
from safetensors.torch import save_file

from tests.vision.backbones.seeded import images, outputs_of, seeded_model
from texsense.features.networks import RecipeNetwork
from texsense.runtime.resources import RECIPES
from texsense.vision.backbones.network import load_network

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
LAYERS = [f"layers.{index}" for index in range(4)]
STAGES = [f"stages.{index}" for index in range(4)]
BLOCKS = [f"blocks.{index}" for index in (1, 4, 7, 10)]
WIDTHS = (32, 64, 96, 128)
# The named architectures, only narrower and shallower.
SWIN = {"embed_dim": 16, "depths": (2, 2, 2, 2), "num_heads": (1, 2, 2, 4)}
MAXVIT = {"embed_dim": WIDTHS, "depths": (1, 1, 1, 1), "stem_width": 16, "head_hidden_size": 32}
FOUR_STAGES = {"dims": WIDTHS, "depths": (1, 1, 2, 1)}
VIT = {"embed_dim": 32, "num_heads": 2}


@pytest.mark.parametrize(
    ("recipe", "smaller", "modules", "positions"),
    [
        ("swin", SWIN, LAYERS, np.s_[:, :, :]),
        ("swinv2", SWIN, LAYERS, np.s_[:, :, :]),
        ("mambaout", FOUR_STAGES, STAGES, np.s_[:, :, :]),
        ("maxvit", MAXVIT, STAGES, None),
        ("convnext", FOUR_STAGES, STAGES, None),
        ("convnext-last", FOUR_STAGES, STAGES[-1:], None),
        ("deit3", VIT, BLOCKS, np.s_[:, 1:]),
        ("beitv2", VIT, BLOCKS, np.s_[:, 1:]),
        ("beitv2-last", VIT, ["blocks.11"], np.s_[:, 1:]),
    ],
)
def test_a_recipe_gives_the_means_of_its_blocks(
    recipe, smaller, modules, positions, monkeypatch, tmp_path
):
    """`positions` picks them from an output whose channels come last."""
    table = tomllib.loads((RECIPES / f"{recipe}.toml").read_text())["descriptor"]
    spec = RecipeNetwork(**table).spec(tmp_path / "seeded.safetensors")
    monkeypatch.setattr(timm, "create_model", partial(timm.create_model, **smaller))
    model, pixels = seeded_model(spec.name), images(2, size=spec.size)
    save_file(model.state_dict(), spec.weights)

    outputs = outputs_of(model, modules, pixels, *IMAGENET)
    outputs = [out[positions] if positions else out.transpose(0, 2, 3, 1) for out in outputs]
    means = [out.reshape(2, -1, out.shape[-1]).mean(1) for out in outputs]

    features = load_network(spec, spec.weights)(torch.tensor(pixels))
    np.testing.assert_allclose(features, np.hstack(means), rtol=1e-3, atol=1e-3)
