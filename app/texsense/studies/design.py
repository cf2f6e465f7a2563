"""What a researcher decides. The defaults are the protocol of the perceptual retrieval paper."""

import secrets
from collections.abc import Mapping
from typing import Annotated, Any, Literal
from urllib.parse import quote

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from texsense.catalog.browse import MAX_ID
from texsense.errors import BadInput
from texsense.estimates.prior import PRIOR_ATTRIBUTES

DEFAULT_STIMULI = 300
MOST_STIMULI = 1000
MOST_TRIALS = 10_000
PROLIFIC_COMPLETION = "https://app.prolific.com/submissions/complete?cc={code}"
# These change no trial, so they stay free once the design is frozen.
ALWAYS_FREE = frozenset(
    {"target_ratings", "abandon_minutes", "open_link"}
    | {"completion_code", "completion_url", "prolific"}
)
_MERGED_BY_KEY = ("texts", "wording", "group_labels", "examples")
_UNMISTAKABLE = "23456789abcdefghjkmnpqrstuvwxyz"

Question = Literal["age", "gender", "major", "vision"]
TextureId = Annotated[int, Field(ge=1, le=MAX_ID)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]
Text = Annotated[str, StringConstraints(max_length=20_000, pattern=r"^[^\x00]*$")]


def random_code(length: int) -> str:
    return "".join(secrets.choice(_UNMISTAKABLE) for _ in range(length))


class AttributeWording(BaseModel, extra="forbid"):
    name: Name | None = None
    low: Name | None = None
    high: Name | None = None
    definition: Text | None = None


class Design(BaseModel, extra="forbid"):
    collection: Name | None = Field(None, description="Default: the whole library.")
    stimuli: int | None = Field(
        None, ge=1, le=MOST_STIMULI, description=f"Default: up to {DEFAULT_STIMULI}, in whole sets."
    )
    texture_ids: list[TextureId] | None = Field(
        None, min_length=1, max_length=MOST_STIMULI, description="Instead of a diverse selection."
    )
    grey: bool = True
    size: int = Field(512, ge=32, le=1024, description="The side of a stimulus, in pixels.")
    set_size: int = Field(20, ge=1, le=MOST_STIMULI)
    sets_per_participant: int = Field(3, ge=1, le=MOST_STIMULI)
    attributes: list[Name] = Field(list(PRIOR_ATTRIBUTES), min_length=1, max_length=200)
    groups: list[Name] = Field(["art", "non-art"], min_length=1, max_length=20)
    target_ratings: int = Field(5, ge=1, le=1000, description="For each image and group.")
    repeats: int = Field(1, ge=0, le=20, description="Stimuli shown again at the end of a block.")
    practice_trials: int = Field(3, ge=0, le=20)
    examples_per_attribute: int = Field(3, ge=0, le=9)
    examples: dict[Name, Annotated[list[TextureId], Field(max_length=9)]] = Field(
        {}, description="Your own choice for an attribute: texture ids from low to high."
    )
    break_seconds: int = Field(5, ge=0, le=3600)
    abandon_minutes: float = Field(30, gt=0, le=100_000)
    seed: int = Field(default_factory=lambda: secrets.randbelow(MAX_ID), ge=0, le=MAX_ID)
    open_link: bool = True
    questions: list[Question] = Field(["age", "gender", "major", "vision"], max_length=4)
    min_screen_width: int = Field(0, ge=0, le=10_000)
    min_screen_height: int = Field(0, ge=0, le=10_000)
    size_mm: float | None = Field(None, ge=5, le=1000, description="Turns calibration on.")
    completion_code: Name = Field(default_factory=lambda: random_code(8).upper())
    completion_url: str | None = Field(None, pattern=r"^https://[!-~]+$", max_length=2000)
    prolific: bool = False
    language: str = Field("en", pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}$")
    direction: Literal["ltr", "rtl"] = "ltr"
    texts: dict[Name, Text] = {}
    wording: dict[Name, AttributeWording] = {}
    group_labels: dict[Name, Name] = {
        "art": "My field of study or work is art or design",
        "non-art": "I am in another field, or in none",
    }

    @property
    def return_url(self) -> str | None:
        template = self.completion_url or (PROLIFIC_COMPLETION if self.prolific else None)
        return template and template.replace("{code}", quote(self.completion_code, safe=""))


def parse_design(fields: Mapping[str, Any]) -> Design:
    try:
        return Design.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"])) or "design"
        raise BadInput(
            f"{field}: {problem['msg']}.",
            field=field,
            mend="`texsense studies defaults` shows every field of a design.",
        ) from error


def changed_design(design: Design, changes: Mapping[str, Any]) -> Design:
    """Texts, wording, labels and examples merge at every depth, and None removes an entry."""
    fields = design.model_dump()
    merged = {name: _merged(fields[name], changes.get(name, {})) for name in _MERGED_BY_KEY}
    return parse_design(fields | dict(changes) | merged)


def _merged(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    changed = {key: _merged(old.get(key), value) for key, value in new.items()}
    return {key: value for key, value in (old | changed).items() if value is not None}


def differences(before: Design, after: Design) -> set[str]:
    return {name for name, value in before if value != getattr(after, name)}
