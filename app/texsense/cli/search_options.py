"""The options that the searching commands share, and the query that they make."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from texsense.cli.jobs import await_estimates
from texsense.cli.library import open_library
from texsense.errors import BadInput
lazy from texsense.runtime.library import Library
lazy from texsense.search.query import Query, parse_query

Group = Annotated[str | None, typer.Option(help="Whose ratings count. Default: all.")]
Count = Annotated[int | None, typer.Option("-k", help="How many results. Default: 20.")]
Offset = Annotated[int | None, typer.Option(help="How many to pass over first.")]
Source = Annotated[str | None, typer.Option(help="any, or rated for no estimates.")]
Study = Annotated[str | None, typer.Option(help="Use this study's ratings alone.")]
Collections = Annotated[list[str] | None, typer.Option(help="Only this collection.")]
Labels = Annotated[list[str] | None, typer.Option(help="Only this label, given or predicted.")]
Colours = Annotated[
    list[str] | None, typer.Option("--colour", "--color", help="Only where this colour dominates.")
]


def query_from(terms: Sequence[str] = (), **options: Any) -> Query:
    """Terms without `=` are words. An option that wasn't given is None."""
    pairs: list[tuple[str, Any]] = [_pair(term) for term in terms if "=" in term]
    if words := " ".join(term for term in terms if "=" not in term):
        pairs.append(("words", words))
    for name, given in options.items():
        values = given if isinstance(given, list) else [given]
        pairs += [(name, value) for value in values if value is not None]
    return parse_query(pairs)


def id_or_image(text: str, *, field: str) -> int | bytes:
    if text.isdecimal():
        return int(text)
    if not (path := Path(text).expanduser()).is_file():
        raise BadInput(
            f"{text!r} is neither a texture's id nor a file.",
            field=field,
            mend="Give an id as search shows it, or the path of an image.",
        )
    return path.read_bytes()


def refreshed_library(query: Query | None = None) -> Library:
    library = open_library()
    if query is None or query.uses_estimates:
        await_estimates(library, only_if_nobody_will=True)
    return library


def _pair(term: str) -> tuple[str, str]:
    key, _, value = term.partition("=")
    if key.endswith(("<", ">", "!")):  # it would pass for the attribute's name, and set a target
        raise BadInput(
            f"{term!r} is not a term.", field=key, mend="Write a range as in min.contrast=5."
        )
    return key, value
