"""Writes a table as xlsx, with text that stays text."""

import io
import re
import tempfile
import zipfile
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import IO
from xml.sax.saxutils import escape

lazy import xlsxwriter  # type: ignore[import-untyped]

from texsense.ratings.files.cells import guarded
from texsense.ratings.files.writing import Cells

_SHEET = "xl/worksheets/sheet1.xml"
_LONGEST_TEXT = 32_767
# What XML can't hold, and the start of text that would read as the escape of such a character.
_NEEDS_ESCAPE = re.compile(r"[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")


def write_xlsx(file: IO[bytes], rows: Iterable[Cells]) -> None:
    """XlsxWriter makes all but the rows, since it spends most of an export on each cell anew."""
    cell_xml = lru_cache(100_000)(_cell_xml)
    with _empty_workbook() as empty, tempfile.TemporaryDirectory(prefix="texsense-") as scratch:
        head, _, tail = re.split(
            "(<sheetData>.*</sheetData>)",
            re.sub("<dimension .*?>", "", empty.read(_SHEET).decode()),
        )
        sheet = Path(scratch, "sheet.xml")
        with sheet.open("w", encoding="utf-8", newline="") as xml:
            xml.write(f"{head}<sheetData>")
            for line, row in enumerate(rows, 1):
                xml.write(f'<row r="{line}">{"".join(map(cell_xml, row))}</row>')
            xml.write(f"</sheetData>{tail}")
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
            for name in empty.namelist():
                if name == _SHEET:
                    book.write(sheet, name)
                else:
                    book.writestr(name, empty.read(name))


def _empty_workbook() -> zipfile.ZipFile:
    """Its style 1 is the format for text."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        page = book.add_worksheet("ratings")
        page.freeze_panes(1, 0)
        page.set_column("A:T", 14)
        page.write_blank(0, 0, None, book.add_format({"num_format": "@"}))
    return zipfile.ZipFile(file)


def _cell_xml(cell: str | float | None) -> str:
    if cell is None:
        return "<c/>"
    if not isinstance(cell, str):
        return f"<c><v>{str(cell).removesuffix('.0')}</v></c>"
    # Cells have types here. Only text that looks guarded must be, to read back.
    text = (guarded(cell) if cell.startswith("'") else cell)[:_LONGEST_TEXT]
    text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(text))
    space = ' xml:space="preserve"' if text != text.strip() else ""
    return f'<c s="1" t="inlineStr"><is><t{space}>{text}</t></is></c>'
