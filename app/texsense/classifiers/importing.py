"""Takes in an exported model. Nothing is kept until the whole file has proved sound."""

import hashlib
import io
import shutil
import tempfile
import uuid
import zipfile
from pathlib import Path
from typing import IO

import numpy as np
import safetensors
from pydantic import ValidationError

from texsense.classifiers.cards import Model, Provenance
from texsense.classifiers.exporting import MANIFEST_FILE, WEIGHTS_FILE, Manifest
from texsense.classifiers.fitted import SETTINGS_FILE, TENSORS_FILE, Fitted
from texsense.classifiers.method import first_problem
from texsense.classifiers.registry import save_model
from texsense.classifiers.weights import keep_weights
from texsense.errors import BadInput, TexsenseError
from texsense.runtime.library import Library
from texsense.runtime.names import checked_name, is_printable
from texsense.runtime.zips import lists_more_than

_REQUIRED = {MANIFEST_FILE, SETTINGS_FILE, TENSORS_FILE}
_MOST_LISTED = 100
_STRANGERS = "it holds files that no model has"
_LARGEST_JSON = 8 * 2**20


def import_model(library: Library, file: IO[bytes], name: str | None = None) -> Model:
    """As a new version of `name`, or of the name in the file. It replaces none that is served."""
    name = None if name is None else checked_name(name, field="name")
    with tempfile.TemporaryDirectory(prefix="texsense-") as scratch:
        weights = Path(scratch) / WEIGHTS_FILE
        manifest, files = _unpack(file, weights)
        name = name or checked_name(manifest.name, field="name")
        _check_card(manifest.card)
        _check_parts(manifest.card, files)
        _check_weights(manifest.card, weights)
        key = keep_weights(library, weights) if weights.exists() else None
    return save_model(library, uuid.uuid4().hex, name, manifest.card, files, key)


def import_from_path(library: Library, path: Path, name: str | None) -> Model:
    try:
        file = path.open("rb")
    except OSError as error:
        raise BadInput(f"{path} can't be read: {error.strerror}.", field="file") from error
    with file:
        return import_model(library, file, name)


def _unpack(file: IO[bytes], weights: Path) -> tuple[Manifest, dict[str, bytes]]:
    size = file.seek(0, io.SEEK_END)
    try:
        if lists_more_than(file, _MOST_LISTED):
            raise _refusal(_STRANGERS)
        with zipfile.ZipFile(file) as archive:
            _check_members(archive.infolist(), size)
            manifest = Manifest.model_validate_json(archive.read(MANIFEST_FILE))
            files = {name: archive.read(name) for name in (SETTINGS_FILE, TENSORS_FILE)}
            if WEIGHTS_FILE in archive.namelist():
                with archive.open(WEIGHTS_FILE) as member, weights.open("wb") as copy:
                    shutil.copyfileobj(member, copy)
    except TexsenseError:
        raise
    except ValidationError as error:
        raise _refusal(f"its {MANIFEST_FILE} is faulty ({first_problem(error)[:300]})") from error
    except Exception as error:  # zipfile meets bad bytes with exceptions of every class.
        raise _refusal("it is damaged, cut short or of another kind") from error
    return manifest, files


def _check_members(members: list[zipfile.ZipInfo], size: int) -> None:
    names = [member.filename for member in members]
    if missing := _REQUIRED - set(names):
        raise _refusal(f"it has no {min(missing)}")
    if len(names) != len(_REQUIRED) + (WEIGHTS_FILE in names):
        raise _refusal(_STRANGERS)
    # Uncompressed members can't unpack to more than the file that was sent.
    if any(member.compress_type != zipfile.ZIP_STORED for member in members):
        raise _refusal("it has been compressed since it was exported")
    if sum(max(member.file_size, member.compress_size) for member in members) > size:
        raise _refusal("it is cut short")
    if any(each.file_size > _LARGEST_JSON for each in members if each.filename.endswith(".json")):
        raise _refusal(f"its card is over {_LARGEST_JSON // 2**20} MB")


def _check_card(card: Provenance) -> None:
    texts = [*card.classes, *card.images_by_class, *card.notes, card.recipe]
    texts += [*(card.validation.by_class if card.validation else ()), card.method.name]
    texts += [weights.licence or "" for weights in card.weights]
    texts += [f"{key}{value}" for key, value in card.chosen.items()]
    if card.method.grid:
        raise _refusal("its recipe still has a grid to search")
    if not all(map(is_printable, texts)):
        raise _refusal("its card holds control characters")
    if len(set(card.classes)) < len(card.classes):
        raise _refusal("its card names a class twice")
    named = {weights.backbone for weights in card.weights}
    needed = {network.backbone for network in card.method.networks}
    if named != needed or card.backbone != card.method.backbone:
        raise _refusal("its card and its recipe name different backbones")


def _check_parts(card: Provenance, files: dict[str, bytes]) -> None:
    """They must answer for one made-up image."""
    try:
        fitted = Fitted.from_files(card.method, card.classes, files)
        arrays = [array for part in fitted.tensors.values() for array in part.values()]
        row = np.random.default_rng(0).random(fitted.reading.width, np.float32)
        with np.errstate(all="ignore"):
            answer = fitted.answer([row]).probabilities
    except Exception as error:  # Arrays of any shape can fail in any way.
        raise _refusal("its arrays don't fit its recipe") from error
    if answer.shape != (1, len(card.classes)):
        raise _refusal("its arrays don't fit its classes")
    if not all(np.isfinite(array).all() for array in (answer, *arrays)):
        raise _refusal("its arrays hold values that are not numbers")


def _check_weights(card: Provenance, file: Path) -> None:
    carried = {weights.sha256 for weights in card.weights if weights.local or weights.fine_tuned}
    if not file.exists():
        if carried:
            raise _refusal(f"it has no {WEIGHTS_FILE}")
        return
    with file.open("rb") as stream:
        if carried != {hashlib.file_digest(stream, "sha256").hexdigest()}:
            raise _refusal("its weights are not those on its card")
    try:
        with safetensors.safe_open(file, "numpy"), file.open("rb") as stream:
            is_plain = stream.read(9)[8:] == b"{"
    except safetensors.SafetensorError:
        is_plain = False
    if not is_plain:
        raise _refusal("its weights are not a safetensors file")


def _refusal(reason: str) -> BadInput:
    return BadInput(
        f"The file is not a usable Texsense model: {reason}.",
        field="file",
        mend="Export the model again with `texsense models export`, and pass that file unchanged.",
    )
