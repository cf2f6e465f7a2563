import json
import random
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import PureWindowsPath
from urllib.parse import unquote
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from tests.support import import_path, write_images
from texsense.catalog import browse, shortlists
from texsense.catalog.zipping import Names, streamed_zip
from texsense.cli import shortlists as commands
from texsense.errors import Conflict, NotFound, TooLarge
from texsense.workflows.deleting import delete_collection, delete_textures

FILES = ["a/oak.png", "b/OAK.png", "c/moss_albedo.png", "c/moss_normal.png", "d/what?.png"]


@pytest.fixture
def folder(tmp_path):
    return write_images(tmp_path / "mine", FILES)


@pytest.fixture
def ids(library, folder):
    """Of a/oak.png, b/OAK.png, c/moss and d/what?.png."""
    import_path(library, folder, link=True)
    return [each.id for each in sorted(browse.list_textures(library)[1], key=lambda t: t.name)]


def held(library, which):
    return [item.id for item in shortlists.get_shortlist(library, which).items]


def unpacked(content):
    with ZipFile(BytesIO(content)) as archive:
        return [(name, archive.read(name)) for name in archive.namelist()]


def test_any_run_of_edits_agrees_with_a_plain_list(library, ids):
    rng, expected = random.Random(0), []
    shortlists.create_shortlist(library, "other", ids)
    which = shortlists.create_shortlist(library, "lobby").id
    for _ in range(40):
        edit = rng.choice(["add", "remove", "order"]) if expected else "add"
        picked = rng.choices(ids if edit == "add" else expected, k=2)
        if edit == "add":
            shortlists.add_textures(library, which, picked)
            expected = sorted({*expected, *picked}, key=(expected + picked).index)
        elif edit == "remove":
            shortlists.remove_textures(library, which, picked)
            expected = [each for each in expected if each not in picked]
        else:
            shortlists.edit_shortlist(library, which, order=picked)
            expected = sorted(expected, key=(picked + expected).index)
        assert held(library, "lobby") == expected
    assert held(library, "other") == ids


def test_it_follows_a_move_and_loses_only_what_is_deleted(library, folder, ids):
    shortlists.create_shortlist(library, "lobby", ids[::-1])
    (folder / "a/oak.png").rename(folder / "d/ash.png")
    write_images(folder, ["b/OAK.png"], first_seed=9)
    import_path(library, folder)
    delete_textures(library, [ids[2]])
    names = [item.name for item in shortlists.get_shortlist(library, "lobby").items]
    assert names == ["d/what?.png", "b/OAK.png", "d/ash.png"]
    delete_collection(library, "mine")
    assert [(s.name, s.textures) for s in shortlists.list_shortlists(library)] == [("lobby", 0)]
    with pytest.raises(Conflict, match="empty"):
        shortlists.open_shortlist(library, "lobby")


def test_writers_at_once_lose_nothing_and_a_refusal_changes_nothing(library, ids):
    def keep(texture_id):
        shortlists.create_shortlist(library, "lobby", [texture_id], exist_ok=True)

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(keep, ids[:3] * 2))
    with pytest.raises(NotFound, match="no texture"):
        shortlists.add_textures(library, "lobby", [ids[3], 10**30])
    with pytest.raises(TooLarge):
        shortlists.add_textures(library, "lobby", range(1001))
    with pytest.raises(NotFound, match="no texture"):
        shortlists.create_shortlist(library, "new", [999])
    assert sorted(held(library, "lobby")) == sorted(ids[:3])
    assert len(shortlists.list_shortlists(library)) == 1


def test_over_http_to_a_zip_of_the_originals(client, folder, ids):
    made = client.post("/shortlists", json={"name": "hall", "textures": ids[1:]}).json()
    url = f"/shortlists/{made['id']}"
    client.post(f"{url}/textures", json={"textures": ids})
    client.patch(url, json={"name": "../Café <1>", "order": ids[:1]})
    answer = client.get(made["download_url"])
    assert unquote(answer.headers["content-disposition"].split("''")[1]) == "_._Café _1_.zip"
    names = ["oak.png", "OAK (2).png", "moss/moss_albedo.png", "moss/moss_normal.png", "what_.png"]
    expected = list(zip(names, [(folder / file).read_bytes() for file in FILES], strict=True))
    assert unpacked(answer.content) == expected
    together = client.get("/textures/download", params={"id": ids + ids})
    assert unpacked(together.content) == expected

    other = client.post("/shortlists", json={"name": "other"}).json()
    for refused, status, field in [
        (client.post("/shortlists", json={"name": " other "}), 409, "name"),
        (client.patch(url, json={"name": "other"}), 409, "name"),
        (client.patch(url, json={"name": " "}), 422, "name"),
        (client.patch(url, json={"name": "kept as it was", "order": [999]}), 422, "textures"),
        (client.get(f"/shortlists/{10**30}"), 404, "id"),
        (client.get("/textures/download?id=999"), 404, "id"),
    ]:
        assert (refused.status_code, refused.json()["error"]["field"]) == (status, field)
    left = client.delete(f"{url}/textures/{ids[1]}").json()
    assert (left["name"], len(left["items"])) == ("../Café <1>", 3)
    assert client.delete(url).json() == left
    listed = {"id": other["id"], "name": "other", "textures": 0}
    assert client.get("/shortlists").json() == {"items": [listed]}
    assert client.get("/textures").json()["total"] == 4


def test_commands_and_a_zip_that_names_what_is_missing(library, folder, ids, tmp_path, monkeypatch):
    def run(*args):
        done = CliRunner().invoke(commands.app, list(map(str, args)), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done

    monkeypatch.setattr(commands, "open_library", lambda: library)
    assert run("add", "2", *ids).stdout == "2: 4 textures.\n"
    run("remove", "2", ids[3])
    run("order", "2", ids[2])
    run("rename", "2", "lobby")
    assert json.loads(run("list", "--json").stdout)[0]["textures"] == 3
    assert "c/moss" in run("show", "lobby").stdout.splitlines()[1]
    (folder / "c/moss_normal.png").unlink()
    write_images(folder, ["a/oak.png"], first_seed=9)
    (tmp_path / "lobby.zip").write_text("mine")
    done = run("download", "lobby", "--to", tmp_path)
    assert (tmp_path / "lobby.zip").read_text() == "mine"
    assert [name for name, _ in unpacked((tmp_path / "lobby (2).zip").read_bytes())] == [
        "moss/moss_albedo.png",
        "moss/moss_normal.png is missing.txt",
        "oak.png is missing.txt",
        "OAK.png",
    ]
    assert "c/moss_normal.png is out of reach" in done.stderr
    assert "a/oak.png has changed" in done.stderr
    assert f"held {ids[2]} {ids[0]} {ids[1]}." in run("delete", "lobby").stdout


PIECES = ["a", "A", "é", "e\u0301", ".", " ", "\\", ":", "\n", "nul", ".png", " (2)", "木" * 90]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=4).map("".join), max_size=30))
def test_names_are_distinct_and_valid_on_every_system(paths):
    folder = Names()
    names = [folder.for_file(path) for path in paths + paths]
    assert len({unicodedata.normalize("NFC", name).lower() for name in names}) == len(names)
    for name in names:
        assert PureWindowsPath(name).parts == (name,)
        assert name.split(".")[0].rstrip() not in ("", "nul")
        assert name == name.strip(". \n")
        assert len(name.encode()) <= 255


def test_a_zip_reads_its_files_only_as_it_is_read_and_closes_them_if_left():
    files = [BytesIO(bytes(5_000_000)) for _ in range(2)]
    with streamed_zip((str(n), file, 5_000_000) for n, file in enumerate(files)) as packed:
        assert packed.read(2) == b"PK"
        assert [file.tell() for file in files] == [2**20, 0]
    assert files[0].closed
