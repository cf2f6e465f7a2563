"""What classifying gives back, the same in the terminal and over HTTP."""

from typing import Any

from pydantic import BaseModel

from texsense.errors import TexsenseError


class Prediction(BaseModel):
    label: str
    # Most likely first.
    probabilities: dict[str, float]


Outcome = Prediction | TexsenseError


def describe_outcome(file: str, outcome: Outcome) -> dict[str, Any]:
    if isinstance(outcome, TexsenseError):
        return {"file": file, "error": outcome.describe()}
    return {"file": file} | outcome.model_dump()
