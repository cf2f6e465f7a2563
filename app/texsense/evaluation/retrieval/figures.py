"""Radar charts of PAP@K by attribute: a group's methods, and the groups' libraries."""

import textwrap
from collections.abc import Mapping
from typing import Literal

import numpy as np
lazy from matplotlib.figure import Figure

from texsense.errors import BadInput
from texsense.evaluation.retrieval.options import CHANCE, PERCEPTUAL
from texsense.evaluation.retrieval.outcome import Evaluation, GroupResult, MethodResult
from texsense.reports.figures import COLOURS, plot

Subject = Literal["methods", "groups"]

_MARKERS = "osD^vP*Xh"


def chart(evaluation: Evaluation, of: Subject, group: str | None, k: int | None) -> bytes:
    k = max(evaluation.k) if k is None else k
    if k not in evaluation.k:
        raise BadInput(
            f"This evaluation has no PAP@{k}.", field="k", mend=f"Use one of {evaluation.k}."
        )
    if of == "methods":
        return methods_chart(evaluation.get_group(group), k)
    if not evaluation.compared:
        raise BadInput("This evaluation has one group.", field="of", mend="Use of=methods.")
    return groups_chart(evaluation, k)


def methods_chart(group: GroupResult, k: int) -> bytes:
    title = f"PAP@{k}, {group.group_name}"
    lines = {method.name: method for method in group.methods.values()}
    return _radar(title, group.attributes, lines, k, group.methods.get(CHANCE))


def groups_chart(evaluation: Evaluation, k: int) -> bytes:
    groups = evaluation.groups
    lines = {group.group_name: group.methods[PERCEPTUAL] for group in groups}
    attributes = {key: name for group in groups for key, name in group.attributes.items()}
    return _radar(f"PAP@{k} of each group's perceptual library", attributes, lines, k, None)


def _radar(
    title: str,
    attributes: Mapping[str, str],
    lines: Mapping[str, MethodResult],
    k: int,
    dashed: MethodResult | None,
) -> bytes:
    """One or two attributes span no area, and get plain axes."""
    polar = len(attributes) > 2
    places = np.linspace(0, 2 * np.pi, len(attributes), endpoint=False)
    labels = [_wrapped(name) for name in attributes.values()]

    def draw(figure: Figure) -> None:
        turned = {"projection": "polar", "theta_offset": np.pi / 2, "theta_direction": -1}
        axes = figure.add_subplot(**(turned if polar else {"xmargin": 0.4}))
        handles = []
        for number, method in enumerate(lines.values()):
            shares = [
                method.attributes[a].pap[k] if a in method.attributes else None for a in attributes
            ]
            values = 100 * np.array(shares, float)
            handles += axes.plot(
                np.append(places, 0) if polar else places,
                np.append(values, values[0]) if polar else values,
                color="#1b1b1a" if method is dashed else COLOURS[number % len(COLOURS)],
                linestyle="--" if method is dashed else "-",
                linewidth=2.4 if number == 0 else 1.2,
                marker=_MARKERS[number % len(_MARKERS)],
                markersize=3.5,
                clip_on=False,
            )
        axes.set_xticks(places, labels)
        axes.set_ylim(0, 100)
        axes.set_yticks(range(20, 101, 20), [f"{n}%" for n in range(20, 101, 20)], color="#62625e")
        axes.grid(color="#e3e3df")
        if polar:
            for place, label in zip(places, axes.get_xticklabels(), strict=True):
                side = np.sin(place).round(1)
                label.set_horizontalalignment("left" if side > 0 else "right" if side else "center")
            axes.tick_params(axis="x", pad=6)
        figure.suptitle(title)
        figure.legend(handles, list(lines), loc="outside lower center", ncols=4)

    return plot(draw, 7, 5.6)


def _wrapped(name: str) -> str:
    parts = name.replace(" (", "\n(", 1).splitlines()
    return "\n".join(textwrap.fill(part, 24, max_lines=2) for part in parts)
