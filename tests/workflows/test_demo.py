from tests.support import cli_json, running_server, wait_for


def test_the_demo_is_searchable_offline_and_apart_from_the_users_library(tmp_path):
    env = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "no-weights")}
    with running_server(tmp_path / "data", args=("demo",), env=env) as server:
        client = server.client

        def failed_training():
            attempts = client.get("/models").json()["training"]
            return [attempt for attempt in attempts if attempt["status"] == "failed"]

        assert "weights" in wait_for(failed_training, 120)[0]["error"]["cause"]
        listed = client.get("/vectors").json()
        assert (listed["total"], listed["rated"]) == (600, 0)
        for key in listed["items"][0]["values"]:
            values = [item["values"][key] for item in listed["items"]]
            assert min(values) < 3
            assert max(values) > 7
        (study,) = client.get("/studies").json()["items"]
        board = client.get(f"/studies/{study['id']}/dashboard?simulated=true").json()
        assert [each["fraction"] for each in board["coverage"]] == [1, 1]
        assert [bool(each["flags"]) for each in board["participants"]] == [False] * 10 + [True] * 2
        query = "/retrieve?directionality=9&regularity=9&k=10"
        labels = {hit["label"] for hit in client.get(query).json()["results"]}
        assert "stripes" in labels
        assert not labels & {"clouds", "pebbles", "granite"}
    assert cli_json(tmp_path / "data", "search")["total"] == 0
