"""Runs a job from the terminal, with progress."""

from typing import Any

import typer

from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_json, print_result, print_table, remark
from texsense.cli.progress import showing_progress
from texsense.errors import TexsenseError
lazy from texsense.runtime.jobs.records import Job, JobRequest, cancel_job, list_jobs
lazy from texsense.runtime.library import Library
lazy from texsense.workflows.estimating import is_refit_seen_to, refresh_request
lazy from texsense.workflows.jobs import run_to_end

app = typer.Typer(help="List and cancel background jobs.", no_args_is_help=True)


def run_with_progress(library: Library, request: JobRequest) -> dict[str, Any]:
    """The job's result. Its error is raised."""
    with showing_progress(request.title) as show:

        def watch(job: Job) -> None:
            if job.status == "running":
                show(job.stage, job.done, job.total)

        return run_to_end(library, request, watch)


def await_estimates(library: Library, *, only_if_nobody_will: bool = False) -> None:
    """A refit that fails is no reason for the command to: its own work is sound."""
    outdated = refresh_request(library)
    if outdated and only_if_nobody_will and is_refit_seen_to(library):
        remark(
            "Estimates lag behind the latest changes; `texsense estimates refit` waits for them."
        )
    elif outdated:
        try:
            run_with_progress(library, outdated)
        except TexsenseError as error:
            remark(f"The estimates are not up to date. {error}")


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """Show the latest jobs, newest first."""
    jobs = list_jobs(open_library())
    if as_json:
        return print_json(jobs)
    return print_table(
        ("id", "job", "status", "progress"),
        ((j.id, j.title, j.status, f"{j.done}/{j.total}" if j.total else "") for j in jobs),
    )


@app.command()
def cancel(job_id: str, as_json: AsJson = False) -> None:
    """Stop a job. What it has already stored stays."""
    job = cancel_job(open_library(), job_id)
    print_result(job, f"{job.title}: {job.status}.", as_json=as_json)
