"""Counts and lists inside messages."""

from collections.abc import Collection
from itertools import islice

SHOWN = 5


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Collection[object], *, between: str = ", ", shown: int = SHOWN) -> str:
    rest = f"{between}and {len(items) - shown:,} more" if len(items) > shown else ""
    return between.join(map(str, islice(items, shown))) + rest


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= 120 else f"{cell[:120]}...")
