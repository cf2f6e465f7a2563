"""How far each attribute's estimates can be trusted, in one group."""

from typing import Literal

from pydantic import BaseModel

from texsense.estimates.predictor import FEWEST_RATED, Card, Check
from texsense.estimates.prior import PRIOR_ATTRIBUTES
from texsense.estimates.records import get_record
from texsense.estimates.staleness import is_up_to_date
from texsense.ratings.attributes import Attribute, list_attributes
from texsense.ratings.groups import ALL, PERSONAL, SIMULATED, get_group
from texsense.ratings.wording import counted
from texsense.runtime.jobs.records import list_jobs
from texsense.runtime.library import Library

Method = Literal["prior", "learned", "none"]
Verdict = Literal["unchecked", "poor", "fair", "good"]

_GOOD, _FAIR = 0.75, 0.5
# A correlation over fewer is too unsure to be called good.
_FEWEST_FOR_GOOD = 20


class AttributeTrust(BaseModel):
    key: str
    name: str
    low: str
    high: str
    method: Method
    rated_textures: int
    correlation: float | None
    prior_correlation: float | None
    error: float | None
    margin: float | None
    coverage: float | None
    verdict: Verdict
    reason: str


class Trust(BaseModel):
    group: str
    refitting: bool
    features: Literal["backbone", "measures"] | None
    attributes: list[AttributeTrust]


def describe_trust(library: Library, group_name: str) -> Trust:
    latest = list_jobs(library, kind="estimate", limit=1)
    has_stopped = any(job.status in ("failed", "cancelled") for job in latest)
    refitting = not (has_stopped or is_up_to_date(library))
    with library.database.read() as connection:
        group = get_group(connection, group_name)
        card = get_record(connection, group.key).card
        inherited = get_record(connection, ALL).card if group.kind == PERSONAL else Card()
        attributes = list_attributes(connection)
    described = [_describe(attribute, card, inherited) for attribute in attributes]
    if group.kind == SIMULATED:
        for each in described:
            each.reason = "These raters are simulated, so nothing is learned or checked by them."
    return Trust(
        group=group.key,
        refitting=refitting,
        features=card.features or inherited.features,
        attributes=described,
    )


def _describe(attribute: Attribute, card: Card, inherited: Card) -> AttributeTrust:
    key = attribute.key
    rated = card.rated_textures.get(key, 0)
    check = card.checks.get(key, Check(choice=None, rated_textures=0))
    method: Method = "prior" if key in PRIOR_ATTRIBUTES else "none"
    if _has_learned(card, key) or _has_learned(inherited, key):
        method = "learned"
    return AttributeTrust(
        **attribute.model_dump(),
        **check.model_dump() | {"rated_textures": rated},
        method=method,
        verdict=_verdict(check),
        reason=_reason(check, method, counted(rated, "rated texture")),
    )


def _has_learned(card: Card, key: str) -> bool:
    return key in card.checks and card.checks[key].choice in ("line", "process")


def _verdict(check: Check) -> Verdict:
    if not check.rated_textures:
        return "unchecked"
    if not check.choice or check.correlation is None or check.correlation < _FAIR:
        return "poor"
    is_good = check.correlation >= _GOOD and check.rated_textures >= _FEWEST_FOR_GOOD
    return "good" if is_good else "fair"


def _reason(check: Check, method: Method, rated: str) -> str:
    typically = f"typically {check.error or 0:.1f} points off"
    if check.choice == "process":
        return f"Learned from {rated}, and {typically} on ones that it had not seen."
    if check.choice == "line":
        return f"The starting estimates, rescaled to fit {rated}, are {typically}."
    source = {
        "prior": "The built-in estimates are used",
        "learned": "The estimates learned from all raters are used",
        "none": "There are no estimates",
    }[method]
    if check.choice == "base":
        return f"{source}, {typically}: learning from {rated} was not clearly better."
    if check.rated_textures:
        return f"{source}: nothing in the images predicts the {rated} yet."
    return f"{source}: learning needs {FEWEST_RATED} different images, and this has {rated}."
