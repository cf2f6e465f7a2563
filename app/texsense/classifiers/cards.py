"""What is known about a trained model. Nothing here names a path, so it is safe to publish."""

from pydantic import AwareDatetime, BaseModel, Field

from texsense.classifiers.method import Choice, Recipe


class Weights(BaseModel):
    backbone: str
    sha256: str
    # False for the model hub's.
    local: bool
    fine_tuned: bool = False
    licence: str | None


class Validation(BaseModel, allow_inf_nan=False):
    """Measured on held-out folds that keep each sample and its duplicates on one side."""

    accuracy: float = Field(ge=0, le=1, examples=[0.92])
    # Without the classes that are a single sample, which can't be held out.
    by_class: dict[str, float]
    folds: int
    images: int


class Provenance(BaseModel):
    recipe: str
    backbone: str | None
    classes: list[str] = Field(min_length=2)
    images: int
    # Independent ones: images of one physical sample, and near-duplicates, count once.
    samples: int
    images_by_class: dict[str, int]
    validation: Validation | None
    created_at: AwareDatetime
    notes: list[str]
    weights: list[Weights]
    # The whole recipe, so that editing its file later changes no trained model.
    method: Recipe
    # What validation picked from the recipe's grid, which `method` has filled in.
    chosen: Choice
    seed: int


class Identity(BaseModel):
    name: str
    version: int


class Card(Provenance, Identity):
    served: bool


class Signature(Identity):
    """Names the model in each of its answers."""

    recipe: str
    backbone: str | None


class Model(BaseModel):
    id: str
    weights_key: str | None
    files: list[str]
    card: Card

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def signature(self) -> Signature:
        return Signature.model_validate(self.card, from_attributes=True)
