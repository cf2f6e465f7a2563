from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from texsense.cli import catalog_predictions
from texsense.cli.confirming import confirmed
from texsense.cli.jobs import await_estimates, run_with_progress
from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_json, print_result, print_table, remark
from texsense.cli.search_tables import prediction_text
lazy from texsense.catalog import browse
lazy from texsense.catalog.download import Download, open_download
lazy from texsense.catalog.links import TextureItem, as_item
lazy from texsense.catalog.saving import save_beside
lazy from texsense.workflows import deleting
lazy from texsense.workflows.importing import path_request, rescan_request

app = typer.Typer()
textures = typer.Typer(help="List, relabel, download and delete textures.", no_args_is_help=True)
collections = typer.Typer(help="List and delete collections.", no_args_is_help=True)
app.add_typer(textures, name="textures")
app.add_typer(collections, name="collections")
app.add_typer(catalog_predictions.app, name="predictions")

Ids = Annotated[list[int], typer.Argument(metavar="ID...", help="As search and list show them.")]
Yes = Annotated[bool, typer.Option("--yes", help="Delete ratings too, without asking.")]


@app.command("import")
def import_(
    path: Annotated[Path, typer.Argument(help="A folder, a zip or an image.")],
    collection: Annotated[str | None, typer.Option(help="Default: the folder's name.")] = None,
    link: Annotated[
        bool | None, typer.Option("--link/--copy", help="Leave the originals in place, or copy.")
    ] = None,
    label_depth: Annotated[
        int | None, typer.Option(min=0, max=100, help="Which subfolder is the label. Default: 1.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add textures to a collection, ready to search."""
    request = path_request(path, collection=collection, link=link, label_depth=label_depth)
    library = open_library()
    _print_summary(run_with_progress(library, request), as_json)
    await_estimates(library)


@app.command()
def rescan(collection: str, as_json: AsJson = False) -> None:
    """Find new, changed and moved files in a collection's folders."""
    library = open_library()
    _print_summary(run_with_progress(library, rescan_request(library, collection)), as_json)
    await_estimates(library)


@textures.command("list")
def list_textures(
    collection: str | None = None,
    label: str | None = None,
    name: Annotated[str | None, typer.Option(help="Any part of the name.")] = None,
    predicted: Annotated[
        bool | None, typer.Option(help="Only those with a predicted label, or only the others.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List textures by id."""
    _, found = browse.list_textures(
        open_library(), collection=collection, label=label, name=name, predicted=predicted
    )
    items = [as_item(texture) for texture in found]
    return print_json(items) if as_json else print_textures(items)


@textures.command()
def relabel(
    ids: Ids,
    label: Annotated[str, typer.Option(help="An empty label clears it.")],
    as_json: AsJson = False,
) -> None:
    """Give textures another label."""
    items = [as_item(texture) for texture in browse.relabel(open_library(), ids, label)]
    print_result(items, f"Relabelled {len(items)}.", as_json=as_json)


@textures.command()
def download(
    ids: Ids,
    to: Annotated[Path, typer.Option(file_okay=False, help="The folder to save in.")] = Path(),
    earlier: Annotated[bool, typer.Option("--earlier", help="Add replaced files.")] = False,
    as_json: AsJson = False,
) -> None:
    """Save originals; a PBR material comes as a zip with its maps."""
    library = open_library()
    saved = []
    for texture_id in ids:
        found = open_download(library, texture_id, earlier=earlier)
        saved.append(save_download(found, to / found.filename))
    print_result(saved, "\n".join(saved), as_json=as_json)


@textures.command("delete")
def delete_textures(ids: Ids, yes: Yes = False, as_json: AsJson = False) -> None:
    """Delete textures. Linked originals stay where they are."""
    library = open_library()
    _delete(lambda confirm: deleting.delete_textures(library, ids, confirm=confirm), yes, as_json)
    await_estimates(library)


@collections.command("list")
def list_collections(as_json: AsJson = False) -> None:
    """List collections and their labels."""

    def labels(collection: browse.Collection) -> str:
        predicted = [f"{label.name} ({label.textures} predicted)" for label in collection.predicted]
        return ", ".join([label.name for label in collection.labels] + predicted)

    found = browse.list_collections(open_library())
    if as_json:
        return print_json(found)
    return print_table(
        ("collection", "textures", "labels"), ((c.name, c.textures, labels(c)) for c in found)
    )


@collections.command("delete")
def delete_collection(name: str, yes: Yes = False, as_json: AsJson = False) -> None:
    """Delete a collection. Linked originals stay where they are."""
    library = open_library()
    _delete(
        lambda confirm: deleting.delete_collection(library, name, confirm=confirm), yes, as_json
    )
    await_estimates(library)


def print_textures(items: Iterable[TextureItem]) -> None:
    print_table(
        ("id", "collection", "name", "label", "size"),
        (
            (
                item.id,
                item.collection,
                item.name,
                item.label or prediction_text(item.predicted),
                f"{item.width}x{item.height}",
            )
            for item in items
        ),
    )


def save_download(found: Download, wanted: Path) -> str:
    """Where it went, which is a numbered name if `wanted` is taken."""
    with found.content as content:
        saved = save_beside(content, wanted)
    for reason in found.left_out:
        remark(f"Left out: {reason}")
    return str(saved)


def _delete(delete: Callable[[bool], int], yes: bool, as_json: bool) -> None:
    deleted = confirmed(delete, yes, "delete both")
    print_result({"deleted": deleted}, f"Deleted {deleted}.", as_json=as_json)


def _print_summary(summary: dict[str, Any], as_json: bool) -> None:
    counts = [f"{summary[key]} {key}" for key in ("added", "updated", "moved", "unchanged")]
    lines = [f"Skipped {each['file']}: {each['reason']}" for each in summary["skipped"]]
    lines.append(f"{summary['collection']}: {', '.join(counts)}, {len(lines)} skipped.")
    if summary["missing"]:
        lines.append(f"{summary['missing']} are no longer in their folder; none was deleted.")
    print_result(summary, "\n".join(lines), as_json=as_json)
