"""Where the pages, migrations and recipes are: inside a wheel, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]

MIGRATIONS = _ROOT / "migrations"
RECIPES = _ROOT / "models"
STATIC = _ROOT / "static"
