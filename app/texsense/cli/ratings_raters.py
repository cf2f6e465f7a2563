"""Checking, excluding and withdrawing raters, under `texsense ratings`."""

from typing import Annotated, Any

import typer
from typer import Argument, Option

from texsense.cli.confirming import confirmed
from texsense.cli.jobs import await_estimates
from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_json, print_result, print_table
from texsense.cli.ratings_statistics import Study
from texsense.cli.studies_shared import Yes
lazy from texsense.studies.results.screening import Exclusion, list_raters, set_exclusion
lazy from texsense.studies.results.wording import figure
lazy from texsense.workflows.study_withdrawal import withdraw_rater

app = typer.Typer()

Rater = Annotated[str, Argument(help="From `texsense ratings raters`.")]
Group = Annotated[str | None, Option(help="The rater's group, where several have that id.")]


@app.command()
def raters(study: Study, as_json: AsJson = False) -> None:
    """Show how each rater of a study agrees with the rest and with their own repeats."""
    found = list_raters(open_library(), study)
    if as_json:
        return print_json(found)
    return print_table(
        ("rater", "group", "answers", "r with others", "repeat r", "commonest answer", "excluded"),
        (
            (
                *(r.rater, r.group, r.answers, figure(r.with_others), figure(r.repeat_r)),
                *(f"{r.commonest_share:.0%}", (r.reason or "yes") if r.excluded else None),
            )
            for r in found
        ),
    )


@app.command()
def exclude(
    study: Study,
    rater: Rater,
    group: Group = None,
    reason: Annotated[str, Option(help="It appears in exports and reports.")] = "",
    as_json: AsJson = False,
) -> None:
    """Leave a rater out of searches, estimates and statistics. The answers are kept."""
    _set(as_json, study=study, rater=rater, group=group, reason=reason)


@app.command()
def include(study: Study, rater: Rater, group: Group = None, as_json: AsJson = False) -> None:
    """Let an excluded rater count again."""
    _set(as_json, study=study, rater=rater, group=group, excluded=False)


@app.command()
def withdraw(
    study: Study, rater: Rater, group: Group = None, yes: Yes = False, as_json: AsJson = False
) -> None:
    """Delete a rater's answers for good, from snapshots too."""
    library = open_library()
    done = confirmed(lambda ok: withdraw_rater(library, study, rater, group, confirm=ok), yes)
    await_estimates(library)
    print_result(done, f"Deleted {done.withdrawn} and {done.answers} answers.", as_json=as_json)


def _set(as_json: bool, **wanted: Any) -> None:
    library = open_library()
    done = set_exclusion(library, Exclusion(**wanted))
    await_estimates(library)
    state = "is excluded. `texsense ratings include` takes that back" if done.excluded else "counts"
    print_result(done, f"{done.rater} in {done.group} {state}.", as_json=as_json)
