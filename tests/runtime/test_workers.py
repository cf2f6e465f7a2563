"""Claims and chunks across real processes, some of which die, stall or stop."""

import multiprocessing
import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
import sqlalchemy as sa
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.runtime import toy
from tests.support import wait_for
from texsense.runtime.jobs import system
from texsense.runtime.jobs.claiming import claim
from texsense.runtime.jobs.fanning import fan_out
from texsense.runtime.jobs.lanes import Task
from texsense.runtime.jobs.places import Place
from texsense.runtime.jobs.presence import Member, beat
from texsense.runtime.jobs.queue import live_executors, submit, submit_unless_under_way
from texsense.runtime.jobs.records import JobRequest, cancel_job, create_job, get_job, list_jobs
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.runtime.tables import executors

on_postgres = pytest.mark.parametrize("new_settings", ["postgresql"], indirect=True)
on_sqlite = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)

_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(
    [
        "texsense.runtime.jobs.executor",
        "texsense.runtime.jobs.fanning",
        "alembic.command",
        "psycopg",
    ]
)


@dataclass
class Worker:
    library: Library
    folder: Path
    process: multiprocessing.Process

    @property
    def id(self):
        wait_for((self.folder / "id").exists, 120)
        return (self.folder / "id").read_text()

    def hold(self, event):
        (self.folder / f"hold {event}").touch()

    def release(self, event):
        (self.folder / f"hold {event}").unlink()

    def has_reached(self, event):
        return any(
            line.startswith(f"{self.folder.name} {event}") for line in log(self.folder.parent)
        )

    def kill(self):
        self.process.kill()
        self.process.join()
        self.skip_the_silence()

    def skip_the_silence(self):
        earlier = executors.update().values(heartbeat_at=executors.c.heartbeat_at - 60)
        with self.library.database.write() as connection:
            connection.execute(earlier.filter_by(id=self.id))


@pytest.fixture
def start(library, tmp_path):
    workers = []
    (tmp_path / "log").touch()

    def start(name, *, hold=None, gpu=False, clock_ahead=0):
        (folder := tmp_path / name).mkdir(exist_ok=True)
        args = (library.settings, folder, gpu, clock_ahead)
        workers.append(
            worker := Worker(library, folder, _processes.Process(None, toy.work, "", args))
        )
        if hold:
            worker.hold(hold)
        worker.process.start()
        assert worker.id
        return worker

    yield start
    for worker in workers:
        worker.process.kill()
        worker.process.join()


def log(folder):
    return (folder / "log").read_text().splitlines()


def request(kind="plain", places=(), **params):
    return JobRequest(kind=kind, title="Toy", params=params, places=list(places))


def ended(library, job):
    wait_for(lambda: get_job(library, job.id).finished, 120)
    return get_job(library, job.id)


def squares_and_makers(job):
    assert job.status == "done", job.error
    results = job.result["results"]
    return [each and each[0] for each in results], {each[1] for each in results if each}


def led_by_a(library, start, asked, *, hold=None, **options):
    """Two workers, of which `a` has the job, and `b` is held at its first item if so asked."""
    a = start("a", hold="second")
    job = submit(library, asked)
    wait_for(lambda: a.has_reached("second"))
    b = start("b", hold=hold, **options)
    wait_for(lambda: len(live_executors(library)) == 2)
    a.release("second")
    return job, a, b


@pytest.fixture(scope="module")
def lone_library(tmp_path_factory):
    return Library(Settings(data_dir=tmp_path_factory.mktemp("lone")))


@settings(max_examples=25)
@given(st.lists(st.integers(0, 3), max_size=60), st.integers(1, 9), st.integers(1, 4))
def test_results_come_once_and_in_order(lone_library, delays, size, cores):
    def slowly(_library, items):
        for item in items:
            time.sleep(item[1] / 5000)
            done.append(item)
            yield item

    items, reports, done = list(enumerate(delays)), [], []
    task = Task(slowly, size=size)
    results = fan_out(
        lone_library, "", task, items, count=len(items), cores=cores, on_progress=reports.append
    )
    assert list(results) == items
    assert sorted(done) == items
    assert reports == sorted(reports)
    assert reports[-1:] == ([len(items)] if items else [])


def test_of_two_survivors_one_gets_the_job(library):
    job = create_job(library, request(), status="running", executor_id="dead")
    for name in "ab":
        beat(library, Member(name, True, False, 1))
    assert [claim(library, job, name) for name in "ab"] == [True, False]
    assert not claim(library, get_job(library, job.id), "b")
    for _ in "ab":
        submit_unless_under_way(library, request("model"))
    assert len(list_jobs(library, kind="model")) == 1


@on_postgres
def test_a_killed_helpers_chunks_are_dealt_again_whatever_the_clocks(library, start):
    job, _, b = led_by_a(library, start, request(count=20), hold="item", clock_ahead=-3600)
    wait_for(lambda: b.has_reached("item"))
    b.kill()
    assert squares_and_makers(ended(library, job)) == ([n * n for n in range(20)], {"a"})


@on_postgres
def test_a_stalled_worker_loses_its_job_and_then_helps(library, start, tmp_path):
    a = start("a", hold="second")
    job = submit(library, request(count=12))
    wait_for(lambda: a.has_reached("second"))
    b = start("b", hold="second", clock_ahead=3600)
    os.kill(a.process.pid, signal.SIGSTOP)
    a.skip_the_silence()
    wait_for(lambda: b.has_reached("second"))
    a.release("second")
    os.kill(a.process.pid, signal.SIGCONT)
    wait_for(lambda: a.id in live_executors(library))
    b.release("second")
    job = ended(library, job)
    assert squares_and_makers(job) == ([n * n for n in range(12)], {"a", "b"})
    assert job.result["by"] == "b"
    events = [line.partition(" ")[2] for line in log(tmp_path)]
    assert sorted(events) == sorted(
        ["first", "second", "second", *(f"item {n}" for n in range(12))]
    )


@on_sqlite
def test_an_item_that_kills_its_process_fails_alone(library, start):
    a = start("a")
    job = submit(library, request(count=8, poison=3))
    a.process.join()
    a.skip_the_silence()
    b = start("b")
    assert squares_and_makers(ended(library, job))[0] == [0, 1, 4, None, 16, 25, 36, 49]
    assert b.process.is_alive()


@on_sqlite
def test_a_job_that_keeps_killing_workers_fails(library, start):
    asked = request(dies=True)
    job = create_job(library, asked, status="running", executor_id="dead", fruitless_starts=4)
    start("a")
    assert "died 5 times" in ended(library, job).error["cause"]


@on_postgres
def test_cancelling_stops_chunks_everywhere_and_no_history_stays(library, start, tmp_path):
    job, a, b = led_by_a(library, start, request(count=100), hold="item")
    wait_for(lambda: b.has_reached("item"))
    cancel_job(library, job.id)
    client = system.client(library)
    wait_for(lambda: len(client.list_workflows(status="PENDING")) == 1)  # the one that is held
    b.release("item")
    wait_for(lambda: not client.list_workflows(status=["PENDING", "ENQUEUED"]))
    assert sum(line.startswith("b item") for line in log(tmp_path)) == 1
    for worker in (a, b):
        worker.process.terminate()
        worker.process.join()
    assert (client.list_workflows(), client.list_queues()) == ([], [])


@on_postgres
def test_a_worker_that_is_stopped_hands_over_at_once(library, start, tmp_path):
    job, a, b = led_by_a(library, start, request(count=12), hold="item")
    wait_for(lambda: b.has_reached("item"))
    a.process.terminate()
    a.process.join()
    assert (a.process.exitcode, list(live_executors(library))) == (0, [b.id])
    b.release("item")
    job = ended(library, job)
    assert squares_and_makers(job) == ([n * n for n in range(12)], {"b"})
    assert (job.careful, log(tmp_path).count("b first")) == (False, 0)


@on_postgres
def test_work_goes_to_the_gpu_and_to_those_who_see_the_files(library, start, tmp_path, monkeypatch):
    for path in ("a/files", "a/linked", "elsewhere/files", "elsewhere/private"):
        (tmp_path / path).mkdir(parents=True)
    job, a, b = led_by_a(library, start, request(count=8, uses_model=True), gpu=True)
    assert squares_and_makers(ended(library, job))[1] == {"b"}
    assert {ended(library, submit(library, request("model"))).result["by"] for _ in "123"} == {"b"}
    assert ended(library, submit(library, request("linked"))).result["by"] == "a"

    monkeypatch.chdir(a.folder)
    places = Place.all_of(Path("files"))
    job = ended(library, submit(library, request("model", places, count=8, path="files")))
    assert squares_and_makers(job) == ([n * n for n in range(8)], {"a"})

    monkeypatch.chdir(tmp_path / "elsewhere")
    os.utime("files", (0, 0))
    for path in ("files", "private"):  # the first is another folder at the same path
        places = [each.model_copy(update={"host": "other"}) for each in Place.all_of(Path(path))]
        job = ended(library, submit(library, request(places=places)))
        assert f"{path} is out of reach" in job.error["cause"]

    (a.folder / "linked").rmdir()
    b.kill()
    for kind in ("model", "linked"):
        job = ended(library, submit(library, request(kind, count=2, uses_model=True)))
        assert squares_and_makers(job) == ([0, 1], {"a"})


@on_sqlite
def test_a_job_that_another_version_began_starts_afresh(library, start):
    a = start("a")
    job = create_job(library, request(count=2), status="running", executor_id=a.id, kind="held")
    options = {"workflow_name": "run_job", "queue_name": "plain", "app_version": "1"}
    system.client(library).enqueue(options | {"workflow_id": job.id}, job.id)
    with library.database.write() as connection:
        connection.execute(sa.text("UPDATE jobs SET kind = 'plain', executor_id = NULL"))
    assert squares_and_makers(ended(library, job))[0] == [0, 1]
