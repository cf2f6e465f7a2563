"""Results go to standard output; progress and remarks go to standard error."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import zip_longest
from typing import Annotated, Any

import typer
lazy from pydantic_core import to_jsonable_python
lazy from rich.cells import cell_len
lazy from rich.console import Console
lazy from rich.table import Column, Table

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

# Folding takes about a second for every thousand rows.
_MOST_FOLDED_ROWS = 300
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@cache
def console(*, stderr: bool = False) -> Console:
    # Without markup, since file names and labels may hold brackets and colons.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_json(result: Any) -> None:
    print(json.dumps(to_jsonable_python(result), indent=2))


def print_result(result: Any, sentence: str, *, as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        print(sentence)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """One line a row, for grep and cut. Only a short table on a terminal is folded to fit."""
    texts = [["" if cell is None else str(cell) for cell in row] for row in rows]
    if sys.stdout.isatty() and len(texts) <= _MOST_FOLDED_ROWS:
        return _print_folded(headings, texts)
    lines = [[_CONTROLS.sub(" ", cell) for cell in row] for row in (headings, *texts)]
    widths = [max(map(cell_len, column)) for column in zip_longest(*lines, fillvalue="")]
    for line in lines:
        cells = zip(line, widths, strict=False)
        print("  ".join(cell + " " * (width - cell_len(cell)) for cell, width in cells).rstrip())
    return None


def _print_folded(headings: Sequence[str], rows: list[list[str]]) -> None:
    table = Table(*(Column(text, overflow="fold") for text in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    console().print(table)


def remark(text: str) -> None:
    typer.echo(text, err=True)
