"""Recipes as TOML files: the bundled ones, and a user's own."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ValidationError

from texsense.classifiers.method import Recipe, first_problem
from texsense.errors import BadInput
from texsense.runtime.resources import RECIPES

__all__ = [
    "DEFAULT_RECIPE",
    "FALLBACK_RECIPE",
    "Recipe",
    "RecipeSource",
    "RecipeSummary",
    "bundled_recipe",
    "list_recipes",
    "recipe_by_name_or_path",
    "recipe_source",
]

DEFAULT_RECIPE = "beitv2"
FALLBACK_RECIPE = "convnext"


class RecipeSummary(BaseModel):
    name: str
    description: str
    # None for a method that needs no weights.
    backbone: str | None
    # The kinds of its parts, in order.
    parts: list[str]
    default: bool


class RecipeSource(RecipeSummary):
    toml: str


def list_recipes() -> list[RecipeSummary]:
    return [_summary(bundled_recipe(name)) for name in _bundled_names()]


def recipe_source(name: str) -> RecipeSource:
    summary = _summary(bundled_recipe(name))
    return RecipeSource(**summary.model_dump(), toml=_bundled_file(name).read_text("utf-8"))


def bundled_recipe(name: str) -> Recipe:
    return _read(_bundled_file(name), name)


def recipe_by_name_or_path(text: str) -> Recipe:
    """For the command line only. A user's recipe keeps `.toml` in its name, unlike ours."""
    if text.lower().endswith(".toml"):
        return _read(Path(text).expanduser(), Path(text).name)
    return bundled_recipe(text)


def _summary(recipe: Recipe) -> RecipeSummary:
    parts = (*recipe.descriptors, recipe.encoder, *recipe.reducers, recipe.head)
    return RecipeSummary(
        name=recipe.name,
        description=recipe.description,
        backbone=recipe.backbone,
        parts=[part.kind for part in parts if part],
        default=recipe.name == DEFAULT_RECIPE,
    )


def _bundled_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.toml"))


def _bundled_file(name: str) -> Path:
    names = _bundled_names()
    if name not in names:
        raise BadInput(
            f"There is no recipe {name!r}.", field="recipe", mend=f"Use {', '.join(names)}."
        )
    return RECIPES / f"{name}.toml"


def _read(path: Path, name: str) -> Recipe:
    try:
        return Recipe.model_validate(tomllib.loads(path.read_text("utf-8-sig")) | {"name": name})
    except OSError as error:
        problem = f"{error.strerror}"
    except ValidationError as error:
        problem = first_problem(error)
    except ValueError as error:
        problem = f"it is not TOML in UTF-8 ({error})"
    raise BadInput(
        f"The recipe {path.name} can't be used: {problem}.",
        field="recipe",
        mend="docs/recipes.md shows what a recipe holds.",
    )
