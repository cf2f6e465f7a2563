"""Writes tables whose text stays text in a spreadsheet."""

import csv
import io
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO

from texsense.errors import BadInput
from texsense.ratings.files.cells import guarded

Cells = Iterable[str | float | None]


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file already there stays until the new one is whole."""
    if not path.parent.is_dir():
        raise BadInput(f"There is no folder {path.parent}.", field="file", mend="Create it first.")
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            if path.exists():
                partial.chmod(path.stat().st_mode)
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_csv(file: IO[bytes], rows: Iterable[Cells]) -> None:
    @lru_cache(100_000)
    def shown(cell: str | float | None) -> str:
        if isinstance(cell, str):
            return guarded(cell)
        return "" if cell is None else str(cell).removesuffix(".0")

    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")  # Excel needs the mark
    # Unquoted, the part after a semicolon would be a cell of its own in a European Excel.
    writer, quoting_writer = csv.writer(text), csv.writer(text, quoting=csv.QUOTE_ALL)
    for row in rows:
        cells = list(map(shown, row))
        (quoting_writer if ";" in "".join(cells) else writer).writerow(cells)
    text.detach()
