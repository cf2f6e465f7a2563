from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_result, remark
lazy from texsense.workflows.backup import checking, restoring
lazy from texsense.workflows.backup.records import Backup, Listing, Progress
lazy from texsense.workflows.backup.saving import back_up

app = typer.Typer()

_SHOWN = 10
_COUNTED = {
    "textures": "textures",
    "ratings": "ratings",
    "study_designs": "studies",
    "snapshots": "snapshots",
    "shortlists": "shortlists",
    "models": "models",
    "results": "results",
}


@app.command()
def backup(
    file: Annotated[Path, Argument(help="In a folder, the file is named for the time.")],
    replace: Annotated[bool, Option("--replace", help="Overwrite an earlier backup.")] = False,
    as_json: AsJson = False,
) -> None:
    """Save the whole library in one file, even while the server runs."""
    library = open_library()
    made = back_up(library, file, replace=replace, progress=_by_tenths())
    _report(made, f"Saved {made.file}", as_json)
    if made.kept:
        remark(f"Warning: the earlier backup holds files that this one lacks. It is {made.kept}.")
    if not (made.rows["textures"] or made.rows["models"]):
        remark(f"Warning: the library in {library.settings.data_dir} has no textures or models.")


@app.command()
def restore(
    file: Annotated[Path, Argument(help="A file that `texsense backup` wrote.")],
    replace: Annotated[
        bool, Option("--replace", help="Delete the library that is here, for good.")
    ] = False,
    check: Annotated[bool, Option("--check", help="Only see that the backup is sound.")] = False,
    as_json: AsJson = False,
) -> None:
    """Bring a library back from a backup, on SQLite or PostgreSQL."""
    if check:
        found = checking.check_backup(file, progress=_by_tenths())
        _report(found, f"{found.file} is sound", as_json)
        return
    done = restoring.restore(open_library(), file, replace=replace, progress=_by_tenths())
    _report(done, f"Restored {done.file}", as_json)
    if done.linked_out_of_reach.count:
        remark(_listed("Linked files that are not on this machine", done.linked_out_of_reach))
    for title in done.stopped_jobs:
        remark(f"This job was under way, and was not resumed: {title}")


def _report(backup: Backup, outcome: str, as_json: bool) -> None:
    counts = [f"{name} {backup.rows.get(table, 0):,}" for table, name in _COUNTED.items()]
    when = f"{backup.created_at.astimezone():%Y-%m-%d %H:%M}"
    lines = [f"{outcome} ({backup.bytes / 1e6:,.1f} MB).", f"As of {when}: {', '.join(counts)}."]
    if backup.linked.count:
        about = "Linked files that are not in it, as its linked.txt lists"
        lines.append(_listed(about, backup.linked))
    print_result(backup, "\n".join(lines), as_json=as_json)
    if backup.missing.count:
        about = "Warning: it lacks files that were lost, changed or out of reach"
        remark(_listed(about, backup.missing))


def _listed(about: str, listing: Listing) -> str:
    more = [f"and {listing.count - _SHOWN:,} more"] if listing.count > _SHOWN else []
    return "\n  ".join([f"{about} ({listing.count:,}):", *listing.names[:_SHOWN], *more])


def _by_tenths() -> Progress:
    reported: set[tuple[str, int]] = set()

    def report(stage: str, done: int, total: int) -> None:
        if (tenth := (stage, 10 * done // max(total, 1))) not in reported:
            reported.add(tenth)
            remark(f"{stage}: {done}/{total}" if total else stage)

    return report
