from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from texsense.cli.jobs import await_estimates, run_with_progress
from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_json, print_result, print_table
from texsense.cli.search_options import refreshed_library
from texsense.errors import BadInput
lazy from texsense.estimates.dropped import estimate_image
lazy from texsense.estimates.suggestions import suggest_textures
lazy from texsense.estimates.trust import describe_trust
lazy from texsense.ratings.corrections import correct_texture
lazy from texsense.workflows.estimating import refit_request

app = typer.Typer(help="Check, correct and improve the estimates.", no_args_is_help=True)

GroupName = Annotated[str, Option(help="Whose estimates.")]


@app.command()
def trust(group: GroupName = "all", as_json: AsJson = False) -> None:
    """Show how well each attribute's estimates match the group's ratings."""
    found = describe_trust(refreshed_library(), group)
    if as_json:
        return print_json(found)
    return print_table(
        ("attribute", "method", "rated", "r", "prior's r", "error", "80% within", "verdict"),
        (
            (
                *(a.key, a.method, a.rated_textures),
                *map(_figure, (a.correlation, a.prior_correlation, a.error, a.margin)),
                a.verdict,
            )
            for a in found.attributes
        ),
    )


@app.command()
def refit(
    group: Annotated[str | None, Option(help="Default: every group.")] = None,
    as_json: AsJson = False,
) -> None:
    """Learn from the ratings again. That also happens by itself whenever they change."""
    library = open_library()
    result = run_with_progress(library, refit_request(library, group))
    groups = ", ".join(result["refitted"])
    sentence = f"Refitted {groups}." if groups else "There are no ratings to learn from."
    print_result(result, sentence, as_json=as_json)


@app.command()
def suggest(
    group: GroupName = "all",
    count: int = 20,
    collection: Annotated[str | None, Option(help="Only from this collection.")] = None,
    attribute: Annotated[str | None, Option(help="Count only ratings of this.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the textures whose ratings would teach the estimates most."""
    found = suggest_textures(
        refreshed_library(), group, count=count, collection=collection, attribute=attribute
    )
    if as_json:
        return print_json(found)
    return print_table(("id", "name"), ((item.id, item.name) for item in found.items))


@app.command()
def correct(
    texture_id: Annotated[int, Argument(metavar="ID", help="As search shows it.")],
    terms: Annotated[list[str], Argument(metavar="KEY=VALUE...", help="KEY= withdraws one.")],
    person: Annotated[str, Option(help="Whose eye this is.")] = "me",
    as_json: AsJson = False,
) -> None:
    """Give a texture your own values, in a personal group that learns from them."""
    library = open_library()
    done = correct_texture(library, texture_id, person, dict(map(_correction, terms)))
    await_estimates(library)
    print_result(done, f"Saved. Search with --group {done.group} to use it.", as_json=as_json)


@app.command()
def image(file: Path, group: GroupName = "all", as_json: AsJson = False) -> None:
    """Estimate an image's values without importing it."""
    found = estimate_image(refreshed_library(), file.read_bytes(), group)
    if as_json:
        return print_json(found)
    return print_table(
        ("attribute", "value", "80% interval"),
        (
            (key, _figure(value), " to ".join(map(_figure, found.intervals.get(key, ()))))
            for key, value in found.values.items()
        ),
    )


def _correction(term: str) -> tuple[str, float | None]:
    try:
        key, value = term.split("=")
        return key, float(value) if value else None
    except ValueError:
        raise BadInput(
            f"{term!r} is not an attribute and a number.",
            field=term,
            mend="Write it as in contrast=8, or contrast= to withdraw it.",
        ) from None


def _figure(number: float | None) -> str:
    return "" if number is None else f"{number:.2f}"
