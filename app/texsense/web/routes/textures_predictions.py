"""Predicted labels. The routes that list and search textures show them."""

from pydantic import BaseModel

from texsense.catalog.predictions import Selection, accept_predictions, clear_predictions
from texsense.runtime.jobs.queue import submit
from texsense.runtime.jobs.records import Job
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary
from texsense.web.routing import guarded_router
from texsense.workflows.labelling import LabellingOrder, labelling_request

router = guarded_router(Access.OWNER, tag="Textures")


class Accepted(BaseModel):
    accepted: int


class Cleared(BaseModel):
    cleared: int


@router.post("/predictions", status_code=202)
def predict_labels(library: CurrentLibrary, order: LabellingOrder) -> Job:
    """Starts a job that predicts a label for each texture of a collection that has none."""
    return submit(library, labelling_request(library, order))


@router.post("/predictions/accept")
def accept(library: CurrentLibrary, selection: Selection) -> Accepted:
    """Makes predicted labels your own, so that training and benchmarks take them as true."""
    return Accepted(accepted=accept_predictions(library, selection))


@router.post("/predictions/clear")
def clear(library: CurrentLibrary, selection: Selection) -> Cleared:
    """Removes predicted labels. People's labels stay."""
    return Cleared(cleared=clear_predictions(library, selection))
