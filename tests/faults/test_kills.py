"""kill -9 of a worker, then of the server, each in the middle of several writes."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import sqlalchemy as sa

from tests.faults import work
from tests.faults.traps import kill
from tests.faults.work import ANSWERS, accepted, held, result_of
from tests.support import running_server, wait_for
from texsense.runtime.tables import executors


def skip_the_silence(library):
    with library.database.write() as connection:
        connection.execute(sa.update(executors).values(heartbeat_at=0))


def kill_the_worker(library, client, link, traps):
    """A model is saved but its job has not ended, and an import is within a transaction."""
    saved = traps.arm("commit", "INSERT INTO model_versions")
    training = accepted(work.train(client, "first"))
    worker = saved.caught()
    recording = traps.arm("commit", "INSERT INTO textures")
    importing = accepted(work.upload(client, "many"))
    assert recording.caught() == worker
    within = traps.arm("statement", "INSERT INTO texture_files")
    recording.release()
    within.caught()
    kill(worker)
    skip_the_silence(library)

    accepted(work.answer(client, link, ANSWERS[:3]))
    assert result_of(client, training)["version"] == 1
    summary = result_of(client, importing)
    assert (summary["added"], summary["skipped"]) == (104, [])


def kill_the_server(server, link, traps):
    """Two jobs are writing files, an answer has no reply yet, and a table is half stored."""
    client = server.client
    saving = traps.arm("rename", "/models/")
    jobs = [accepted(work.train(client, "second"))]
    saving.caught()
    storing = traps.arm("rename", "/originals/", skip=2)
    jobs.append(accepted(work.upload(client, "few")))
    storing.caught()
    with ThreadPoolExecutor() as threads:
        unreplied = traps.arm("commit", "INSERT INTO study_answers")
        requests = [threads.submit(work.answer, client, link, ANSWERS[3:4])]
        unreplied.caught()
        half_stored = traps.arm("statement", "INSERT INTO rating_imports")
        requests.append(threads.submit(work.send_table, client))
        assert half_stored.caught() == server.process.pid
        kill(server.process.pid)
    assert all(isinstance(request.exception(), httpx.TransportError) for request in requests)
    return jobs


def test_work_that_is_killed_ends_as_undisturbed_work_does(library, traps, undisturbed, tmp_path):
    work.stock(library, tmp_path)
    with running_server(library, env=traps.env) as server:
        link = work.enrol(server.client)
        kill_the_worker(library, server.client, link, traps)
        jobs = kill_the_server(server, link, traps)

    left = held(library)
    assert (left["table"], left["imports"], left["models"]) == ([], [(0,)], [("first", 1)])
    assert (len(left["answers"]), len(left["answered"])) == (4, 4)
    partial = [path for path in work.drafts(library) if "uploads" not in path.parts]
    assert partial
    for path in partial:  # a draft is taken for abandoned only when it is old
        os.utime(path, (time.time() - 86_400,) * 2)
    skip_the_silence(library)

    with running_server(library) as server:
        client = server.client
        again = accepted(work.answer(client, link, ANSWERS[3:]))
        assert again["outcomes"] == ["repeated", "stored", "stored"]
        accepted(work.send_table(client))
        assert [result_of(client, job)["skipped"] for job in jobs] == [[], []]
        work.assert_same(work.outcome(library, client), undisturbed)
        wait_for(lambda: not work.drafts(library), 20)
