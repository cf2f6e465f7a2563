from concurrent.futures import Future, ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from tests.classifiers import tiny
from tests.support import import_path, missing, running_server, wait_for
from texsense.classifiers.answers import Prediction
from texsense.classifiers.backlog import MAX_REQUEST_IMAGES, MAX_REQUEST_MB
from texsense.runtime.jobs.records import create_job, get_job, update_job
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.workflows.training import collection_request, path_request

PUBLIC = {"Authorization": ""}


def files(*images):
    return [("file", (f"{number}.png", image)) for number, image in enumerate(images)]


def train(library, folder, labels=tiny.TINTS, name="tiny"):
    swatches = tiny.write_swatches(folder / "-".join(labels), labels)
    return tiny.train(library, swatches, tiny.write_weights(folder / "w.safetensors"), name=name)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    library = Library(Settings(data_dir=folder / "data"))
    train(library, folder)
    train(library, folder, ["brick", "moss"])
    with running_server(library, env={"TEXSENSE_FLOAT32": "1"}, fresh=True) as server:
        yield SimpleNamespace(library=library, server=server, post=server.client.post)
    library.close()


def test_one_image_gets_the_same_answer_alone_or_among_bad_ones(served):
    image = tiny.swatch("slate", 70)
    alone = served.post("/classify", files=files(image)).json()
    assert (alone["file"], alone["label"]) == ("0.png", "slate")
    assert alone["model"] == {
        "name": "tiny",
        "version": 1,
        "recipe": "tiny.toml",
        "backbone": tiny.BACKBONE,
    }
    several = files(b"", tiny.swatch("moss", 70), image[:200], image)
    empty, moss, cut, slate = served.post("/classify?model=tiny", files=several).json()["results"]
    assert ("empty" in empty["error"]["cause"], "damaged" in cut["error"]["cause"]) == (True, True)
    assert moss["label"] == "moss"
    assert slate["probabilities"] == pytest.approx(alone["probabilities"], abs=1e-5)
    assert served.post("/classify", files=files(image[:200])).status_code == 422


def test_concurrent_clients_and_the_largest_request_get_their_own_labels(served):
    labels = (list(tiny.TINTS) * MAX_REQUEST_IMAGES)[:MAX_REQUEST_IMAGES]
    images = [tiny.swatch(label, seed) for seed, label in enumerate(labels, 100)]
    with ThreadPoolExecutor(8) as clients:
        answers = clients.map(lambda each: served.post("/classify", files=files(each)), images[:24])
        assert [answer.json()["label"] for answer in answers] == labels[:24]
    results = served.post("/classify", files=files(*images)).json()["results"]
    assert [result["label"] for result in results] == labels
    refusal = served.post("/classify", files=files(*images, images[0]))
    assert refusal.status_code == 413
    assert f"{MAX_REQUEST_IMAGES} images" in refusal.text


def test_a_switch_of_version_holds_from_the_next_request(served):
    for version, classes in (2, 2), (1, 3):
        card = served.server.client.put("/models/tiny/served", json={"version": version}).json()
        assert (card["version"], card["served"]) == (version, True)
        answer = served.post("/classify", files=files(tiny.swatch("moss", 70))).json()
        assert (answer["model"]["version"], len(answer["probabilities"])) == (version, classes)


def test_a_heat_map_finds_each_half_of_a_mixed_image(served):
    mixed = Image.open(BytesIO(tiny.swatch("moss", 70)))
    mixed.paste(Image.open(BytesIO(tiny.swatch("brick", 70))), (16, 0))
    mixed.save(file := BytesIO(), "PNG")
    plain = served.post("/classify", files=files(file.getvalue())).json()
    for label, column in ("moss", 0), ("brick", -1):
        answer = served.post(
            f"/classify/heatmap?label={label}", files=files(file.getvalue())
        ).json()
        evidence = np.array(answer["evidence"])
        assert (answer["label"], answer["explains"]) == (plain["label"], label)
        assert evidence[:, column].min() > 0.6 > 0.2 > evidence[:, -1 - column].max()
    Image.new("RGB", (1, 1), "white").save(blank := BytesIO(), "PNG")
    assert served.post("/classify/heatmap", files=files(blank.getvalue())).json()["unfamiliar"]


def test_a_model_travels_over_http_with_the_token_alone(client, library, tmp_path):
    train(library, tmp_path, name="a/b")
    download = client.get("/models/a/b/export")
    assert download.headers["Content-Disposition"].endswith("a-b-1.texsense")
    upload = {"files": {"file": download.content}}
    card = client.post("/models/import", **upload).json()
    assert (card["name"], card["version"], card["served"]) == ("a/b", 2, False)
    cards = client.get("/models/a/b/versions", headers=PUBLIC).json()["items"]
    assert [each["served"] for each in cards] == [True, False]
    refusal = client.post("/models/import", files={"file": download.content[:-99]})
    assert (refusal.status_code, refusal.json()["error"]["field"]) == (422, "file")
    for refusal in (
        client.get("/models/a/b/export", headers=PUBLIC),
        client.post("/models/import", headers=PUBLIC, **upload),
        client.delete("/models/a/b", headers=PUBLIC),
    ):
        assert refusal.status_code == 401
    assert client.delete("/models/a/b?version=1").status_code == 409
    assert client.delete("/models/a/b").json() == {"deleted": 2}


def test_the_web_process_never_loads_torch(served):
    if not Path("/proc/self/maps").exists():
        missing("/proc")
    client = served.server.client
    assert client.post("/classify", files=files(tiny.swatch("moss", 70))).is_success
    assert client.post("/models", json={"name": "n", "collection": "none"}).status_code == 404
    assert client.get("/models").is_success
    assert client.get("/recipes").is_success
    assert "[head]" in client.get("/recipes/vit").json()["toml"]
    exported = client.get("/models/tiny/export").content
    assert client.post("/models/import", files={"file": exported}).status_code == 201
    assert "libtorch" not in Path(f"/proc/{served.server.process.pid}/maps").read_text()


@pytest.mark.parametrize(
    ("url", "body", "status", "field"),
    [
        ("/classify?model=other", {"files": files(b"x")}, 404, "model"),
        ("/classify?version=9", {"files": files(b"x")}, 404, "version"),
        ("/classify/heatmap?label=sand", {"files": files(b"x")}, 422, "label"),
        ("/classify/heatmap", {"files": files(b"x", b"y")}, 422, "file"),
        ("/classify/heatmap", {"files": files(b"x")}, 422, "file"),
        ("/classify", {}, 422, "file"),
        ("/classify", {"data": {"file": "a.png"}}, 422, "file"),
        ("/classify", {"files": {"image": b"x"}}, 422, "image"),
        ("/classify", {"files": files(b"x"), "data": {"model": "other"}}, 422, "model"),
    ],
)
def test_a_faulty_request_names_its_field(served, url, body, status, field):
    answer = served.post(url, **body)
    assert (answer.status_code, answer.json()["error"]["field"]) == (status, field)


def test_a_full_server_refuses_before_reading_and_recovers(client, library, tmp_path):
    train(library, tmp_path)
    calls = []

    def call(*_arguments):
        calls.append(Future())
        return calls[-1]

    def unread():
        pytest.fail("The body was read")
        yield b""

    client.app.state.worker = SimpleNamespace(call=call)
    largest = files(*[b"x"] * MAX_REQUEST_IMAGES)
    with ThreadPoolExecutor(2) as clients:
        waiting = [clients.submit(client.post, "/classify", files=largest) for _ in range(2)]
        wait_for(lambda: len(calls) == 2)
        multipart = {"Content-Type": "multipart/form-data; boundary=b"}
        refusal = client.post("/classify", content=unread(), headers=multipart)
        for answer in calls:
            answer.set_result([Prediction(label="a", probabilities={})] * MAX_REQUEST_IMAGES)
        assert [each.result().status_code for each in waiting] == [200, 200]
    assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "1")
    assert client.post("/classify").status_code == 422
    too_long = {"Content-Length": str(MAX_REQUEST_MB * 2**20 + 1)}
    assert client.post("/classify", headers=too_long).status_code == 413


def test_training_over_http_takes_only_our_recipes_and_the_token(client, library, tmp_path):
    import_path(library, tiny.write_swatches(tmp_path / "walls", each=1))
    (tmp_path / "tiny.toml").write_text(tiny.recipe_text())
    order = {"name": "n", "collection": "walls"}
    for recipe in str(tmp_path / "tiny.toml"), "../models/vit":
        refusal = client.post("/models", json=order | {"recipe": recipe})
        assert refusal.json()["error"]["field"] == "recipe"
    assert client.post("/models", json=order, headers=PUBLIC).status_code == 401
    accepted = client.post("/models", json=order | {"recipe": "vit"})
    assert accepted.status_code == 202
    assert get_job(library, accepted.json()["id"]).params["recipe"]["name"] == "vit"
    [attempt] = client.get("/models").json()["training"]
    assert (attempt["name"], attempt["status"]) == ("n", "queued")


def test_public_callers_see_models_and_failures_but_no_paths(client, library, tmp_path):
    def fail(request, field):
        error = {"field": field, "cause": f"Something about {tmp_path}.", "mend": None}
        update_job(library, create_job(library, request).id, status="failed", error=error)

    train(library, tmp_path)
    fail(path_request("tiny", tmp_path), "path")
    fail(path_request("lost", tmp_path), "path")
    fail(collection_request("offline", "c"), "weights")
    public = client.get("/models", headers=PUBLIC)
    assert tmp_path.name not in public.text
    assert [card["name"] for card in public.json()["items"]] == ["tiny"]
    assert {each["name"]: each["error"]["cause"] for each in public.json()["training"]} == {
        "lost": "Training failed.",
        "offline": "The backbone's weights could not be downloaded.",
    }
    assert tmp_path.name in client.get("/models").text
