from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class ImportOptions:
    """What a file doesn't say about itself. docs/ratings.md describes each."""

    group: str | None = None
    scale: str | None = None
    reverse: Sequence[str] = ()
    replace: bool = False
    create: bool = False
    collection: str | None = None
    study: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    ignore: Sequence[str] = ()
