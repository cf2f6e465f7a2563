"""What classifying gives back, the same in the terminal and over HTTP."""

from typing import Any

from pydantic import BaseModel, Field

from texsense.errors import TexsenseError


class Prediction(BaseModel):
    label: str = Field(examples=["wood"])
    probabilities: dict[str, float] = Field(
        description="Most likely first.", examples=[{"wood": 0.93, "stone": 0.07}]
    )
    unfamiliar: bool = Field(
        default=False, description="The image is unlike those that the model was trained on."
    )


Outcome = Prediction | TexsenseError


def describe_outcome(file: str, outcome: Outcome) -> dict[str, Any]:
    if isinstance(outcome, TexsenseError):
        return {"file": file, "error": outcome.describe()}
    return {"file": file} | outcome.model_dump()
