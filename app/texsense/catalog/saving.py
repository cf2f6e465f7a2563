import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import IO

from texsense.errors import BadInput


def numbered_names(stem: str, extension: str) -> Iterator[str]:
    """oak.jpg, oak (2).jpg, oak (3).jpg and so on."""
    yield stem + extension
    yield from (f"{stem} ({number}){extension}" for number in count(2))


def save_beside(content: IO[bytes], wanted: Path) -> Path:
    """Saves under a numbered name where the wanted one is taken, so nothing is overwritten."""
    paths = map(wanted.with_name, numbered_names(wanted.stem, wanted.suffix))
    try:
        wanted.parent.mkdir(parents=True, exist_ok=True)
        path = next(path for path in paths if not path.exists())
        file = path.open("xb")
    except OSError as error:
        raise BadInput(
            f"{wanted.name[:80]!r} can't be saved: {error.strerror}.", field="file"
        ) from error
    with file:
        shutil.copyfileobj(content, file)
    return path
