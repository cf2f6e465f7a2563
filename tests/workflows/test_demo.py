import pytest

from tests.support import InlineJob, cli_json, running_server, wait_for
from texsense.runtime.jobs.records import list_jobs
from texsense.studies.dashboard import show_dashboard
from texsense.workflows import demo


def test_the_demo_fills_a_library_apart_from_the_users(tmp_path):
    with running_server(tmp_path / "data", args=("demo", "--no-train")) as server:
        wait_for(lambda: server.client.get("/retrieve?contrast=5").json()["total"], 300)
        assert server.client.get("/jobs").json()["items"][-1]["total"] == 600
    assert cli_json(tmp_path / "data", "search")["total"] == 0


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_the_demo_is_searchable_and_has_a_study(library, client, monkeypatch):
    monkeypatch.setattr(demo, "TEXTURES", 80)
    for _ in range(2):  # as when it is started again
        demo.run_demo(library, InlineJob(), train=True)
    assert [job.title for job in list_jobs(library)] == ["Train demo"]
    listed = client.get("/vectors").json()
    assert (listed["total"], listed["rated"]) == (80, 0)
    for key in listed["items"][0]["values"]:
        values = [item["values"][key] for item in listed["items"]]
        assert min(values) < 3
        assert max(values) > 7
    (study,) = client.get("/studies").json()["items"]
    board = show_dashboard(library, study["id"], simulated=True).model_dump()
    assert [each["fraction"] for each in board["coverage"]] == [1, 1]
    assert [bool(each["flags"]) for each in board["participants"]] == [False] * 10 + [True] * 2
    query = "/retrieve?directionality=9&regularity=9&k=5"
    labels = {hit["label"] for hit in client.get(query).json()["results"]}
    assert "stripes" in labels
    assert not labels & {"clouds", "pebbles", "granite"}
