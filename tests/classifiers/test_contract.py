"""What every bundled recipe promises, on a small seeded backbone in place of its own."""

import hashlib
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from tests.classifiers import tiny
from texsense.classifiers.described import describe
from texsense.classifiers.exporting import export_model
from texsense.classifiers.files import classify_paths
from texsense.classifiers.fitting import fit, predict
from texsense.classifiers.importing import import_model
from texsense.classifiers.recipes import Recipe, bundled_recipe, list_recipes
from texsense.classifiers.registry import find_model
from texsense.classifiers.service import ClassifierService
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings

SIDE = 64
# Each class has its own colour, direction and scale, so that any descriptor can tell them apart.
WAVES = {"brick": (0, 0.3), "moss": (0.9, 0), "slate": (1.6, 1.6)}
# The class of one image is not expected to be recognised, only to do no harm.
COUNTS = {"brick": 5, "moss": 4, "slate": 1}
SMALL = {
    "backbone": tiny.BACKBONE,
    "layers": [1, 2],
    "size": SIDE,
    "side": SIDE,
    "patch_sizes": [48, 64],
    "stride": 16,
}


def weave(label, seed):
    rng = np.random.default_rng([seed, *tiny.TINTS[label]])
    phases = np.tensordot(WAVES[label], np.indices((SIDE, SIDE)), 1) + rng.uniform(0, 6)
    pixels = rng.normal(tiny.TINTS[label], 6, (SIDE, SIDE, 3)) + 35 * np.sin(phases)[..., None]
    file = BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file, "PNG")
    return file.getvalue()


def shrunk(recipe):
    tables = recipe.model_dump(mode="json")
    for table in tables["descriptor"]:
        table |= {key: SMALL[key] for key in SMALL.keys() & table.keys()}
        if "pooling" in table:  # a convnet has no class token
            table["pooling"] = [each for each in table["pooling"] if each != "class"] or ["mean"]
        if table.get("fine_tuning"):
            table["fine_tuning"]["epochs"] = 1
    if tables["head"]["kind"] == "mlp":
        tables["head"] |= {"epochs": 10, "learning_rate": 0.01}
    first_values = {
        key: values[: 2 if at == 0 else 1] for at, (key, values) in enumerate(recipe.grid.items())
    }
    return Recipe.model_validate(tables | {"grid": first_values})


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contract")
    images = {}
    for label, count in COUNTS.items():
        (folder / "train" / label).mkdir(parents=True)
        for seed in range(count):
            file = folder / f"train/{label}/{seed}.png"
            file.write_bytes(weave(label, seed))
            images[hashlib.sha256(file.read_bytes()).hexdigest()] = file
    for label in "brick", "moss":
        (folder / f"{label}.png").write_bytes(weave(label, 99))
    tiny.write_weights(folder / "w.safetensors")
    library = Library(Settings(data_dir=folder / "data", float32=True))
    yield library, folder, images
    library.close()


@pytest.mark.parametrize("name", [recipe.name for recipe in list_recipes()])
def test_a_recipe_trains_travels_serves_and_benchmarks_alike(bench, name):
    library, folder, images = bench
    recipe = shrunk(bundled_recipe(name))
    weights = folder / "w.safetensors" if recipe.networks else None
    card = tiny.train(library, folder / "train", weights, name=name, recipe=recipe)
    assert card["images_by_class"] == COUNTS
    assert card["validation"]["by_class"].keys() == {"brick", "moss"}
    assert card["chosen"].keys() == recipe.grid.keys()

    new = [folder / "brick.png", folder / "moss.png"]
    model = find_model(library, name)
    from_files = [outcome for _, outcome in classify_paths(library, model, new, lambda *_: None)]
    assert [outcome.label for outcome in from_files] == ["brick", "moss"]
    expected = np.array([[each.probabilities[label] for label in COUNTS] for each in from_files])
    np.testing.assert_allclose(expected.sum(axis=1), 1)

    export_model(library, model, file := BytesIO())
    copy = import_model(library, file, f"{name} again")
    contents = [path.read_bytes() for path in new]
    served = ClassifierService(library).classify(copy, contents).result(120)
    for mine, theirs in zip(served, from_files, strict=True):
        assert mine.probabilities == pytest.approx(theirs.probabilities, abs=1e-3)

    tests = {hashlib.sha256(path.read_bytes()).hexdigest(): path for path in new}
    readers = {digest: path.read_bytes for digest, path in (images | tests).items()}
    with describe(library, model.card.method, readers, weights=weights) as described:
        labels = [path.parent.name for path in images.values()]
        fitted = fit(described, list(images), labels, list(images), calibrate=False)
        assert predict(described, fitted, list(tests)).labels == ["brick", "moss"]
