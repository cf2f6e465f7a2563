"""What a participant's page sends, and the rows that an answer becomes."""

import time
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from texsense.ratings.attributes import HIGHEST, LOWEST
from texsense.studies.participants import Participant
from texsense.studies.trials import Trial

_LONGEST_MS = 2**31 - 1

ClientId = Annotated[str, Field(pattern=r"^[\w-]{8,64}$")]


class Answer(BaseModel, extra="forbid"):
    id: ClientId
    trial: int = Field(ge=0)
    value: int = Field(ge=0, le=9, strict=True)
    response_ms: float | None = Field(None, ge=0, allow_inf_nan=False)
    shown_px: float | None = Field(None, ge=0, le=100_000)
    input: Literal["key", "mouse", "touch"] | None = None
    interrupted: bool = False


class Undo(BaseModel, extra="forbid"):
    undo: ClientId


def answer_row(person: Participant, trial: Trial, answer: Answer) -> dict[str, Any]:
    row = answer.model_dump(exclude={"id"}) | trial._asdict()
    if answer.response_ms is not None:
        row["response_ms"] = min(round(answer.response_ms), _LONGEST_MS)
    return row | {
        "participant_id": person.id,
        "client_id": answer.id,
        "answered_at": time.time(),
        "undone": False,
    }


def rating_key(person: Participant, trial: Trial, texture_id: int) -> dict[str, Any]:
    return {
        "study_id": person.study_id,
        "group_key": person.group_key,
        "rater": person.rater,
        "texture_id": texture_id,
        "attribute_key": trial.attribute_key,
        "repeat": trial.repeat,
    }


def rating_row(person: Participant, trial: Trial, texture_id: int, value: int) -> dict[str, Any]:
    scale = {"scale_min": LOWEST, "scale_max": HIGHEST, "reversed": False}
    return (
        rating_key(person, trial, texture_id) | scale | {"votes": 1, "raw": value, "value": value}
    )
