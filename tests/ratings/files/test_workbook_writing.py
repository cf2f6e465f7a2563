from io import BytesIO
from zipfile import ZipFile

import openpyxl
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from texsense.ratings.files.workbook_writing import write_xlsx

PIECES = ["a", " ", "\n", "\r", "\x01", "\uffff", "<b>", "&amp;", '"', "=1", "_x0041_", "木"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("-".join)
CELLS = TEXTS | st.none() | st.integers(-9, 10**6) | st.integers(-80, 80).map(lambda n: n / 8)


def written(rows):
    write_xlsx(file := BytesIO(), rows)
    return file


def read(file):
    page = openpyxl.load_workbook(file).active
    cells = (cell for row in page.iter_rows() for cell in row if cell.value is not None)
    return page.title, [(c.coordinate, c.value, c.data_type, c.number_format) for c in cells]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.lists(CELLS, min_size=3, max_size=8), min_size=2, max_size=6))
def test_it_reads_as_xlsxwriters_own_cells_do(rows):
    with xlsxwriter.Workbook(theirs := BytesIO(), {"constant_memory": True}) as book:
        page, as_text = book.add_worksheet("ratings"), book.add_format({"num_format": "@"})
        for line, row in enumerate(rows):
            for place, cell in enumerate(row):
                if isinstance(cell, str):
                    page.write_string(line, place, cell, as_text)
                elif cell is not None:
                    page.write_number(line, place, cell)
    assert read(written(rows)) == read(theirs)


def test_the_dullest_export_is_not_packed_so_tightly_that_an_import_refuses_it():
    with ZipFile(written([["a long definition " * 50, 5, *"abcdefghijklmnop"]] * 3000)) as book:
        assert max(each.file_size / each.compress_size for each in book.infolist()) < 200
