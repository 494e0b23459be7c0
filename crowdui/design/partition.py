"""The partition that a bonus table makes: each belief's best-paid choice.

Every question is defined by its table, so the cell that a belief falls in is by construction its best response.
Near-ties are settled in whole numbers, since floating point must not decide the side of a cut.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from crowdui.base.arrays import Floats, Mask
from crowdui.base.numbers import whole_numbers
from crowdui.design.worker_model import Reachable

BonusTable = tuple[tuple[int, ...], ...]  # [choice][label]
CLOSE = 1e-10  # expected pays nearer than this, relative to the top pay, are not told apart by floats


def nearly_best(table: BonusTable, beliefs: Floats) -> Mask:
    """[belief, choice]: whether the choice pays best, as far as floats can tell."""
    pay = np.asarray(table, float)
    expected = beliefs @ pay.T
    return np.asarray(expected >= expected.max(axis=1, keepdims=True) - CLOSE * pay.max())


def exactly_best(table: BonusTable, reach: Reachable) -> Mask:
    """[belief, choice]: whether the choice pays best, exactly."""
    best = nearly_best(table, reach.beliefs)
    close = np.flatnonzero(best.sum(axis=1) > 1)
    if close.size:
        most = int(reach.counts.max())
        up, down = reach.ratio.numerator, reach.ratio.denominator
        powers = np.array([up**count * down ** (most - count) for count in range(most + 1)], object)
        weights = powers[reach.counts[close]] * np.array(whole_numbers(reach.prior), object)
        expected = np.full((close.size, len(table)), -1, object)
        for choice, row in enumerate(table):
            rows, paid = np.flatnonzero(best[close, choice]), np.flatnonzero(row)
            expected[rows, choice] = weights[np.ix_(rows, paid)] @ np.array(row, object)[paid]
        best[close] = expected == expected.max(axis=1, keepdims=True)
    return best


def settle(best: Mask, ranks: Sequence[int]) -> Floats:
    """[belief, choice]: the chance of each answer. A tie goes to the highest rank, and splits evenly within it."""
    ranked = np.where(best, np.asarray(ranks), min(ranks) - 1)
    chosen = ranked == ranked.max(axis=1, keepdims=True)
    return np.asarray(chosen / chosen.sum(axis=1, keepdims=True))


def simplest(table: Sequence[Sequence[int]]) -> BonusTable:
    """The smallest non-negative table with the same partition. It is also the one that pays least for guessing."""
    pay = np.array(table, object)
    pay = pay - pay.min(axis=0)
    return tuple(map(tuple, (pay // max(1, np.gcd.reduce(pay, axis=None))).tolist()))


@lru_cache(maxsize=4)
def flat(labels: int, cents: int) -> BonusTable:
    """The plain question's table: the same for every right answer, and nothing for a wrong one."""
    return tuple((0,) * at + (cents,) + (0,) * (labels - at - 1) for at in range(labels))


def top_pay(table: BonusTable) -> int:
    return max(map(max, table))


def times(table: BonusTable, factor: int) -> BonusTable:
    return tuple(tuple(cents * factor for cents in row) for row in table)
