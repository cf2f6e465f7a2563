"""What is asked of a study's results, and the answers. Light enough for routes to import."""

import json
from datetime import datetime
from importlib.resources import files
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from texsense.ratings.attributes import Attribute
from texsense.ratings.groups import Group
from texsense.ratings.statistics.records import AttributeAgreement, Correlation, Difference

FigureKind = Literal["agreement", "differences", "correlations"]


def _add_example(schema: dict[str, Any], model: type[BaseModel]) -> None:
    """For the API's description. They are the results of a small dry run."""
    examples = json.loads(files(__package__).joinpath("examples.json").read_bytes())
    schema["examples"] = [examples[model.__name__]]


class Selection(NamedTuple):
    """With no study or snapshot, it is the whole library."""

    study: str | None = None
    # A key, `all`, or `simulated` for the simulated groups together.
    group: str | None = None
    snapshot: str | None = None


class Protocol(BaseModel):
    """How a study that ran in Texsense was designed."""

    kind: str
    design: dict[str, Any]
    display_notes: str
    # The words of the background questions' choices, by question and key.
    choices: dict[str, dict[str, str]]
    stimuli: int
    sets: int
    # What was shown, which a small collection makes less than the design asks for.
    practice_trials: int
    attributes_with_examples: int


class Description(BaseModel):
    """All that results depend on, apart from the answers."""

    study: str | None
    attributes: list[Attribute]
    groups: list[Group]
    # The attributes that have published means, by group.
    published: dict[str, list[str]]
    protocol: Protocol | None
    seed: int
    version: str


class Snapshot(BaseModel, json_schema_extra=_add_example):
    id: int
    name: str
    study: str
    created_at: datetime
    raters: int
    answers: int
    withdrawn_raters: int = Field(description="Purged since, so results differ from the first.")
    purged_at: datetime | None


class Scope(BaseModel):
    study: str | None
    snapshot: Snapshot | None
    group: str
    simulated: bool = Field(description="The raters are not people.")
    raters: int
    excluded_raters: int
    textures: int
    answers: int
    notes: list[str]


class DescribedAgreement(AttributeAgreement):
    name: str
    low: str
    high: str


class Agreement(Scope, json_schema_extra=_add_example):
    seed: int
    attributes: dict[str, DescribedAgreement]


class Differences(Scope, json_schema_extra=_add_example):
    groups: list[Group]
    attributes: list[Attribute]
    items: list[Difference]


class Correlations(Scope, json_schema_extra=_add_example):
    attributes: list[Attribute]
    items: list[Correlation]


class RatedStudy(BaseModel, json_schema_extra=_add_example):
    name: str
    groups: list[Group]
    raters: int
