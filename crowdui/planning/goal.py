"""What a plan must afford and reach, and which offer does that best."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from crowdui.base.errors import CrowdUIError
from crowdui.base.money import format_money
from crowdui.base.numbers import chance, number
from crowdui.design.accuracy import Performance, Setting
from crowdui.design.design import Design
from crowdui.design.forecast import aimed, performance, plain_design
from crowdui.design.partition import flat
from crowdui.design.summary import goals_in_words
from crowdui.planning.prices import Prices, Sitting
from crowdui.planning.result import Offer

MAX_WORKERS = 100
ENOUGH = 0.001  # no prediction that is nearer than this to the floor is worth paying for
_NEAR_THE_BEST = 0.8  # of the precision that the most workers give: no more is asked by default
_SIMPLER_WITHIN = 0.02  # a simpler question wins unless it costs, or errs, this share more


@dataclass(frozen=True)
class Goal:
    items: int
    budget: float | None  # cents
    accuracy: float | None
    precision: dict[int, float]  # the least for some labels, in place of an accuracy
    limit: float  # the accuracy that no number of workers passes
    worst_case: bool
    prices: Prices

    @property
    def terms(self) -> dict[str, Any]:
        """The fields of a `Plan` that say what it was made for."""
        budget = {"budget": self.budget, "budget_for": "worst" if self.worst_case else "expected"}
        return {"prices": self.prices, **budget, "target": self.accuracy, "precision": self.precision}

    def cost(self, offer: Offer) -> float:
        return offer.worst_cost if self.worst_case else offer.expected_cost

    def reaches(self, offer: Offer) -> bool:
        if not offer.reaches_recall:
            return False
        if self.precision:
            return all(offer.performance.precision[at] >= least for at, least in self.precision.items())
        return offer.performance.accuracy >= (self.accuracy or self.limit - ENOUGH) - 1e-12

    def affords(self, offer: Offer) -> bool:
        return self.budget is None or self.cost(offer) <= self.budget + 1e-6

    def most_workers(self, offer: Offer) -> int:
        def too_dear(workers: int) -> bool:
            return not self.affords(replace(offer, design=replace(offer.design, workers=workers)))

        return max(1, bisect_left(range(1, MAX_WORKERS + 1), True, key=too_dear))

    def offer(self, design: Design, sitting: Sitting | None = None) -> Offer:
        """This question with the fewest workers who reach the goal, or else who do all that the budget allows."""
        sitting = sitting or self.prices.sitting(design)

        @cache
        def with_(workers: int) -> Offer:
            return Offer(aimed(replace(design, workers=workers)), self.items, sitting, self.prices.fee)

        high, most = 1, self.most_workers(with_(1))
        while high < most and not self.reaches(with_(high)):  # doubling first, as large sums are slow
            high = min(2 * high, most)
        top = with_(high)

        def as_good(workers: int) -> bool:
            return self.reaches(with_(workers)) if self.reaches(top) else with_(workers).loss <= top.loss * (1 + 1e-9)

        return with_(1 + bisect_left(range(1, high), True, key=as_good))

    def plain_beside(self, rival: Offer) -> tuple[Design, Sitting]:
        """The plain question with the rival's gold and no more than its bonus, so that pay does not hold it back."""
        plain = plain_design(rival.design)
        cents = plain.max_bonus * rival.sitting.expected_bonus / plain.forecast.expected_total(rival.sitting.gold)
        cents = min(max(1, int(cents + 1e-6)), plain.max_bonus)
        plain = replace(plain, table=flat(len(plain.labels), cents))
        return plain, self.prices.sitting(plain, rival.sitting.gold)

    def pick(self, offers: list[Offer], slack: float = 0.0) -> Offer:
        """The first within `slack` of the best: the cheapest that reaches the goal, or else the most accurate."""
        within = [offer for offer in offers if self.affords(offer)] or [min(offers, key=self.cost)]
        reaching = [offer for offer in within if self.reaches(offer)]
        figures = [offer.expected_cost for offer in reaching] or [offer.loss for offer in within]
        good = (figure <= min(figures) * (1 + slack) for figure in figures)
        return next(offer for offer, is_good in zip(reaching or within, good, strict=True) if is_good)

    def best(self, offers: list[Offer]) -> Offer:
        best = self.pick(offers, _SIMPLER_WITHIN)
        cost = format_money(self.cost(best), self.prices.currency)
        if not self.affords(best):
            raise CrowdUIError(
                f"One answer for each of {self.items:,} items {'can cost' if self.worst_case else 'costs'} {cost}, "
                "which is over the budget. Raise `budget`, or label fewer items."
            )
        if not best.reaches_recall:
            raise CrowdUIError(
                f"No plan within reach is predicted to find {goals_in_words(best.design)} at once. "
                "Lower the `recall`, or raise any `budget`."
            )
        if self.accuracy is not None and not self.reaches(best):
            remedy = "" if self.budget is None else ", or raise `budget`"
            limit = f"up to {MAX_WORKERS} workers an item" if self.budget is None else "this budget"
            raise CrowdUIError(
                f"No question reaches {100 * self.accuracy:g}% with {limit}. The best is predicted to reach "
                f"{best.performance.accuracy:.1%}, for {cost}. Lower `accuracy`{remedy}."
            )
        return best


def sizes_to_try(design: Design, *between: int) -> tuple[int, ...]:
    """The numbers of choices to search. A tag is one tick, and many labels are too slow to search."""
    labels = len(design.labels)
    return () if design.many_labels else (labels,) if design.tag else (labels, *between, 2 * labels)


def read_goal(
    design: Design,
    items: int,
    budget: float | None,
    accuracy: float | None,
    budget_for: str,
    prices: Prices,
    most: Performance | None = None,
) -> Goal:
    """With models, `most` is what they reach with all the answers that are of use."""
    if budget is None and accuracy is None and not design.recall:
        raise CrowdUIError("Give a `budget`, like 500, or an `accuracy` to reach, like 0.95, or a `recall`.")
    if budget_for not in ("worst", "expected"):
        raise CrowdUIError(f"The budget is for the worst or the expected cost, not {budget_for!r}.")
    cents = None if budget is None else 100 * number(budget, "The budget, with no sign or commas,")
    if cents is not None and cents <= 0:
        raise CrowdUIError(f"The budget must be above 0, but got {budget}.")
    target = None if accuracy is None else chance(accuracy, "The accuracy")
    limit = (most or Setting(design.prior, 1).floor(design.model)).accuracy
    if target is not None and target > limit:
        raise CrowdUIError(
            f"No number of workers reaches {100 * target:g}%: hard items mislead them all, and the most is predicted "
            f"to be {limit:.1%}. Lower `accuracy`, or run a pilot, from which `crowdui.fit` learns how many are hard."
        )
    precision = _least_precision(design, most) if cents is None and target is None else {}
    return Goal(items, cents, target, precision, limit, budget_for == "worst", prices)


def _least_precision(design: Design, most: Performance | None) -> dict[int, float]:
    """Giving every item a label reaches any recall of it. So its precision must be halfway from that to perfect."""
    best = np.nan_to_num((most or performance(design, MAX_WORKERS)).precision)
    goals = np.flatnonzero(design.recall).tolist()
    return {at: min((1 + design.prior[at]) / 2, _NEAR_THE_BEST * best[at]) for at in goals}
