import pytest

from tests.classifiers import tiny
from tests.support import InlineJob, cli_json, import_path, run_cli
from tests.workflows.stripes import LESSONS, SCANS, stripes
from texsense.catalog.browse import list_textures, relabel
from texsense.catalog.predictions import Selection, accept_predictions
from texsense.classifiers.files import classify_paths
from texsense.classifiers.recipes import Recipe
from texsense.classifiers.registry import delete_model, find_model
from texsense.classifiers.sources import open_examples
from texsense.errors import Conflict
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.workflows import labelling
from texsense.workflows.deleting import delete_textures
from texsense.workflows.importing import rescan_request, run_rescan
from texsense.workflows.labelling import LabellingOrder, labelling_request, run_labelling

RECIPE = Recipe(name="grain.toml", descriptor={"kind": "lbp", "size": 48}, head={"kind": "ridge"})


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def stock(library, tmp_path):
    """A model, and a linked collection of four of its images, a stranger and a labelled one."""
    tiny.train(library, write(tmp_path / "lessons", LESSONS), None, name="grain", recipe=RECIPE)
    files = SCANS | {"mine/e.png": stripes("down", 50)}
    import_path(library, write(tmp_path / "scans", files), link=True)
    return tmp_path / "scans"


@pytest.fixture
def scans(library, tmp_path):
    return stock(library, tmp_path)


def fill(library, job=None, **options):
    request = labelling_request(library, LabellingOrder(collection="scans", **options))
    return run_labelling(library, job or InlineJob(), **request.params)


def by_name(library):
    return {texture.name: texture for texture in list_textures(library)[1]}


def predicted(library):
    return {name: t.predicted.label for name, t in by_name(library).items() if t.predicted}


def truth(library):
    with open_examples(library, InlineJob().progress, collection="scans") as images:
        return sorted(example.label for example in images.examples.values())


def test_predictions_are_the_models_answers_and_truth_only_once_accepted(library, scans):
    relabel(library, [by_name(library)["d.png"].id], "other")
    result = fill(library)
    assert (result["predicted"], result["unfamiliar"], result["skipped"]) == (3, 1, [])
    assert predicted(library) == {"a.png": "across", "b.png": "across", "c.png": "down"}
    model = find_model(library, "grain")
    [(_, answer)] = classify_paths(library, model, [scans / "c.png"], lambda *_: None)
    stored = by_name(library)["c.png"].predicted
    assert (stored.model, stored.version) == ("grain", 1)
    assert stored.probability == pytest.approx(answer.probabilities["down"])
    assert truth(library) == ["mine", "other"]

    assert accept_predictions(library, Selection(collection="scans", label="across")) == 2
    assert truth(library) == ["across", "across", "mine", "other"]
    assert fill(library, min_probability=1)["unsure"] == 1
    assert predicted(library) == {}


def test_a_persons_label_and_an_edit_both_outrank_a_prediction_in_a_rescan(library, scans):
    fill(library)
    accept_predictions(library, Selection(id=[by_name(library)["a.png"].id]))
    (scans / "a.png").rename(scans / "mine/a.png")
    (scans / "b.png").rename(scans / "mine/b.png")
    write(scans, {"c.png": stripes("across", 99) + b"longer"})
    run_rescan(library, InlineJob(), **rescan_request(library, "scans").params)
    assert predicted(library) == {"d.png": "down"}
    labels = {name: texture.label for name, texture in by_name(library).items() if texture.label}
    assert labels == {"mine/a.png": "across", "mine/b.png": "mine", "mine/e.png": "mine"}


def test_a_job_resumes_by_chunks_and_yields_to_changes_made_meanwhile(library, scans, monkeypatch):
    class Resumable(InlineJob):
        def __init__(self, results):
            self.replayed, self.results = list(results), results

        def step(self, work):
            if self.replayed:
                return self.replayed.pop(0)
            self.results.append(super().step(work))
            return self.results[-1]

    def meddling(classifier, chunk, report):
        chunks.append([texture.name for texture in chunk])
        if len(chunks) == 2:
            raise SystemExit
        outcomes = classify(classifier, chunk, report)
        if len(chunks) == 3:
            relabel(library, [chunk[0].id], "late")
            delete_textures(library, [chunk[1].id])
        return outcomes

    chunks, results, classify = [], [], labelling._classify
    monkeypatch.setattr(labelling, "CHUNK", 2)
    monkeypatch.setattr(labelling, "_classify", meddling)
    (scans / "noise.png").unlink()
    with pytest.raises(SystemExit):
        fill(library, Resumable(results))
    assert predicted(library) == {"a.png": "across", "b.png": "across"}
    result = fill(library, Resumable(results))
    assert chunks == [["a.png", "b.png"], ["c.png", "d.png"], ["c.png", "d.png"], ["noise.png"]]
    assert (result["predicted"], result["skipped"][0]["file"]) == (2, "noise.png")
    assert by_name(library)["c.png"].label == "late"

    request = labelling_request(library, LabellingOrder(collection="scans"))
    delete_model(library, "grain")
    with pytest.raises(Conflict, match="has been deleted"):
        run_labelling(library, InlineJob(), **request.params)


def test_the_api_marks_filters_accepts_and_clears_them(library, client, scans):
    from texsense.workflows.estimating import refresh_request, run_estimate

    def names(path, **query):
        return sorted(item["name"] for item in client.get(path, params=query).json()["items"])

    def post(path, **body):
        return client.post(f"/predictions{path}", json=body).json()

    if outdated := refresh_request(library):
        run_estimate(library, InlineJob(), **outdated.params)
    assert names("/vectors", label="down") == []
    fill(library)
    assert names("/vectors", label="down") == names("/textures", label="down") == ["c.png", "d.png"]
    assert names("/textures", predicted=False) == ["mine/e.png", "noise.png"]
    hit = client.get("/retrieve?contrast=5&label=down").json()["results"][0]
    assert (hit["label"], hit["predicted"]["model"]) == (None, "grain")
    assert hit["predicted"] == client.get(f"/textures/{hit['id']}").json()["predicted"]
    [collection] = client.get("/collections").json()["items"]
    assert collection["labels"] == [{"name": "mine", "textures": 1}]
    assert collection["predicted"] == [{"name": n, "textures": 2} for n in ("across", "down")]

    assert post("/accept")["error"]["field"] == post("/clear")["error"]["field"] == "collection"
    assert post("", collection="scans", model="nobody")["error"]["field"] == "model"
    assert post("/accept", collection="scans", min_probability=1) == {"accepted": 0}
    assert post("/accept", collection="scans", name="c.") == {"accepted": 1}
    assert client.patch(
        f"/textures/{by_name(library)['a.png'].id}", json={"label": None}
    ).is_success
    assert post("/clear", collection="scans") == {"cleared": 2}
    assert names("/vectors", label="down") == ["c.png"]
    for path in ("", "/accept", "/clear"):
        stranger = client.post(f"/predictions{path}", json={}, headers={"Authorization": ""})
        assert stranger.status_code == 401


def test_a_networks_features_come_from_the_cache(tmp_path, monkeypatch):
    library = Library(Settings(data_dir=tmp_path / "data"))
    folder = tiny.write_swatches(tmp_path / "scans")
    tiny.train(library, folder, tiny.write_weights(tmp_path / "mine.safetensors"))
    write(folder, {"moss/new.png": tiny.swatch("moss", 99)})
    import_path(library, folder, label_depth=0)
    embedded = tiny.count_embedded(monkeypatch)
    assert fill(library) == fill(library)
    assert len(embedded) == 1
    labels = predicted(library)
    assert set(labels.values()) == set(tiny.TINTS)
    assert all(name.startswith(label) for name, label in labels.items())
    library.close()


def test_the_terminal_fills_marks_and_accepts_them(tmp_path):
    library = Library(Settings(data_dir=tmp_path / "data"))
    stock(library, tmp_path)
    summary = run_cli(library, "predictions", "fill", "scans").stdout
    assert summary == "scans: 4 predicted, 1 unfamiliar, 0 unsure, 0 skipped (grain, version 1).\n"
    listed = run_cli(library, "textures", "list", "--predicted").stdout
    assert listed.count("(predicted, ") == listed.count("%, grain v1)") == 4
    accept = ("predictions", "accept", "--collection", "scans", "--label", "down")
    assert cli_json(library, *accept) == {"accepted": 2}
    library.close()
