"""The best skip threshold, or confidence levels, among round numbers that the bonus limit can pay for."""

from fractions import Fraction
from functools import cache

import numpy as np

from crowdui.base.errors import CrowdUIError
from crowdui.base.progress import progress
from crowdui.design.base_design import BaseDesign
from crowdui.design.partition import CLOSE
from crowdui.design.search.objective import Objective, handicap
from crowdui.design.wording import is_percent

EXACT_ENTRIES = 200_000


def best_levels(base: BaseDesign, count: int, *, capped: bool, skip: bool = True) -> tuple[Fraction, ...]:
    """`count` rising levels: each is added where it helps most, and then each is moved until none gains.

    A level b/(a + b) adds a + b cents to the top pay. The multiplicative rule has no such limit. Without `skip`, a
    worker who is under the lowest level still names the likeliest label, which adds a cent.
    """
    objective = Objective.of(base, smooth=len(base.labels) == 2).thinned(20_000)
    labels, cap = len(base.labels), base.max_bonus - (not skip) if capped else 100 * count
    top = objective.beliefs.max(axis=1)
    likeliest = objective.beliefs >= top[:, None] - CLOSE
    split = likeliest / likeliest.sum(axis=1, keepdims=True)
    numbers = {Fraction(part, whole) for whole in (*range(2, 21), 100) for part in range(1, whole)}
    options = sorted(
        (level for level in numbers if level * labels > 1 and np.abs(top - float(level)).min() > CLOSE),
        key=lambda level: (not is_percent(level, 5), not is_percent(level), level.denominator, level),
    )
    cost_of = objective.exact if objective.exact_work(labels * count + 1) <= EXACT_ENTRIES else objective.rough

    @cache
    def cost(levels: tuple[Fraction, ...]) -> float:
        step = np.searchsorted(np.array(levels, float), top)
        named = [split * (step == level)[:, None] for level in range(skip, len(levels) + 1)]
        cells = np.column_stack([step == 0, *named] if skip else named)
        awkward = sum(handicap(base, level) for level in levels)
        return float(f"{cost_of((cells.T @ objective.mass)[None])[0] * (1 + awkward):.10g}")

    def with_one_more(levels: tuple[Fraction, ...]) -> tuple[Fraction, ...]:
        spare = sorted(level.denominator for level in options if level not in levels)
        room = cap - sum(level.denominator for level in levels) - sum(spare[: count - len(levels) - 1])
        grown = [tuple(sorted((*levels, new))) for new in options if new not in levels and new.denominator <= room]
        if not grown:
            raise CrowdUIError(
                f"No {count} levels fit a limit of {cap} cents. Raise `max_bonus`, or use fewer choices."
            )
        return min(grown, key=cost)

    levels: tuple[Fraction, ...] = ()
    for _ in progress(range(count), "Trying levels"):
        levels = with_one_more(levels)
    while True:
        moved = min((with_one_more(levels[:i] + levels[i + 1 :]) for i in range(count)), key=cost)
        if cost(moved) >= cost(levels):
            return levels
        levels = moved
