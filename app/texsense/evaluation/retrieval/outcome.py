"""An evaluation as users see it. Every figure is a share, from 0 to 1."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field, computed_field

from texsense.errors import BadInput
from texsense.evaluation.retrieval.options import Options
from texsense.ratings.wording import counted

_NAMES = {
    "perceptual": "Perceptual library",
    "estimates": "Estimates alone",
    "glcm": "GLCM",
    "lbp": "LBP",
    "hog": "HOG",
    "vgg16": "VGG16",
    "resnet50": "ResNet50",
    "chance": "Chance",
}


def method_name(key: str) -> str:
    return _NAMES.get(key, key)


class Figures(BaseModel):
    pap: dict[int, float | None] = Field(description="By K. Null where no hit was judged.")
    interval: dict[int, tuple[float, float] | None] = Field(
        description="95%, from a bootstrap over the queries. Null with fewer than two."
    )


class MethodResult(Figures):
    name: str
    parameters: str
    missing: dict[int, int] = Field(description="Hits with no verdict, which count neither way.")
    behind_perceptual: Figures | None = Field(description="The paired difference.")
    attributes: dict[str, Figures]


class Spread(BaseModel):
    least: int
    median: float
    most: int

    def __str__(self) -> str:
        return str(self.least) if self.least == self.most else f"{self.least} to {self.most}"


class GroupResult(BaseModel):
    group: str
    group_name: str
    simulated: bool = False
    textures: int | None = None
    queries: int
    raters: int | None = Field(None, description="Null where there are only published means.")
    raters_per_texture: Spread | None = None
    attributes: dict[str, str] = Field(description="Each one's name, with its poles.")
    stimuli: str | None = Field(None, description="What the baselines saw.")
    grey: bool = False
    notes: list[str] = []
    methods: dict[str, MethodResult] = {}
    halved: dict[str, MethodResult] = Field(
        {},
        description="Held-out: every method again, among only the half of the textures that "
        "`estimates` searches.",
    )
    unavailable: dict[str, str] = Field({}, description="Why a method has no row.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def overview(self) -> str:
        parts = [f"{self.queries:,} {'query' if self.queries == 1 else 'queries'}"]
        if self.textures:
            parts[0] += f" among {self.textures:,} textures"
        if self.raters:
            parts.append(counted(self.raters, "simulated rater" if self.simulated else "rater"))
        if self.raters_per_texture:
            parts.append(f"{self.raters_per_texture} for each texture")
        return f"{', '.join(parts)}."


class Judging(BaseModel):
    study_id: int | None = None
    study: str | None = None
    link: str | None = Field(None, description="The path that observers open.")
    hits: int
    decided: int
    tied: int
    judges_per_hit: Spread | None


class Evaluation(GroupResult):
    """The first group's result, with the others' under `compared`."""

    id: int = 0
    title: str = ""
    created_at: datetime | None = None
    judged_by: Literal["held-out", "people", "table"]
    k: list[int]
    options: Options | None = None
    protocol: str = Field(description="How the figures came about, and how to read them.")
    judging: Judging | None = None
    compared: list[GroupResult] = []

    @property
    def groups(self) -> list[GroupResult]:
        return [self, *self.compared]

    def get_group(self, key: str | None) -> GroupResult:
        """The first, for None."""
        groups = {group.group: group for group in self.groups}
        if key is not None and key not in groups:
            raise BadInput(
                f"This evaluation has no group {key!r}.",
                field="group",
                mend=f"Use one of {', '.join(groups)}.",
            )
        return groups[key or self.group]


class Asked(BaseModel):
    """What people judge a query's hits on."""

    attribute: str
    value: float
    question: str


class Query(BaseModel):
    group: str
    number: int
    target: int
    asked: Asked | None = None
    hits: dict[str, list[int]]
    # For each hit, the share of the judged attributes on which it meets the query.
    met: dict[str, list[float | None]] = {}


class Record(BaseModel):
    """What is stored. People's verdicts are not, as they go on arriving."""

    evaluation: Evaluation
    queries: list[Query] = []
    # By texture id, so that a deleted texture is still named.
    names: dict[int, str] = {}
    parameters: dict[str, dict[str, str]] = {}
    # The hits that people judge, as query number and texture id, in the order of the study.
    pool: list[tuple[int, int]] = []
    study_id: int | None = None

    @property
    def asked(self) -> dict[int, Asked]:
        """By query number, which means the same in every group."""
        return {query.number: query.asked for query in self.queries if query.asked}
