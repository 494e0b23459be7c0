"""The geometry of the designer's pictures, in the coordinates of their SVG. Matplotlib is too slow for a drag."""

import math
from dataclasses import dataclass

import numpy as np

from crowdui.base.arrays import Floats
from crowdui.design.accuracy import DRAWS
from crowdui.design.checks import MAX_WORKERS
from crowdui.design.design import Design
from crowdui.design.forecast import performance, plain_design
from crowdui.design.worker_model import reachable

Point = tuple[float, float]
CORNERS = {2: ((388, 62), (12, 62)), 3: ((200, 26), (70, 251), (330, 251))}  # where each label is certain
LEFT, RIGHT, TOP, BOTTOM = 44, 390, 12, 266  # of the plot of error
_CURVE_POINTS = 10
_MOST_DOTS = 150


@dataclass(frozen=True)
class Partition:
    """Which beliefs lead to which choice, on a line for two labels and on a triangle for three."""

    corners: tuple[Point, ...]
    cells: list[list[Point]]  # a polygon for each choice; on the line, its ends
    dots: list[tuple[float, float, float]]  # the beliefs that workers reach: x, y, and a radius by how often
    prior: Point


@dataclass(frozen=True)
class Curve:
    name: str
    style: str
    points: list[Point]
    now: Point


@dataclass(frozen=True)
class Plot:
    """Predicted error against workers. Ticks are pairs of a coordinate and a text."""

    curves: list[Curve]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def partition(design: Design) -> Partition | None:
    corners = CORNERS.get(len(design.labels))
    if corners is None:
        return None

    def placed(beliefs: Floats) -> list[Point]:
        return [(x, y) for x, y in (beliefs @ np.array(corners)).round(1).tolist()]

    reach = reachable(design.prior, design.model)
    mass = reach.mass @ design.prior
    common = np.argsort(-mass)[:_MOST_DOTS]
    radii = (1 + 6 * np.sqrt(mass[common] / mass.max())).round(1).tolist()
    return Partition(
        corners,
        [placed(cell(design, choice)) for choice in range(len(design.choices))],
        [(x, y, radius) for (x, y), radius in zip(placed(reach.beliefs[common]), radii, strict=True)],
        placed(np.array([design.prior]))[0],
    )


def cell(design: Design, choice: int) -> Floats:
    """The corners of the beliefs for which a choice pays best: the simplex, clipped against each rival in turn."""
    size, table = len(design.labels), np.array(design.table, float)
    polygon = np.eye(size)
    for rival in table:
        leads, kept = polygon @ (table[choice] - rival), []
        for at, corner in enumerate(polygon):
            before, here = leads[at - 1], leads[at]
            if before * here < 0:
                kept.append((here * polygon[at - 1] - before * corner) / (here - before))
            if here >= 0:
                kept.append(corner)
        polygon = np.array(kept).reshape(-1, size)
    return polygon


def worker_counts(workers: int) -> list[int]:
    """Odd numbers, since a majority of an even number zigzags, and the design's own."""
    most = min(max(15, 2 * workers), MAX_WORKERS - 1)
    counts = np.linspace(1, math.sqrt(most), _CURVE_POINTS) ** 2  # denser where curves bend, and sums are cheap
    return sorted({workers, *(round(count) | 1 for count in counts)})


def plot(design: Design) -> Plot:
    """With costs, it shows the expected cost of mistakes, which is what the design makes small."""
    plain, forecast, counts = plain_design(design), design.forecast, worker_counts(design.workers)
    lines = {
        "own": ("This question", design, "map", forecast.performance),
        "plain": ("Plain question", plain, "map", forecast.plain),
        "majority": ("Plain, by majority vote", plain, "majority", forecast.plain_majority),
    }
    if design.recall:  # a majority vote pays no heed to it, so its error would look better than it is
        del lines["majority"]
    values = {
        style: [
            (now if count == design.workers else performance(asked, count, method=method, draws=DRAWS // 25)).cost
            for count in counts
        ]
        for style, (_, asked, method, now) in lines.items()
    }
    highest = max(1e-4, *map(max, values.values()))
    rise, run = _step(highest), max(1, round(_step(counts[-1])))
    rises = math.ceil(highest / rise - 1e-9)

    def place(count: int, value: float) -> Point:
        across, up = count / counts[-1], value / (rises * rise)
        return round(LEFT + across * (RIGHT - LEFT), 1), round(BOTTOM - up * (BOTTOM - TOP), 1)

    levels = [rise * step for step in range(rises + 1)]
    return Plot(
        [
            Curve(name, style, list(map(place, counts, values[style])), place(design.workers, now.cost))
            for style, (name, _, _, now) in lines.items()
        ],
        [(place(count, 0)[0], str(count)) for count in range(0, counts[-1] + 1, run)],
        [(place(0, level)[1], f"{level:g}" if design.judged_by_cost else f"{100 * level:g}%") for level in levels],
    )


def _step(span: float) -> float:
    """The round step that cuts a span into six parts or a few less."""
    unit = 10.0 ** math.floor(math.log10(span / 6))
    return next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 6 >= span * (1 - 1e-9))
