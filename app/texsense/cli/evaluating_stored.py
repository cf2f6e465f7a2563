from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from texsense.cli.evaluating_tables import print_evaluation
from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_json, print_result
from texsense.cli.stored_results import print_results
lazy from texsense.evaluation.retrieval.exports import export_to_path, sheet_to_path
lazy from texsense.evaluation.retrieval.judged_table import score_table
lazy from texsense.evaluation.retrieval.judgement_import import import_judgements
lazy from texsense.evaluation.retrieval.options import parse_options
lazy from texsense.evaluation.retrieval.stored import KIND, delete_evaluation, get_record

app = typer.Typer(help="Read, export and judge stored evaluations.", no_args_is_help=True)

Id = Annotated[int, Argument(metavar="ID")]
Ks = Annotated[list[str] | None, Option("-k", "--k", help="Any K, such as 1,10. Default: 3,5.")]


def split(terms: list[str] | None) -> list[str] | None:
    """An option may be repeated, or list its values with commas."""
    return [part.strip() for term in terms for part in term.split(",")] if terms else None


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """Show the evaluations, newest first."""
    print_results(KIND, "evaluation", as_json=as_json)


@app.command()
def show(evaluation_id: Id, as_json: AsJson = False) -> None:
    """Show the figures. Where people judge, they come from the answers so far."""
    print_evaluation(get_record(open_library(), evaluation_id).evaluation, as_json=as_json)


@app.command()
def export(evaluation_id: Id, file: Path, as_json: AsJson = False) -> None:
    """Write the report (.html), the figures (.csv), or the figures and all hits (.json)."""
    export_to_path(open_library(), evaluation_id, file)
    print_result({"file": file}, f"Wrote {file}.", as_json=as_json)


@app.command()
def sheet(evaluation_id: Id, file: Path, as_json: AsJson = False) -> None:
    """Write the pooled hits as a CSV for judges to fill in. It names no method."""
    sheet_to_path(open_library(), evaluation_id, file)
    print_result({"file": file}, f"Wrote {file}.", as_json=as_json)


@app.command("import")
def import_(
    evaluation_id: Id,
    file: Path,
    judge: Annotated[str | None, Option(help="For rows that name no judge.")] = None,
    replace: Annotated[bool, Option("--replace", help="Change earlier answers.")] = False,
    as_json: AsJson = False,
) -> None:
    """Import a filled-in sheet, as CSV or xlsx."""
    done = import_judgements(
        open_library(), evaluation_id, file.read_bytes(), judge=judge, replace=replace
    )
    if as_json:
        return print_json(done)
    print(f"Answers: {done.added} added, {done.replaced} replaced, {done.unchanged} unchanged.\n")
    return print_evaluation(done.evaluation, as_json=False)


@app.command()
def score(file: Path, k: Ks = None, as_json: AsJson = False) -> None:
    """Score hits that were judged elsewhere: rows of method, attribute, rank, judge and meets."""
    ks = parse_options({"k": split(k)}).k
    print_evaluation(score_table(open_library(), file.read_bytes(), ks), as_json=as_json)


@app.command()
def delete(
    evaluation_id: Id,
    yes: Annotated[bool, Option("--yes", help="Even if people have judged it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Delete an evaluation and its imported judgements. Its judging study stays."""
    delete_evaluation(open_library(), evaluation_id, confirm=yes)
    print_result({"deleted": evaluation_id}, "Deleted.", as_json=as_json)
