"""Running a study: links, the dashboard, dry runs and single participants."""

import asyncio
from typing import Annotated

from fastapi import Body
from pydantic import BaseModel, Field

from texsense.runtime.jobs.queue import submit
from texsense.runtime.library import Library
from texsense.studies.dashboard import Dashboard
from texsense.studies.design import Name
from texsense.studies.dry_run import DryRun, discard_dry_run, dry_run
from texsense.studies.participants import (
    Exclusion,
    PersonalLink,
    ProlificMatch,
    list_links,
    make_links,
    match_prolific,
    set_excluded,
)
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary, Items, Worker
from texsense.web.routing import guarded_router
from texsense.workflows.estimating import refresh_request
from texsense.workflows.study_withdrawal import Withdrawn, withdraw, withdraw_rater

owning = guarded_router(Access.OWNER, tag="Studies")
routers = [owning]


class NewLinks(BaseModel, extra="forbid"):
    count: int = Field(1, examples=[30])
    group: str | None = Field(None, examples=["art"], description="Default: each is asked.")


class NewDryRun(BaseModel, extra="forbid"):
    participants: int | None = Field(None, description="Default: enough for the target.")
    careless: int = Field(0, examples=[2], description="More raters, who raise the flags.")


class Reason(BaseModel, extra="forbid"):
    reason: str = Field("", examples=["Answered faster than anyone can see"])


class ProlificIds(BaseModel, extra="forbid"):
    prolific_pids: list[Name] = Field(examples=[["5f8a1c2b9d3e4f0a6b7c8d9e"]])


@owning.post("/studies/{id}/links", status_code=201)
def add_links(library: CurrentLibrary, id: int, new: NewLinks) -> Items[PersonalLink]:
    return Items(items=make_links(library, id, new.count, new.group))


@owning.get("/studies/{id}/links")
def links(library: CurrentLibrary, id: int) -> Items[PersonalLink]:
    return Items(items=list_links(library, id))


@owning.get("/studies/{id}/dashboard")
async def dashboard(worker: Worker, id: int, simulated: bool = False) -> Dashboard:
    """Coverage, progress, agreement and flags, of people or of the dry run."""
    # In the worker, since its statistics would hold up participants' answers here.
    board: Dashboard = await asyncio.wrap_future(worker.call("dashboard", id, simulated))
    return board


@owning.post("/studies/{id}/dry-run")
def simulate(library: CurrentLibrary, id: int, new: NewDryRun | None = None) -> DryRun:
    """Runs the study with simulated raters, who never count in `all`."""
    return dry_run(library, id, **dict(new or NewDryRun()))


@owning.delete("/studies/{id}/dry-run")
def discard_simulation(library: CurrentLibrary, id: int) -> DryRun:
    return discard_dry_run(library, id)


@owning.put("/studies/{id}/participants/{rater}/exclusion")
def exclude(
    library: CurrentLibrary, id: int, rater: str, why: Annotated[Reason | None, Body()] = None
) -> Exclusion:
    """Keeps the rater's answers, but counts them nowhere."""
    return set_excluded(library, id, rater, True, (why or Reason()).reason)


@owning.delete("/studies/{id}/participants/{rater}/exclusion")
def include(library: CurrentLibrary, id: int, rater: str) -> Exclusion:
    return set_excluded(library, id, rater, False)


@owning.delete("/studies/{id}/participants/{rater}")
def withdraw_participant(
    library: CurrentLibrary, id: int, rater: str, confirm: bool = False
) -> Withdrawn:
    """Deletes the participant's data for good, from snapshots too."""
    return _with_refit(library, withdraw(library, id, rater, confirm=confirm))


@owning.delete("/ratings/raters")
def withdraw_any_rater(
    library: CurrentLibrary, study: str, rater: str, group: str | None = None, confirm: bool = False
) -> Withdrawn:
    """Deletes a rater of an import or a study for good, from snapshots too."""
    return _with_refit(library, withdraw_rater(library, study, rater, group, confirm=confirm))


def _with_refit(library: Library, withdrawn: Withdrawn) -> Withdrawn:
    if outdated := refresh_request(library):  # even while the study runs
        submit(library, outdated)
    return withdrawn


@owning.post("/studies/{id}/lookup")
def look_up(library: CurrentLibrary, id: int, ids: ProlificIds) -> Items[ProlificMatch]:
    """Finds participants by their Prolific ids, of which only hashes are stored."""
    return Items(items=match_prolific(library, id, ids.prolific_pids))
