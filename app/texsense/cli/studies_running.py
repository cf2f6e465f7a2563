"""Running a study: links, its status, dry runs and single participants."""

from typing import Annotated

import typer
from typer import Argument, Option

from texsense.cli.confirming import confirmed
from texsense.cli.jobs import await_estimates
from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_json, print_result, print_table
from texsense.cli.progress import showing_stage
from texsense.cli.studies_shared import LOCAL_URL, StudyName, Url, Yes, find_study
lazy from texsense.studies import dry_run as simulation
lazy from texsense.studies.dashboard import show_dashboard
lazy from texsense.studies.participants import list_links, make_links, match_prolific, set_excluded
lazy from texsense.workflows import study_withdrawal

app = typer.Typer()

Rater = Annotated[str, Argument(help="The participant's code.")]


@app.command()
def links(
    name: StudyName,
    count: Annotated[int | None, Option(help="Make this many. Default: list those made.")] = None,
    group: Annotated[str | None, Option(help="Default: each participant is asked.")] = None,
    url: Url = LOCAL_URL,
    as_json: AsJson = False,
) -> None:
    """Make or list personal links."""
    study = find_study(name)
    found = list_links(*study) if count is None else make_links(*study, count, group)
    if as_json:
        return print_json(found)
    rows = ((each.rater, each.group, url.rstrip("/") + each.link) for each in found)
    return print_table(("participant", "group", "link"), rows)


@app.command()
def status(
    name: StudyName,
    simulated: Annotated[bool, Option("--simulated", help="Show the dry run.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show coverage, agreement, and each participant's progress and flags."""
    board = show_dashboard(*find_study(name), simulated=simulated)
    if as_json:
        return print_json(board)
    print_table(
        ("group", f"of {board.target} ratings an image", "least", "median", "most"),
        ((c.group, f"{c.fraction:.0%}", c.least, f"{c.median:g}", c.most) for c in board.coverage),
    )
    if board.agreement:
        print()
        print_table(
            ("group", "attribute", "Kendall's W"),
            ((a.group, a.attribute, a.reason or f"{a.kendall_w:.2f}") for a in board.agreement),
        )
    print()
    return print_table(
        ("participant", "group", "state", "answered", "flags"),
        (
            (
                *(p.rater, p.group, "excluded" if p.excluded else p.state),
                *(f"{p.answered}/{p.total}", " ".join(flag.detail for flag in p.flags)),
            )
            for p in board.participants
        ),
    )


@app.command("dry-run")
def dry_run(
    name: StudyName,
    participants: Annotated[int | None, Option(help="Default: enough for the target.")] = None,
    careless: Annotated[int, Option(help="More raters, who raise the flags.")] = 0,
    discard: Annotated[bool, Option("--discard", help="Only delete the last one.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run the study with simulated raters, who never count in `all`."""
    study = find_study(name)
    if discard:
        return print_result(simulation.discard_dry_run(*study), "Discarded.", as_json=as_json)
    with showing_stage("Raters") as progress:
        done = simulation.dry_run(
            *study, participants=participants, careless=careless, progress=progress
        )
    sentence = f"Simulated {done.answers} answers by {done.participants} raters"
    return print_result(done, f"{sentence} in {', '.join(done.groups)}.", as_json=as_json)


@app.command()
def exclude(
    name: StudyName,
    rater: Rater,
    reason: Annotated[str, Option(help="It appears in exports and reports.")] = "",
    undo: Annotated[bool, Option("--undo", help="Count the rater again.")] = False,
    as_json: AsJson = False,
) -> None:
    """Keep a participant's answers, but count them nowhere."""
    library, study_id = find_study(name)
    done = set_excluded(library, study_id, rater, not undo, reason)
    await_estimates(library)
    print_result(
        done, f"{done.rater} {'counts again' if undo else 'is excluded'}.", as_json=as_json
    )


@app.command()
def withdraw(name: StudyName, rater: Rater, yes: Yes = False, as_json: AsJson = False) -> None:
    """Delete a participant's data for good, from snapshots too."""
    library, study_id = find_study(name)
    done = confirmed(
        lambda ok: study_withdrawal.withdraw(library, study_id, rater, confirm=ok), yes
    )
    await_estimates(library)
    print_result(done, f"Deleted {done.withdrawn} and {done.answers} answers.", as_json=as_json)


@app.command()
def lookup(name: StudyName, prolific_ids: list[str], as_json: AsJson = False) -> None:
    """Find participants by their Prolific ids."""
    found = match_prolific(*find_study(name), prolific_ids)
    if as_json:
        return print_json(found)
    return print_table(
        ("Prolific id", "participant", "state", "excluded"),
        ((m.prolific_pid, m.rater, m.state or "unknown", "yes" * m.excluded) for m in found),
    )


@app.command()
def scrub(as_json: AsJson = False) -> None:
    """Clear deleted rows from the database's files, if a withdrawal could not."""
    study_withdrawal.scrub(open_library())
    print_result({"scrubbed": True}, "The database's files are rewritten.", as_json=as_json)
