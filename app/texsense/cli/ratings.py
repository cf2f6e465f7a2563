from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from texsense.cli import ratings_raters, ratings_statistics
from texsense.cli.jobs import await_estimates
from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_json, print_result, print_table, remark
from texsense.errors import BadInput
from texsense.ratings.wording import counted, listed
lazy from texsense.ratings.attributes import create_attribute, list_attributes
lazy from texsense.ratings.exporting import export_to_path
lazy from texsense.ratings.groups import create_group, list_groups
lazy from texsense.ratings.history import list_imports, undo_import
lazy from texsense.ratings.importing import ImportSummary, import_ratings
lazy from texsense.ratings.options import ImportOptions

ratings = typer.Typer(help="Import, export and analyse people's ratings.", no_args_is_help=True)
ratings.add_typer(ratings_statistics.app)
ratings.add_typer(ratings_raters.app)
attributes = typer.Typer(help="List and add what textures are rated on.", no_args_is_help=True)
groups = typer.Typer(help="List and add groups of raters.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(ratings, name="ratings")
app.add_typer(attributes, name="attributes")
app.add_typer(groups, name="groups")


@ratings.command("import")
def import_(
    file: Annotated[Path, Argument(help="A CSV or xlsx file.")],
    group: Annotated[str | None, Option(help="The raters' group, if the file names none.")] = None,
    scale: Annotated[str | None, Option(help="The answers' scale, such as 0-8.")] = None,
    reverse: Annotated[
        list[str] | None, Option(metavar="KEY", help="Flip this attribute. Repeatable.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Accept a corrected file.")] = False,
    create: Annotated[bool, Option("--create", help="Add unknown attributes and groups.")] = False,
    collection: Annotated[str | None, Option(help="Match images in this collection only.")] = None,
    study: Annotated[str | None, Option(help="The study's name, if not the file's.")] = None,
    sheet: Annotated[str | None, Option(help="The workbook's sheet to read.")] = None,
    encoding: Annotated[str | None, Option(help="A CSV's encoding, such as cp1250.")] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="NAME", help="Leave this column out. Repeatable.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Import raters' answers or published means: the whole file or nothing."""
    if not file.exists() or file.is_dir():
        raise BadInput(f"There is no file {file}.", field="file", mend="Name a CSV or xlsx file.")
    options = ImportOptions(
        group=group,
        scale=scale,
        reverse=reverse or (),
        replace=replace,
        create=create,
        collection=collection,
        study=study,
        sheet=sheet,
        encoding=encoding,
        ignore=ignore or (),
    )
    remark(f"Reading {file.name}")
    library = open_library()
    with file.open("rb") as content:
        summary = import_ratings(library, content, file.name, options)
    if as_json:
        print_json(summary)
    else:
        _print_summary(summary)
    await_estimates(library)


def _print_summary(summary: ImportSummary) -> None:
    print(
        f"{f'Study {summary.study}' if summary.study else 'Several studies'}: "
        f"{counted(summary.added, 'rating')} added, {summary.replaced:,} replaced, "
        f"{summary.withdrawn:,} withdrawn, {summary.unchanged:,} unchanged."
    )
    source = counted(summary.raters, "rater") if summary.raters else "Means"
    print(f"{source} of {counted(summary.textures, 'texture')}, in {listed(summary.groups)}.\n")
    print_table(
        ("attribute", "1 means", "9 means", ""),
        ((a.key, a.low, a.high, "reversed" if a.reversed else "") for a in summary.attributes),
    )
    print()
    _print_lists(
        {
            "New attributes": summary.created_attributes,
            "New groups": summary.created_groups,
            "Ignored columns": summary.ignored_columns,
        }
    )
    for note in summary.notes:
        print(note)
    if summary.import_id:
        print(f"To take it back: texsense ratings undo {summary.import_id}")


def _print_lists(lists: dict[str, list[str]]) -> None:
    for title, names in lists.items():
        if names:
            print(f"{title}: {', '.join(n if n.isprintable() else repr(n) for n in names)}.")


@ratings.command()
def export(
    file: Annotated[Path, Argument(help="Where to write; ends in .csv or .xlsx.")],
    group: Annotated[str | None, Option(help="Only this group's ratings.")] = None,
    study: Annotated[str | None, Option(help="Only this study's ratings.")] = None,
    with_excluded: Annotated[
        bool, Option("--with-excluded", help="Add excluded raters, marked in a column.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write the ratings that count, one row an answer."""
    written = export_to_path(
        open_library(), file, group=group, study=study, with_excluded=with_excluded
    )
    if written.excluded:
        remark(f"Left out {written.excluded:,} of excluded raters; --with-excluded adds them.")
    if written.simulated:
        remark(f"Left out {written.simulated:,} of simulated raters; --group G gives a group's.")
    result = {"file": str(file), "ratings": written.ratings}
    print_result(result, f"Wrote {counted(written.ratings, 'rating')} to {file}.", as_json=as_json)


@ratings.command()
def imports(as_json: AsJson = False) -> None:
    """List the imports that can be undone, newest first."""

    found = list_imports(open_library())
    if as_json:
        return print_json(found)
    return print_table(
        ("id", "when", "file", "study", "ratings"),
        (
            (
                i.id,
                f"{i.created_at.astimezone():%Y-%m-%d %H:%M}",
                i.file,
                i.study,
                i.ratings,
            )
            for i in found
        ),
    )


@ratings.command()
def undo(
    import_id: Annotated[int, Argument(metavar="ID", help="From `texsense ratings imports`.")],
    as_json: AsJson = False,
) -> None:
    """Remove an import's ratings, and bring back those that it replaced."""
    library = open_library()
    undone = undo_import(library, import_id)
    await_estimates(library)
    if as_json:
        return print_json(undone)
    print(f"Removed {counted(undone.removed, 'rating')} and restored {undone.restored:,}.")
    return _print_lists(
        {
            "Removed the attributes that it created": undone.removed_attributes,
            "Removed the groups that it created": undone.removed_groups,
            "Kept, since other ratings use them": undone.kept_attributes + undone.kept_groups,
        }
    )


@attributes.command("list")
def show_attributes(as_json: AsJson = False) -> None:
    """Show each attribute with its poles."""
    with open_library().database.read() as connection:
        found = list_attributes(connection)
    if as_json:
        return print_json(found)
    return print_table(
        ("attribute", "1 means", "9 means", "definition"),
        ((a.key, a.low, a.high, a.definition) for a in found),
    )


@attributes.command("add")
def add_attribute(
    name: str,
    low: Annotated[str, Option(help="What 1 means.")] = "Low",
    high: Annotated[str, Option(help="What 9 means.")] = "High",
    definition: Annotated[str, Option(help="One sentence for raters.")] = "",
    as_json: AsJson = False,
) -> None:
    """Add an attribute of your own."""
    with open_library().database.change() as change:
        added = create_attribute(change, name, low=low, high=high, definition=definition)
    sentence = f"Added {added.key}, from {added.low} at 1 to {added.high} at 9."
    print_result(added, sentence, as_json=as_json)


@groups.command("list")
def show_groups(as_json: AsJson = False) -> None:
    """Show the groups of raters."""
    with open_library().database.read() as connection:
        found = list_groups(connection)
    if as_json:
        return print_json(found)
    return print_table(("group", "name", "kind"), ((g.key, g.name, g.kind) for g in found))


@groups.command("add")
def add_group(name: str, as_json: AsJson = False) -> None:
    """Add a group of raters. `all` takes it in."""
    with open_library().database.change() as change:
        added = create_group(change, name)
    print_result(added, f"Added {added.key}.", as_json=as_json)
