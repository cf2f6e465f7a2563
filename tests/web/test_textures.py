import zipfile
from io import BytesIO
from urllib.parse import unquote

import pytest
from PIL import Image

from tests.support import finished_job, image_bytes, import_path, rate, running_server, write_images

ODD_NAME = 'a "b"; <é> 100%.png'


@pytest.fixture
def items(library, client, tmp_path):
    folder = write_images(tmp_path / "mine", [f"wood/{ODD_NAME}", "wood/b.png"])
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.new("RGB", (800, 400)).save(folder / "turned.jpg", exif=turned)
    import_path(library, folder)
    return {item["name"]: item for item in client.get("/textures").json()["items"]}


def test_pictures_are_upright_and_downloads_have_names_that_windows_takes(client, items):
    def size(url):
        return Image.open(BytesIO(client.get(url).content)).size

    assert size(items["turned.jpg"]["thumbnail_url"]) == (192, 384)
    assert size(items["turned.jpg"]["image_url"]) == (400, 800)
    answer = client.get(items[f"wood/{ODD_NAME}"]["download_url"])
    assert answer.content == image_bytes(0)
    assert unquote(answer.headers["content-disposition"].split("''")[1]) == "a _b_; _é_ 100%.png"


def test_listing_filters(client, items):
    assert client.get("/textures", params={"name": "%"}).json()["total"] == 1
    assert client.get("/textures?label=wood&limit=1").json()["total"] == 2
    assert client.get("/textures?collection=nope").json()["error"]["field"] == "collection"
    assert client.get("/collections").json()["items"] == [
        {
            "name": "mine",
            "textures": 3,
            "rescannable": True,
            "predicted": [],
            "labels": [{"name": "wood", "textures": 2}],
        }
    ]


def test_relabel_and_delete(library, client, items):
    texture_id = items["wood/b.png"]["id"]
    url = f"/textures/{texture_id}"
    assert client.patch(url, json={"label": " oak "}).json()["label"] == "oak"
    assert client.get("/retrieve?label=oak").json()["total"] == 1
    rate(library, [("art", "r1", texture_id, "contrast", 5)])
    assert client.delete(url).status_code == 409
    assert client.delete(f"{url}?confirm=true").json() == {"deleted": 1}
    assert client.get(url).status_code == 404


def test_the_three_search_routes_agree(client, items):
    one = client.get("/retrieve?contrast=8&roughness=rough&weight.contrast=2&k=2").json()
    query = {"values": {"contrast": 8, "roughness": "rough"}, "weights": {"contrast": 2}, "k": 2}
    assert client.post("/retrieve", json={"queries": [query]}).json() == {"answers": [one]}
    assert (one["group"], one["total"], one["rated"], one["estimated"]) == ("all", 3, 0, 3)
    best = one["results"][0]
    del best["distance"]
    assert best in client.get("/vectors").json()["items"]


@pytest.mark.parametrize(
    ("url", "status", "field"),
    [
        ("/retrieve?contrats=1", 422, "contrats"),
        ("/vectors?contrast=1", 422, "contrast"),
        ("/vectors?limit=10001", 422, "limit"),
        ("/textures?name=%00", 422, "url"),
        (f"/textures/{10**30}", 404, "id"),
        ("/jobs/none", 404, "id"),
        ("/nowhere", 404, None),
    ],
)
def test_errors_have_one_shape(client, url, status, field):
    answer = client.get(url)
    assert (answer.status_code, answer.json()["error"]["field"]) == (status, field)
    assert answer.json()["error"]["mend"]


def test_an_oversized_body_is_refused_with_or_without_its_length(client):
    for content in (b" " * 2**21, iter([b" " * 2**20] * 2)):
        answer = client.post(
            "/retrieve", content=content, headers={"Content-Type": "application/json"}
        )
        assert answer.status_code == 413
        assert "1 MB" in answer.json()["error"]["cause"]


def test_an_upload_cannot_name_a_path_outside_itself(client):
    assert client.post("/textures", files={"file": ("../x.png", b"")}).status_code == 422
    assert client.post("/textures?upload=..").status_code == 404


def test_uploads_in_batches_with_zips_and_equal_names(library):
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("stone/c.png", image_bytes(3))
    first = [("w/M_Color.png", image_bytes(0)), ("image.png", image_bytes(1)), ("bad.zip", b"x")]
    second = [("w/M_Normal.png", image_bytes(4)), ("image.png", image_bytes(2))]
    second += [("more.zip", packed.getvalue())]
    with running_server(library) as server:
        client = server.client
        staged = client.post("/uploads", files=[("file", each) for each in first]).json()
        answer = client.post("/textures", params=staged, files=[("file", each) for each in second])
        assert answer.status_code == 202
        result = finished_job(client, answer.json())["result"]
        names = {item["name"] for item in client.get("/textures").json()["items"]}
    assert names == {"w/M", "image.png", "image (2).png", "stone/c.png"}
    assert [each["file"] for each in result["skipped"]] == ["bad.zip"]
    assert library.store.keys_in("uploads") == []
