"""A model as one file: a zip of JSON and safetensors, with nothing in it that can run."""

import shutil
import zipfile
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Literal

from pydantic import BaseModel

from texsense.classifiers.cards import Model, Provenance
from texsense.classifiers.registry import read_files
from texsense.errors import BadInput
from texsense.runtime.library import Library

SUFFIX = ".texsense"
MANIFEST_FILE, WEIGHTS_FILE = "model.json", "weights.safetensors"


class Manifest(BaseModel):
    format: Literal[1]
    name: str
    card: Provenance


def export_model(library: Library, model: Model, target: IO[bytes]) -> None:
    """The model hub's weights stay out. The card has their digest, which serving checks."""
    card = Provenance.model_validate(model.card.model_dump())
    manifest = Manifest(format=1, name=model.card.name, card=card)
    with zipfile.ZipFile(target, "w") as archive:
        archive.writestr(MANIFEST_FILE, manifest.model_dump_json(indent=2))
        for name, content in read_files(library, model).items():
            archive.writestr(name, content)
        if model.weights_key:
            with (
                library.store.open(model.weights_key) as weights,
                archive.open(WEIGHTS_FILE, "w", force_zip64=True) as member,
            ):
                shutil.copyfileobj(weights, member)


def export_to_path(library: Library, model: Model, path: Path) -> Path:
    """Into a folder, under the model's name. Overwrites nothing, and leaves no partial file."""
    path = path / file_name(model) if path.is_dir() else path
    try:
        with path.open("xb") as target, ExitStack() as unfinished:
            unfinished.callback(path.unlink)
            export_model(library, model, target)
            unfinished.pop_all()
    except OSError as error:
        raise BadInput(
            f"{path} can't be written: {error.strerror}.", field="file", mend="Give another path."
        ) from error
    return path


def file_name(model: Model) -> str:
    stem = "".join(letter if letter.isalnum() else "-" for letter in model.card.name).strip("-")
    return f"{stem[:60] or 'model'}-{model.card.version}{SUFFIX}"
