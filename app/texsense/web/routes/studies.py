"""Designing a study."""

from typing import Annotated, Any

from fastapi import Body
from pydantic import BaseModel

from texsense.studies.creating import create_study
from texsense.studies.describing import StudyDetail, StudySummary, list_studies, show_study
from texsense.studies.design import Design
from texsense.studies.editing import Candidate, edit_study, example_candidates, set_status
from texsense.studies.wording import Defaults, defaults
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary, Items
from texsense.web.routes import studies_running
from texsense.web.routing import guarded_router
from texsense.workflows.deleting import delete_study

owning = guarded_router(Access.OWNER, tag="Studies")
routers = [owning, *studies_running.routers]

_NEW = {"name": "Fabrics 2027", "design": {"collection": "fabrics", "stimuli": 60}}
_CHANGES = {"target_ratings": 6, "texts": {"title": "Wie wirken diese Texturen?"}}


class NewStudy(BaseModel, extra="forbid"):
    name: str
    design: Design | None = None


class DeletedStudy(BaseModel):
    deleted: str


@owning.get("/studies/defaults")
def default_design() -> Defaults:
    """The default design, and every text that a participant sees."""
    return defaults()


@owning.get("/studies")
def studies(library: CurrentLibrary) -> Items[StudySummary]:
    return Items(items=list_studies(library))


@owning.post("/studies", status_code=201)
def create(library: CurrentLibrary, new: Annotated[NewStudy, Body(examples=[_NEW])]) -> StudyDetail:
    """Chooses and copies the stimuli. The study is a draft until it is opened."""
    return create_study(library, new.name, new.design or Design())


@owning.get("/studies/{id}")
def study(library: CurrentLibrary, id: int) -> StudyDetail:
    return show_study(library, id)


@owning.patch("/studies/{id}")
def edit(
    library: CurrentLibrary, id: int, changes: Annotated[dict[str, Any], Body(examples=[_CHANGES])]
) -> StudyDetail:
    """Changes fields of the design. Texts, wording and examples merge, and a null removes one."""
    return edit_study(library, id, changes)


@owning.get("/studies/{id}/candidates")
def candidates(library: CurrentLibrary, id: int, attribute: str) -> Items[Candidate]:
    """Textures that could be an attribute's examples, from low to high."""
    return Items(items=example_candidates(library, id, attribute))


@owning.post("/studies/{id}/open")
def open_study(library: CurrentLibrary, id: int) -> StudyDetail:
    """Approves the examples and lets participants in."""
    return set_status(library, id, "open")


@owning.post("/studies/{id}/close")
def close_study(library: CurrentLibrary, id: int) -> StudyDetail:
    """Lets nobody else in. Those who have started can finish."""
    return set_status(library, id, "closed")


@owning.delete("/studies/{id}")
def delete(library: CurrentLibrary, id: int, confirm: bool = False) -> DeletedStudy:
    """Deletes it for good, with its answers and snapshots. That needs `confirm` once it has run."""
    return DeletedStudy(deleted=delete_study(library, id, confirm=confirm))
