"""A benchmark as one HTML file."""

from functools import partial

import numpy as np
lazy from matplotlib.figure import Figure
lazy from matplotlib.ticker import LogLocator

from texsense.evaluation.accuracy.outcome import Benchmark, RecipeResult
from texsense.evaluation.accuracy.pictures import in_detail
from texsense.reports.documents import render
from texsense.reports.figures import COLOURS, plot

_CLASSES_IN_MATRIX = 50


def html_report(benchmark: Benchmark) -> str:
    details = [
        {
            "result": result,
            "shown": _classes_shown(result),
            "reliability": plot(partial(_draw_reliability, result), 3.6, 3.2),
        }
        for result in in_detail(benchmark)
    ]
    speed = plot(partial(_draw_speed, benchmark.results), 7, 3.2)
    return render("evaluation/accuracy/report.html", run=benchmark, details=details, speed=speed)


def _classes_shown(result: RecipeResult) -> list[int]:
    """Those with the most mistakes, when a matrix of them all would be too large to read."""
    confusion = np.array(result.confusion)
    mistakes = confusion.sum(axis=0) + confusion.sum(axis=1) - 2 * confusion.diagonal()
    return sorted(np.argsort(-mistakes, kind="stable")[:_CLASSES_IN_MATRIX].tolist())


def _draw_speed(results: list[RecipeResult], figure: Figure) -> None:
    axes = figure.subplots()
    for number, result in enumerate(results, 1):
        point = (result.images_per_second, 100 * result.accuracy)
        axes.errorbar(*point, 100 * (result.accuracy_sd or 0), fmt="o", color=COLOURS[0], lw=1)
        axes.annotate(str(number), point, xytext=(6, 3), textcoords="offset points")
    speeds = [result.images_per_second for result in results]
    axes.set(xscale="log", xlim=(min(speeds) / 2, max(speeds) * 2))
    axes.set(xlabel="Images a second, from file to label", ylabel="Accuracy, %")
    axes.set_ylim(top=min(axes.get_ylim()[1], 101))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()


def _draw_reliability(result: RecipeResult, figure: Figure) -> None:
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color=COLOURS[6], lw=0.8, ls="--")
    bins = result.reliability
    most = max(each.count for each in bins)
    sizes = [8 + 160 * each.count / most for each in bins]
    axes.scatter([b.confidence for b in bins], [b.accuracy for b in bins], sizes, clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Probability given", ylabel="Share right")
