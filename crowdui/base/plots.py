"""Plots, drawn without pyplot so that they change no global state."""

from collections.abc import Mapping, Sequence
from io import BytesIO

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

COLOURS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
)  # Okabe and Ito's, safe for colour-blindness
GREY = "#666666"

Curve = Mapping[int, float]  # error by the number of workers


def tidy(axes: Axes, *, x: str, y: str, title: str = "") -> None:
    """Name the axes, and keep only the lines that help to read them."""
    axes.set(xlabel=x, ylabel=y)
    axes.set_title(title, loc="left", fontsize=11)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e6e6e6")
    axes.set_axisbelow(True)


def error_against_workers(
    predicted: Mapping[str, Curve], simulated: Mapping[str, Curve], *, title: str, colours: Sequence[str] = COLOURS
) -> Figure:
    """A line for each prediction, and dots for those that were also simulated."""
    figure = Figure(figsize=(7.5, 4.6), layout="constrained")
    axes = figure.subplots()
    for (name, curve), colour in zip(predicted.items(), colours, strict=False):
        dots = simulated.get(name, {})
        axes.plot(list(curve), list(curve.values()), "-" if dots else "--", color=colour, label=name)
        axes.plot(list(dots), list(dots.values()), "o", color=colour, markersize=4)
    tidy(axes, x="Workers for each item", y="Labels that are wrong", title=title)
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(frameon=False, loc="lower left", title="Lines: predicted. Dots: simulated.", alignment="left")
    return figure


def png(figure: Figure, *, dpi: int = 130) -> bytes:
    file = BytesIO()
    figure.savefig(file, format="png", dpi=dpi)
    return file.getvalue()
