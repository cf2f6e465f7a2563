"""Designing a study."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from texsense.cli import results, studies_running
from texsense.cli.confirming import confirmed
from texsense.cli.jobs import await_estimates
from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_json, print_result, print_table
from texsense.cli.progress import showing_stage
from texsense.cli.studies_fields import given_fields
from texsense.cli.studies_shared import LOCAL_URL, StudyName, Url, Yes, find_study
lazy from texsense.studies.creating import create_study
lazy from texsense.studies.describing import StudyDetail, list_studies, show_study, show_words
lazy from texsense.studies.design import Design, parse_design
lazy from texsense.studies.editing import edit_study, set_status
lazy from texsense.studies.wording import default_texts
lazy from texsense.workflows.deleting import delete_study

app = typer.Typer(help="Design and run rating sessions.", no_args_is_help=True)
app.add_typer(studies_running.app)
app.add_typer(results.app)

Fields = Annotated[
    list[str] | None,
    Argument(
        metavar="[FIELD=VALUE]...", help="Such as stimuli=60 or attributes=contrast,roughness."
    ),
]
DesignFile = Annotated[
    Path | None, Option("--design", exists=True, dir_okay=False, help="A JSON file of fields.")
]


@app.command()
def defaults(as_json: AsJson = False) -> None:
    """Print the default design with every text, to edit and give to --design."""
    # Without the fields that each study draws at random.
    print_json(Design(texts=default_texts()).model_dump(exclude={"seed", "completion_code"}))


@app.command()
def texts(name: StudyName, as_json: AsJson = False) -> None:
    """Print every word that participants see, to translate and give to --design."""
    print_json(show_words(open_library(), name))


@app.command()
def create(
    name: StudyName,
    fields: Fields = None,
    collection: Annotated[str | None, Option(help="Default: the whole library.")] = None,
    design: DesignFile = None,
    url: Url = LOCAL_URL,
    as_json: AsJson = False,
) -> None:
    """Choose the stimuli and examples of a new study. It stays a draft until you open it."""
    parsed = parse_design(
        given_fields(design, fields) | ({"collection": collection} if collection else {})
    )
    with showing_stage("Stimuli") as progress:
        study = create_study(open_library(), name, parsed, progress)
    _print_study(study, url, as_json)


@app.command()
def edit(
    name: StudyName,
    fields: Fields = None,
    design: DesignFile = None,
    url: Url = LOCAL_URL,
    as_json: AsJson = False,
) -> None:
    """Change a study's design. Most of it freezes once someone has started."""
    with showing_stage("Stimuli") as progress:
        study = edit_study(*find_study(name), given_fields(design, fields), progress)
    _print_study(study, url, as_json)


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """Show every study."""
    studies = list_studies(open_library())
    if as_json:
        return print_json(studies)
    return print_table(
        ("name", "kind", "status", "stimuli", "started", "finished", "simulated"),
        (
            (s.name, s.kind, s.status, s.stimuli, s.participants, s.finished, s.simulated)
            for s in studies
        ),
    )


@app.command()
def show(name: StudyName, url: Url = LOCAL_URL, as_json: AsJson = False) -> None:
    """Show a study's size and links, and with --json its design, stimuli and examples."""
    _print_study(show_study(open_library(), name), url, as_json)


@app.command("open")
def open_(name: StudyName, url: Url = LOCAL_URL, as_json: AsJson = False) -> None:
    """Approve the examples, and let participants in."""
    _print_study(set_status(*find_study(name), "open"), url, as_json)


@app.command()
def close(name: StudyName, as_json: AsJson = False) -> None:
    """Let nobody else in. Those who have started can finish."""
    study = set_status(*find_study(name), "closed")
    print_result(study, f"{study.name} is closed.", as_json=as_json)


@app.command()
def delete(name: StudyName, yes: Yes = False, as_json: AsJson = False) -> None:
    """Delete a study for good, with its answers and snapshots."""
    library, study_id = find_study(name)
    deleted = confirmed(lambda confirm: delete_study(library, study_id, confirm=confirm), yes)
    await_estimates(library)
    print_result({"deleted": deleted}, f"Deleted {deleted}.", as_json=as_json)


def _print_study(study: StudyDetail, url: str, as_json: bool) -> None:
    link = study.prolific_link if study.design.prolific else study.open_link
    lines = [
        f"{study.name} ({study.status}): {study.stimuli} stimuli in {study.sets} sets, and up to "
        f"{study.trials_per_participant} trials a participant.",
        f"It needs {study.participants_needed} participants in each of: "
        f"{', '.join(study.design.groups)}.",
        f"Preview: {url.rstrip('/')}{study.preview_link}",
    ]
    bare = [key for key, examples in study.examples.items() if not examples]
    if bare and study.design.examples_per_attribute:
        lines.append(f"No spare texture could serve as an example of {', '.join(bare)}.")
    if len(study.practice) < study.design.practice_trials:
        lines.append(f"The spare textures allow only {len(study.practice)} practice trials.")
    if study.status == "draft":
        lines.append("Check the examples there, then approve them with `texsense studies open`.")
    elif study.status == "open" and link:
        lines.append(f"Open link: {url.rstrip('/')}{link}")
        lines.append(f"Completion code: {study.design.completion_code}")
    print_result(study, "\n".join(lines), as_json=as_json)
