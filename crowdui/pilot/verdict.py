"""The recommendation. It names a winner only when neither the workers nor the items could have made one by luck."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from crowdui.base.numbers import Interval
from crowdui.base.text import counted, in_words
from crowdui.pilot.intervals import ALPHA, Measured, gap_interval

TOO_SMALL = "This pilot is too small to tell which arm is best"
FEWEST_WORKERS = 5  # in an arm: fewer say too little about how workers differ
NEGLIGIBLE = 0.02  # a gap in error
_POWER = 2  # for 80% power, a pilot needs this many times the size at which its interval just excludes 0


@dataclass(frozen=True)
class Gap:
    """The better arm's lead: the other's error minus its own. The intervals hold for all pairs at once."""

    better: str
    worse: str
    new_items: Interval
    these_items: Interval | None  # None when the arms were scored on different items


@dataclass(frozen=True)
class Verdict:
    """`outcome` is "winner", "depends", "alike", "too small", "no truth" or "one arm"."""

    outcome: str
    headline: str
    reason: str
    winner: str | None = None


def gaps(arms: Mapping[str, Measured]) -> list[Gap]:
    """Every pair of arms, those with the best arm first, and of those the closest."""
    pairs = list(combinations(sorted(arms, key=lambda name: arms[name].error), 2))
    found = []
    for better, worse in pairs:
        both = arms[worse], arms[better], ALPHA / len(pairs)
        same = np.array_equal(arms[better].tasks, arms[worse].tasks)
        found.append(Gap(better, worse, gap_interval(*both), gap_interval(*both, new_items=False) if same else None))
    return found


def points(share: float) -> str:
    """A share as percentage points."""
    return f"{round(100 * share, 1) + 0:.1f}".replace("-", "−")


def decide(arms: Mapping[str, Measured], pairs: Sequence[Gap], costs: Mapping[str, float], size: int) -> Verdict:
    """The verdict on two or more arms, with `size` workers an item. `costs` is each arm's cost for an answer."""
    best = pairs[0].better
    rivals = [gap for gap in pairs if gap.better == best]
    closest = next((gap for gap in rivals if gap.new_items.low <= 0), rivals[0])
    lead = _lead(arms, closest, size)
    if min(arm.workers for arm in arms.values()) < FEWEST_WORKERS - 0.5:
        why = "With so few workers, that may be a difference between people and not between questions."
        need = f"Each arm needs at least {FEWEST_WORKERS} who do a fair part of the work."
        return Verdict("too small", TOO_SMALL, f"{lead} {why} {need}")
    if closest.new_items.low > 0:
        more = costs[best] / costs[closest.worse] - 1 if costs[closest.worse] else 0
        price = f" An answer cost {abs(more):.0%} {'more' if more > 0 else 'less'}." if abs(more) >= 0.05 else ""
        return Verdict("winner", f"Use “{best}”", f"{lead} That is more than chance explains.{price}", best)
    beaten = [gap.worse for gap in rivals if gap.new_items.low > 0]
    drop = f" You can drop {_names(beaten)}, which “{best}” clearly beat." if beaten else ""
    close = [best, *(gap.worse for gap in rivals if gap.worse not in beaten)]
    if all(gap.new_items.high < NEGLIGIBLE for gap in pairs if {gap.better, gap.worse} <= set(close)):
        reason = f"{lead} Any gap is under {NEGLIGIBLE * 100:.0f} points, so choose by cost or by simplicity.{drop}"
        return Verdict("alike", f"{_names(close)} are about as accurate", reason)
    if all(gap.these_items and gap.these_items.low > 0 for gap in rivals):
        items = counted(len(arms[best].tasks), "item")
        why = f"On these {items} the lead is real, but they are too few to say that it holds on others. Add items."
    else:
        why = f"Chance alone could do that. {_advice(arms[best], closest.new_items)}"
    return Verdict("too small", TOO_SMALL, f"{lead} {why}{drop}")


def _lead(arms: Mapping[str, Measured], gap: Gap, size: int) -> str:
    lead, low, high = map(points, gap.new_items)
    return (
        f"With {counted(size, 'worker')} an item, the error was {arms[gap.better].error:.1%} for “{gap.better}” and "
        f"{arms[gap.worse].error:.1%} for “{gap.worse}”: a lead of {lead} points (95% interval {low} to {high})."
    )


def _advice(arm: Measured, gap: Interval) -> str:
    if arm.unseen > 1e-9:
        return "Some label has no item with a known label: add some."
    wanted = max(gap.value, NEGLIGIBLE)
    times = math.ceil(_POWER * ((gap.value - gap.low) / wanted) ** 2)
    return (
        f"To settle a gap of {points(wanted)} points could take about {times:,} times as many workers and "
        "items of known label."
    )


def _names(names: Sequence[str]) -> str:
    return in_words([f"“{name}”" for name in names])
