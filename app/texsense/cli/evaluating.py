from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from texsense.cli import evaluating_stored
from texsense.cli.evaluating_tables import print_evaluation
from texsense.cli.jobs import run_with_progress
from texsense.cli.library import open_library
from texsense.cli.output import AsJson
lazy from texsense.evaluation.retrieval.exports import export_to_path, format_of
lazy from texsense.evaluation.retrieval.options import parse_options
lazy from texsense.evaluation.retrieval.outcome import Evaluation
lazy from texsense.workflows.evaluating import evaluation_request

app = typer.Typer()
app.add_typer(evaluating_stored.app, name="evaluations")

Names = list[str] | None


@app.command()
def evaluate(
    group: Annotated[Names, Option(help="Repeat it to compare groups. Default: all.")] = None,
    k: evaluating_stored.Ks = None,
    judged_by: Annotated[str, Option(help="held-out (raters), or people.")] = "held-out",
    method: Annotated[
        Names, Option(help="estimates or any descriptor. Default: it and the paper's baselines.")
    ] = None,
    study: Annotated[str | None, Option(help="Only this study's or import's ratings.")] = None,
    collection: Annotated[str | None, Option(help="Only this collection's textures.")] = None,
    attribute: Annotated[Names, Option(help="Default: the rated ones.")] = None,
    stimuli: Annotated[
        Names, Option(help="What baselines see: auto, original or grey, or GROUP=grey.")
    ] = None,
    stimulus_size: Annotated[int, Option(help="In pixels, for grey.")] = 512,
    tolerance: Annotated[float, Option(help="Held-out: points of the answers' own scale.")] = 1,
    splits: Annotated[int, Option(help="Held-out: how often the raters are split.")] = 10,
    queries: Annotated[int, Option(help="People: queries for each attribute.")] = 1,
    observers: Annotated[int, Option(help="People: how many judge each hit.")] = 5,
    seed: int = 0,
    output: Annotated[
        list[Path] | None, Option("--output", "-o", help="Also write a .html, .csv or .json file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure PAP@K: how well ratings, estimates and image baselines find what was asked for."""
    first, *compare = group or ["all"]
    options = parse_options(
        {
            "group": first,
            "compare": compare,
            "judged_by": judged_by,
            "k": evaluating_stored.split(k),
            "methods": evaluating_stored.split(method),
            "study": study,
            "collection": collection,
            "attributes": evaluating_stored.split(attribute),
            "stimuli": _looks(stimuli or [], [first, *compare]),
            "stimulus_size": stimulus_size,
            "tolerance": tolerance,
            "splits": splits,
            "queries": queries,
            "observers": observers,
            "seed": seed,
        }
    )
    for path in output or ():
        format_of(path)  # a wrong name is refused before the work, not after it
    library = open_library()
    result = run_with_progress(library, evaluation_request(library, options))
    evaluation = Evaluation.model_validate(result)
    for path in output or ():
        export_to_path(library, evaluation.id, path)
    print_evaluation(evaluation, as_json=as_json)


def _looks(terms: list[str], groups: list[str]) -> Any:
    by_group = {group: look for group, _, look in (term.rpartition("=") for term in terms)}
    general = by_group.pop("", "auto")
    return dict.fromkeys(groups, general) | by_group if by_group else general
