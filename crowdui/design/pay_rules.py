"""Pay rules. Scores here are pay: higher is better."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from crowdui.base.arrays import Floats
from crowdui.base.numbers import exact
from crowdui.design.partition import BonusTable, simplest

LOG_FLOOR = 0.01  # the log rule is unbounded, so reports are raised to this


def slider_shares(rule: str, reports: Floats) -> Floats:
    """The share of the top bonus that each report earns under each true label, as [report, label].

    Quadratic: 1 − ½ Σ (report − truth)². Log: 1 − log(report on the truth) / log(floor), where a report under the
    floor is first moved to the nearest one in proportion that has none. Both are proper.
    """
    if rule == "quadratic":
        return np.asarray(np.clip(0.5 + reports - (reports**2).sum(axis=-1, keepdims=True) / 2, 0, 1))
    floor = min(LOG_FLOOR, 0.5 / reports.shape[-1])
    bounded = reports
    for _ in range(reports.shape[-1]):  # raising some entries shrinks the rest, which may then be under the floor
        low = bounded <= floor
        free = np.where(low, 0, bounded)
        bounded = np.where(low, floor, free * (1 - floor * low.sum(-1, keepdims=True)) / free.sum(-1, keepdims=True))
        if (bounded >= floor).all():
            break
    return np.asarray(1 - np.log(bounded) / math.log(floor))


def multiplicative_total(shares: Sequence[Fraction], max_bonus: int) -> Fraction:
    """Shah and Zhou's rule (NeurIPS 2015): the top bonus for every scored answer, times each answer's share.

    Items are independent, so the expected product is the product of the expected shares, and the best answer to
    each item is the one that its row of shares would have as a plain table.
    """
    return max_bonus * len(shares) * math.prod(shares, start=Fraction(1))


def round_cents(cents: float | Fraction) -> int:
    """To the nearest cent, with halves in the worker's favour."""
    return math.floor(round(Fraction(cents), 9) + Fraction(1, 2))


def against_sample(table: BonusTable, noise: float) -> BonusTable:
    """The smallest whole table that makes the same partition when scored against one more noisy sample.

    A worker expects the sample x with chance ε/k + (1 − ε) · belief(x). Taking ε/k of each row's sum from its
    entries leaves an expected pay of (1 − ε) times the gold table's.
    """
    stray = exact(noise) / len(table[0])
    return simplest([[cents * stray.denominator - stray.numerator * sum(row) for cents in row] for row in table])
