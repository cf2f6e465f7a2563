"""Writes ratings as a table with one row an answer, which imports back the same."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

import sqlalchemy as sa

from texsense.catalog.tables import collections, textures
from texsense.errors import BadInput, TooLarge
from texsense.ratings.exclusions import IS_EXCLUDED, REASON
from texsense.ratings.files.workbook_writing import write_xlsx
from texsense.ratings.files.writing import Cells, replacing, write_csv
from texsense.ratings.groups import SIMULATED, get_group, members_of
from texsense.ratings.means import get_study_id
from texsense.ratings.tables import attributes, groups, ratings, studies
from texsense.runtime.library import Library

Format = Literal["csv", "xlsx"]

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
_EXCLUSION: dict[str, sa.ColumnElement[Any]] = {
    "excluded": sa.case((IS_EXCLUDED, "yes"), else_="no"),
    "exclusion_reason": REASON,
}


class Written(NamedTuple):
    ratings: int
    # The ratings that were left out.
    excluded: int
    simulated: int


def export_to_path(library: Library, path: Path, **which: Any) -> Written:
    formats: dict[str, Format] = {".csv": "csv", ".xlsx": "xlsx"}
    if path.suffix.lower() not in formats:
        raise BadInput(
            f"{path.name} names no format.", field="file", mend="End the name in .csv or .xlsx."
        )
    with replacing(path) as file:
        return export_ratings(library, file, formats[path.suffix.lower()], **which)


def export_ratings(
    library: Library,
    file: IO[bytes],
    format: Format,
    *,
    group: str | None = None,
    study: str | None = None,
    with_excluded: bool = False,
) -> Written:
    """Simulated raters are written only when their group is named."""
    with library.database.read() as connection:

        def count(*conditions: sa.ColumnElement[bool]) -> int:
            query = sa.select(sa.func.count()).select_from(ratings).where(*conditions)
            return connection.execute(query).scalar_one()

        chosen: list[sa.ColumnElement[bool]] = [ratings.c.replaced_by.is_(None)]
        columns, excluded, simulated = _COLUMNS, 0, 0
        if study:
            chosen.append(ratings.c.study_id == get_study_id(connection, study))
        if group:
            chosen.append(ratings.c.group_key.in_(members_of(get_group(connection, group).key)))
        else:
            unreal = ratings.c.group_key.in_(sa.select(groups.c.key).filter_by(kind=SIMULATED))
            simulated = count(*chosen, unreal)
            chosen.append(~unreal)
        if with_excluded:
            columns = columns | _EXCLUSION
        else:
            excluded = count(*chosen, IS_EXCLUDED)
            chosen.append(~IS_EXCLUDED)
        total = count(*chosen)
        if format == "xlsx" and total >= XLSX_MAX_ROWS:
            raise TooLarge(
                f"{total:,} ratings don't fit a sheet of {XLSX_MAX_ROWS:,} rows.",
                field="format",
                mend="Export CSV, or one study or group at a time.",
            )
        write = write_xlsx if format == "xlsx" else write_csv
        write(file, _rows(connection, columns, chosen))
    return Written(total, excluded, simulated)


def _rows(
    connection: sa.Connection,
    columns: dict[str, sa.ColumnElement[Any]],
    chosen: list[sa.ColumnElement[bool]],
) -> Iterator[Cells]:
    query = (
        sa.select(*(column.label(name) for name, column in columns.items()))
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
    yield columns
    yield from connection.execute(query.execution_options(yield_per=10_000))
