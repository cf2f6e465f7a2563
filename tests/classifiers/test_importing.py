import json
import zipfile
from io import BytesIO

import numpy as np
import pytest
import safetensors.numpy
import safetensors.torch
import torch

from tests.classifiers import tiny
from texsense.classifiers.exporting import export_model, export_to_path
from texsense.classifiers.files import classify_paths
from texsense.classifiers.importing import import_model
from texsense.classifiers.registry import find_model, list_models
from texsense.errors import BadInput
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A model that was trained from a torch checkpoint, which is a pickle."""
    folder = tmp_path_factory.mktemp("home")
    torch.save(safetensors.torch.load(tiny.weights_bytes()), folder / "mine.pth")
    library = Library(Settings(data_dir=folder / "data"))
    tiny.train(library, tiny.write_swatches(folder / "swatches"), folder / "mine.pth")
    yield library
    library.close()


@pytest.fixture(scope="module")
def exported(home):
    export_model(home, find_model(home, "tiny"), file := BytesIO())
    return file.getvalue()


def members(content):
    with zipfile.ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := BytesIO(), "w", compression) as archive:
        for name, content in files.items():
            if content is not None:
                archive.writestr(name, content)
    return file.getvalue()


def with_files(**changes):
    named = {name.replace("_", "."): content for name, content in changes.items()}
    return lambda content: zipped(members(content) | named)


def with_card(**changes):
    def change(content):
        manifest = json.loads(members(content)["model.json"])
        manifest["card"] |= changes
        return with_files(model_json=json.dumps(manifest))(content)

    return change


def with_array(name, change_array):
    def change(content):
        arrays = safetensors.numpy.load(members(content)["fitted.safetensors"])
        arrays[name] = change_array(arrays[name])
        return with_files(fitted_safetensors=safetensors.numpy.save(arrays))(content)

    return change


def test_a_model_answers_alike_in_another_library_and_replaces_nothing(
    home, exported, library, tmp_path
):
    assert list((home.settings.data_dir / "files").rglob("*.pth")) == []
    assert {name.rpartition(".")[2] for name in members(exported)} == {"json", "safetensors"}
    first, second = (import_model(library, BytesIO(exported)) for _ in range(2))
    assert [(each.card.version, each.card.served) for each in (first, second)] == [
        (1, True),
        (2, False),
    ]
    original = find_model(home, "tiny")
    assert first.card == original.card
    (tmp_path / "new.png").write_bytes(tiny.swatch("moss", 99))
    here, there = (
        classify_paths(*place, [tmp_path / "new.png"], lambda *_: None)
        for place in ((home, original), (library, first))
    )
    assert here == there


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda content: b"", "damaged"),
        (lambda content: content[: len(content) // 2], "damaged"),
        (lambda content: content[:9000] + bytes([content[9000] ^ 1]) + content[9001:], "damaged"),
        (lambda content: zipped(members(content), zipfile.ZIP_DEFLATED), "compressed"),
        (lambda content: zipped(members(content) | {"../x.py": b""}), "no model has"),
        (with_files(model_json=None), "no model.json"),
        (with_files(model_json=b'{"format": 2}'), "format"),
        (with_files(model_json=b"[" * 100_000), "faulty"),
        (with_files(fitted_json=b'{"width": 1000000000000}'), "don't fit"),
        (with_files(fitted_safetensors=b"\x80\x04N."), "don't fit"),
        (with_files(weights_safetensors=None), "no weights"),
        (with_files(weights_safetensors=b"\x80\x04N."), "not those on its card"),
        (with_card(classes=["a", "b", "c", "d"]), "its classes"),
        (with_card(classes=["a", "a", "b"]), "twice"),
        (with_card(notes=["\x1b[2J"]), "control"),
        (with_card(weights=[]), "different backbones"),
        (with_card(method={"name": "x", "descriptor": {"backbone": "hf-hub:a/b"}}), "backbone"),
        (with_array("head/output.weight", lambda array: array[:, :3].copy()), "don't fit"),
        (with_array("memory/known", lambda array: array * np.nan), "not numbers"),
    ],
)
def test_a_spoilt_file_is_refused_and_leaves_nothing(home, exported, spoil, cause):
    before = sorted((home.settings.data_dir / "files").rglob("*"))
    with pytest.raises(BadInput, match=f"not a usable Texsense model: .*{cause}"):
        import_model(home, BytesIO(spoil(exported)))
    assert len(list_models(home, served_only=False)) == 1
    assert sorted((home.settings.data_dir / "files").rglob("*")) == before


def test_an_export_overwrites_nothing(home, tmp_path):
    model = find_model(home, "tiny")
    path = export_to_path(home, model, tmp_path)
    content = path.read_bytes()
    with pytest.raises(BadInput, match="exists"):
        export_to_path(home, model, tmp_path)
    assert (path.name, path.read_bytes()) == ("tiny-1.texsense", content)
