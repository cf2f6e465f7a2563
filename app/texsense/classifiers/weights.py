"""The library's copies of users' weights files, which let a model outlive the original."""

import hashlib
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import BinaryIO, cast

import sqlalchemy as sa
lazy import safetensors.torch
lazy import timm
lazy from fsspec.implementations.local import LocalFileOpener

from texsense.classifiers.tables import model_versions
from texsense.errors import BadInput
from texsense.runtime.jobs.records import list_jobs
from texsense.runtime.library import Library
lazy from texsense.runtime.store import FileStore
lazy from texsense.vision.backbones.weights import is_damaged


def keep_weights(library: Library, file: Path) -> str:
    """Returns the copy's key, which depends on the content alone."""
    if not file.is_file():
        raise BadInput(
            f"There is no weights file at {file}.",
            field="weights",
            mend="Give the path of a safetensors file or a torch checkpoint.",
        )
    with file.open("rb") as stream:
        return keep_stream(library, stream)


def keep_stream(library: Library, stream: BufferedIOBase) -> str:
    # Loaders go by the suffix. A safetensors file has JSON after 8 bytes of length.
    suffix = ".safetensors" if stream.read(9)[8:] == b"{" else ".pth"
    stream.seek(0)
    key = f"weights/{hashlib.file_digest(stream, 'sha256').hexdigest()}{suffix}"
    if not library.store.exists(key):
        stream.seek(0)
        library.store.write(key, cast(BinaryIO, stream))
    return key


def without_pickle(library: Library, key: str) -> str:
    """A torch checkpoint is a pickle, which no model may carry, so it becomes safetensors."""
    if key.endswith(".safetensors"):
        return key
    file = weights_path(library, key)
    load, save = timm.models.load_state_dict, safetensors.torch.save  # imported outside the try
    try:
        state = load(str(file), weights_only=True)
        content = save({name: state[name].clone().contiguous() for name in state})
    except Exception as error:  # Parsers meet bad bytes with exceptions of every class.
        raise BadInput(
            f"{Path(key).name} does not hold weights: it is neither a safetensors file nor a "
            "checkpoint of plain tensors.",
            field="weights",
            mend="Give the backbone's own checkpoint, from timm or from its authors.",
        ) from error
    return keep_stream(library, BytesIO(content))


def weights_path(library: Library, key: str | None) -> Path | None:
    """A backbone loads from a local file, so a remote store's is fetched into the cache."""
    if key is None:
        return None
    cache_dir = library.settings.data_dir / "cache"
    if not (cache_dir / key).is_file() or is_damaged(cache_dir / key, cache_dir):
        with library.store.open(key) as stream:
            if isinstance(stream, LocalFileOpener):
                return Path(stream.path)
            FileStore(str(cache_dir)).write(key, stream)
    return cache_dir / key


def release_weights(library: Library, key: str, *, ending_job: str | None = None) -> None:
    """Deletes the copy unless a model or a training job still needs it."""
    # Jobs first: one that ends between the two checks has saved its model by the second.
    jobs = list_jobs(library, kind="train", unfinished=True, limit=10_000)
    if any(job.params.get("weights_key") == key and job.id != ending_job for job in jobs):
        return
    with library.database.read() as connection:
        if connection.scalar(sa.select(sa.exists().where(model_versions.c.weights_key == key))):
            return
    library.store.delete(key)
    (library.settings.data_dir / "cache" / key).unlink(missing_ok=True)
