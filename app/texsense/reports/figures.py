"""Plots as SVG, drawn the same way for pages and reports."""

import io
import threading
from collections.abc import Callable
from typing import Any

lazy import matplotlib
lazy from matplotlib.figure import Figure

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#62625e", "#b8a400")

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": f"cycler('color', {list(COLOURS)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",  # the viewer's fonts cover any script that a name is written in
    "svg.hashsalt": "texsense",
    "text.parse_math": False,  # a dollar sign in a name is not a formula
}
# Matplotlib's style is global, and it is not thread-safe.
_drawing = threading.Lock()


def plot(draw: Callable[[Figure], object], width: float = 7, height: float = 4) -> bytes:
    """The size is in inches. The same drawing gives the same bytes."""
    with _drawing, matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(width, height), layout="constrained")
        draw(figure)
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()
