"""Pay rules. Scores here are pay: higher is better."""

import math
from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

from crowdui.base.arrays import Floats, whole_shares
from crowdui.base.language import ENGLISH, Language
from crowdui.base.numbers import exact
from crowdui.design.base_design import BaseDesign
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


def unanswered_pay(screen: Collection[BaseDesign]) -> int:
    """What a check with no answer earns: cents, or under the multiplicative rule the percent that it keeps.

    It is the largest whole amount under the maximin value: what a worker can expect whatever the label, by guessing
    at random. By the minimax theorem, an honest answer is then worth more for every belief, and no larger constant
    has that property. Nothing records which of a screen's questions went unanswered, so the least of them counts.
    """
    return max(math.ceil(min(map(_maximin, screen)) - 1e-6) - 1, 0)


def unanswered_terms(screen: Collection[BaseDesign], currency: str, language: Language = ENGLISH) -> str:
    """What a page says of checks with no answer."""
    say, amount = language.say, unanswered_pay(screen)
    if any(design.rule == "multiplicative" for design in screen):
        share = language.percent(amount)
        each = say("If one that we check did not load, or you stop before it, it keeps {share}.", share=share)
    else:
        cents = language.money(amount, currency)
        each = say("If one that we check did not load, or you stop before it, it earns {amount}.", amount=cents)
    return " ".join([each, say("If you answer none of those that we check, there is no bonus.")])


def _maximin(design: BaseDesign) -> float:
    if not design.choices:  # the evenest whole percents, in a random order
        evenest = whole_shares(np.full(len(design.labels), 1 / len(design.labels)), 100) / 100
        return design.max_bonus * float(slider_shares(design.rule, evenest).mean())
    value = _game_value(design.table)
    return 100 * value / max(map(max, design.table)) if design.rule == "multiplicative" else value


@lru_cache(maxsize=32)
def _game_value(table: BonusTable) -> float:
    """The most that a random choice of row can be expected to pay in its worst column."""
    from scipy.optimize import linprog  # slow to import

    pays = np.array(table, float)
    if not pays.any(axis=0).all():
        return 0.0
    # The usual linear program: the least total weight on the rows that pays 1 in every column.
    solved = linprog(np.ones(len(pays)), A_ub=-pays.T, b_ub=-np.ones(pays.shape[1]))
    weights = np.asarray(solved.x, float).clip(0)
    return float((weights @ pays).min() / weights.sum())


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
