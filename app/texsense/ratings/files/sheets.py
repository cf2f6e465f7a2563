"""Finds the table in a CSV or xlsx file, and gives every cell as text."""

import csv
import io
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from operator import itemgetter
from typing import Any

import charset_normalizer
lazy import openpyxl

from texsense.errors import BadInput, TexsenseError
from texsense.ratings.files import limits
from texsense.ratings.files.cells import cleaned
from texsense.ratings.files.limits import check_limit
from texsense.ratings.files.workbook_size import check_workbook_size
from texsense.ratings.wording import listed, quoted

Row = tuple[str, ...]
Lines = Iterator[tuple[int, Sequence[str]]]
HeaderScore = Callable[[Row], float]

_DELIMITERS = ",;\t|"
_HEADER_SEARCH_ROWS = 100
# Far above the limit on columns, since quoted cells may hold separators too.
_MOST_SEPARATORS = 1_000_000
# A table has too few letters to tell more apart: cp1250, GB18030 and Shift-JIS are each picked
# for some Western files, and cp1251 for some in UTF-8. GB2312 reads most Chinese files.
_ENCODINGS = [
    *("ascii", "utf_8", "cp1252", "gb2312"),
    *(f"utf_{bits}{order}" for bits in (16, 32) for order in ("", "_le", "_be")),
]
_NAME_IT = "Name its encoding with --encoding, such as cp1250, gb18030 or shift-jis."
_SAVE_AGAIN = "Save it as CSV or as an Excel workbook (.xlsx) without a password."


@dataclass
class Sheet:
    headings: Row
    header_line: int
    rows: list[Row]
    lines: list[int]
    notes: list[str]

    def tally(self, column: int) -> Counter[str]:
        return Counter(map(itemgetter(column), self.rows))


def read_sheet(
    content: bytes, score: HeaderScore, *, sheet: str | None, encoding: str | None
) -> Sheet:
    """`score` says how much a row looks like the headings of a table of ratings."""
    check_limit(len(content) / limits.MEGABYTE, limits.MAX_FILE_MB, "MB")
    if not content.strip():
        raise BadInput("The file is empty.", field="file", mend="Save or export it again.")
    if not content.startswith(b"PK\x03\x04"):
        return _read_csv(content, score, encoding)
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and other unread parts
            return _read_workbook(content, score, sheet)
    except TexsenseError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part raises
        raise BadInput(
            "The file is damaged, or is not an Excel workbook.", field="file", mend=_SAVE_AGAIN
        ) from error


def _read_csv(content: bytes, score: HeaderScore, encoding: str | None) -> Sheet:
    check_limit(max(content.count(b"\n"), content.count(b"\r")), limits.MAX_ROWS, "rows")
    check_limit(max(map(content.count, _DELIMITERS.encode())), limits.MAX_CELLS, "cells")
    read = partial(_csv_lines, _as_utf8(content, encoding))
    headers = {mark: _find_header(read(mark, strict=False), score) for mark in _DELIMITERS}
    mark = max(headers, key=lambda mark: headers[mark][0])
    if not headers[mark][0]:
        raise _no_header()
    return _table(read(mark, strict=True), headers[mark][1], may_shift=True)


def _as_utf8(content: bytes, encoding: str | None) -> bytes:
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff").encode()
        except LookupError, ValueError:
            raise BadInput(
                f"The file can't be read as {quoted(encoding)}.", field="encoding", mend=_NAME_IT
            ) from None
    text = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS).best()
    if text is None:
        raise BadInput(
            "The file is neither xlsx nor text in a usual encoding.",
            field="file",
            mend=f"{_SAVE_AGAIN} {_NAME_IT}",
        )
    return str(text).encode()


def _csv_lines(utf8: bytes, delimiter: str, *, strict: bool) -> Lines:
    text = io.TextIOWrapper(io.BytesIO(utf8), encoding="utf-8", newline="")
    bounded = map(partial(_narrow_enough, delimiter), text)
    reader = csv.reader(bounded, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise BadInput(
                f"Line {line} can't be read as CSV: {error}.",
                field="file",
                mend="Look there for a quotation mark that is not closed.",
            ) from None


def _narrow_enough(delimiter: str, line: str) -> str:
    """The reader would build every cell of a row before they could be counted."""
    if len(line) > _MOST_SEPARATORS and (count := line.count(delimiter)) > _MOST_SEPARATORS:
        check_limit(count, limits.MAX_COLUMNS, "columns")
    return line


def _read_workbook(content: bytes, score: HeaderScore, wanted: str | None) -> Sheet:
    check_workbook_size(content)
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    with closing(book):
        headers = {page.title: _find_header(_page_lines(page), score) for page in book.worksheets}
        tables = [title for title, (points, _) in headers.items() if points]
        if not tables:
            raise _no_header()
        title = wanted or tables[0]
        # Raw answers beside a sheet of their means would count twice if both were read.
        if title not in tables or (len(tables) > 1 and not wanted):
            raise BadInput(
                f"The sheets with ratings are {listed([quoted(t) for t in tables], shown=20)}.",
                field="sheet",
                mend="Name the one to import with --sheet NAME.",
            )
        table = _table(_page_lines(book[title]), headers[title][1], may_shift=False)
    if len(headers) > 1:
        table.notes.append(f"Only the sheet {quoted(title)} was read.")
    return table


def _page_lines(page: Any) -> Lines:
    page.reset_dimensions()  # some programs state a wrong size, which would cut the table short
    for line, cells in enumerate(page.iter_rows(), 1):
        check_limit(line, limits.MAX_ROWS, "rows")
        yield line, [_text_of(cell) for cell in cells]


def _text_of(cell: Any) -> str:
    if isinstance(cell.value, str):
        return cell.value.replace("_x005F_", "_")  # openpyxl leaves this escape in inline strings
    if isinstance(cell.value, int | float) and cell.value % 1 == 0 and cell.data_type == "n":
        shown = cell.number_format
        return str(int(cell.value)).zfill(0 if shown.strip("0") else len(shown))  # 7 shown as 007
    return "" if cell.value is None else str(cell.value)


def _find_header(lines: Lines, score: HeaderScore) -> tuple[float, int]:
    """The best score and the header's line. Joined files have several headers: take the first."""
    scores = {}
    for line, cells in islice(lines, _HEADER_SEARCH_ROWS):
        check_limit(len(cells), limits.MAX_COLUMNS, "columns")
        scores[line] = score(tuple(map(cleaned, cells)))
    best = max(scores.values(), default=0)
    return best, next((line for line, points in scores.items() if points > best / 2), 0)


def _table(lines: Lines, header_line: int, *, may_shift: bool) -> Sheet:
    """In text, a cell beyond the headings means that a stray separator shifted the others."""
    clean = cache(cleaned)  # also keeps one copy of each text
    sheet = Sheet((), header_line, [], [], [])
    cell_count = 0
    overflowing = []
    for line, cells in lines:
        cell_count += max(len(cells), len(sheet.headings))
        check_limit(cell_count, limits.MAX_CELLS, "cells")
        row = tuple(map(clean, cells))
        if line == header_line:
            sheet.headings = row
        elif line > header_line and any(row):
            width = len(sheet.headings)
            if any(row[width:]):
                overflowing.append(line)
            row = row[:width] + ("",) * (width - len(row))
            if row != sheet.headings:
                sheet.rows.append(row)
                sheet.lines.append(line)
    if overflowing and may_shift:
        raise BadInput(
            f"Line {overflowing[0]} has more cells than there are headings.",
            field="file",
            mend="Put quotation marks around cells that hold the separator, such as 7,5.",
        )
    if overflowing:
        sheet.notes.append(f"Cells with no heading were ignored, in line {listed(overflowing)}.")
    return sheet


def _no_header() -> BadInput:
    return BadInput(
        f"None of the first {_HEADER_SEARCH_ROWS} rows has a heading for the images.",
        field="file",
        mend="Head the column of file names 'image', or head each column like "
        "'oak.jpg - Contrast'.",
    )
