"""Local features and fine-tuning, as recipes ask for them."""

import numpy as np
import pytest
import torch
from PIL import Image
from pydantic import ValidationError
from safetensors.torch import load, load_file

from tests.vision.backbones.seeded import RESNET, SIZE, VIT, images, outputs_of, png, seeded_model
from texsense.errors import BadInput
from texsense.features.networks import FeatureMap, PatchFeatures, RecipeNetwork
from texsense.vision.backbones import extractor as module
from texsense.vision.backbones.extractor import Extractor


def extractor_of(descriptor, weights, folder, exact=True):
    return Extractor(descriptor.spec(weights), device="cpu", exact=exact, cache_dir=folder)


def describe(extractor, pixels):
    return np.stack(list(extractor.embed_all([lambda each=each: png(each) for each in pixels])))


def test_a_feature_map_gives_each_position_its_features(specs, tmp_path):
    descriptor, pixels = FeatureMap(backbone=RESNET, layers=[4], size=SIZE, grid=4), images(1)
    [expected] = outputs_of(seeded_model(RESNET), ["layer3"], pixels)

    [row] = describe(extractor_of(descriptor, specs[RESNET].weights, tmp_path), pixels)

    local = descriptor.unpack(row)
    assert len(np.unique(local.positions, axis=0)) == 16
    for values, (x, y) in zip(*local, strict=True):
        np.testing.assert_allclose(values, expected[0, :, int(4 * y), int(4 * x)], atol=1e-4)


PATCHES = PatchFeatures(
    backbone=VIT, layers=[2], size=SIZE, side=96, patch_sizes=[48, 96], stride=48
)


def test_each_patch_has_the_features_of_that_crop_and_its_centre(specs, tmp_path):
    weights, pixels = specs[VIT].weights, images(1, size=96)
    [row] = describe(extractor_of(PATCHES, weights, tmp_path), pixels)
    local = PATCHES.unpack(row)

    centres = [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75], [0.5, 0.5]]
    assert local.positions.tolist() == centres
    whole = extractor_of(RecipeNetwork(backbone=VIT, layers=[2], size=SIZE), weights, tmp_path)
    crops = [pixels[0, :48, 48:], pixels[0]]
    crops = [Image.fromarray(crop).resize((SIZE, SIZE), Image.Resampling.BICUBIC) for crop in crops]
    np.testing.assert_allclose(local.values[[1, 4]], whole.embed(np.stack(crops)), atol=1e-4)


def test_the_papers_sizes_give_91_patches():
    assert len(PatchFeatures(backbone=VIT, layers=[1]).spec(None).patches.boxes()) == 91


def test_a_job_of_patches_moves_to_a_checked_form(specs, tmp_path, untimed, monkeypatch):
    monkeypatch.setattr(module, "_PATCHES_THAT_PAY_OFF", 60)
    weights, pixels = specs[VIT].weights, images(12, size=96)
    exact = describe(extractor_of(PATCHES, weights, tmp_path), pixels)
    tuned = extractor_of(PATCHES, weights, tmp_path, exact=False)
    features = describe(tuned, pixels)
    assert tuned.runtime.startswith("openvino")
    assert np.abs(features - exact).mean() < 0.15 * exact.std(axis=0).mean()


@pytest.mark.parametrize(
    ("kind", "settings", "cause"),
    [
        (RecipeNetwork, {"layers": [1, "blocks.2"]}, "all numbers from 1 or all module names"),
        (RecipeNetwork, {"layers": [0]}, "all numbers from 1"),
        (RecipeNetwork, {"layers": []}, "1 to 64 layers"),
        (PatchFeatures, {"layers": [1], "side": 128}, "larger than the side"),
        (PatchFeatures, {"layers": [1], "stride": 1}, "exceed 512"),
    ],
)
def test_settings_that_cannot_work_are_refused(kind, settings, cause):
    with pytest.raises(ValidationError, match=cause):
        kind(backbone=VIT, **settings)


def fine_tune(name, weights, seed=0, **schedule):
    """On nine images, by whether they are turned on their side."""
    descriptor = RecipeNetwork(
        backbone=name, layers=[5], size=SIZE, fine_tuning={"batch_size": 4} | schedule
    )
    stripes = images(9)[:, :1].repeat(SIZE, axis=1)
    targets = np.arange(9) % 2
    stripes[targets == 1] = stripes[targets == 1].swapaxes(1, 2)
    steps = []
    checkpoint = descriptor.fine_tune(
        weights,
        [lambda each=each: png(each) for each in stripes],
        targets,
        seed=seed,
        device="cpu",
        on_progress=lambda *step: steps.append(step),
    )
    assert steps[-1] == (len(steps), len(steps))
    return descriptor, checkpoint, stripes, targets


def test_fine_tuning_learns_in_every_layer_and_its_checkpoint_loads(specs, tmp_path):
    weights, file = specs[RESNET].weights, tmp_path / "tuned.safetensors"
    # One batch and a falling rate, so that batch normalization's running figures settle.
    descriptor, checkpoint, stripes, targets = fine_tune(
        RESNET, weights, epochs=40, decay_every=10, learning_rate=0.01, batch_size=9
    )
    file.write_bytes(checkpoint)
    before, after = load_file(weights), load(checkpoint)

    assert not any(torch.equal(before[key], after[key]) for key in before if "weight" in key)
    features = describe(extractor_of(descriptor, file, tmp_path), stripes)
    scores = features @ after["fc.weight"].numpy().T + after["fc.bias"].numpy()
    assert scores.argmax(axis=1).tolist() == targets.tolist()


def test_fine_tuning_follows_its_seed(specs):
    first, again, other = (fine_tune(VIT, specs[VIT].weights, s, epochs=1)[1] for s in (0, 0, 1))
    assert first == again != other


def test_fine_tuning_that_diverges_says_so(specs, monkeypatch):
    monkeypatch.setattr(torch.optim.SGD, "step", lambda self: _spoil(self.param_groups[0]))
    with pytest.raises(BadInput, match="diverged"):
        fine_tune(VIT, specs[VIT].weights, epochs=1)


def _spoil(group):
    group["params"][0].data.fill_(torch.inf)
