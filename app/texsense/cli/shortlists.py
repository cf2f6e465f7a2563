from pathlib import Path
from typing import Annotated

import typer

from texsense.cli.catalog import Ids, print_textures, save_download
from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_json, print_result, print_table
lazy from texsense.catalog.shortlists import (
    Shortlist,
    create_shortlist,
    delete_shortlist,
    edit_shortlist,
    get_shortlist,
    list_shortlists,
    open_shortlist,
    remove_textures,
)

app = typer.Typer(help="Keep textures together, and download them.", no_args_is_help=True)


@app.command()
def add(name: str, ids: Ids, as_json: AsJson = False) -> None:
    """Keep textures on a shortlist, which is made if it is new."""
    _print_size(create_shortlist(open_library(), name, ids, exist_ok=True), as_json)


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the shortlists."""
    found = list_shortlists(open_library())
    if as_json:
        return print_json(found)
    return print_table(("shortlist", "textures"), ((each.name, each.textures) for each in found))


@app.command()
def show(name: str, as_json: AsJson = False) -> None:
    """List a shortlist's textures, in order."""
    shortlist = get_shortlist(open_library(), name)
    return print_json(shortlist) if as_json else print_textures(shortlist.items)


@app.command()
def download(
    name: str,
    to: Annotated[
        Path, typer.Option(help="A folder to save in, or a name that ends in .zip.")
    ] = Path(),
    as_json: AsJson = False,
) -> None:
    """Save the originals as one zip, with a folder for each PBR material."""
    found = open_shortlist(open_library(), name)
    saved = save_download(found, to if to.suffix.lower() == ".zip" else to / found.filename)
    print_result({"file": saved, "left_out": found.left_out}, saved, as_json=as_json)


@app.command()
def remove(name: str, ids: Ids, as_json: AsJson = False) -> None:
    """Take textures off a shortlist. They stay in the library."""
    _print_size(remove_textures(open_library(), name, ids), as_json)


@app.command()
def order(name: str, ids: Ids, as_json: AsJson = False) -> None:
    """Put these textures first. The others follow as they were."""
    shortlist = edit_shortlist(open_library(), name, order=ids)
    return print_json(shortlist) if as_json else print_textures(shortlist.items)


@app.command()
def rename(name: str, new_name: str, as_json: AsJson = False) -> None:
    """Give a shortlist another name."""
    _print_size(edit_shortlist(open_library(), name, name=new_name), as_json)


@app.command()
def delete(name: str, as_json: AsJson = False) -> None:
    """Delete a shortlist. Its textures stay in the library."""
    deleted = delete_shortlist(open_library(), name)
    held = " ".join(str(item.id) for item in deleted.items) or "nothing"
    print_result(deleted, f"Deleted {deleted.name!r}, which held {held}.", as_json=as_json)


def _print_size(shortlist: Shortlist, as_json: bool) -> None:
    size = len(shortlist.items)
    sentence = f"{shortlist.name}: {size} {'texture' if size == 1 else 'textures'}."
    print_result(shortlist, sentence, as_json=as_json)
