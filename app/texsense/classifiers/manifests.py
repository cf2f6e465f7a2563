"""Reads a table of path, label, sample and split, and finds the files that it names."""

import os
import unicodedata
from collections import Counter
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from texsense.catalog.scan import open_source
from texsense.classifiers.layouts import Split, split_named
from texsense.errors import BadInput, TexsenseError
from texsense.ratings.files import limits
from texsense.ratings.files.cells import is_gap
from texsense.ratings.files.headings import squashed
from texsense.ratings.files.images import EXTENSION, ImageMatcher
from texsense.ratings.files.sheets import Row, Sheet, read_sheet
from texsense.ratings.wording import quoted
from texsense.runtime.names import is_printable

# The earlier heading wins where two occur.
_HEADINGS = {
    "path": "path filepath imagepath imgpath relativepath relpath imagefile file filename fname "
    "imagename image img picture photo imageid name id",
    "label": "label classname class category material labels classlabel target type y",
    "sample": "sample sampleid samplename samplenumber physicalsample specimen specimenid group "
    "groupid",
    "split": "split set subset partition dataset usage",
}
_HEAD_IT = "Head the columns path and label, and if you have them, sample and split."
_SAVE_IT = "Save the table alone as CSV in UTF-8."


class Listed(NamedTuple):
    file: str
    location: Path
    label: str
    sample: str | None
    split: Split | None


def is_table(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv", ".txt", ".xlsx") and path.is_file()


def read_manifest(table: Path) -> list[Listed]:
    """Paths are taken from the table's folder. A row with no label keeps an empty one."""
    sheet = _sheet(table)
    columns = _columns(sheet.headings)

    def cells(role: str) -> list[str]:
        values = [row[columns[role]] if role in columns else "" for row in sheet.rows]
        # A class may well be called "none".
        return ["" if is_gap(value) and value.lower() != "none" else value for value in values]

    labels = cells("label")
    locations = _locate(table.parent, cells("path"), labels, sheet.lines)
    heading = sheet.headings[columns.get("split", 0)]
    splits = map(partial(_split, heading), cells("split"), sheet.lines, strict=True)
    samples = map(_sample, cells("sample"))
    rows = zip(locations, _one_spelling(labels), samples, splits, strict=True)
    return [
        Listed(_shown(location, table.parent), location, label, sample, split)
        for location, label, sample, split in rows
    ]


def _columns(headings: Row) -> dict[str, int]:
    names = [squashed(heading) for heading in headings]
    return {
        role: names.index(known)
        for role, words in _HEADINGS.items()
        if (known := next((word for word in words.split() if word in names), None))
    }


def _sheet(table: Path) -> Sheet:
    headed = False

    def score(row: Row) -> float:
        nonlocal headed
        columns = _columns(row)
        fits = "path" in columns and "label" in columns
        headed |= fits
        return len(columns) * fits

    try:
        limits.check_limit(table.stat().st_size / limits.MEGABYTE, limits.MAX_FILE_MB, "MB")
        return read_sheet(table.read_bytes(), score, sheet=None, encoding=None)
    except OSError as error:
        raise BadInput(f"{table.name} can't be read: {error.strerror}.", field="path") from error
    except TexsenseError as error:  # the reader's own advice is about tables of ratings
        cause, mend = error.cause.replace("ratings", "labels"), error.mend or ""
        if not headed and "heading" in cause:
            cause, mend = "No row has headings for both the file and its label.", _HEAD_IT
        mend = _SAVE_IT if "--" in mend else mend
        raise type(error)(f"{table.name}: {cause}", field="path", mend=mend) from error


def _split(heading: str, cell: str, line: int) -> Split | None:
    if cell and not split_named(cell):
        raise BadInput(
            f"Line {line} has {quoted(cell)} under {quoted(heading)}.",
            field="path",
            mend="Write train, validation or test there, or give the column another heading.",
        )
    return split_named(cell)


def _sample(cell: str) -> str | None:
    """pandas writes 7 as 7.0 in a column with gaps."""
    return unicodedata.normalize("NFKC", cell).casefold().removesuffix(".0") or None


def _one_spelling(labels: list[str]) -> list[str]:
    """Wood and wood are one class, spelt as most rows spell it."""
    usual = {label.casefold(): label for label, _ in reversed(Counter(labels).most_common())}
    return [usual[label.casefold()] for label in labels]


def _locate(folder: Path, cells: list[str], labels: list[str], lines: list[int]) -> list[Path]:
    """A cell that is no path from `folder` may be a bare name, or a path on another machine."""

    @cache
    def nearby() -> tuple[list[str], ImageMatcher]:
        with open_source(folder) as source:
            paths = [entry.path for entry in source.entries if EXTENSION.search(entry.path)]
        return paths, ImageMatcher((row, folder.name, path, path) for row, path in enumerate(paths))

    found = []
    for cell, label, line in zip(cells, labels, lines, strict=True):
        if not is_printable(label + cell):
            cause = f"Line {line} has a line break or a control character in its path or label."
            raise BadInput(cause, field="path", mend="Remove it.")
        if label and not cell:
            raise BadInput(f"Line {line} names no file.", field="path", mend="Fill or delete it.")
        location = folder / cell.replace("\\", "/")
        if label and not os.path.isfile(location):  # noqa: PTH113 - Path's raises on a long name
            paths, matcher = nearby()
            if (row := matcher.texture_id(cell, "", line)) >= 0:
                location = folder / paths[row]
        found.append(location)
    if nearby.cache_info().currsize:
        try:
            nearby()[1].refuse_failures()
        except BadInput as error:
            raise BadInput(
                error.cause.replace("texture matches", "file matches").replace(
                    "textures match", "files match"
                ),
                field="path",
                mend="Give each file's path from the table's folder, or its full path.",
            ) from error
    return found


def _shown(location: Path, folder: Path) -> str:
    return (
        location.relative_to(folder) if location.is_relative_to(folder) else location
    ).as_posix()
