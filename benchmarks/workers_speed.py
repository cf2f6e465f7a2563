"""Times jobs on two workers against one, each pinned to a core, with PostgreSQL. Linux only.

python -m benchmarks.workers_speed [--files 2000] [--descriptor lbp] [--s3]

The database and the S3 server are on this machine, so with two cores they slow the second worker.
"""

import argparse
import os
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack
from pathlib import Path

import psutil

from benchmarks.import_speed import make_folder
from tests.postgres import create_database, running_postgres
from tests.s3 import running_s3, variables
from tests.support import TEXSENSE, environment, wait_for
from texsense.runtime.jobs.presence import live_workers
from texsense.runtime.jobs.queue import submit
from texsense.runtime.jobs.records import JobRequest, get_job, list_jobs
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.workflows.importing import path_request
from texsense.workflows.indexing import index_request

TARGET = 1.8


def time_job(
    library: Library, request: JobRequest, workers: list[psutil.Process]
) -> tuple[float, list[float]]:
    """Seconds from submitting it until it is done, and each worker's CPU seconds."""
    wait_for(lambda: not list_jobs(library, unfinished=True), 600)
    before = [sum(worker.cpu_times()[:4]) for worker in workers]
    started = time.perf_counter()
    job = submit(library, request)
    while not (job := get_job(library, job.id)).finished:
        time.sleep(0.1)
    seconds = time.perf_counter() - started
    if job.status != "done" or job.result["skipped"]:
        raise RuntimeError(f"{job.title}: {job.error or job.result}")
    return seconds, [sum(w.cpu_times()[:4]) - b for w, b in zip(workers, before, strict=True)]


def time_workers(
    cores: list[int], server: str, storage: dict[str, str], requests: list[JobRequest]
) -> list[float]:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        shared = {"database_url": create_database(server, f"speed_{uuid.uuid4().hex}")}
        shared |= storage or {"storage_url": str(scratch / "files")}
        library = Library(Settings(data_dir=scratch / "submitter", **shared))
        workers = []
        for core in cores:
            command = ["taskset", "--cpu-list", str(core), TEXSENSE, "worker"]
            env = environment(scratch / f"worker{core}", variables(shared))
            worker = stack.enter_context(
                subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL)
            )
            stack.callback(worker.terminate)
            workers.append(psutil.Process(worker.pid))
        wait_for(lambda: len(live_workers(library)) == len(cores), 300)
        times = []
        for request in requests:
            seconds, cpu = time_job(library, request, workers)
            used = " + ".join(f"{each:.1f}" for each in cpu)
            print(f"{len(cores)} at work, {request.title}: {seconds:.1f} s, CPU {used} s")
            times.append(seconds)
        return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2000, help="1024 px JPEGs.")
    parser.add_argument("--descriptor", default="lbp", help="To index them with.")
    parser.add_argument("--s3", action="store_true", help="In place of a shared folder.")
    options = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))[:2]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()), "photos")
        make_folder(folder, options.files)
        requests = [path_request(folder), index_request(options.descriptor)]
        server = stack.enter_context(running_postgres())
        s3 = stack.enter_context(running_s3()) if options.s3 else None
        one, two = (
            time_workers(cores[:count], server, s3.settings() if s3 else {}, requests)
            for count in (1, 2)
        )
    for request, alone, together in zip(requests, one, two, strict=True):
        print(f"{request.title}: {alone / together:.2f}x (target {TARGET}x)")


if __name__ == "__main__":
    main()
