"""What the commands for stored benchmarks and evaluations have in common."""

from texsense.cli.library import open_library
from texsense.cli.output import print_json, print_table
lazy from texsense.evaluation.results import list_results


def print_results(kind: str, heading: str, *, as_json: bool) -> None:
    found = list_results(open_library(), kind)
    if as_json:
        return print_json(found)
    return print_table(
        ("id", heading, "finished"),
        ((each.id, each.title, f"{each.created_at.astimezone():%Y-%m-%d %H:%M}") for each in found),
    )
