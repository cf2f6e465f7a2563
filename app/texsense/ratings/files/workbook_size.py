"""Measures an xlsx before openpyxl, which needs minutes and gigabytes to get past a limit."""

import zipfile
from collections.abc import Iterable
from io import BytesIO

from texsense.ratings.files import limits
from texsense.ratings.files.limits import MEGABYTE, check_limit
from texsense.runtime.zips import lists_more_than, unpacked_chunks

MAX_PARTS = 10_000
# Cells' addresses and answers vary, which keeps real tables far below this.
MAX_PACKING = 200
_ANY_PACKING_UP_TO = 4 * MEGABYTE


def check_workbook_size(content: bytes) -> None:
    file = BytesIO(content)
    if lists_more_than(file, MAX_PARTS):
        check_limit(MAX_PARTS + 1, MAX_PARTS, "parts")
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
        unpacked = sum(part.file_size for part in parts)
        check_limit(unpacked / MEGABYTE, limits.MAX_UNPACKED_MB, "MB when unpacked")
        for part in parts:
            if part.file_size > _ANY_PACKING_UP_TO and part.filename.endswith((".xml", ".rels")):
                packing = part.file_size / max(part.compress_size, 1)
                check_limit(packing, MAX_PACKING, "bytes unpacked for each byte")
            _check_counts(unpacked_chunks(archive, part))


def _check_counts(chunks: Iterable[bytes]) -> None:
    """The counts can only fall short, and the reader has its own."""
    rows = cells = columns = 0
    for chunk in chunks:
        new_cells = chunk.count(b"<c ") + chunk.count(b"<c>") + chunk.count(b"<c/")
        new_rows = chunk.count(b"<row ") + chunk.count(b"<row>") + chunk.count(b"<row/")
        rows += new_rows
        if rows:  # the chain of formulas has a <c> for each, and no rows
            cells += new_cells
            columns = 0 if new_rows else columns + new_cells
        check_limit(rows, limits.MAX_ROWS, "rows")
        check_limit(columns, limits.MAX_COLUMNS, "columns")
        check_limit(cells, limits.MAX_CELLS, "cells")
