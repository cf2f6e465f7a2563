from io import BytesIO

import pytest

from tests.estimates.eyes import add_textures, rate_vividness, vividness
from tests.support import finished_job, image_bytes, run_cli, running_server, wait_for
from texsense.ratings.groups import get_group
from texsense.ratings.importing import import_ratings
from texsense.ratings.options import ImportOptions
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings

MINE = "corrections-by-me"
JSON = {"Content-Type": "application/json"}


def test_corrections_stay_out_of_all_and_can_be_withdrawn(client, library, tmp_path):
    add_textures(library, tmp_path / "images", 2)

    def put(values, id=1, **rest):
        return client.put(f"/textures/{id}/corrections", json={"values": values, **rest})

    def first(group):
        return client.get("/vectors", params={"group": group, "id": 1}).json()["items"][0]

    before = first("all")
    put({"contrast": 2, "roughness": 3})
    assert put({"contrast": 8.5}).json() == {
        "group": MINE,
        "values": {"contrast": 8.5, "roughness": 3},
    }
    assert client.get("/groups").json()["items"][-1]["kind"] == "personal"
    assert (first(MINE)["values"]["contrast"], first("all")) == (8.5, before)
    assert put({"contrast": None, "roughness": None}).json()["values"] == {}
    assert first(MINE) == before

    refused = [put({"contrast": 10}), put({"contrast": True}), put({"nope": 3}, person="x")]
    refused += [put({"contrast": 3}, person="?!"), put({"contrast": 3}, id=99)]
    refused += [put({"contrast": None}, person="a typo")]
    half_a_character = {"content": '{"values": {"\\ud800": 30}}', "headers": JSON}
    refused += [client.put("/textures/1/corrections", **half_a_character)]
    assert [answer.status_code for answer in refused] == [422, 422, 422, 422, 404, 422, 422]
    assert len(client.get("/groups").json()["items"]) == 4


def test_only_the_owner_sees_a_personal_groups_values(client, library, tmp_path):
    add_textures(library, tmp_path / "images", 2)
    client.put("/textures/1/corrections", json={"person": "Ann", "values": {"contrast": 2}})

    def statuses(group):
        paths = ["/retrieve", "/vectors", "/scales", "/map", "/estimates/trust"]
        answers = [client.get(path, params={"group": group}) for path in paths]
        answers.append(client.get("/similar", params={"group": group, "id": 2}))
        answers.append(client.post("/retrieve", json={"queries": [{"group": group}]}))
        return {answer.status_code for answer in answers}

    assert statuses("corrections-by-ann") == {200}
    del client.headers["Authorization"]
    assert statuses("art") == {200}
    assert "by-ann" not in client.get("/groups").text + client.get("/retrieve?group=x").text
    for spelling in ("corrections-by-ann", "Corrections by Ann", "corrections_by_ann" + "!" * 300):
        assert statuses(spelling) == {401}


def test_exported_corrections_stay_personal_in_another_library(client, library, tmp_path):
    other = Library(Settings(data_dir=tmp_path / "other"))
    for each in (library, other):
        add_textures(each, tmp_path / "images", 1)
    client.put("/textures/1/corrections", json={"values": {"contrast": 2}})
    exported = BytesIO(client.get("/ratings/export").content)
    import_ratings(other, exported, "ratings.csv", ImportOptions(create=True))
    with other.database.read() as connection:
        assert get_group(connection, MINE).kind == "personal"


def test_suggestions_leave_out_twins_and_what_is_rated(client, library, tmp_path):
    def suggested(**params):
        answer = client.get("/suggestions", params=params).json()
        return answer["strategy"], sorted(item["id"] for item in answer["items"])

    assert suggested() == ("diverse", [])
    add_textures(library, tmp_path / "first", 6)
    add_textures(library, tmp_path / "second", 2, first_seed=5)
    assert suggested() == ("diverse", [1, 2, 3, 4, 5, 6, 8])
    rate_vividness(library, 3)
    assert suggested() == suggested(attribute="vividness") == ("informative", [4, 5, 6, 8])
    assert suggested(attribute="contrast") == suggested(group="non-art") != suggested()
    assert suggested(collection="second") == ("informative", [7, 8])
    for params in ({"count": 0}, {"attribute": "nope"}, {"group": "nope"}):
        assert client.get("/suggestions", params=params).json()["error"]["field"] in params


def test_a_server_refits_by_itself_and_commands_wait(tmp_path):
    library = Library(Settings(data_dir=tmp_path / "library"))
    add_textures(library, tmp_path / "images", 30)
    rate_vividness(library, 20)  # as if the process had died before its refit

    with running_server(library) as server:
        client = server.client
        wait_for(lambda: not client.get("/estimates/trust").json()["refitting"])
        stored = client.get("/vectors?id=30").json()["items"][0]["values"]
        dropped = client.post("/estimates", files={"file": image_bytes(29)}).json()
        assert dropped["values"] == pytest.approx(stored, abs=2e-4)
        assert list(dropped["intervals"]) == ["vividness"]
        assert client.post("/estimates", files={"file": b"text"}).status_code == 422
        job = finished_job(client, client.post("/estimates/refit?group=art").json())
        assert job["result"]["refitted"] == ["art"]

        rows = [f"{id - 1:02}.png,{v:.2f}" for id, v in list(vividness(library).items())[:28]]
        (tmp_path / "means.csv").write_text("\n".join(["image,regularity", *rows]))
        run_cli(library, "ratings", "import", tmp_path / "means.csv")
        trust = client.get("/estimates/trust").json()
        learned = [a["key"] for a in trust["attributes"] if a["method"] == "learned"]
        assert (trust["refitting"], learned) == (False, ["regularity", "vividness"])
