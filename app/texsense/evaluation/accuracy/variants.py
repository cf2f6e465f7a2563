"""One recipe under several settings, for ablations."""

import json
import math
import tomllib
from collections.abc import Mapping, Sequence
from itertools import product

from pydantic import JsonValue, ValidationError

from texsense.classifiers.method import Recipe, first_problem
from texsense.errors import BadInput
from texsense.ratings.wording import quoted

MAX_RECIPES = 100

Settings = Mapping[str, Sequence[JsonValue]]

_EXAMPLE = "Write it like head.hidden=32,64 or descriptor.layers=[11],[2,5,8,11]."


def parse_settings(texts: Sequence[str]) -> dict[str, list[JsonValue]]:
    """Values are TOML, though words need no quotation marks."""
    settings: dict[str, list[JsonValue]] = {}
    for text in texts:
        key, _, written = text.partition("=")
        try:
            values = tomllib.loads(f"values = [{written}]")["values"]
        except tomllib.TOMLDecodeError:
            values = [word.strip() for word in written.split(",")]
        if not values:
            raise BadInput(f"{quoted(text)} gives no value.", field="settings", mend=_EXAMPLE)
        settings.setdefault(key.strip(), []).extend(values)
    return settings


def variants_of(recipes: Sequence[Recipe], settings: Settings) -> list[Recipe]:
    """Each recipe under each combination of the settings, named after both."""
    if (count := len(recipes) * math.prod(map(len, settings.values()))) > MAX_RECIPES:
        raise BadInput(
            f"That makes {count:,} recipes, and one benchmark takes {MAX_RECIPES}.",
            field="settings" if settings else "recipes",
            mend="Run them in several benchmarks. One seed gives each the same splits.",
        )
    choices = [dict(zip(settings, row, strict=True)) for row in product(*settings.values())]
    found: dict[str, Recipe] = {}
    for recipe, choice in product(recipes, choices):
        varied = _varied(recipe, choice)
        if found.setdefault(varied.name, varied) != varied:
            raise BadInput(
                f"Two recipes are called {quoted(varied.name)}.",
                field="recipes",
                mend="Rename one of their files.",
            )
    return list(found.values())


def _varied(recipe: Recipe, choice: dict[str, JsonValue]) -> Recipe:
    shown = [
        f"{key}={json.dumps(choice[key], separators=(',', ':'), default=str)}" for key in choice
    ]
    name = " ".join([recipe.name, *shown]).replace('"', "")[:300]
    try:
        return recipe.with_settings(choice).model_copy(update={"name": name})
    except ValueError as error:
        problem = first_problem(error) if isinstance(error, ValidationError) else error
        raise BadInput(
            f"{name} can't be used: {problem}.",
            field="settings",
            mend=f"{_EXAMPLE} docs/recipes.md lists the settings.",
        ) from error
