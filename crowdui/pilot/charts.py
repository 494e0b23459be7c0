"""The report's charts of error against workers, as images that a page can hold."""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from itertools import groupby
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from crowdui.base.plots import COLOURS, GREY, tidy
from crowdui.pilot.error_curves import Point

MARKERS = "os^Dvp"  # so that colour is not the only cue
SYMBOLS = "●■▲◆▼⬟"
_INCHES = 3.6, 2.7  # about as wide as a phone, where the text must still be readable. A larger screen enlarges it
Curve = Sequence[Point]  # one arm and one method


class Chart(NamedTuple):
    """The page writes the legend, so that users' names show in any script."""

    image: str  # a data URL
    legend: list[tuple[str, str, str]]  # a symbol, its colour and a name


def charts(points: Sequence[Point], y: str) -> tuple[Chart, dict[str, Chart]]:
    """The main chart, of every arm with its own method, and a panel for each arm that has other methods."""
    by_arm: dict[str, list[Curve]] = {}
    for (arm, _), curve in groupby(points, lambda point: (point.arm, point.method)):
        by_arm.setdefault(arm, []).append(list(curve))
    own = {arm: curves[0] for arm, curves in by_arm.items()}
    top = _top([point for curve in own.values() for point in curve], bands=True)
    panels = {}
    for colour, (arm, curves) in zip(COLOURS, by_arm.items(), strict=False):
        if len(curves) == 1:
            continue
        named = {curve[0].method + ("" if curve[0].matched else " (mismatched)"): curve for curve in curves}
        others = iter(("#172033", "#7a4fb5"))
        colours = [colour, *(next(others) if curve[0].matched else GREY for curve in curves[1:])]
        panels[arm] = _chart(named, colours, top=_top(points, bands=False), y=y, main=False)
    return _chart(own, COLOURS, top=top, y=y, main=True), panels


def _top(points: Sequence[Point], *, bands: bool) -> float:
    """A small pilot's bands run off the chart, since room for them would flatten the lines."""
    seen = [point.observed for point in points if point.observed]
    lines = max(0.01, *(one.value for one in seen), *(point.predicted or 0 for point in points))
    return min(1, 1.08 * min(max([lines, *(one.high for one in seen if bands)]), 2 * lines))


def _chart(curves: dict[str, Curve], colours: Sequence[str], *, top: float, y: str, main: bool) -> Chart:
    figure = Figure(figsize=_INCHES, layout="constrained")
    axes = figure.subplots()
    for at, curve in reversed(list(enumerate(curves.values()))):  # the first is drawn on top
        _draw(axes, curve, MARKERS[at], colours[at], main=main)
    tidy(axes, x="Workers for each item", y=y)
    axes.set_ylim(0, top)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0 if top > 0.06 else 1))
    file = BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "crowdui", "svg.fonttype": "path"}):
        figure.savefig(file, format="svg", transparent=True, metadata={"Date": None, "Creator": None})
    image = "data:image/svg+xml;base64," + b64encode(file.getvalue()).decode()
    return Chart(image, list(zip(SYMBOLS, colours, curves, strict=False)))


def _draw(axes: Axes, points: Curve, marker: str, colour: str, *, main: bool) -> None:
    """Only the main chart has bands, and predictions beside what was observed."""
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
