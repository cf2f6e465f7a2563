"""A backbone small enough for tests, and images that its seeded weights tell apart."""

from functools import cache
from io import BytesIO

import numpy as np
from PIL import Image

from tests.support import InlineJob
from texsense.classifiers.recipes import Recipe
from texsense.vision.parts import ImageDescriptor
from texsense.workflows.training import path_request, run_training, with_weights

BACKBONE = "test_convnext.r160_in1k"
TINTS = {"brick": (190, 70, 50), "moss": (60, 150, 60), "slate": (70, 80, 170)}
RECIPE = Recipe(name="tiny.toml", descriptor={"backbone": BACKBONE, "layers": [1, 2], "size": 32})


class MeanColour(ImageDescriptor, frozen=True):
    kind: str = "mean-colour"

    def describe(self, pixels):
        return pixels.mean(axis=(0, 1))


def recipe_text(backbone=BACKBONE):
    return f'[descriptor]\nbackbone = "{backbone}"\nlayers = [1, 2]\nsize = 32\n'


@cache
def weights_bytes(seed=0):
    import safetensors.torch
    import timm
    import torch

    torch.manual_seed(seed)
    return safetensors.torch.save(timm.create_model(BACKBONE).state_dict())


def write_weights(path, seed=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(weights_bytes(seed))
    return path


def swatch(label, seed):
    rng = np.random.default_rng([seed, *TINTS[label]])
    file = BytesIO()
    pixels = rng.normal(TINTS[label], 25, (32, 32, 3)).clip(0, 255).astype(np.uint8)
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def write_swatches(folder, labels=TINTS, each=5):
    for label in labels:
        (folder / label).mkdir(parents=True, exist_ok=True)
        for seed in range(each):
            (folder / label / f"{seed}.png").write_bytes(swatch(label, seed))
    return folder


def train(library, path, weights, *, name="tiny", recipe=RECIPE, job=None, **options):
    request = path_request(name, path, recipe, **options)
    if weights:
        request = with_weights(library, request, weights)
    return run_training(library, job or InlineJob(), **request.params)


def count_embedded(monkeypatch):
    """A list that grows by one for each image that is handed to a backbone."""
    from texsense.vision.backbones.extractor import Extractor

    seen, embed_all = [], Extractor.embed_all

    def counting(self, sources, *args):
        seen.extend(sources)
        return embed_all(self, sources, *args)

    monkeypatch.setattr(Extractor, "embed_all", counting)
    return seen
