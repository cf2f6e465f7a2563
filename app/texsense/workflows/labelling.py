"""The job that predicts labels for the textures of a collection that have none."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from pydantic import BaseModel, Field

from texsense.catalog.browse import PredictedLabel, Texture
from texsense.catalog.files import read_main_file
from texsense.catalog.predictions import (
    Probability,
    count_unlabelled,
    next_unlabelled,
    store_predictions,
)
from texsense.classifiers.answers import Outcome
from texsense.classifiers.classifier import Classifier
from texsense.classifiers.files import classify_readers
from texsense.classifiers.registry import find_model, model_from_job
from texsense.errors import Conflict, TexsenseError
from texsense.runtime.jobs.context import JobContext
from texsense.runtime.jobs.records import JobRequest
from texsense.runtime.library import Library
from texsense.runtime.names import checked_name

# Enough for several workers to share, and for a backbone to find tuning worth its while.
CHUNK = 1000

_STAGE = "Predicting labels"


class LabellingOrder(BaseModel, extra="forbid"):
    collection: str = Field(examples=["scans"])
    model: str | None = Field(
        default=None, description="Needed when there are several.", examples=["fabrics"]
    )
    version: int | None = Field(default=None, description="By default, the served one.")
    min_probability: Probability = Field(
        default=0, description="A less likely label is not stored.", examples=[0.5]
    )


def labelling_request(library: Library, order: LabellingOrder) -> JobRequest:
    """Settles the version now, so that one model labels the whole collection."""
    if not count_unlabelled(library, order.collection):
        raise Conflict(
            f"Every texture of {order.collection!r} has a label already.",
            field="collection",
            mend="Only textures without one get a prediction. If these labels are just folder "
            "names, import the folder again with a label depth of 0.",
        )
    model = find_model(library, order.model, order.version)
    params = order.model_dump(include={"collection", "min_probability"}) | {"model_id": model.id}
    title = f"Label {order.collection} with {model.card.name}"
    return JobRequest(kind="label", title=title, params=params)


def run_labelling(
    library: Library, job: JobContext, *, collection: str, model_id: str, min_probability: float
) -> dict[str, Any]:
    """How many textures got a label, and why the others got none."""
    if (model := model_from_job(library, model_id)) is None:
        raise Conflict("The model has been deleted.", field="model", mend="Choose another.")
    job.progress("Preparing the model")
    classifier = Classifier(library, model)
    classifier.check_weights()
    total = job.step(partial(count_unlabelled, library, collection))
    counts = Counter(predicted=0, unfamiliar=0, unsure=0)
    skipped, done, after = [], 0, 0

    def report(within_chunk: int, _of: int = 0) -> None:
        job.progress(_STAGE, min(done + within_chunk, total), total)

    def label_chunk() -> dict[str, Any] | None:
        chunk = next_unlabelled(library, collection, after=after, limit=CHUNK)
        if not chunk:
            return None
        outcomes = _classify(classifier, chunk, report)
        summary = _store(classifier, chunk, outcomes, min_probability)
        return summary | {"last_id": chunk[-1].id, "size": len(chunk)}

    report(0)
    while finished := job.step(label_chunk):
        counts.update(finished["counts"])
        skipped += finished["skipped"]
        done, after = done + finished["size"], finished["last_id"]
        report(0)
    signature = model.signature.model_dump()
    return {"collection": collection, "model": signature, **counts, "skipped": skipped}


def _classify(
    classifier: Classifier, chunk: Sequence[Texture], on_progress: Callable[[int, int], None]
) -> dict[str, Outcome]:
    """By digest."""
    library = classifier.library
    readers = {each.digest: partial(read_main_file, library, each.id) for each in chunk}
    return dict(classify_readers(classifier, readers, on_progress))


def _store(
    classifier: Classifier,
    chunk: Sequence[Texture],
    outcomes: dict[str, Outcome],
    min_probability: float,
) -> dict[str, Any]:
    """A file that is out of reach keeps its earlier prediction. Any other loses it."""
    card = classifier.card
    found: dict[Texture, PredictedLabel | None] = {}
    counts: Counter[str] = Counter()
    skipped = []
    for texture in chunk:
        outcome = outcomes[texture.digest]
        if isinstance(outcome, TexsenseError):
            skipped.append({"file": texture.name, "reason": outcome.cause})
            continue
        probability = outcome.probabilities[outcome.label]
        if outcome.unfamiliar or probability < min_probability:
            counts["unfamiliar" if outcome.unfamiliar else "unsure"] += 1
            found[texture] = None
        else:
            # A model's classes may come from a table or another machine, not from our labels.
            label = checked_name(outcome.label, field="label")
            found[texture] = PredictedLabel(label, probability, card.name, card.version)
    counts["predicted"] = store_predictions(classifier.library, found)
    return {"counts": dict(counts), "skipped": skipped}
