"""One HTML file with a study's methods, statistics and figures."""

from texsense.ratings.statistics.records import MEASURES
from texsense.reports.documents import render
from texsense.studies.results import analyses, plots
from texsense.studies.results.dataset import Dataset
from texsense.studies.results.methods import methods
from texsense.studies.results.records import FigureKind
from texsense.studies.results.wording import figure, interval, p_value, reasons, with_pole


def write_report(data: Dataset) -> str:
    """Of a detailed dataset. It names no rater, and a snapshot's has no date but the snapshot's."""
    parts = {group.name: data.of_group(group.key) for group in data.groups}
    if len(parts) > 1:
        parts["All groups together"] = data
    agreements = {title: analyses.agreement(part) for title, part in parts.items()}
    compared = 1 < len(data.groups) <= analyses.MOST_COMPARED
    return render(
        "studies/results/report.html",
        scope=data.scope,
        attributes={attribute.key: attribute for attribute in data.attributes},
        groups={group.key: group.name for group in data.groups},
        methods=methods(data),
        agreements=agreements,
        differences=analyses.differences(data) if compared else None,
        correlations=analyses.correlations(data) if len(data.attributes) > 1 else None,
        plots=plots,
        measures=MEASURES,
        **{each.__name__: each for each in (figure, interval, p_value, reasons, with_pole)},
    )


def draw_figure(data: Dataset, kind: FigureKind) -> bytes:
    if kind == "agreement":
        return plots.agreement_plot(analyses.agreement(data))
    if kind == "differences":
        return plots.differences_plot(analyses.differences(data))
    return plots.correlations_plot(analyses.correlations(data))
