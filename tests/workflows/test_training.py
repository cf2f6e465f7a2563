import hashlib
import shutil
from functools import partial

import huggingface_hub
import pytest

from tests.classifiers import tiny
from tests.support import InlineJob, import_path
from texsense.classifiers import recipes
from texsense.classifiers.files import classify_paths
from texsense.classifiers.registry import delete_model, find_model, list_models, use_version
from texsense.errors import BadInput, Conflict, NotFound
from texsense.runtime.jobs.records import create_job
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.vision.backbones.spec import WeightsUnavailable
from texsense.workflows.training import collection_request, path_request, run_training, with_weights

# The head that fits quickest; the contract test trains the others.
RECIPE = recipes.Recipe(
    name="tiny.toml", descriptor=tiny.RECIPE.descriptors, head={"kind": "ridge"}
)
train = partial(tiny.train, recipe=RECIPE)


@pytest.fixture
def folder(tmp_path):
    return tiny.write_swatches(tmp_path / "swatches")


@pytest.fixture
def weights(tmp_path):
    return tiny.write_weights(tmp_path / "mine.safetensors")


@pytest.fixture
def sqlite_library(tmp_path):
    """For what doesn't depend on the database."""
    opened = Library(Settings(data_dir=tmp_path / "data"))
    yield opened
    opened.close()


def stored(library, prefix):
    return list((library.settings.data_dir / "files" / prefix).rglob("*.*"))


def classify(library, path, **which):
    model = find_model(library, which.get("name"), which.get("version"))
    return dict(classify_paths(library, model, [path], lambda *_: None))


def test_a_model_labels_new_images_after_its_weights_file_is_gone(
    library, folder, weights, tmp_path
):
    card = train(library, folder, weights)
    assert card["images_by_class"] == {"brick": 5, "moss": 5, "slate": 5}
    assert card["weights"][0]["sha256"] == hashlib.sha256(weights.read_bytes()).hexdigest()
    assert (card["version"], card["served"], card["skipped"]) == (1, True, [])
    assert (card["validation"]["accuracy"], card["validation"]["images"]) == (1, 15)
    weights.unlink()
    later = Library(library.settings.model_copy(update={"model_memory_mb": 99}))  # nothing loaded
    for label in tiny.TINTS:
        (tmp_path / "new.png").write_bytes(tiny.swatch(label, 99))
        [outcome] = classify(later, tmp_path / "new.png").values()
        assert outcome.label == label
    later.close()


def test_folder_zip_and_collection_give_one_model_from_one_extraction(
    library, folder, weights, monkeypatch
):
    embedded = tiny.count_embedded(monkeypatch)
    train(library, folder, weights, name="folder")
    shutil.make_archive(folder, "zip", folder.parent, folder.name)
    train(library, folder.with_suffix(".zip"), weights, name="zip")
    import_path(library, folder, collection="c")
    request = with_weights(library, collection_request("collection", "c", RECIPE), weights)
    run_training(library, InlineJob(), **request.params)
    answers = [classify(library, folder, name=name) for name in ("folder", "zip", "collection")]
    assert answers[0] == answers[1] == answers[2]
    assert len(embedded) == 15
    assert len(stored(library, "weights")) == 1


def test_versions_are_served_only_when_asked_and_never_renumbered(library, folder, weights):
    name = "../o'Brien [x]"
    job = InlineJob()
    train(library, folder, weights, name=name)
    shutil.rmtree(folder / "slate")
    second = train(library, folder, weights, name=name, job=job)
    assert (second["version"], second["served"]) == (2, False)
    assert train(library, folder, weights, name=name, job=job) == second  # resumed
    assert find_model(library, None).card.classes == ["brick", "moss", "slate"]
    assert use_version(library, name, 2).card.classes == ["brick", "moss"]
    with pytest.raises(Conflict, match="being served"):
        delete_model(library, name, 2)
    with pytest.raises(NotFound, match="It has 1, 2"):
        use_version(library, name, 10**30)
    use_version(library, name, 1)
    delete_model(library, name, 2)
    assert train(library, folder, weights, name=name)["version"] == 3
    assert len(delete_model(library, name)) == 2
    assert list_models(library, served_only=False) == []
    assert stored(library, "models") == stored(library, "weights") == []


def test_weights_stay_while_another_model_or_a_job_needs_them(library, folder, weights):
    for name in "ab":
        train(library, folder, weights, name=name)
    delete_model(library, "a")
    assert len(stored(library, "weights")) == 1
    create_job(library, with_weights(library, path_request("c", folder), weights))
    delete_model(library, "b")
    assert len(stored(library, "weights")) == 1


def test_weights_in_a_remote_store_are_fetched(tmp_path, folder, weights):
    library = Library(Settings(data_dir=tmp_path / "data", storage_url=f"memory://{tmp_path.name}"))
    train(library, folder, weights)
    assert {outcome.label for outcome in classify(library, folder / "moss").values()} == {"moss"}


def test_what_is_left_out_is_named(sqlite_library, folder, weights):
    shutil.copy(folder / "brick/0.png", folder / "moss/rival.png")
    shutil.copy(folder / "brick/1.png", folder / "brick/copy.png")
    (folder / "loose.png").write_bytes(tiny.swatch("moss", 50))
    (folder / "moss/notes.txt").write_text("damp")
    (folder / "sand").mkdir()
    (folder / "sand/cut.png").write_bytes(tiny.swatch("moss", 51)[:200])
    for seed, role in enumerate(("color", "normal"), 60):
        (folder / f"slate/roof_{role}.png").write_bytes(tiny.swatch("slate", seed))
    card = train(sqlite_library, folder, weights)
    assert card["images_by_class"] == {"brick": 4, "moss": 5, "slate": 6}
    reasons = {each["file"]: each["reason"] for each in card["skipped"]}
    expected = {
        "brick/0.png": "another label as moss/rival.png",
        "moss/rival.png": "another label as brick/0.png",
        "brick/copy.png": "copy of brick/1.png",
        "loose.png": "no label",
        "moss/notes.txt": "not an image",
        "sand/cut.png": "damaged",
    }
    assert reasons.keys() == expected.keys()
    assert all(words in reasons[file] for file, words in expected.items())
    lost, small, _ = card["notes"]
    assert "'sand'" in lost
    assert "'brick'" in small


def test_one_class_is_refused_with_the_depth_that_may_mend_it(sqlite_library, tmp_path, weights):
    tiny.write_swatches(tmp_path / "set/train", each=1)
    with pytest.raises(BadInput, match=r"every usable image is 'train'.*--label-depth 2"):
        train(sqlite_library, tmp_path / "set", weights)
    assert train(sqlite_library, tmp_path / "set", weights, label_depth=2)["images"] == 3


def test_wrong_weights_are_refused_by_name_and_not_kept(sqlite_library, folder, weights):
    weights.write_bytes(b"not weights")
    with pytest.raises(BadInput, match=r"mine\.safetensors does not hold weights"):
        train(sqlite_library, folder, weights)
    assert stored(sqlite_library, "weights") == []


@pytest.fixture
def hub_file(tmp_path, monkeypatch):
    """An offline hub cache with weights for the fallback recipe alone, and tiny recipes."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(recipes, "RECIPES", tmp_path)
    (tmp_path / "beitv2.toml").write_text(tiny.recipe_text("test_vit.r160_in1k"))
    (tmp_path / "convnext.toml").write_text(tiny.recipe_text())
    repository = tmp_path / "hub" / f"models--timm--{tiny.BACKBONE}"
    (repository / "refs").mkdir(parents=True)
    (repository / "refs/main").write_text("0" * 40)
    return tiny.write_weights(repository / "snapshots" / ("0" * 40) / "model.safetensors")


def test_only_an_unnamed_recipe_falls_back(sqlite_library, folder, hub_file):
    card = train(sqlite_library, folder, None, recipe=None)
    assert (card["recipe"], card["backbone"]) == ("convnext", tiny.BACKBONE)
    assert "beitv2, could not be downloaded" in card["notes"][0]
    with pytest.raises(WeightsUnavailable, match="test_vit"):
        train(sqlite_library, folder, None, recipe=recipes.bundled_recipe("beitv2"))


def test_a_model_refuses_other_weights_under_its_backbones_name(sqlite_library, folder, hub_file):
    train(sqlite_library, folder, None, recipe=None)
    tiny.write_weights(hub_file, seed=1)
    later = Library(sqlite_library.settings.model_copy(update={"model_memory_mb": 99}))
    with pytest.raises(Conflict, match="not those that 'tiny' was trained on"):
        classify(later, folder)


def test_a_table_gives_labels_and_samples_and_keeps_its_test_rows_out(sqlite_library, folder):
    rows = [
        f"{label}/{seed}.png,{label.upper()},{label}{seed // 2},{'test' if seed == 4 else 'train'}"
        for label in tiny.TINTS
        for seed in range(5)
    ]
    (folder / "list.csv").write_text("\n".join(["path,label,sample,split", *rows]))
    recipe = recipes.Recipe(name="plain", descriptor={"kind": "lbp", "size": 32}, head=RECIPE.head)
    card = train(sqlite_library, folder / "list.csv", None, recipe=recipe)
    assert card["images_by_class"] == {"BRICK": 4, "MOSS": 4, "SLATE": 4}
    assert (card["samples"], card["validation"]["folds"]) == (6, 2)
    assert "12 images count as 6 physical samples, such as 'brick0'" in card["notes"][1]
    assert (card["backbone"], card["weights"]) == (None, [])
    with pytest.raises(BadInput, match="plain has none"):
        train(sqlite_library, folder, folder / "list.csv", recipe=recipe)
