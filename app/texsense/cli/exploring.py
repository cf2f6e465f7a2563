from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from texsense.cli import search_options as shared
from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_json, print_table, remark
from texsense.errors import BadInput
lazy from texsense.ratings.attributes import list_attributes
lazy from texsense.search.map import Window, describe_map
lazy from texsense.search.map_picture import axis_captions, draw_map
lazy from texsense.search.scales import describe_scales
lazy from texsense.search.searcher import Searcher
lazy from texsense.search.vocabulary import COLOUR_WORDS
lazy from texsense.search.words import describe_vocabulary

app = typer.Typer()

_BARS = " ▁▂▃▄▅▆▇█"


@app.command()
def vocabulary(as_json: AsJson = False) -> None:
    """List the words that search understands."""
    with open_library().database.read() as connection:
        found = describe_vocabulary(list_attributes(connection))
    if as_json:
        return print_json(found)
    meanings = sorted(
        (" ".join(f"{key}={value:g}" for key, value in item["values"].items()), item["word"])
        for item in found["items"]
    )
    rows = [
        (", ".join(word for _, word in words), meaning)
        for meaning, words in groupby(meanings, key=lambda pair: pair[0])
    ]
    rows += [(f"{name}, {others}", f"colour={name}") for name, others in COLOUR_WORDS.items()]
    print_table(("words", "meaning"), rows)
    return remark(f"Modifiers: {', '.join(found['modifiers'])}.")


@app.command()
def scales(
    group: shared.Group = None,
    source: shared.Source = None,
    study: shared.Study = None,
    collection: shared.Collections = None,
    label: shared.Labels = None,
    colour: shared.Colours = None,
    as_json: AsJson = False,
) -> None:
    """Show how the library spreads along each attribute, with examples from low to high."""
    query = shared.query_from(
        group=group, source=source, study=study, collection=collection, label=label, colour=colour
    )
    with Searcher(shared.refreshed_library(query)).select(query) as selection:
        found = describe_scales(selection)
    if as_json:
        return print_json(found)
    scales = zip(selection.space.attributes, found["attributes"].values(), strict=True)
    return print_table(
        ("attribute", "1", "spread", "9", "examples (ids)"),
        (
            (
                *(attribute.key, attribute.low, _bars(scale["histogram"]), attribute.high),
                " ".join(str(example["id"]) for example in scale["examples"]),
            )
            for attribute, scale in scales
        ),
    )


@app.command("map")
def map_(
    out: Annotated[Path | None, typer.Option(help="Draw it into a new PNG or JPEG file.")] = None,
    limit: Annotated[int, typer.Option(help="The most textures to show.")] = 400,
    group: shared.Group = None,
    source: shared.Source = None,
    study: shared.Study = None,
    collection: shared.Collections = None,
    label: shared.Labels = None,
    colour: shared.Colours = None,
    as_json: AsJson = False,
) -> None:
    """Lay the library out on its two main perceptual axes."""
    if out and (out.suffix.lower() not in (".png", ".jpg", ".jpeg") or out.exists()):
        cause = f"{out} exists." if out.exists() else f"{out} is not a PNG's or JPEG's name."
        raise BadInput(cause, field="out", mend="Name a new file, such as map.png.")
    query = shared.query_from(
        group=group, source=source, study=study, collection=collection, label=label, colour=colour
    )
    library = shared.refreshed_library(query)
    with Searcher(library).select(query) as selection:
        found = describe_map(selection, Window(), limit)
    attributes, items = selection.space.attributes, found["items"]
    if out:
        draw_map(library, found, attributes).save(out)
    if as_json:
        return print_json(found)
    if not out:
        rows = (
            (item["id"], item["name"], f"{item['x']:.3f}", f"{item['y']:.3f}") for item in items
        )
        print_table(("id", "name", "x", "y"), rows)
    for caption in axis_captions(found, attributes):
        remark(caption)
    return remark(f"{len(items)} of {found['total']} textures{f' are in {out}' if out else ''}.")


def _bars(counts: list[int]) -> str:
    """Rounded up, so that a bin with any texture shows."""
    return "".join(_BARS[-(-count * 8 // max(1, *counts))] for count in counts)
