"""What a caller sends stays data: it is never a path, an address, a header or a formula.

tests/browser and the tests of each report do the same for pages and reports.
"""

import csv
import re
import socket
import stat
import zipfile
from io import BytesIO, StringIO
from urllib.parse import unquote

import openpyxl
import pytest
from fastapi.testclient import TestClient

from tests.support import TOKEN, image_bytes, import_path, write_images
from tests.web.oversized import zipped

FORMULA = '=1+1;"<b>é'


@pytest.fixture(scope="module")
def owner(app, tmp_path_factory):
    folder = write_images(tmp_path_factory.mktemp("t"), [f"{FORMULA}.png", "a/a.png", "b/b.png"])
    import_path(app.state.library, folder, collection=FORMULA)
    return TestClient(app, headers={"Authorization": f"Bearer {TOKEN}"})


@pytest.fixture
def url():
    """An address of the test's own, which nothing may connect to."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/own.toml"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_no_parameter_asks_for_a_place(app):
    description = app.openapi()
    operations = [each for path in description["paths"].values() for each in path.values()]
    names = {each["name"] for operation in operations for each in operation.get("parameters", ())}
    pending, seen = [operation.get("requestBody") for operation in operations], set()
    for part in pending:  # it grows meanwhile
        for name in set(re.findall(r"schemas/([\w-]+)", str(part))) - seen:
            seen.add(name)
            pending.append(schema := description["components"]["schemas"][name])
            names.update(schema.get("properties", ()))
    assert names >= {"collection", "recipe", "stimuli"}
    places = {name for name in names if re.search("path|folder|dir$|url|uri$|manifest", name)}
    assert places == {"completion_url"}  # the participant's browser goes there, not the server


def test_a_path_or_an_address_is_only_an_unknown_name(owner, url, tmp_path):
    write_images(tmp_path, ["a/a.png", "b/b.png"])
    (tmp_path / "own.toml").write_text('[descriptor]\nkind = "lbp"\n[head]\nkind = "shrinkage-lda"')
    train, compare = {"name": "m", "collection": FORMULA}, {"collection": FORMULA}
    places = [tmp_path, tmp_path / "own.toml", tmp_path / "a/a.png", f"local-dir:{tmp_path}", url]
    for place in map(str, places):
        settings = [f"descriptor.{key}={place}" for key in ("backbone", "weights")]
        answers = [
            owner.post("/models", json=train | {"recipe": place}),
            owner.post("/models", json=train | {"collection": place}),
            owner.post("/models", json=train | {"weights": place}),
            owner.post("/benchmarks", json=compare | {"recipes": [place]}),
            *(
                owner.post("/benchmarks", json=compare | {"recipes": ["vit"], "settings": [each]})
                for each in settings
            ),
            owner.post("/evaluations", json={"methods": [place]}),
            owner.post("/textures", params={"upload": place}),
            owner.post("/collections/rescan", params={"collection": place}),
            owner.get("/similar", params={"id": 1, "descriptor": place}),
            *(
                owner.post(path, files={"file": (None, place)})
                for path in ("/textures", "/ratings", "/similar", "/models/import")
            ),
        ]
        assert {answer.status_code for answer in answers} <= {404, 422}, place
    assert owner.get("/jobs").json()["items"] == []


def test_a_link_or_a_table_in_a_zip_leads_nowhere(app, owner, url, tmp_path):
    (secret := tmp_path / "secret.png").write_bytes(image_bytes(9))
    link = zipfile.ZipInfo("link.png")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    files = {link: str(secret), "files.csv": f"file,label\n{secret},a\n{url},b\n"}
    (tmp_path / "sent.zip").write_bytes(zipped(files))
    summary = import_path(app.state.library, tmp_path / "sent.zip")
    assert {each["file"] for each in summary["skipped"]} == {"link.png", "files.csv"}
    assert owner.get("/textures").json()["total"] == 3


def test_a_workbook_cannot_quote_a_file_or_an_address(owner, url, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("SECRET")
    book = openpyxl.Workbook()
    book.active.append(["image", "contrast"])
    book.active.append(["HERE", 5])
    book.save(file := BytesIO())
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    [holder] = [name for name in parts if "HERE" in parts[name]]
    for place in secret.as_uri(), url:
        quoting = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{place}">]>{parts[holder]}'
        content = zipped(parts | {holder: quoting.replace("HERE", "&e;")})
        answer = owner.post("/ratings?group=art", files={"file": ("t.xlsx", content)})
        assert (answer.status_code, "SECRET" in answer.text) == (422, False)


def test_names_stay_text_in_headers(owner):
    [texture] = owner.get("/textures", params={"name": FORMULA}).json()["items"]
    header = owner.get(texture["download_url"]).headers["content-disposition"]
    assert re.fullmatch(r"attachment; filename\*=UTF-8''[\w%.]+", header, re.ASCII)
    assert unquote(header).endswith("é.png")
    assert owner.post("/shortlists", json={"name": "a\r\nSet-Cookie: b"}).status_code == 422
    for path in "/", "/static/js/docs/main.js", "/retrieve?<b>=1", texture["image_url"], "/<b>":
        headers = owner.get(path).headers
        assert headers["x-content-type-options"] == "nosniff"
        assert headers["content-security-policy"].startswith("default-src 'self';")
        assert "unsafe" not in headers["content-security-policy"]


def test_names_stay_text_in_spreadsheets(owner):
    csv.writer(table := StringIO()).writerows(
        [["group", "rater", "image", "contrast"], [FORMULA, FORMULA, f"{FORMULA}.png", 5]]
    )
    sent = {"params": {"create": True, "study": FORMULA}, "files": {"file": table.getvalue()}}
    owner.post("/ratings", **sent).raise_for_status()
    _, row = csv.reader(StringIO(owner.get("/ratings/export").text))
    assert row.count(f"'{FORMULA}") >= 3
    assert not [cell for cell in row if cell.startswith("=")]
    book = openpyxl.load_workbook(BytesIO(owner.get("/ratings/export?format=xlsx").content))
    assert {cell.data_type for cell in book.active[2] if FORMULA in str(cell.value)} == {"s"}
