"""Gives every page something to show, over HTTP. The ratings are simulated."""

from dataclasses import dataclass

import numpy as np

from tests.browser.actions import add_ratings, ranking
from tests.browser.studying import new_study, personal_link
from tests.support import finished_job, wait_for
from tests.workflows.stripes import LESSONS, SCANS

ATTRIBUTES = ["contrast", "regularity", "roughness"]
RATERS = 4


@dataclass(frozen=True)
class Furnished:
    study: dict
    draft: dict
    evaluation: int
    benchmark: int


def furnish(server, collection, rated=12):
    """`collection` has textures already. The study's trials are taken by two participants."""

    def run(path, **request):
        job = finished_job(server.client, post(server, path, **request))
        assert job["status"] == "done", job
        return job["result"]

    hits = ranking(server, f"collection={collection}&contrast=7", k=rated)
    add_ratings(server, _ratings(hits))
    post(server, "/shortlists", json={"name": "Lobby", "textures": [hit["id"] for hit in hits[:5]]})
    study = new_study(server, "Pilot", collection=collection, groups=["art", "non-art"])
    for seed in range(2):
        _take_part(server, study, seed)
    for name, images in {"stripes": LESSONS, "scans": SCANS}.items():
        run(f"/textures?collection={name}", files=[("file", pair) for pair in images.items()])
    run("/models", json={"name": "grain", "collection": "stripes", "recipe": "glcm"})
    comparing = {"collection": "stripes", "recipes": ["glcm"], "folds": 2}
    evaluating = {"group": "art", "study": "ratings", "methods": ["lbp"], "splits": 2}
    ids = run("/evaluations", json=evaluating)["id"], run("/benchmarks", json=comparing)["id"]
    wait_for(lambda: not server.client.get("/estimates/trust").json()["refitting"], 600)
    return Furnished(study, new_study(server, "Draft", opened=False, collection=collection), *ids)


def post(server, path, **request):
    answer = server.client.post(path, **request)
    assert answer.is_success, answer.text
    return answer.json()


def _ratings(hits):
    rng = np.random.default_rng(0)
    estimates = [[hit["values"][key] for key in ATTRIBUTES] for hit in hits]
    rows = [f"group,rater,image,{','.join(ATTRIBUTES)}"]
    for group in ("art", "non-art"):
        for rater in range(RATERS):
            answers = rng.normal(estimates, 1).round().clip(1, 9).astype(int)
            rows += [
                ",".join([group, f"{group}-{rater}", hit["name"], *map(str, own)])
                for hit, own in zip(hits, answers, strict=True)
            ]
    return "\n".join(rows)


def _take_part(server, study, seed):
    link = personal_link(server, study)
    session = post(server, f"{link}/start", json={"consent": True, "group": "art"})
    values = np.random.default_rng(seed).integers(1, 10, len(session["trials"])).tolist()
    actions = [
        {"id": f"answer-{trial}", "trial": trial, "value": value, "response_ms": 2000}
        for trial, value in enumerate(values)
    ]
    post(server, f"/participate/{session['key']}/answers", json={"actions": actions})
