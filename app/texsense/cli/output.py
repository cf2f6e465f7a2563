"""Results go to standard output; progress and remarks go to standard error."""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from rich.console import Console

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


@cache
def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    # Without markup, since file names and labels may hold brackets and colons.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_json(result: Any) -> None:
    from pydantic_core import to_jsonable_python

    print(json.dumps(to_jsonable_python(result), indent=2))


def print_result(result: Any, sentence: str, *, as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        print(sentence)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.table import Column, Table

    table = Table(*(Column(text, overflow="fold") for text in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*("" if cell is None else str(cell) for cell in row))
    if not console().is_terminal:
        console().width = 10_000  # one line a row, for grep and cut
    console().print(table)


def remark(text: str) -> None:
    typer.echo(text, err=True)
