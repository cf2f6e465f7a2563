from tests.ratings.samples import ANSWERS, add_images, wide


def post(client, content, **params):
    return client.post("/ratings", params=params, files={"file": ("pilot.csv", content)})


def rated_contrast(client):
    items = client.get("/vectors", params={"source": "rated"}).json()["items"]
    return {item["name"]: item["values"]["contrast"] for item in items}


def test_each_change_shows_in_the_next_search(client, library, tmp_path):
    add_images(library, tmp_path)
    assert rated_contrast(client) == {}
    assert post(client, wide()).json()["added"] == 12
    first = {"wood/oak.png": 7, "wood/ash.png": 3.5, "stone/007.png": 1.5}
    assert rated_contrast(client) == first

    corrected = wide([("r1", "oak", 2, 9), *ANSWERS[1:]])
    refused = post(client, corrected)
    assert (refused.status_code, refused.json()["error"]["field"]) == (409, "replace")
    assert post(client, corrected, replace=True).json()["replaced"] == 1
    assert rated_contrast(client) == first | {"wood/oak.png": 5}

    for format in ("csv", "xlsx"):
        download = client.get("/ratings/export", params={"format": format})
        assert f"ratings.{format}" in download.headers["content-disposition"]
        assert post(client, download.content).json()["unchanged"] == 12

    newer, older = client.get("/ratings/imports").json()["items"]
    assert client.delete(f"/ratings/imports/{newer['id']}").json()["restored"] == 12
    assert rated_contrast(client) == first
    assert client.delete(f"/ratings/imports/{older['id']}").json()["removed"] == 12
    assert rated_contrast(client) == {}
    assert client.get("/ratings/export", params={"study": "pilot"}).status_code == 422


def test_attributes_and_groups(client):
    warmth = {"name": "Visual warmth", "low": "Cold", "high": "Warm"}
    assert [client.post("/attributes", json=warmth).status_code for _ in "12"] == [201, 409]
    assert client.post("/attributes", json=warmth | {"name": "Group"}).status_code == 422
    assert client.get("/attributes").json()["items"][12]["key"] == "visual_warmth"
    assert client.post("/groups", json={"name": "Weavers"}).status_code == 201
    keys = [group["key"] for group in client.get("/groups").json()["items"]]
    assert keys == ["all", "art", "non-art", "weavers"]


def test_raters_answers_need_the_token(client):
    del client.headers["Authorization"]
    for path in ("/ratings/export", "/ratings/imports"):
        assert client.get(path).status_code == 401
    assert post(client, wide()).status_code == 401
    assert client.delete("/ratings/imports/1").status_code == 401
