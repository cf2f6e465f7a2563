"""The work that every fault interrupts, and what a library holds after it. Ratings are made up."""

import hashlib
import zipfile
from importlib import import_module
from io import BytesIO

import numpy as np
import pytest
import sqlalchemy as sa

from tests.studies.people import Person, new_study
from tests.support import finished_job, image_bytes, import_path, wait_for
from tests.workflows.stripes import HALF_AND_HALF, LESSONS
from texsense.catalog.files import original_key
from texsense.runtime.jobs.records import list_jobs
from texsense.workflows.estimating import refresh_request

# The first takes more than one transaction.
UPLOADS = {"many": range(104), "few": range(104, 108)}
MODELS = ("first", "second")
TABLE = "rater,image,contrast,roughness\n" + "".join(
    f"r{rater},{name},{1 + (row + rater) % 9},{1 + row // 2}\n"
    for row, name in enumerate(LESSONS)
    for rater in range(2)
)
ANSWERS = [
    {"id": f"answer-{trial:02}", "trial": trial, "value": 1 + trial, "response_ms": 1500}
    for trial in range(6)
]
_HELD = {
    "textures": "SELECT c.name, t.name, t.digest, t.label, f.path FROM textures t "
    "JOIN collections c ON c.id = t.collection_id LEFT JOIN texture_files f ON f.texture_id = t.id",
    "table": "SELECT rater, name, attribute_key, value FROM ratings "
    "JOIN textures ON textures.id = texture_id WHERE group_key = 'art'",
    "imports": "SELECT count(*) FROM rating_imports",
    "answers": "SELECT client_id, trial, value FROM study_answers",
    "answered": "SELECT value FROM ratings WHERE group_key = 'non-art'",
    "models": "SELECT name, version FROM model_versions",
}


def stock(library, folder):
    for name, content in LESSONS.items():
        (folder / "lessons" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "lessons" / name).write_bytes(content)
    import_path(library, folder / "lessons")


def small_network():
    import_module("texsense.vision.backbones")  # first, as it turns OpenVINO's telemetry off
    from openvino import Model, opset13

    given = opset13.parameter([1, 300], np.float32)
    return Model([opset13.matmul(given, np.ones((300, 300), "f"), False, False)], [given])


def enrol(client):
    """A participant's link."""
    return Person(client, new_study(client)["open_link"], group="non-art").link


def upload(client, name):
    with zipfile.ZipFile(file := BytesIO(), "w") as packed:
        for seed in UPLOADS[name]:
            packed.writestr(f"{seed % 3}/{seed}.png", image_bytes(seed, size=(16, 16)))
    files = {"file": (f"{name}.zip", file.getvalue())}
    return client.post("/textures", params={"collection": name}, files=files)


def train(client, name):
    return client.post("/models", json={"name": name, "collection": "lessons", "recipe": "mcm"})


def send_table(client):
    return client.post("/ratings", params={"group": "art"}, files={"file": ("t.csv", TABLE)})


def answer(client, link, answers):
    return client.post(f"{link}/answers", json={"actions": answers})


def accepted(response):
    assert response.is_success, response.text
    return response.json()


def result_of(client, job):
    ended = finished_job(client, job)
    assert ended["status"] == "done", ended
    return ended["result"]


def held(library):
    with library.database.read() as connection:
        return {
            name: sorted(map(tuple, connection.execute(sa.text(query))))
            for name, query in _HELD.items()
        }


def assert_nothing_half_visible(library, client):
    """Each texture that shows has its original, and can be found."""
    textures = held(library)["textures"]
    for _, _, digest, _, path in textures:
        assert path
        assert hashlib.sha256(library.store.read(original_key(digest))).hexdigest() == digest
    assert accepted(client.get("/retrieve?contrast=5"))["total"] == len(textures)


def outcome(library, client):
    """Once the library has come to rest."""
    result_of(client, accepted(client.post("/estimates/refit")))  # it would wait for the study
    wait_for(lambda: not (list_jobs(library, unfinished=True) or refresh_request(library)), 180)
    assert_nothing_half_visible(library, client)
    numbers = {}
    for item in accepted(client.get("/vectors?group=art&limit=1000"))["items"]:
        numbers |= {(item["name"], key): value for key, value in item["values"].items()}
    for name in MODELS:
        files = {"file": ("probe.png", HALF_AND_HALF)}
        answered = accepted(client.post("/classify", params={"model": name}, files=files))
        numbers |= {(name, label): chance for label, chance in answered["probabilities"].items()}
    return held(library), numbers


def assert_same(given, expected):
    assert given[0] == expected[0]
    assert given[1] == pytest.approx(expected[1], abs=1e-3)


def drafts(library):
    """Files that a write or an upload has left behind."""
    root = library.settings.data_dir
    return [
        path
        for path in root.rglob("*")
        if path.is_file() and any(w in str(path.relative_to(root)) for w in ("partial", "uploads"))
    ]
