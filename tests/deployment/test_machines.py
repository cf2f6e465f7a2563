"""Two APIs and a worker that share only PostgreSQL and S3."""

import json
import secrets
import zipfile
from contextlib import ExitStack
from io import BytesIO
from types import SimpleNamespace

import httpx
import pytest
from PIL import Image

from tests.classifiers import tiny
from tests.deployment.compose import described_services, in_image
from tests.deployment.machines import Machine
from tests.postgres import create_database
from tests.s3 import ACCESS_KEY, SECRET_KEY, variables
from tests.support import finished_job, image_bytes, run_cli, wait_for
from texsense.catalog.uploads import stage_files
from texsense.runtime.jobs.queue import submit, worker_is_up
from texsense.runtime.jobs.records import UNFINISHED, get_job
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.workflows.importing import upload_request
from texsense.workflows.training import collection_request, with_weights


def run_elsewhere(library, request):
    job = submit(library, request)
    wait_for(lambda: get_job(library, job.id).status not in UNFINISHED, 300)
    job = get_job(library, job.id)
    assert job.status == "done", job.error


@pytest.fixture(scope="module")
def site(postgres_server, s3_server, tmp_path_factory):
    """The worker imports and trains before any API is up, since an API takes jobs too."""
    root, store, token = tmp_path_factory.mktemp("site"), s3_server.settings(), secrets.token_hex()
    given = variables(store) | {"POSTGRES_PASSWORD": "unused", "TEXSENSE_TOKEN": token}
    services = {name: in_image(each) for name, each in described_services(root, given).items()}
    url = create_database(postgres_server, "texsense")
    first, second, worker = (
        Machine(services[service], root / name, postgres_server)
        for name, service in {"first": "api", "second": "api", "worker": "worker"}.items()
    )
    with ExitStack() as stack:
        assert not worker.is_healthy()
        stack.enter_context(worker.running())
        laptop = Library(Settings(data_dir=root / "laptop", database_url=url, **store))
        stack.callback(laptop.close)
        swatches = [
            (f"{label}/{seed}.png", BytesIO(tiny.swatch(label, seed)))
            for label in tiny.TINTS
            for seed in range(5)
        ]
        upload = stage_files(laptop, swatches)
        run_elsewhere(laptop, upload_request(upload, collection="swatches", label_depth=1))
        training = collection_request("tiny", "swatches", tiny.RECIPE)
        run_elsewhere(laptop, with_weights(laptop, training, tiny.write_weights(root / "weights")))
        for api in (first, second):
            stack.enter_context(api.running("--port", "0"))
        one, other = (stack.enter_context(api.connected()) for api in (first, second))
        yield SimpleNamespace(
            machines=[first, second, worker], one=one, other=other, laptop=laptop, token=token
        )


def test_the_health_checks_pass(site):
    assert all(machine.is_healthy() for machine in site.machines)
    assert httpx.get(site.one.base_url.join("/retrieve")).status_code == 401


def test_what_one_api_takes_in_the_other_serves(site):
    images = {"wood/a.png": image_bytes(1), "stone/b.png": image_bytes(2, size=(800, 400))}
    with zipfile.ZipFile(packed := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("stone/b.png", images["stone/b.png"])
    staged = site.one.post("/uploads", files={"file": ("wood/a.png", images["wood/a.png"])}).json()
    site.other.post("/uploads", params=staged, files={"file": ("z.zip", packed.getvalue())})
    job = finished_job(site.other, site.one.post("/textures", params=staged).json())
    assert (job["result"]["added"], job["result"]["skipped"]) == (2, [])

    def found():
        query = {"contrast": 5, "collection": "uploads"}
        results = site.other.get("/retrieve", params=query).json()["results"]
        return len(results) == 2 and {each["name"]: each for each in results}

    results = wait_for(found)
    for name, content in images.items():
        assert site.other.get(f"/textures/{results[name]['id']}/download").content == content
    thumbnail = site.other.get(results["stone/b.png"]["thumbnail_url"]).content
    assert Image.open(BytesIO(thumbnail)).size == (384, 192)
    assert site.laptop.store.keys_in("uploads") == []


def test_an_api_classifies_with_the_model_that_the_worker_trained(site):
    for label in tiny.TINTS:
        answer = site.other.post("/classify?model=tiny", files={"file": tiny.swatch(label, 99)})
        assert answer.json()["label"] == label


@pytest.mark.parametrize("command", [["worker"], ["serve", "--port", "0"]])
def test_a_process_with_another_store_does_not_start(site, s3_server, tmp_path, command):
    store = variables(s3_server.settings()) if command == ["worker"] else {}
    env = store | {"TEXSENSE_DATABASE_URL": site.laptop.settings.database_url}
    done = run_cli(tmp_path, *command, env=env, check=False)
    assert done.returncode != 0
    assert "not the one that holds this database's files" in " ".join(done.stderr.split())


def test_all_stop_gracefully_and_log_no_secret(site):
    """Last, as it ends the processes."""
    first = site.machines[0]
    request = site.one.build_request("POST", "/uploads", files={"file": ("late.png", b"late")})
    body = request.read()

    def slowly():
        yield body[:20]
        assert httpx.get(site.one.base_url.join("/healthz")).is_success  # so it has seen the first
        first.process.terminate()
        wait_for(lambda: not first.is_healthy())
        yield body[20:]

    staged = site.one.post("/uploads", content=slowly(), headers=request.headers).json()
    job = finished_job(site.other, site.other.post("/textures", params=staged).json())
    assert [each["file"] for each in job["result"]["skipped"]] == ["late.png"]
    for machine in site.machines[1:]:
        machine.process.terminate()
    for machine in site.machines:
        assert machine.process.wait(60) in (0, -15)  # uvicorn ends by the signal that it caught
        assert not [
            secret for secret in (site.token, ACCESS_KEY, SECRET_KEY) if secret in machine.log()
        ]
        lines = [json.loads(line) for line in machine.log().splitlines() if line.startswith("{")]
        assert [line for line in lines if line["level"] == "error"] == []
        assert not (machine.folder / "data" / "files").exists()
    assert not worker_is_up(site.laptop)
