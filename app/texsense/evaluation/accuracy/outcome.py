"""What a benchmark found."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from texsense.evaluation.accuracy.options import Options


class ClassFigures(BaseModel):
    tested: int = Field(description="An image counts each time that it is tested.")
    recall: float | None
    precision: float | None
    f1: float | None


class ConfusedPair(BaseModel):
    label: str
    predicted: str
    count: int
    share: float = Field(description="Of the times that `label` was tested.")
    files: list[str] = Field(description="The most confident of these mistakes.")
    predicted_files: list[str] = Field(description="Images that do belong to `predicted`.")


class ConfidenceBin(BaseModel):
    confidence: float
    accuracy: float
    count: int


class RecipeResult(BaseModel):
    recipe: str
    accuracy: float = Field(description="The mean over the splits.", examples=[0.93])
    accuracy_sd: float | None = Field(description="Their standard deviation; null for one split.")
    split_accuracies: list[float]
    balanced_accuracy: float = Field(description="The mean of the classes' recalls.")
    macro_f1: float
    calibration_error: float = Field(description="Expected calibration error, in 10 bins.")
    reliability: list[ConfidenceBin]
    images_per_second: float = Field(description="From file to label, without the feature cache.")
    fit_seconds: float = Field(description="For one split, given its features.")
    per_class: dict[str, ClassFigures]
    confusion: list[list[int]] = Field(description="True class by predicted, as in `classes`.")
    confused_pairs: list[ConfusedPair]
    chosen: list[dict[str, Any]] = Field(description="What each split's grid search settled on.")
    method: dict[str, Any]


class Comparison(BaseModel):
    first: str
    second: str
    difference: float = Field(description="The first's accuracy less the second's.")
    pairs: int
    p_value: float = Field(description="Wilcoxon's signed-rank test, two-sided.")
    adjusted_p_value: float = Field(description="Allowing for many tests and for repeated folds.")
    verdict: Literal["first", "second", "unclear", "too few folds"]
    summary: str


class SplitSize(BaseModel):
    train: int
    test: int


class LeftOut(BaseModel):
    file: str
    reason: str


class Outcome(BaseModel):
    title: str
    recipe: str = Field(description="The first recipe, which `accuracy` is of.")
    accuracy: float = Field(examples=[0.93])
    accuracy_sd: float | None
    protocol: str = Field(examples=["folds"])
    description: str = Field(examples=["Stratified 5-fold cross-validation."])
    images: int
    images_available: int = Field(description="More than `images` when a subset was used.")
    units: int = Field(description="Samples and sets of copies, which no split parts.")
    classes: list[str]
    splits: list[SplitSize]
    options: Options
    machine: str
    notes: list[str]
    results: list[RecipeResult]
    comparisons: list[Comparison]
    skipped: list[LeftOut]


class Benchmark(Outcome):
    id: int
    created_at: datetime
    # Small JPEGs in base64 by file, so that the report outlives the images.
    pictures: dict[str, str] = Field(default_factory=dict, exclude=True)
