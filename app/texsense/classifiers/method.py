"""A recipe's parts and its grid, and the rules for what fits together."""

import math
from itertools import product
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    JsonValue,
    SerializeAsAny,
    ValidationError,
    model_validator,
)

from texsense.features.kinds import AnyDescriptor, one_of
from texsense.features.network_part import NetworkDescriptor
from texsense.vision.heads.mlp import Mlp
from texsense.vision.parts import Encoder, Head, Reducer
from texsense.vision.registry import ENCODERS, HEADS, REDUCERS

MAX_CANDIDATES = 256

# Values by PART.setting, where PART is a role, such as head, or a kind, such as pca.
Choice = dict[str, JsonValue]

_ROLES = ("descriptor", "encoder", "reducer", "head")


def _listed(tables: Any) -> Any:
    return tables if isinstance(tables, list | tuple) else [tables]


def _dotted(grid: Any, prefix: str = "") -> Any:
    """TOML reads an unquoted head.c as a table within a table."""
    if not isinstance(grid, dict):
        return grid
    flat: dict[str, Any] = {}
    for key, value in grid.items():
        flat |= (
            _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat


class Recipe(BaseModel, frozen=True, extra="forbid", serialize_by_alias=True):
    name: str = Field(max_length=300)
    description: str = ""
    descriptors: Annotated[tuple[AnyDescriptor, ...], BeforeValidator(_listed)] = Field(
        alias="descriptor", min_length=1, max_length=8
    )
    encoder: Annotated[SerializeAsAny[Encoder], one_of(ENCODERS)] | None = None
    reducers: Annotated[
        tuple[Annotated[SerializeAsAny[Reducer], one_of(REDUCERS)], ...], BeforeValidator(_listed)
    ] = Field(default=(), alias="reducer", max_length=8)
    head: Annotated[SerializeAsAny[Head], one_of(HEADS, "mlp")] = Mlp()
    grid: Annotated[
        dict[str, Annotated[list[JsonValue], Field(min_length=1)]], BeforeValidator(_dotted)
    ] = Field(default_factory=dict)

    @property
    def networks(self) -> list[NetworkDescriptor]:
        return [part for part in self.descriptors if isinstance(part, NetworkDescriptor)]

    @property
    def backbone(self) -> str | None:
        return " + ".join(dict.fromkeys(network.backbone for network in self.networks)) or None

    @property
    def learner(self) -> NetworkDescriptor | None:
        """The network that is fine-tuned on each training set."""
        return next((network for network in self.networks if network.learns), None)

    def check_size(self, images: int) -> None:
        for part in *self.reducers, self.head:
            part.check_size(images)

    def candidates(self) -> list[tuple[Choice, Self]]:
        """Each combination of the grid, as a recipe with no grid. Later parts vary faster."""
        tables = self.model_dump(mode="json")
        keys = sorted(self.grid, key=lambda key: _find(tables, key)[0])
        rows = product(*(self.grid[key] for key in keys))
        choices = [dict(zip(keys, row, strict=True)) for row in rows]
        return [(choice, self._changed(choice, grid={})) for choice in choices]

    def middle_candidate(self) -> tuple[Choice, Self]:
        """For when no image can be held out to search the grid."""
        choice = {key: values[(len(values) - 1) // 2] for key, values in self.grid.items()}
        return choice, self._changed(choice, grid={})

    def with_settings(self, choice: Choice) -> Self:
        """What is set here leaves the grid. Raises ValueError for a setting that can't be."""
        tables = self.model_dump(mode="json")

        def place(key: str) -> tuple[int, str]:
            return _find(tables, key)[0], key.partition(".")[2]

        fixed = set(map(place, choice))
        grid = {key: values for key, values in self.grid.items() if place(key) not in fixed}
        return self._changed(choice, grid)

    def _changed(self, choice: Choice, grid: dict[str, list[JsonValue]]) -> Self:
        tables = self.model_dump(mode="json")
        for key, value in choice.items():
            _, table = _find(tables, key)
            *parents, setting = key.split(".")[1:]
            for parent in parents:
                if not isinstance(table.get(parent), dict):
                    table[parent] = {}
                table = table[parent]
            table[setting] = value
        return self.model_validate(tables | {"grid": grid})

    @model_validator(mode="after")
    def _check(self) -> Self:
        local = any(part.local for part in self.descriptors)
        if self.encoder and not (local and len(self.descriptors) == 1):
            raise ValueError("an encoder needs a single descriptor, of local features")
        if local and not self.encoder:
            raise ValueError("a descriptor of local features needs an [encoder]")
        if self.learner and len(self.descriptors) > 1:
            raise ValueError("a network that is fine-tuned must be the only descriptor")
        if math.prod(map(len, self.grid.values())) > MAX_CANDIDATES:
            raise ValueError(f"the grid has more than {MAX_CANDIDATES} combinations")
        try:
            candidates = self.candidates() if self.grid else []
        except ValidationError as error:
            raise ValueError(f"grid: {first_problem(error)}") from error
        if any(
            (each.backbone, bool(each.learner)) != (self.backbone, bool(self.learner))
            for _, each in candidates
        ):
            raise ValueError("a grid can't change the backbone, or whether it is fine-tuned")
        return self


def first_problem(error: ValidationError) -> str:
    first = error.errors()[0]
    place = ".".join(step for step in first["loc"] if isinstance(step, str))
    problem = first["msg"].removeprefix("Value error, ")
    return f"{place}: {problem}" if place else problem


def _find(tables: dict[str, Any], key: str) -> tuple[int, dict[str, Any]]:
    """The table that a key starts with, and its place in the order of the parts."""
    part, _, setting = key.partition(".")
    in_order = [(role, table) for role in _ROLES for table in _listed(tables[role]) if table]
    found = [
        (place, table)
        for place, (role, table) in enumerate(in_order)
        if part in (role, table["kind"])
    ]
    if len(found) != 1 or setting in ("", "kind"):
        kinds = ", ".join(table["kind"] for _, table in in_order)
        raise ValueError(f"{key[:80]} must be PART.setting, for exactly one part of {kinds}")
    return found[0]
