"""Rows on disk. A data set's local features would fill the memory, and are read one at a time."""

import tempfile
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from texsense.vision.parts import Vector


class Shelf:
    """By digest, as a dict would hold them. Its file has no name, so a crash leaves nothing."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._places: dict[str, tuple[int, int]] = {}

    def __setitem__(self, digest: str, row: Vector) -> None:
        start = self._file.seek(0, 2)
        self._places[digest] = start, self._file.write(row.astype(np.float32).tobytes())

    def __getitem__(self, digest: str) -> Vector:
        start, length = self._places[digest]
        self._file.seek(start)
        return np.frombuffer(self._file.read(length), np.float32)


class OnDemand[Key, Item](Sequence[Item]):
    """Makes an item each time that it is asked for, and keeps none."""

    def __init__(self, make: Callable[[Key], Item], keys: Sequence[Key]) -> None:
        self._make = make
        self._keys = keys

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, at: Any) -> Any:
        keys = self._keys[at]
        return OnDemand(self._make, keys) if isinstance(at, slice) else self._make(keys)
