"""Writes ratings as a table with one row an answer, which imports back the same."""

import csv
import io
import uuid
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, Literal

import sqlalchemy as sa

from texsense.catalog.tables import collections, textures
from texsense.errors import BadInput, TooLarge
from texsense.ratings.files.cells import guarded
from texsense.ratings.groups import get_group, members_of
from texsense.ratings.means import get_study_id
from texsense.ratings.tables import attributes, groups, ratings, studies
from texsense.runtime.library import Library

Format = Literal["csv", "xlsx"]
Cells = Iterable[str | float | None]

XLSX_MAX_ROWS = 1_048_576
_COLUMNS: dict[str, sa.ColumnElement[Any]] = {
    "study": studies.c.name,
    "group": ratings.c.group_key,
    "rater": ratings.c.rater,
    "collection": collections.c.name,
    "image": textures.c.name,
    "attribute": ratings.c.attribute_key,
    "repeat": ratings.c.repeat,
    "rating": ratings.c.raw,
    "scale_min": ratings.c.scale_min,
    "scale_max": ratings.c.scale_max,
    "reversed": sa.case((ratings.c.reversed, "yes"), else_="no"),
    "value_1_to_9": ratings.c.value,
    "n": sa.case((ratings.c.rater.is_(None), ratings.c.votes)),
    "low_pole": attributes.c.low,
    "high_pole": attributes.c.high,
    "attribute_name": attributes.c.name,
    "group_name": groups.c.name,
    "definition": attributes.c.definition,
}


def export_to_path(
    library: Library, path: Path, *, group: str | None = None, study: str | None = None
) -> int:
    """Returns the number of ratings. A file already there stays until the new one is whole."""
    formats: dict[str, Format] = {".csv": "csv", ".xlsx": "xlsx"}
    if path.suffix.lower() not in formats:
        raise BadInput(
            f"{path.name} names no format.", field="file", mend="End the name in .csv or .xlsx."
        )
    if not path.parent.is_dir():
        raise BadInput(f"There is no folder {path.parent}.", field="file", mend="Create it first.")
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            if path.exists():
                partial.chmod(path.stat().st_mode)
            count = export_ratings(
                library, file, formats[path.suffix.lower()], group=group, study=study
            )
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return count


def export_ratings(
    library: Library,
    file: BinaryIO,
    format: Format,
    *,
    group: str | None = None,
    study: str | None = None,
) -> int:
    with library.database.read() as connection:
        chosen: list[sa.ColumnElement[bool]] = [ratings.c.replaced_by.is_(None)]
        if group:
            chosen.append(ratings.c.group_key.in_(members_of(get_group(connection, group).key)))
        if study:
            study_id = get_study_id(connection, study)
            chosen.append(ratings.c.study_id == study_id)
        count = connection.execute(sa.select(sa.func.count()).where(*chosen)).scalar_one()
        if format == "xlsx" and count >= XLSX_MAX_ROWS:
            raise TooLarge(
                f"{count:,} ratings don't fit a sheet of {XLSX_MAX_ROWS:,} rows.",
                field="format",
                mend="Export CSV, or one study or group at a time.",
            )
        write = _write_xlsx if format == "xlsx" else _write_csv
        write(file, _rows(connection, chosen))
    return count


def _rows(connection: sa.Connection, chosen: list[sa.ColumnElement[bool]]) -> Iterator[Cells]:
    query = (
        sa.select(*(column.label(name) for name, column in _COLUMNS.items()))
        .select_from(ratings.join(studies).join(groups).join(attributes).join(textures))
        .join(collections, textures.c.collection_id == collections.c.id)
        .where(*chosen)
        .order_by(
            studies.c.id,
            groups.c.position,
            ratings.c.rater.nulls_first(),
            collections.c.name,
            textures.c.name,
            attributes.c.position,
            ratings.c.repeat,
        )
    )
    yield _COLUMNS
    yield from connection.execute(query.execution_options(yield_per=10_000))


def _write_csv(file: BinaryIO, rows: Iterable[Cells]) -> None:
    @cache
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


def _write_xlsx(file: BinaryIO, rows: Iterable[Cells]) -> None:
    import xlsxwriter  # type: ignore[import-untyped]

    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        page = book.add_worksheet("ratings")
        as_text = book.add_format({"num_format": "@"})
        page.freeze_panes(1, 0)
        page.set_column(0, len(_COLUMNS) - 1, 14)
        for line, row in enumerate(rows):
            for place, cell in enumerate(row):
                if isinstance(cell, str):
                    # Cells have types here. Only text that looks guarded must be, to read back.
                    text = guarded(cell) if cell.startswith("'") else cell
                    page.write_string(line, place, text, as_text)
                elif cell is not None:
                    page.write_number(line, place, cell)
