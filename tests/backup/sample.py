"""A tiny library with one of everything, and the answers that it gives. Its ratings are made up."""

import csv
import hashlib
import zipfile
from io import BytesIO

import numpy as np
from fastapi.testclient import TestClient
from PIL import Image

from tests.support import TOKEN, InlineJob, image_bytes, import_path
from texsense.catalog.browse import relabel
from texsense.catalog.shortlists import create_shortlist
from texsense.classifiers.files import classify_paths
from texsense.classifiers.recipes import Recipe
from texsense.classifiers.registry import find_model
from texsense.evaluation.retrieval.exports import judging_sheet
from texsense.evaluation.retrieval.judgement_import import get_pooled_record, import_judgements
from texsense.evaluation.retrieval.options import Options
from texsense.ratings.exclusions import exclude_rater
from texsense.ratings.importing import import_ratings
from texsense.ratings.means import get_study_id
from texsense.ratings.options import ImportOptions
from texsense.runtime.jobs.records import JobRequest, cancel_job, create_job
from texsense.search.searcher import Searcher
from texsense.studies.creating import create_study
from texsense.studies.design import Design
from texsense.studies.dry_run import dry_run
from texsense.studies.results.freezing import take_snapshot
from texsense.workflows import estimating, evaluating, labelling, training
from texsense.workflows.deleting import delete_textures

RECIPE = Recipe(name="grain.toml", descriptor={"kind": "lbp", "size": 32}, head={"kind": "ridge"})
SWATCHES = [f"{label}/{number}.png" for label in ("across", "down") for number in range(8)]
OTHERS = ["oak_color.png", "oak_normal.png", "ash.png", "deleted.png"]
DESIGN = Design(
    stimuli=4,
    set_size=4,
    sets_per_participant=1,
    size=32,
    seed=1,
    attributes=["contrast", "roughness"],
    target_ratings=2,
)
QUESTIONS = [
    "/retrieve?contrast=8&roughness=3&k=8",
    "/retrieve?contrast=2&group=made-up&source=rated&k=4",
    "/textures?limit=3",
    "/textures/17",
    "/textures/18",
    "/studies/2",
    "/snapshots",
    "/statistics/export?snapshot=Frozen",
    "/models/grain/versions",
    "/evaluations/1",
    "/evaluations/2",
    "/shortlists/1",
]


def stripes(direction, strength):
    """Stronger, and wider, from 0 to 7."""
    wave = (10 + 15 * strength) * np.sin(np.arange(24) / (0.6 + 0.1 * strength))
    pixels = np.random.default_rng(strength).normal(128 + np.tile(wave, (24, 1)), 2).round(-1)
    file = BytesIO()
    Image.fromarray(np.uint8(pixels.T if direction == "across" else pixels)).save(file, "PNG")
    return file.getvalue()


def write_small(folder, names, first_seed=0):
    for seed, name in enumerate(names, first_seed):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(image_bytes(seed, size=(16, 16)))
    return folder


def build(library, sources):
    for name in SWATCHES:
        (path := sources / "swatches" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(stripes(path.parent.name, int(path.stem)))
    import_path(library, sources / "swatches")
    import_path(library, write_small(sources / "others", OTHERS[:3]))
    import_path(library, write_small(sources / "others", OTHERS))
    delete_textures(library, [19])  # the highest id, which must never come again
    create_shortlist(library, "Lobby", [17, 2, 9])

    rng, rows = np.random.default_rng(0), ["rater,image,contrast,roughness"]
    for name in SWATCHES[1:-1]:
        typical = np.array([2, 8]) + np.array([1, -1]) * min(int(name[-5]), 6)
        for rater in range(4):
            contrast, roughness = typical + rng.integers(-1, 2, 2)
            rows.append(f"made-up-{rater},{name},{contrast},{roughness}")
    options = ImportOptions(group="made-up", create=True)
    import_ratings(library, BytesIO("\n".join(rows).encode()), "made-up.csv", options)

    with library.database.change() as change:
        table = get_study_id(change.connection, "made-up")
        exclude_rater(change, table, "made-up", "made-up-3", "To have one")

    study = create_study(library, "Simulated", DESIGN)
    dry_run(library, study.id, participants=2)
    take_snapshot(library, "Simulated", "Frozen")
    estimating.run_estimate(library, InlineJob())
    with library.database.read() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM estimates").scalar()
    run(library, training.run_training, training.collection_request("grain", "swatches", RECIPE))
    relabel(library, [4], None)
    order = labelling.LabellingOrder(collection="swatches")
    run(library, labelling.run_labelling, labelling.labelling_request(library, order))
    for judges in ("held-out", "people"):
        asked = Options(
            group="made-up", methods=[], splits=1, k=[3], judged_by=judges, stimulus_size=64
        )
        run(library, evaluating.run_evaluation, evaluating.evaluation_request(library, asked))
    sheet = judging_sheet(get_pooled_record(library, 2)).decode("utf-8-sig").splitlines()
    filled = [sheet[0], *(f"{row}yes" for row in sheet[1:4])]
    import_judgements(library, 2, "\n".join(filled).encode(), judge="made-up")
    cancel_job(library, create_job(library, JobRequest(kind="import", title="A job", params={})).id)


def run(library, function, request):
    function(library, InlineJob(), **request.params)


def client_of(app, library):
    app.state.library, app.state.searcher = library, Searcher(library)
    headers = {"Authorization": f"Bearer {TOKEN}"}
    return TestClient(app, base_url="http://localhost", headers=headers)


def answers(app, library, folder, questions=QUESTIONS):
    client, given = client_of(app, library), {}
    for question in questions:
        response = client.get(question)
        assert response.is_success, (question, response.text)
        if "json" in response.headers["content-type"]:
            given[question] = response.json()
        else:
            trials = zipfile.Path(BytesIO(response.content), "trials.csv").read_text("utf-8-sig")
            given[question] = list(csv.DictReader(trials.splitlines()))
    given["original"] = hashlib.sha256(client.get("/textures/1/download").content).hexdigest()
    (probe := folder / "probe.png").write_bytes(stripes("down", 3))
    [(_, outcome)] = classify_paths(library, find_model(library, "grain"), [probe], lambda *_: None)
    return given | {
        "classified": outcome.model_dump(mode="json", include={"label", "probabilities"})
    }
