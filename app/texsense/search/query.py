"""What a search asks for, and how it is read from KEY=VALUE pairs."""

import difflib
import math
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StrictFloat, ValidationError

from texsense.errors import BadInput
from texsense.ratings.attributes import HIGHEST, LOWEST, RESERVED_KEYS, Attribute, key_for
from texsense.ratings.groups import ALL
from texsense.search.vocabulary import COLOURS
from texsense.vision.colour import COLOUR_NAMES

MAX_RESULTS = 10_000
MAX_WEIGHT = 1e6
# The fields of a Query that go by attribute, and how their pairs begin.
PREFIXES = {"weights": "weight.", "min": "min.", "max": "max.", "start": "start.", "values": ""}

_Text = Annotated[str, Field(pattern="^[^\\x00]*$", max_length=1000)]
_Id = Annotated[int, Field(ge=0, lt=2**31)]
_Points = dict[_Text, StrictFloat | _Text]
_Weight = Annotated[float, Field(ge=0, le=MAX_WEIGHT, allow_inf_nan=False)]
_LISTS = {"collection", "label", "id", "colour"}


class Query(BaseModel, extra="forbid", frozen=True):
    values: _Points = Field(
        default_factory=dict,
        description="By attribute's key: a number from 1 to 9, or a pole's word.",
    )
    weights: dict[_Text, _Weight] = Field(
        default_factory=dict, description="How much an attribute counts. The default is 1."
    )
    words: _Text = Field(
        default="", description="Sets values, as in 'fine, very regular'. See /vocabulary."
    )
    like: _Id | None = Field(
        default=None, description="Start from this texture's values, and leave it out."
    )
    start: _Points = Field(
        default_factory=dict, description="Values that words such as 'more regular' go on from."
    )
    min: _Points = Field(
        default_factory=dict, description="Only textures with at least this value."
    )
    max: _Points = Field(default_factory=dict, description="Only textures with at most this value.")
    colour: list[_Text] = Field(
        default_factory=list,
        max_length=100,
        description="Only textures where one of these dominates.",
    )
    group: _Text = Field(default=ALL, description="Whose ratings count. See /groups.")
    source: Literal["any", "rated"] = Field(
        default="any", description="With 'rated', estimates are left out."
    )
    study: _Text | None = Field(default=None, description="Use this study's ratings alone.")
    collection: list[_Text] = Field(
        default_factory=list, max_length=1000, description="Only textures in these collections."
    )
    label: list[_Text] = Field(
        default_factory=list, max_length=1000, description="Only these labels, given or predicted."
    )
    id: list[_Id] = Field(
        default_factory=list, max_length=MAX_RESULTS, description="Only these textures."
    )
    k: int = Field(default=20, ge=1, le=MAX_RESULTS, description="How many results to give.")
    offset: int = Field(default=0, ge=0, lt=2**31, description="How many to pass over first.")

    @property
    def uses_estimates(self) -> bool:
        return self.source == "any" and self.study is None


_OPTIONS = sorted(RESERVED_KEYS & Query.model_fields.keys())


def parse_query(pairs: Iterable[tuple[str, Any]]) -> Query:
    """A name that is no option is taken as an attribute, which the search itself checks."""
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in _LISTS:
            fields.setdefault(name, []).append(value)
            continue
        place, key = fields, name
        if name not in _OPTIONS:
            option = next(option for option in PREFIXES if name.startswith(PREFIXES[option]))
            place, key = fields.setdefault(option, {}), name.removeprefix(PREFIXES[option])
        if key in place:
            raise _given_twice(name)
        place[key] = value
    try:
        return Query(**fields)
    except ValidationError as error:
        problem = error.errors()[0]
        option, *inner = map(str, problem["loc"])
        field = PREFIXES[option] + inner[0] if option in PREFIXES else option
        raise BadInput(f"{field}: {problem['msg']}.", field=field, mend="Correct it.") from None


def resolve_values(query: Query, attributes: Sequence[Attribute]) -> dict[str, float]:
    return _points(query.values, attributes, PREFIXES["values"])


def resolve_start(query: Query, attributes: Sequence[Attribute]) -> dict[str, float]:
    return _points(query.start, attributes, PREFIXES["start"])


def resolve_weights(query: Query, attributes: Sequence[Attribute]) -> dict[str, float]:
    return _by_key(query.weights, {each.key: each for each in attributes}, PREFIXES["weights"])


def resolve_ranges(query: Query, attributes: Sequence[Attribute]) -> dict[str, tuple[float, float]]:
    lows = _points(query.min, attributes, PREFIXES["min"])
    highs = _points(query.max, attributes, PREFIXES["max"])
    ranges = {key: (lows.get(key, -math.inf), highs.get(key, math.inf)) for key in lows | highs}
    for key, (low, high) in ranges.items():
        if low > high:
            raise BadInput(
                f"min.{key} is above max.{key}.", field=f"min.{key}", mend="Swap the two."
            )
    return ranges


def resolve_colours(query: Query) -> list[int]:
    """Places in COLOUR_NAMES. The vocabulary's other words for a colour, such as gray, count."""
    for word in query.colour:
        if word.lower() not in COLOURS:
            raise BadInput(
                f"There is no colour {word!r}.",
                field="colour",
                mend=f"Use one of {', '.join(COLOUR_NAMES)}.",
            )
    return [COLOUR_NAMES.index(COLOURS[word.lower()]) for word in query.colour]


def _points(given: _Points, attributes: Sequence[Attribute], prefix: str) -> dict[str, float]:
    known = {attribute.key: attribute for attribute in attributes}
    by_key = _by_key(given, known, prefix)
    return {key: _number(known[key], value, prefix) for key, value in by_key.items()}


def _by_key(given: dict[str, Any], known: dict[str, Attribute], prefix: str) -> dict[str, Any]:
    by_key = {}
    for name, value in given.items():
        key = name if name in known else key_for(name)
        if key not in known:
            options = [] if prefix else _OPTIONS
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


def _number(attribute: Attribute, given: float | str, prefix: str) -> float:
    try:
        value: float | None = float(given)
    except ValueError:
        value = attribute.value_of_pole(str(given))
    if value is None or not LOWEST <= value <= HIGHEST:
        raise BadInput(
            f"{given!r} is not on the scale of {attribute.key}.",
            field=prefix + attribute.key,
            mend=f"Give a number from 1 ({attribute.low}) to 9 ({attribute.high}), "
            "or one of those words.",
        )
    return value


def _given_twice(name: str) -> BadInput:
    return BadInput(f"{name} is given twice.", field=name, mend="Give it once.")
