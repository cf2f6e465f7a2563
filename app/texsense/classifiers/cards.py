"""What is known about a trained model. Nothing here names a path, so it is safe to publish."""

from datetime import datetime

from pydantic import BaseModel

from texsense.classifiers.recipes import Recipe


class Weights(BaseModel):
    sha256: str
    # False for the model hub's.
    local: bool
    licence: str | None


class Provenance(BaseModel):
    recipe: str
    backbone: str
    classes: list[str]
    images: int
    images_by_class: dict[str, int]
    created_at: datetime
    notes: list[str]
    weights: Weights
    # The whole recipe, so that editing its file later changes no trained model.
    method: Recipe
    seed: int


class Identity(BaseModel):
    name: str
    version: int


class Card(Provenance, Identity):
    served: bool


class Signature(Identity):
    """Names the model in each of its answers."""

    recipe: str
    backbone: str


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
