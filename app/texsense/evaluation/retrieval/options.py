"""What an evaluation is asked to do."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from texsense.errors import BadInput
from texsense.ratings.groups import ALL

PERCEPTUAL, ESTIMATES, CHANCE = "perceptual", "estimates", "chance"
DEFAULT_METHODS = (ESTIMATES, "glcm", "lbp", "hog", "vgg16", "resnet50")
MAX_K = 100

Ks = Annotated[
    list[Annotated[int, Field(ge=1, le=MAX_K)]],
    Field(min_length=1, max_length=10),
    AfterValidator(lambda ks: sorted(set(ks))),
]
Look = Literal["auto", "original", "grey"]


class Options(BaseModel, extra="forbid", json_schema_extra={"examples": [{"group": "art"}]}):
    group: str = ALL
    compare: list[str] = Field([], max_length=7, description="More groups to evaluate beside it.")
    judged_by: Literal["held-out", "people"] = "held-out"
    k: Ks = [3, 5]
    methods: list[str] = Field(
        list(DEFAULT_METHODS),
        max_length=20,
        description="`estimates`, or any descriptor. `perceptual` and `chance` are always there.",
    )
    study: str | None = Field(None, description="Only this study's or import's ratings.")
    collection: str | None = None
    attributes: list[str] = Field([], max_length=200, description="Default: the rated ones.")
    stimuli: Look | dict[str, Look] = Field(
        "auto",
        description="What the baselines see, for all groups or by group. `auto` is a study's own "
        "stimuli, and the originals for imported ratings.",
    )
    stimulus_size: int = Field(512, ge=64, le=1024, description="In pixels, for `grey`.")
    seed: int = Field(0, ge=0, lt=2**32)
    tolerance: float = Field(
        1, ge=0, allow_inf_nan=False, description="Held-out: in points of the answers' own scale."
    )
    splits: int = Field(10, ge=1, le=200, description="Held-out: how often raters are split.")
    queries: int = Field(1, ge=1, le=20, description="People: queries for each attribute.")
    observers: int = Field(5, ge=1, le=50, description="People: how many judge each hit.")

    @property
    def groups(self) -> list[str]:
        return [self.group, *self.compare]

    def look_for(self, group: str) -> Look:
        return self.stimuli.get(group, "auto") if isinstance(self.stimuli, dict) else self.stimuli


def parse_options(fields: Mapping[str, Any]) -> Options:
    """A field that is None keeps its default."""
    try:
        return Options.model_validate({k: v for k, v in fields.items() if v is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        field = str(problem["loc"][0])
        raise BadInput(
            f"{field}: {problem['msg']}.", field=field, mend="--help describes each option."
        ) from error
