"""Every kind of descriptor, and how a table of settings finds the part that it names."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from texsense.features.networks import FeatureMap, PatchFeatures, RecipeNetwork
from texsense.vision.parts import Descriptor, Part
from texsense.vision.registry import IMAGE_DESCRIPTORS

DESCRIPTORS: list[type[Descriptor]] = [
    RecipeNetwork,
    FeatureMap,
    PatchFeatures,
    *IMAGE_DESCRIPTORS,
]


def kind_of(part: type[Part]) -> str:
    return str(part.model_fields["kind"].default)


def description_of(part: type[Part]) -> str:
    return (part.__doc__ or "").strip().partition("\n")[0]


def one_of(parts: Sequence[type[Part]], default: str | None = None) -> BeforeValidator:
    def build(table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        kind = table.get("kind", default)
        for part in parts:
            if kind_of(part) == kind:
                return part.model_validate(table)
        raise ValueError(f"its kind must be one of {', '.join(map(kind_of, parts))}")

    return BeforeValidator(build)


AnyDescriptor = Annotated[SerializeAsAny[Descriptor], one_of(DESCRIPTORS, "backbone")]
