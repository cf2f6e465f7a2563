"""Agreement, differences between groups and correlations, under `texsense ratings`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_json, print_table, remark
from texsense.errors import BadInput
from texsense.ratings.wording import counted
lazy from texsense.ratings.files.writing import replacing
lazy from texsense.ratings.statistics.records import MEASURES
lazy from texsense.studies.results import analyses, plots
lazy from texsense.studies.results.dataset import Dataset, open_dataset
lazy from texsense.studies.results.records import Selection
lazy from texsense.studies.results.wording import figure, interval, p_value, reasons, with_pole

app = typer.Typer()

Study = Annotated[str, Argument(help="The name of a study or an import.")]
OneStudy = Annotated[str | None, Option(help="Only this study's or import's ratings.")]
Group = Annotated[str | None, Option(help="A group, all (the default) or simulated.")]
SnapshotName = Annotated[str | None, Option(metavar="NAME", help="Use this snapshot's data.")]
Plot = Annotated[Path | None, Option(metavar="FILE.svg", help="Also draw a figure.")]


def dataset(
    study: str | None, group: str | None, snapshot: str | None, *, detailed: bool = False
) -> Dataset:
    data = open_dataset(open_library(), Selection(study, group, snapshot), detailed=detailed)
    scope = data.scope
    excluded = f" ({scope.excluded_raters} more excluded)" if scope.excluded_raters else ""
    remark(
        f"Group {scope.group}: {counted(scope.raters, 'rater')}{excluded}, "
        f"{counted(scope.textures, 'texture')}, {counted(scope.answers, 'rating')}."
    )
    for note in scope.notes:
        remark(note)
    return data


@app.command()
def agreement(
    group: Group = None,
    study: OneStudy = None,
    snapshot: SnapshotName = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Show how well raters agree: Kendall's W, ICC, alpha, split-half and repeats."""
    result = analyses.agreement(dataset(study, group, snapshot))
    _save(plot, lambda: plots.agreement_plot(result))
    if as_json:
        return print_json(result)
    others = [measure for measure in MEASURES if measure != "kendall_w"]
    if all(a.kendall_w is not None or a.generalized_w is None for a in result.attributes.values()):
        others.remove("generalized_w")
    print_table(
        ("attribute", "9 means", "W", "p", "sets", *map(MEASURES.__getitem__, others)),
        (
            (
                *(key, a.high, figure(a.kendall_w, 3), p_value(a.kendall_p), len(a.sets) or None),
                *(figure(getattr(a, measure)) for measure in others),
            )
            for key, a in result.attributes.items()
        ),
    )
    return print("", *reasons(result), sep="\n")


@app.command()
def differences(
    between: Annotated[
        list[str] | None, Argument(metavar="[GROUP]...", help="Default: every pair of groups.")
    ] = None,
    group: Annotated[str | None, Option(help="all (the default) or simulated.")] = None,
    study: OneStudy = None,
    snapshot: SnapshotName = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Compare groups on each attribute, with 95% intervals and Holm's correction."""
    result = analyses.differences(dataset(study, group, snapshot), between or ())
    _save(plot, lambda: plots.differences_plot(result))
    if as_json:
        return print_json(result)
    if len(result.groups) == 1:
        return print("There is only one group, so nothing to compare.")
    high = {attribute.key: attribute.high for attribute in result.attributes}
    return print_table(
        ("attribute", "9 means", "groups", "images", "difference", "95%", "p", "Holm's p", ""),
        (
            (
                *(i.attribute, high[i.attribute], f"{i.first} - {i.second}", i.textures),
                *(figure(i.difference), interval(i.interval)),
                *(p_value(i.p), p_value(i.p_holm), i.undefined),
            )
            for i in result.items
        ),
    )


@app.command()
def correlations(
    group: Group = None,
    study: OneStudy = None,
    snapshot: SnapshotName = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Correlate the attributes over the images' mean ratings."""
    result = analyses.correlations(dataset(study, group, snapshot))
    _save(plot, lambda: plots.correlations_plot(result))
    if as_json:
        return print_json(result)
    names = {a.key: with_pole(a) for a in result.attributes}
    return print_table(
        ("attribute", "with", "images", "r", "95%", "Spearman", "Holm's p", ""),
        (
            (
                *(names[i.first], names[i.second], i.textures, figure(i.r), interval(i.interval)),
                *(figure(i.spearman), p_value(i.p_holm), i.undefined),
            )
            for i in result.items
        ),
    )


def _save(path: Path | None, draw: Callable[[], bytes]) -> None:
    if path is None:
        return
    if path.suffix.lower() != ".svg":
        raise BadInput(f"{path.name} names no format.", field="plot", mend="End it in .svg.")
    with replacing(path) as file:
        file.write(draw())
