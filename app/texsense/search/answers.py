"""A search's answer as the API and the command line give it."""

from typing import NotRequired, TypedDict

from texsense.catalog.browse import PredictedLabel
from texsense.catalog.links import image_url, thumbnail_url
from texsense.ratings.groups import is_simulated
from texsense.search.fit import Fit
from texsense.search.hits import Hit
from texsense.search.searcher import Answer


class Vector(TypedDict):
    id: int
    name: str
    collection: str
    label: str | None
    predicted: PredictedLabel | None
    estimated: bool
    values: dict[str, float]
    normalized: dict[str, float]
    raters: dict[str, int]
    intervals: dict[str, list[float]]
    colours: list[str]
    thumbnail_url: str
    image_url: str


class Result(Vector):
    distance: float


class Counts(TypedDict):
    group: str
    total: int
    rated: int
    estimated: int
    # There, and true, only where the group's raters are not people.
    simulated: NotRequired[bool]


class Vectors(Counts):
    items: list[Vector]


class Results(Counts):
    query: dict[str, float]
    colours: list[str]
    unknown_words: list[str]
    fit: Fit | None
    results: list[Result]


def as_results(answer: Answer) -> Results:
    results: list[Result] = [{**_vector(hit), "distance": hit.distance} for hit in answer.hits]
    return {
        **_counts(answer),
        "query": answer.query,
        "colours": answer.colours,
        "unknown_words": answer.unknown_words,
        "fit": answer.fit,
        "results": results,
    }


def as_vectors(answer: Answer) -> Vectors:
    return {**_counts(answer), "items": [_vector(hit) for hit in answer.hits]}


def _counts(answer: Answer) -> Counts:
    counts: Counts = {
        "group": answer.group,
        "total": answer.total,
        "rated": answer.rated,
        "estimated": answer.total - answer.rated,
    }
    if is_simulated(answer.group):
        counts["simulated"] = True
    return counts


def _vector(hit: Hit) -> Vector:
    texture = hit.texture
    return {
        "id": texture.id,
        "name": texture.name,
        "collection": texture.collection,
        "label": texture.label,
        "predicted": texture.predicted,
        "estimated": hit.estimated,
        "values": hit.values,
        "normalized": hit.normalized,
        "raters": hit.raters,
        "intervals": hit.intervals,
        "colours": hit.colours,
        "thumbnail_url": thumbnail_url(texture),
        "image_url": image_url(texture),
    }
