"""Designs from the user's own cuts, confidence levels, shadow point or bonus table."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from crowdui.base.errors import CrowdUIError
from crowdui.base.numbers import chance, distribution, exact, whole, whole_numbers
from crowdui.design import partition, questions
from crowdui.design.base_design import BaseDesign, D
from crowdui.design.checks import MAX_BONUS
from crowdui.design.worker_model import reachable


def _rising(values: Any, what: str) -> list[Fraction]:
    listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    numbers = sorted(exact(chance(value, f"A {what}")) for value in listed)
    if not numbers or len(set(numbers)) < len(numbers):
        raise CrowdUIError(f"Give at least one {what}, and each only once.")
    return numbers


def _by_label(base: BaseDesign, values: Any, what: str) -> list[Any]:
    if isinstance(values, Mapping) and set(map(str, values)) == set(base.labels):
        values = [{str(key): value for key, value in values.items()}[label] for label in base.labels]
    listed = list(values) if isinstance(values, Iterable) and not isinstance(values, Mapping | str) else []
    if len(listed) != len(base.labels):
        raise CrowdUIError(f"{what} needs one number for each label: {', '.join(base.labels)}.")
    return listed


def from_thresholds(base: D, cuts: Any, *, at_least: bool) -> D:
    question = questions.thresholds(base.labels, base.prior, _rising(cuts, "threshold"), at_least=at_least)
    return question.applied_to(base)


def from_confidence(base: D, levels: Any, rule: str) -> D:
    rising = _rising(levels, "confidence level")
    if rising[0] * len(base.labels) <= 1:
        raise CrowdUIError(
            f"With {len(base.labels)} labels, everyone is at least {1 / len(base.labels):.0%} sure of one. "
            "Give confidence levels above that."
        )
    return questions.confidence(base.labels, rising).applied_to(base, rule)


def from_shadow(base: D, point: Any) -> D:
    """The point itself if its table fits the limit, or else a near one to which every worker answers the same."""
    shares = distribution(_by_label(base, point, "The shadow point"), "the shadow point")
    if len(shares) == 2:
        return from_thresholds(base, shares[0], at_least=False)
    wanted = questions.shadow(base.labels, whole_numbers(shares))
    if partition.top_pay(wanted.table) > base.max_bonus:
        reach = reachable(base.prior, base.model)
        answers = partition.exactly_best(wanted.table, reach)
        for total in range(min(base.max_bonus, 100), 0, -1):
            near = questions.shadow(base.labels, [max(1, round(total * share)) for share in shares])
            fits = partition.top_pay(near.table) <= base.max_bonus
            if fits and np.array_equal(partition.nearly_best(near.table, reach.beliefs), answers):
                note = "Your shadow point needs a higher bonus limit. This near one gets the same predicted answers."
                return replace(near.applied_to(base), notes=(note,))
    return wanted.applied_to(base)


def from_table(base: D, table: Any) -> D:
    """The table as given, unscaled: rows of cents, or {choice: row}."""
    names = [str(name).strip() for name in table] if isinstance(table, Mapping) else None
    rows = table.values() if isinstance(table, Mapping) else table if isinstance(table, Iterable) else ()
    cents = tuple(
        tuple(whole(value, "Each bonus, in cents,", 0, MAX_BONUS) for value in _by_label(base, row, "Each table row"))
        for row in rows
    )
    if len(set(cents)) < max(2, len(cents)):
        raise CrowdUIError("A bonus table needs at least two rows, and no two may be the same.")
    return questions.own_table(base.labels, names, cents).applied_to(base, scale=False)
