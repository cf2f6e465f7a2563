"""What a search asks for, and how it is read from KEY=VALUE pairs."""

import difflib
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StrictFloat, ValidationError

from texsense.errors import BadInput
from texsense.ratings.attributes import HIGHEST, LOWEST, RESERVED_KEYS, Attribute, key_for
from texsense.ratings.groups import ALL

MAX_RESULTS = 10_000
MAX_WEIGHT = 1e6
WEIGHT_PREFIX = "weight."

_Text = Annotated[str, Field(pattern="^[^\\x00]*$", max_length=1000)]
_LISTS = {"collection", "label", "id"}


class Query(BaseModel, extra="forbid", frozen=True):
    values: dict[_Text, StrictFloat | _Text] = Field(
        default={}, description="By attribute: a number from 1 to 9, or a pole's word."
    )
    weights: dict[_Text, Annotated[float, Field(ge=0, le=MAX_WEIGHT, allow_inf_nan=False)]] = {}
    group: _Text = ALL
    source: Literal["any", "rated"] = "any"
    study: _Text | None = Field(default=None, description="Use this study's ratings alone.")
    collection: list[_Text] = Field(default=[], max_length=1000)
    label: list[_Text] = Field(default=[], max_length=1000)
    id: list[Annotated[int, Field(ge=0, lt=2**31)]] = Field(default=[], max_length=MAX_RESULTS)
    k: int = Field(default=20, ge=1, le=MAX_RESULTS)
    offset: int = Field(default=0, ge=0, lt=2**31)


def parse_query(pairs: Iterable[tuple[str, Any]]) -> Query:
    """A name that is no option is taken as an attribute, which the search itself checks."""
    fields: dict[str, Any] = {"values": {}, "weights": {}}
    for name, value in pairs:
        if name in _LISTS:
            fields.setdefault(name, []).append(value)
            continue
        if name.startswith(WEIGHT_PREFIX):
            place, key = fields["weights"], name.removeprefix(WEIGHT_PREFIX)
        else:
            is_option = name in RESERVED_KEYS and name in Query.model_fields
            place, key = fields if is_option else fields["values"], name
        if key in place:
            raise _given_twice(name)
        place[key] = value
    try:
        return Query(**fields)
    except ValidationError as error:
        problem = error.errors()[0]
        option, *inner = map(str, problem["loc"])
        field = {"weights": WEIGHT_PREFIX, "values": ""}.get(option)
        field = option if field is None else field + inner[0]
        raise BadInput(f"{field}: {problem['msg']}.", field=field, mend="Correct it.") from None


def resolve_targets(
    query: Query, attributes: Sequence[Attribute]
) -> tuple[dict[str, float], dict[str, float]]:
    """The wanted value and the weight of each named attribute, in the attributes' own order."""
    known = {attribute.key: attribute for attribute in attributes}
    given, weights = _by_key(query.values, known, ""), _by_key(query.weights, known, WEIGHT_PREFIX)
    targets = {key: _number(known[key], given[key]) for key in known if key in given}
    return targets, {key: weights.get(key, 1.0) for key in targets}


def _by_key(given: dict[str, Any], known: dict[str, Attribute], prefix: str) -> dict[str, Any]:
    by_key = {}
    for name, value in given.items():
        key = name if name in known else key_for(name)
        if key not in known:
            options = [] if prefix else sorted(RESERVED_KEYS & Query.model_fields.keys())
            close = difflib.get_close_matches(key, [*known, *options], n=1)
            raise BadInput(
                f"There is no attribute or option {prefix + name!r}.",
                field=prefix + name,
                mend=f"Did you mean {prefix}{close[0]}?"
                if close
                else f"The attributes are {', '.join(known)}.",
            )
        if key in by_key:
            raise _given_twice(prefix + key)
        by_key[key] = value
    return by_key


def _number(attribute: Attribute, given: float | str) -> float:
    try:
        value: float | None = float(given)
    except ValueError:
        value = attribute.value_of_pole(str(given))
    if value is None or not LOWEST <= value <= HIGHEST:
        raise BadInput(
            f"{given!r} is not on the scale of {attribute.key}.",
            field=attribute.key,
            mend=f"Give a number from 1 ({attribute.low}) to 9 ({attribute.high}), "
            "or one of those words.",
        )
    return value


def _given_twice(name: str) -> BadInput:
    return BadInput(f"{name} is given twice.", field=name, mend="Give it once.")
