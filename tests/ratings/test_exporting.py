import csv

import openpyxl
import pytest

from tests.ratings.samples import add_images, attributes_of, load, means, wide
from texsense.errors import BadInput, TooLarge
from texsense.ratings import exporting
from texsense.ratings.attributes import create_attribute
from texsense.ratings.exporting import export_to_path
from texsense.runtime.library import Library

RATERS = ["=1+1", "001", "NA", "1-2", "''007", "Zoë 李", "a;=b", "p_x0041_"]


def with_images(library, folder):
    add_images(library, folder, ["wood/oak.png", "wood/ash.png", "stone/007.png", "=sum.png"])
    return add_images(library, folder, ["wood/oak.png"], collection="2024")


@pytest.fixture
def rated(library, tmp_path):
    with_images(library, tmp_path)
    with library.database.change() as change:
        create_attribute(change, "Rough", low="-Silk", high="Grit", definition="To the hand.")
    rows = "".join(f"{r},Art majors 2,=sum,{1 + n % 6},2\n" for n, r in enumerate(RATERS * 2))
    odd = f"rater,group,image,rough,roughness\n{rows}"
    load(library, odd, "@odd.csv", scale="1-6", reverse=["roughness"], create=True)
    load(library, wide(), collection="lab")
    load(library, wide(), collection="lab", study="twins")
    load(library, "image,contrast,n\noak,3.333333333333333,7\n", "paper.csv", collection="2024")
    return library


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_export_imports_back_the_same(rated, new_settings, tmp_path, format):
    path = tmp_path / f"export.{format}"
    assert export_to_path(rated, path).ratings == 57
    again = load(rated, path.read_bytes(), path.name)
    assert (again.added, again.replaced, again.unchanged) == (0, 0, 57)

    fresh = with_images(Library(new_settings()), tmp_path)
    load(fresh, path.read_bytes(), path.name, create=True)
    for name, library in (("old.csv", rated), ("new.csv", fresh)):
        export_to_path(library, tmp_path / name)
    assert rows_of(tmp_path / "new.csv") == rows_of(tmp_path / "old.csv")
    assert (means(fresh), attributes_of(fresh)) == (means(rated), attributes_of(rated))
    fresh.close()


def test_spreadsheets_get_text_as_text(rated, tmp_path):
    export_to_path(rated, tmp_path / "odd.csv", study="@odd")
    assert (tmp_path / "odd.csv").read_bytes().startswith(b"\xef\xbb\xbfstudy,group,rater")
    rows = rows_of(tmp_path / "odd.csv")
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@"))]
    assert {"'001", "'1-2", "NA", "Zoë 李"} < {row["rater"] for row in rows}
    flipped = next(row for row in rows if row["attribute"] == "roughness")
    told = ("rating", "scale_max", "reversed", "value_1_to_9", "low_pole")
    assert [flipped[column] for column in told] == ["2", "6", "yes", "7.4", "Rough"]

    export_to_path(rated, tmp_path / "odd.xlsx", group="art-majors-2")
    page = openpyxl.load_workbook(tmp_path / "odd.xlsx").active
    assert {"=1+1", "001", "1-2"} < {cell.value for cell in page["C"]}
    assert {cell.data_type for cell in page["C"]} == {"s"}
    assert {cell.data_type for cell in page["H"][1:]} == {"n"}


def test_a_failed_export_keeps_the_old_file(stocked, tmp_path, monkeypatch):
    load(stocked, wide())
    (tmp_path / "out").mkdir()
    path = tmp_path / "out/ratings.xlsx"
    path.write_text("earlier")
    monkeypatch.setattr(exporting, "XLSX_MAX_ROWS", 12)
    with pytest.raises(TooLarge):
        export_to_path(stocked, path)
    with pytest.raises(BadInput, match=r"\.csv or \.xlsx"):
        export_to_path(stocked, path.with_suffix(".xls"))
    assert (path.read_text(), list(path.parent.iterdir())) == ("earlier", [path])


@pytest.mark.parametrize("option", ["study", "group"])
def test_undecodable_names_are_refused(library, tmp_path, option):
    with pytest.raises(BadInput) as refusal:
        export_to_path(library, tmp_path / "out.csv", **{option: "caf\udce9"})
    assert refusal.value.field == option
