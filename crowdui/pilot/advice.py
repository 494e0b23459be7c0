"""How large a pilot would settle what this one cannot. `benchmarks/pilot_advice.py` follows the advice, to check it.

The pilot's own variances are projected to more workers and more items, with as many answers an item as now.
"""

import math
from collections.abc import Callable, Sequence
from itertools import product
from statistics import fmean
from typing import NamedTuple

from scipy.special import ndtri

from crowdui.pilot.intervals import ALPHA, Measured, error_interval, gap_deviation, gap_interval

FEWEST_WORKERS = 5  # in an arm: fewer say too little about how workers differ
# Shares of the most error that there can be.
NEGLIGIBLE = 0.02  # a gap between two errors
_USELESS_WIDTH = 0.20  # of the interval for one error
USEFUL_WIDTH = 0.14  # which advice aims at, so that the larger pilot is usually under the line above
_POWER = 0.8
_FORECAST_MISS = 0.05  # how far a predicted error is off on real crowds, as in docs/benchmarks.md
_TIMES = (1, 1.5, 2, 3, 4, 5, 7, 10, 15, 20, 25, 30, 40, 50, 70, 100, 200, 500, 1000, 2000)


class PilotSize(NamedTuple):
    """In all, for each arm. The items are those of known label."""

    workers: int
    items: int


def too_few_workers(arm: Measured) -> bool:
    return arm.workers < FEWEST_WORKERS - 0.5


def tells_little(arm: Measured) -> bool:
    """Whether the error is so uncertain that a reader should not be given it as a finding."""
    found = error_interval(arm)
    return too_few_workers(arm) or found.high - found.low > _USELESS_WIDTH * arm.most


def predicted_gap(arms: Sequence[Measured], errors: Sequence[float]) -> float:
    """The second predicted error minus the first, allowing for workers who are not as the designs assume.

    If a prediction missed, the gap is moved to the observed level of error with its effect size kept: for small
    shares, Cohen's h is the gap over the root of that level.
    """
    found = [error_interval(arm) for arm in arms]
    missed = any(not one.low <= error <= one.high for one, error in zip(found, errors, strict=True))
    level = fmean(errors)
    scale = math.sqrt(fmean(arm.error for arm in arms) / level) if missed and level else 1
    return (errors[1] - errors[0]) * scale


def gap_to_show(better: Measured, worse: Measured, predicted: float) -> float:
    """The gap that a larger pilot should be able to show.

    It is the observed and the predicted gap, each weighted by its precision, so a tiny pilot counts for little. And it
    is at least the predicted gap until the answers rule that out: a gap that is small by luck calls for a huge pilot.
    """
    observed = gap_interval(worse.projected(1, 1), better.projected(1, 1), ALPHA)
    variance = ((observed.high - observed.low) / 2 / ndtri(ALPHA / 2)) ** 2
    trust = 1 / (1 + variance / (_FORECAST_MISS * better.most) ** 2)
    likely = float(abs(trust * observed.value + (1 - trust) * predicted))
    return max(likely, abs(predicted)) if observed.low <= predicted <= observed.high else likely


def size_to_show(gap: float, better: Measured, worse: Measured, alpha: float) -> PilotSize:
    """The pilot in which a true gap of this size would usually have an interval above 0."""

    def enough(first: Measured, second: Measured) -> bool:
        found = gap_interval(first, second, alpha)
        return bool((found.high - found.low) / 2 + ndtri(_POWER) * gap_deviation(first, second) <= gap)

    return _smallest([better, worse], enough)


def size_to_measure(arm: Measured) -> PilotSize:
    """The pilot whose interval for this error would be of a useful width."""
    return _smallest([arm], lambda one: (found := error_interval(one)).high - found.low <= USEFUL_WIDTH * arm.most)


def size_of(arms: Sequence[Measured]) -> PilotSize:
    return PilotSize(min(arm.people for arm in arms), min(len(arm.tasks) for arm in arms))


def _smallest(arms: Sequence[Measured], enough: Callable[..., bool]) -> PilotSize:
    """Workers and items grow apart, since a pilot may lack only one of them."""
    now = size_of(arms)

    def at(people: float, known: float) -> list[Measured]:
        return [arm.projected(max(people * now.workers / arm.people, 1), known) for arm in arms]

    allowed = [times for times in _TIMES if not any(map(too_few_workers, at(times, 1)))]
    tries = sorted(product(allowed, _TIMES), key=lambda times: (sum(times), times[1]))
    people, known = next((times for times in tries if enough(*at(*times))), tries[-1])
    return PilotSize(_grown(now.workers, people), _grown(now.items, known))


def _grown(count: int, times: float) -> int:
    """To two figures, unless it stays as it is."""
    return count if times == 1 else int(round(count * times, min(0, 1 - int(math.log10(count * times)))))
