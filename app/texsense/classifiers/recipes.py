"""A recipe is a method in a TOML file: a descriptor, and a head to fit on its features."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ValidationError

from texsense.errors import BadInput
from texsense.features.networks import RecipeNetwork
from texsense.runtime.resources import RECIPES
from texsense.vision.heads import MlpSettings

DEFAULT_RECIPE = "beitv2"
FALLBACK_RECIPE = "convnext"


class Recipe(BaseModel, frozen=True, extra="forbid"):
    name: str
    description: str = ""
    descriptor: RecipeNetwork
    head: MlpSettings = MlpSettings()


class RecipeSummary(BaseModel):
    name: str
    description: str
    backbone: str
    default: bool


def list_recipes() -> list[RecipeSummary]:
    return [
        RecipeSummary(
            name=recipe.name,
            description=recipe.description,
            backbone=recipe.descriptor.backbone,
            default=recipe.name == DEFAULT_RECIPE,
        )
        for recipe in map(bundled_recipe, _bundled_names())
    ]


def bundled_recipe(name: str) -> Recipe:
    names = _bundled_names()
    if name not in names:
        raise BadInput(
            f"There is no recipe {name!r}.", field="recipe", mend=f"Use {', '.join(names)}."
        )
    return _read(RECIPES / f"{name}.toml", name)


def recipe_by_name_or_path(text: str) -> Recipe:
    """For the command line only. A user's recipe keeps `.toml` in its name, unlike ours."""
    if text.lower().endswith(".toml"):
        return _read(Path(text).expanduser(), Path(text).name)
    return bundled_recipe(text)


def _bundled_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.toml"))


def _read(path: Path, name: str) -> Recipe:
    try:
        return Recipe.model_validate(tomllib.loads(path.read_text("utf-8-sig")) | {"name": name})
    except OSError as error:
        problem = f"{error.strerror}"
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except ValueError as error:
        problem = f"it is not TOML in UTF-8 ({error})"
    raise BadInput(
        f"The recipe {path.name} can't be used: {problem}.",
        field="recipe",
        mend="docs/classification.md shows what a recipe holds.",
    )
