"""The real jobs' chunks: on a worker that shares only PostgreSQL and S3, and in a process apart."""

from contextlib import ExitStack
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
import sqlalchemy as sa

from tests.classifiers import tiny
from tests.s3 import s3_server, variables  # noqa: F401
from tests.support import InlineJob, image_bytes, import_path, start_cli, wait_for, write_images
from texsense.catalog.ingest import read
from texsense.catalog.uploads import stage_files
from texsense.evaluation.retrieval.stimuli import Stimuli
from texsense.features.descriptors import get_descriptor
from texsense.features.extraction import order_of
from texsense.features.handcrafted import HandcraftedDescriber
from texsense.runtime.jobs.lanes import CRASH_REASON
from texsense.runtime.jobs.queue import worker_is_up
from texsense.runtime.jobs.records import create_job
from texsense.runtime.library import Library
from texsense.workflows import extracting, importing, training
from texsense.workflows.indexing import index_request
from texsense.workflows.job_kinds import JOB_KINDS


def lead(library, request, **columns):
    """Runs the job in this process, under a kind that no worker would take over."""
    job = InlineJob()
    job.id = create_job(library, request, kind="led by a test", executor_id="test", **columns).id
    return JOB_KINDS[request.kind].run(library, job, **request.params)


def contents(library):
    with library.database.read() as connection:
        names = connection.execute(sa.text("SELECT id, name, digest, label FROM textures")).all()
        rows = connection.execute(sa.text("SELECT descriptor, digest, vector FROM features"))
        return sorted(names), {(key, digest): np.frombuffer(v, "<f4") for key, digest, v in rows}


@pytest.mark.parametrize("new_settings", ["postgresql"], indirect=True)
def test_a_worker_elsewhere_shares_the_work_and_changes_no_result(
    new_settings,
    s3_server,  # noqa: F811
    tmp_path,
    monkeypatch,
):
    storage = s3_server.settings()
    shared, alone = Library(new_settings(**storage)), Library(new_settings())
    folder = tiny.write_swatches(tmp_path / "swatches", each=4)
    weights = tiny.write_weights(tmp_path / "weights.safetensors")
    monkeypatch.setattr(extracting, "IMAGES_PER_CHUNK", 2)
    embedded, decoded, decode = tiny.count_embedded(monkeypatch), [], read.decode
    monkeypatch.setattr(read, "decode", lambda *a, **k: decoded.append(1) or decode(*a, **k))

    def work(library):
        files = [(f"{n % 2}/{n}.png", BytesIO(image_bytes(n))) for n in range(12)]
        upload = stage_files(library, [*files, ("bad.png", BytesIO(b"text"))])
        summary = lead(library, importing.upload_request(upload, collection="up", label_depth=1))
        indexed = lead(library, index_request("lbp"))
        lesson = training.path_request("tiny", folder, tiny.RECIPE)
        card = lead(library, training.with_weights(library, lesson, weights))
        return summary, indexed, card["classes"], card["validation"]["accuracy"]

    elsewhere = variables(storage) | {"TEXSENSE_DATABASE_URL": shared.settings.database_url}
    with start_cli(tmp_path / "other machine", "worker", env=elsewhere) as worker:
        try:
            wait_for(lambda: worker_is_up(shared), 180)
            outcome = work(shared)
        finally:
            worker.terminate()
    assert worker.returncode == 0
    assert 0 < len(decoded) < 12
    assert 0 < len(embedded) < 12
    assert outcome == work(alone)
    assert (outcome[0]["added"], outcome[1]["indexed"]) == (12, 12)
    (names, vectors), (expected_names, expected_vectors) = contents(shared), contents(alone)
    assert (names, vectors.keys()) == (expected_names, expected_vectors.keys())
    for key, vector in vectors.items():
        np.testing.assert_allclose(vector, expected_vectors[key], atol=1e-4)


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_a_file_that_crashes_its_decoder_is_named_and_fails_alone(library, tmp_path, monkeypatch):
    folder = write_images(tmp_path / "folder", ["a.png", "c.png"])
    (folder / "b.png").write_bytes(image_bytes(9, size=(13, 20)))
    monkeypatch.syspath_prepend(Path(__file__).with_name("crashing"))  # for new processes only
    crashed = [{"file": "b.png", "reason": CRASH_REASON}]
    summary = lead(library, importing.path_request(folder), careful=True)
    assert (summary["added"], summary["skipped"]) == (2, crashed)
    import_path(library, folder)
    indexed = lead(library, index_request("lbp"), careful=True)
    assert (indexed["indexed"], indexed["skipped"]) == (2, crashed)


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_an_evaluations_stimuli_are_described_alike_from_their_order(library):
    shown = Stimuli(32, True, "").shown_to(HandcraftedDescriber(get_descriptor("glcm").part))
    rebuilt = extracting._describer(library, order_of(shown), ExitStack())
    assert rebuilt.cache_key == shown.cache_key
    np.testing.assert_array_equal(
        *(next(d.embed_all([lambda: image_bytes(1)])) for d in (shown, rebuilt))
    )
