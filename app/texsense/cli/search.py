import shlex
from collections.abc import Sequence
from typing import Annotated

import typer

from texsense.cli import search_options as shared
from texsense.cli.jobs import run_with_progress
from texsense.cli.output import AsJson, print_json, remark
from texsense.cli.search_tables import print_answer, print_comparison
from texsense.errors import BadInput
from texsense.runtime.imports import lasting_imports
lazy from texsense.catalog.browse import get_texture, list_collections
lazy from texsense.estimates.dropped import estimate_image
lazy from texsense.features.descriptors import get_descriptor
lazy from texsense.runtime.library import Library
lazy from texsense.search.query import Query
lazy from texsense.search.searcher import Answer, Searcher
lazy from texsense.search.similar import SimilarFinder, as_similar_results
lazy from texsense.vision.decoding import decode
lazy from texsense.workflows.indexing import index_request, needs_indexing

app = typer.Typer()


@app.command()
def search(
    terms: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[WORDS | KEY=VALUE]...",
            help='As in "fine, very regular" contrast=8 weight.contrast=2 min.roughness=4.',
        ),
    ] = None,
    like: Annotated[
        str | None, typer.Option(metavar="ID|FILE", help="Start from this texture or image.")
    ] = None,
    compare: Annotated[
        str | None, typer.Option(metavar="GROUP", help="Show this group's results alongside.")
    ] = None,
    group: shared.Group = None,
    k: shared.Count = None,
    offset: shared.Offset = None,
    source: shared.Source = None,
    study: shared.Study = None,
    collection: shared.Collections = None,
    label: shared.Labels = None,
    colour: shared.Colours = None,
    as_json: AsJson = False,
) -> None:
    """Find the textures nearest to some words, attribute values or example."""
    with lasting_imports():
        from texsense.search.answers import as_results

    example = None if like is None else shared.id_or_image(like, field="like")
    image = example if isinstance(example, bytes) else None
    query = shared.query_from(
        terms or [],
        like=example if image is None else None,
        group=group,
        k=k,
        offset=offset,
        source=source,
        study=study,
        collection=collection,
        label=label,
        colour=colour,
    )
    library = shared.refreshed_library(query if image is None else None)
    answer = _answer(library, query, image)
    if answer.unknown_words:
        remark(f"Not understood, and left out: {', '.join(answer.unknown_words)}.")
    if compare is None:
        return print_json(as_results(answer)) if as_json else print_answer(library, answer)
    answers = [answer, _answer(library, query.model_copy(update={"group": compare}), image)]
    if as_json:
        return print_json({"answers": [as_results(each) for each in answers]})
    return print_comparison(*answers)


@app.command()
def similar(
    example: Annotated[str, typer.Argument(metavar="ID|FILE", help="A texture, or an image.")],
    descriptor: Annotated[
        str, typer.Option(help="measures, colour, dinov2, or a recipe's name for its network.")
    ] = "measures",
    k: shared.Count = None,
    offset: shared.Offset = None,
    group: shared.Group = None,
    collection: shared.Collections = None,
    label: shared.Labels = None,
    colour: shared.Colours = None,
    as_json: AsJson = False,
) -> None:
    """Find the textures that look most like an example. Indexes the library if need be."""
    chosen, given = get_descriptor(descriptor), shared.id_or_image(example, field="example")
    query = shared.query_from(
        k=k, offset=offset, group=group, collection=collection, label=label, colour=colour
    )
    library = shared.refreshed_library()
    if needs_indexing(library, descriptor):
        # A mistake in the example should show before the long wait.
        get_texture(library, given) if isinstance(given, int) else decode(given, min_side=1)
        run_with_progress(library, index_request(descriptor))
    start = given if isinstance(given, int) else chosen.of_file(library, given)
    likeness = SimilarFinder(library, Searcher(library)).find(chosen, start, query)
    if likeness.unindexed:
        remark(f"Left out, as their originals are out of reach: {likeness.unindexed} textures.")
    if as_json:
        return print_json(as_similar_results(likeness))
    return print_answer(library, likeness.answer)


def _answer(library: Library, query: Query, image: bytes | None) -> Answer:
    example = None
    if image is not None:
        example = estimate_image(library, image, query.group).values
    answer = Searcher(library).search(query, example=example)
    if answer.unknown_words and not (answer.query or answer.colours):
        mend = "`texsense vocabulary` lists the words. Values are written as in contrast=8."
        if label := _label_among(library, answer.unknown_words):
            mend = f"To see the textures with that label, use --label {shlex.quote(label)}. {mend}"
        raise BadInput(
            f"None of this was understood: {', '.join(answer.unknown_words)}.",
            field="words",
            mend=mend,
        )
    return answer


def _label_among(library: Library, words: Sequence[str]) -> str | None:
    singular = {word.lower().removesuffix("s") for word in words}
    labels = (each.name for collection in list_collections(library) for each in collection.labels)
    return next((label for label in labels if label.lower().removesuffix("s") in singular), None)
