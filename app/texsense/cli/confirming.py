"""Asks on a terminal before a deletion that was refused for want of confirmation."""

import sys
from collections.abc import Callable

import typer

from texsense.errors import Conflict


def confirmed[T](delete: Callable[[bool], T], yes: bool, action: str = "go ahead") -> T:
    try:
        return delete(yes)
    except Conflict as refusal:
        if not sys.stdin.isatty():
            refusal.mend = f"Add --yes to {action}."
            raise
        typer.confirm(f"{refusal.cause} {action.capitalize()}?", abort=True, err=True)
        return delete(True)
