"""The report's charts of error against workers, as images that a page can hold."""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from crowdui.base.plots import tidy
from crowdui.pilot.error_curves import Point

MARKERS = "os^Dvp"  # so that colour is not the only cue
SYMBOLS = "●■▲◆▼⬟"


def chart(curves: Sequence[tuple[Sequence[Point], int, str]], *, top: float, y: str, main: bool) -> str:
    """A data URL for curves, each with its marker's number and its colour. The main one has bands and predictions.

    The page writes the legend, where users' names show in any script.
    """
    figure = Figure(figsize=(8, 3.9) if main else (4.4, 2.9), layout="constrained")
    axes = figure.subplots()
    for points, marker, colour in reversed(curves):  # the first is drawn on top
        _draw(axes, points, MARKERS[marker], colour, main=main)
    tidy(axes, x="Workers for each item", y=y)
    axes.set_ylim(0, top)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0 if top > 0.06 else 1))
    file = BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "crowdui", "svg.fonttype": "path"}):
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + b64encode(file.getvalue()).decode()


def _draw(axes: Axes, points: Sequence[Point], marker: str, colour: str, *, main: bool) -> None:
    seen = [(point.workers, *point.observed) for point in points if point.observed]
    if seen:
        workers, error, low, high = zip(*seen, strict=True)
        axes.plot(workers, error, marker=marker, color=colour, markersize=4.5, linewidth=1.8, clip_on=False)
        if main:
            axes.fill_between(workers, low, high, color=colour, alpha=0.13, linewidth=0 if len(seen) > 1 else 6)
    if main or not seen:
        expected = [(point.workers, point.predicted) for point in points if point.predicted is not None]
        shape = marker if not seen or len(expected) == 1 else ""
        axes.plot(*zip(*expected, strict=True), f"{shape}--", color=colour, lw=1.2, markersize=4.5, fillstyle="none")
