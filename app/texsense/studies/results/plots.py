"""Figures of the statistics, as SVG."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from texsense.ratings.statistics.records import MEASURES, Interval
from texsense.reports.figures import COLOURS, plot
from texsense.studies.results.records import Agreement, Correlations, Differences, Scope
from texsense.studies.results.wording import with_pole

SIGNIFICANT = 0.05
_ROW_INCHES = 0.26
_LONGEST_LABEL = 56
_MOST_NUMBERED = 20
_GREY = "#b5b5b0"


def agreement_plot(result: Agreement) -> bytes:
    rows = list(result.attributes.values())
    shown = [m for m in MEASURES if any(getattr(row, m) is not None for row in rows)]
    if all(row.kendall_w is not None or row.generalized_w is None for row in rows):
        shown = [measure for measure in shown if measure != "generalized_w"] or ["kendall_w"]

    def draw(figure: Figure) -> None:
        panels = figure.subplots(1, len(shown), sharey=True, squeeze=False)[0]
        for axes, measure in zip(panels, shown, strict=True):
            for y, row in enumerate(rows):
                if measure == "kendall_w" and len(row.sets) > 1:
                    each = [part.w for part in row.sets if part.w is not None]
                    axes.plot(each, [y] * len(each), "|", color=_GREY)
                _mark(axes, y, getattr(row, measure), getattr(row, f"{measure}_interval", None))
            axes.set(title=MEASURES[measure], xlim=(min(axes.dataLim.x0, 0) - 0.06, 1.06))
        _label_rows(panels[0], list(map(with_pole, rows)))
        _caption(figure, result)

    return plot(draw, 3.2 + 1.25 * len(shown), _height(len(rows)))


def differences_plot(result: Differences) -> bytes:
    names = {group.key: group.name for group in result.groups}
    attributes = {attribute.key: attribute for attribute in result.attributes}
    by_pair = sorted(result.items, key=lambda item: (item.first, item.second))
    pairs = [list(items) for _, items in groupby(by_pair, lambda item: (item.first, item.second))]

    def draw(figure: Figure) -> None:
        panels = figure.subplots(max(len(pairs), 1), sharex=True, squeeze=False)[:, 0]
        for axes, items in zip(panels, pairs, strict=False):
            axes.axvline(0, color=_GREY, linewidth=1)
            for y, item in enumerate(items):
                differs = item.p_holm is not None and item.p_holm < SIGNIFICANT
                _mark(axes, y, item.difference, item.interval, filled=differs)
            _label_rows(axes, [with_pole(attributes[item.attribute]) for item in items])
            axes.set_title(f"{_short(names[items[0].first])} less {_short(names[items[0].second])}")
        panels[-1].set_xlabel("Points of 1 to 9, with 95% intervals. Filled: Holm's p < .05")
        _caption(figure, result)

    return plot(draw, 7.5, sum(_height(len(items)) for items in pairs) or 2)


def correlations_plot(result: Correlations) -> bytes:
    place = {attribute.key: i for i, attribute in enumerate(result.attributes)}
    table = np.full((max(len(place) - 1, 1),) * 2, np.nan)
    for item in result.items:
        table[place[item.second] - 1, place[item.first]] = np.nan if item.r is None else item.r

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        picture = axes.imshow(table, cmap="RdBu", vmin=-1, vmax=1, interpolation="none")
        figure.colorbar(picture, label="Pearson's r", shrink=0.7)
        names = [_short(with_pole(attribute)) for attribute in result.attributes]
        axes.set_yticks(range(len(names[1:])), names[1:])
        axes.set_xticks(range(len(names[:-1])), names[:-1], rotation=45, ha="right")
        for (y, x), r in np.ndenumerate(table if len(table) < _MOST_NUMBERED else []):
            if not np.isnan(r):
                colour = "white" if abs(r) > 0.6 else "black"
                axes.text(x, y, f"{r:.2f}", ha="center", va="center", color=colour, size=7)
        _caption(figure, result)

    side = 2.6 + len(table) * (0.42 if len(table) < _MOST_NUMBERED else 0.16)
    return plot(draw, side + 2, side)


def _mark(
    axes: Axes, y: int, value: float | None, interval: Interval | None, *, filled: bool = True
) -> None:
    if value is None:
        middle = axes.get_yaxis_transform()
        axes.text(0.5, y, "undefined", transform=middle, ha="center", va="center", size=7)
        return
    if interval:
        axes.plot(interval, [y, y], color=COLOURS[0], linewidth=1.2)
    axes.plot(value, y, "o", color=COLOURS[0], markerfacecolor=None if filled else "white")


def _label_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), list(map(_short, names)))
    axes.set_ylim(max(len(names), 1) - 0.5, -0.5)


def _caption(figure: Figure, scope: Scope) -> None:
    if scope.simulated:  # a figure travels without its report
        figure.suptitle("Simulated raters, not people", color=COLOURS[5], weight="bold")


def _height(rows: int) -> float:
    return 1.1 + _ROW_INCHES * rows


def _short(name: str) -> str:
    """Cut in the middle, since the pole comes last."""
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[:half]}…{name[-half:]}"
