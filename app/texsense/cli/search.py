from typing import TYPE_CHECKING, Annotated, Any

import typer

from texsense.cli.jobs import run_with_progress
from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_json, print_table, remark
from texsense.errors import BadInput

if TYPE_CHECKING:
    from texsense.runtime.library import Library
    from texsense.search.hits import Hit
    from texsense.search.searcher import Answer

app = typer.Typer()


@app.command()
def search(
    terms: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[KEY=VALUE]...", help="As in contrast=8 roughness=rough weight.contrast=2."
        ),
    ] = None,
    group: Annotated[str | None, typer.Option(help="Whose ratings count. Default: all.")] = None,
    k: Annotated[int | None, typer.Option("-k", help="How many results. Default: 20.")] = None,
    offset: Annotated[int | None, typer.Option(help="How many to pass over first.")] = None,
    source: Annotated[str | None, typer.Option(help="any, or rated for no estimates.")] = None,
    study: Annotated[str | None, typer.Option(help="Use this study's ratings alone.")] = None,
    collection: Annotated[list[str] | None, typer.Option(help="Only this collection.")] = None,
    label: Annotated[list[str] | None, typer.Option(help="Only this label.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find the textures nearest to some attribute values."""
    from texsense.search.answers import as_results
    from texsense.search.query import parse_query
    from texsense.search.searcher import Searcher
    from texsense.workflows.estimating import refresh_request

    options = {"group": group, "k": k, "offset": offset, "source": source, "study": study}
    pairs: list[tuple[str, Any]] = [_pair(term) for term in terms or []]
    pairs += [(name, value) for name, value in options.items() if value is not None]
    pairs += [("collection", name) for name in collection or []]
    pairs += [("label", name) for name in label or []]
    query = parse_query(pairs)
    library = open_library()
    if outdated := refresh_request(library):
        run_with_progress(library, outdated)
    answer = Searcher(library).search(query)
    if as_json:
        print_json(as_results(answer))
    else:
        _print_answer(library, answer)


def _pair(term: str) -> tuple[str, str]:
    key, equals, value = term.partition("=")
    if not equals:
        raise BadInput(f"{term!r} has no value.", field=term, mend="Write it as in contrast=8.")
    return key, value


def _print_answer(library: "Library", answer: "Answer") -> None:
    from texsense.ratings.attributes import list_attributes

    if answer.total == 0:
        return remark("No texture matches. Import some, or loosen the filters.")

    def row(hit: "Hit") -> list[object]:
        values = [f"{'' if hit.raters[key] else '~'}{hit.values[key]:.1f}" for key in answer.query]
        texture, source = hit.texture, "estimated" if hit.estimated else "rated"
        return [
            texture.id,
            texture.collection,
            texture.name,
            f"{hit.distance:.3f}",
            source,
            *values,
        ]

    headings = ["id", "collection", "name", "distance", "source", *answer.query]
    print_table(headings, map(row, answer.hits))
    with library.database.read() as connection:
        for attribute in list_attributes(connection):
            if attribute.key in answer.query:
                remark(f"{attribute.key}: 1 is {attribute.low}, 9 is {attribute.high}")
    estimated = answer.total - answer.rated
    return remark(f"Group {answer.group}: {answer.rated} rated, {estimated} estimated (~).")
