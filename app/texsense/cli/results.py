"""The commands under `texsense studies` that work for an import too."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_json, print_result, print_table, remark
from texsense.cli.ratings_statistics import Group, SnapshotName, Study, dataset
from texsense.errors import BadInput
from texsense.ratings.wording import counted
lazy from texsense.ratings.files.writing import replacing
lazy from texsense.studies.results.exporting import export_to_path
lazy from texsense.studies.results.freezing import delete_snapshot, take_snapshot
lazy from texsense.studies.results.listing import list_snapshots
lazy from texsense.studies.results.report import write_report

app = typer.Typer()


@app.command()
def snapshot(
    study: Study,
    name: Annotated[str, Argument(help="The snapshot's name, unique in the library.")],
    delete: Annotated[bool, Option("--delete", help="Delete that snapshot for good.")] = False,
    as_json: AsJson = False,
) -> None:
    """Freeze a study's ratings, exclusions and seeds, to rerun a result later."""
    if delete:
        gone = delete_snapshot(open_library(), name, study)
        return print_result(gone, f"Deleted the snapshot {gone.name}.", as_json=as_json)
    remark("Copying the answers")
    made = take_snapshot(open_library(), study, name)
    sentence = (
        f"The snapshot {made.name} holds {counted(made.answers, 'answer')} of "
        f"{counted(made.raters, 'rater')}. Use it with --snapshot."
    )
    return print_result(made, sentence, as_json=as_json)


@app.command()
def snapshots(
    study: Annotated[str | None, Argument(help="Only this study's.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the snapshots, newest first."""
    found = list_snapshots(open_library(), study)
    if as_json:
        return print_json(found)
    return print_table(
        ("snapshot", "study", "when", "raters", "answers", "withdrawn since"),
        (
            (
                *(s.name, s.study, f"{s.created_at.astimezone():%Y-%m-%d %H:%M}"),
                *(s.raters, s.answers, s.withdrawn_raters or None),
            )
            for s in found
        ),
    )


@app.command()
def export(
    study: Study,
    file: Annotated[Path, Argument(help="Where to write; ends in .csv or .zip.")],
    group: Group = None,
    snapshot: SnapshotName = None,
    as_json: AsJson = False,
) -> None:
    """Write one row a trial, with a codebook."""
    data = dataset(study, group, snapshot, detailed=True)
    files = [str(path) for path in export_to_path(data, file)]
    result = {"files": files, "trials": len(data.trials), "simulated": data.scope.simulated}
    sentence = f"Wrote {counted(len(data.trials), 'trial')} to {' and '.join(files)}."
    print_result(result, sentence, as_json=as_json)


@app.command()
def report(
    study: Study,
    file: Annotated[Path, Argument(help="Where to write; ends in .html.")],
    group: Group = None,
    snapshot: SnapshotName = None,
    as_json: AsJson = False,
) -> None:
    """Write the methods, statistics and figures as one HTML file."""
    if file.suffix.lower() not in (".html", ".htm"):
        raise BadInput(f"{file.name} names no format.", field="file", mend="End it in .html.")
    data = dataset(study, group, snapshot, detailed=True)
    with replacing(file) as target:
        target.write(write_report(data).encode())
    print_result({"file": str(file)}, f"Wrote {file}.", as_json=as_json)
