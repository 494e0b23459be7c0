"""From a budget or an accuracy target to a question, a number of workers and a share of gold."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.money import format_money
from crowdui.base.numbers import chance, number, whole
from crowdui.base.progress import progress
from crowdui.design.accuracy import Setting
from crowdui.design.design import Design
from crowdui.design.forecast import aimed, performance, plain_design
from crowdui.design.partition import simplest, times
from crowdui.design.recall import recall_goals
from crowdui.design.search.best import QUICK, search
from crowdui.design.summary import goals_in_words
from crowdui.planning.prices import Prices, Sitting, read_prices
from crowdui.planning.result import Offer, Plan
from crowdui.study.sources import DesignSource, as_design

MAX_WORKERS = 100
ENOUGH = 0.001  # no prediction that is nearer than this to the floor is worth paying for
_NEAR_THE_BEST = 0.8  # of the precision that the most workers give: no more is asked by default
_SIMPLER_WITHIN = 0.02  # a simpler question wins unless it costs, or errs, this share more


def plan(
    design: DesignSource,
    *,
    items: int,
    budget: float | None = None,
    accuracy: float | None = None,
    recall: Mapping[Any, float] | None = None,
    budget_for: str = "worst",
    keep_question: bool = False,
    base_pay: int | None = None,
    items_per_worker: int = 20,
    gold_share: float | None = None,
    seconds: float = 9,
    reading_seconds: float = 60,
    extra_time: float = 0.15,
    platform: str = "prolific",
    academic: bool = False,
    fee: float | None = None,
    min_wage: float | None = None,
    currency: str = "USD",
) -> Plan:
    """Find the most accurate study that a budget buys, or the cheapest that reaches an accuracy.

    Args:
        design: A design or a study with one arm. It gives the prior, the workers, the costs and the bonus limit.
        items: How many items need a label.
        budget, accuracy: The most to spend, in whole units of the currency, and the accuracy to reach. Give either.
        recall: The share of a label's items to find, such as {"toxic": 0.9}. By default, the design's. With no budget
            or accuracy, the plan is the cheapest that finds them at a precision of about a half or more.
        budget_for: Whether the "worst" or the "expected" cost must fit.
        keep_question: Try no other question than the design's.
        base_pay: Cents for a sitting at the plain question. By default, the minimum wage.
        items_per_worker, gold_share: The items in a sitting, and the share of them that is gold.
        seconds, reading_seconds: The time for an item at the plain question, and for the instructions.
        extra_time: The share by which a richer question takes longer, and again each time its choices double.
        platform, academic: Whose prices to use (prolific, connect or none), and whether the academic ones.
        fee, min_wage: In place of the platform's: a share of all pay, and whole units an hour.
        currency: USD, GBP or EUR.

    Returns:
        The chosen design and its costs, beside the plain question's.

    >>> crowdui.plan("design.json", items=1000, budget=800, keep_question=True).best.worst_cost <= 80_000
    True
    """
    prices = read_prices(
        platform=platform,
        academic=academic,
        currency=currency,
        fee=fee,
        min_wage=min_wage,
        base_pay=base_pay,
        items_per_worker=items_per_worker,
        gold_share=gold_share,
        seconds=seconds,
        reading_seconds=reading_seconds,
        extra_time=extra_time,
    )
    design = as_design(design)
    if recall:
        goals = recall_goals(design.labels, recall, costs=None if design.recall else design.costs)
        design = aimed(replace(design, recall=goals))
    goal = _goal(design, items, budget, accuracy, budget_for, prices)
    keep = keep_question or design.ordered
    offers = [goal.offer(design)] if keep else list(_offers(design, goal))
    plain = goal.plain_beside(min(offers, key=lambda offer: offer.sitting.expected_bonus))
    rivals = [offer for offer in offers if offer.design.family not in ("plain", "rating")]
    best = goal.best(offers if keep else [plain, *rivals])
    result = Plan(
        best=best,
        plain=plain,
        others=tuple(offer for offer in rivals if offer is not best),
        prices=prices,
        budget=goal.budget,
        budget_for=budget_for,
        target=goal.accuracy,
        precision=goal.precision,
    )
    for message in result.cautions():
        warn(message)
    return result


@dataclass(frozen=True)
class _Goal:
    items: int
    budget: float | None  # cents
    accuracy: float | None
    precision: dict[int, float]  # the least for some labels, in place of an accuracy
    limit: float  # the accuracy that no number of workers passes
    worst_case: bool
    prices: Prices

    def cost(self, offer: Offer) -> float:
        return offer.worst_cost if self.worst_case else offer.expected_cost

    def reaches(self, offer: Offer) -> bool:
        if not offer.design.forecast.reaches_recall:
            return False
        if self.precision:
            return all(offer.design.forecast.precision[at] >= least for at, least in self.precision.items())
        return offer.design.accuracy >= (self.accuracy or self.limit - ENOUGH) - 1e-12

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

    def plain_beside(self, rival: Offer) -> Offer:
        """The plain question with the rival's gold and no more than its bonus, so that pay does not hold it back."""
        plain = plain_design(rival.design)
        cents = plain.max_bonus * rival.sitting.expected_bonus / plain.forecast.expected_total(rival.sitting.gold)
        cents = min(max(1, int(cents + 1e-6)), plain.max_bonus)
        plain = replace(plain, table=times(simplest(plain.table), cents))
        return self.offer(plain, self.prices.sitting(plain, rival.sitting.gold))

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
        if not best.design.forecast.reaches_recall:
            raise CrowdUIError(
                f"No plan within reach is predicted to find {goals_in_words(best.design)} at once. "
                "Lower the `recall`, or raise any `budget`."
            )
        if self.accuracy is not None and not self.reaches(best):
            remedy = "" if self.budget is None else ", or raise `budget`"
            limit = f"up to {MAX_WORKERS} workers an item" if self.budget is None else "this budget"
            raise CrowdUIError(
                f"No question reaches {100 * self.accuracy:g}% with {limit}. The best is predicted to reach "
                f"{best.design.accuracy:.1%}, for {cost}. Lower `accuracy`{remedy}."
            )
        return best


def _goal(
    design: Design, items: int, budget: float | None, accuracy: float | None, budget_for: str, prices: Prices
) -> _Goal:
    if budget is None and accuracy is None and not design.recall:
        raise CrowdUIError("Give a `budget`, like 500, or an `accuracy` to reach, like 0.95, or a `recall`.")
    if budget_for not in ("worst", "expected"):
        raise CrowdUIError(f"The budget is for the worst or the expected cost, not {budget_for!r}.")
    cents = None if budget is None else 100 * number(budget, "The budget, with no sign or commas,")
    if cents is not None and cents <= 0:
        raise CrowdUIError(f"The budget must be above 0, but got {budget}.")
    target = None if accuracy is None else chance(accuracy, "The accuracy")
    limit = Setting(design.prior, 1).floor(design.model).accuracy
    if target is not None and target > limit:
        raise CrowdUIError(
            f"No number of workers reaches {100 * target:g}%: hard items mislead them all, and the most is predicted "
            f"to be {limit:.1%}. Lower `accuracy`, or run a pilot, from which `crowdui fit` learns how many are hard."
        )
    precision = _least_precision(design) if cents is None and target is None else {}
    count = whole(items, "The number of items", 1, 10**9)
    return _Goal(count, cents, target, precision, limit, budget_for == "worst", prices)


def _least_precision(design: Design) -> dict[int, float]:
    """Giving every item a label reaches any recall of it. So its precision must be halfway from that to perfect."""
    most = np.nan_to_num(performance(design, MAX_WORKERS).precision)
    goals = np.flatnonzero(design.recall).tolist()
    return {at: min((1 + design.prior[at]) / 2, _NEAR_THE_BEST * most[at]) for at in goals}


def _offers(design: Design, goal: _Goal) -> Iterator[Offer]:
    """The best offer of each size of question, the simplest first. The design's own wins a tie in its size."""
    labels, found = len(design.labels), [goal.offer(design)]
    for size in progress((labels, labels + 1, 2 * labels), "Trying questions"):
        # The best question depends on the number of workers, and that on what the question costs.
        last = found[-1]
        workers = goal.most_workers(last) if last.design.forecast.futility else last.design.workers
        rough = goal.offer(search(replace(design, workers=workers), "best", size, effort=QUICK))
        found += [rough, goal.offer(search(rough.design, "best", size))]
        if goal.reaches(found[-1]) and (fewer := found[-1].design.workers - 1):
            found.append(goal.offer(search(replace(design, workers=fewer), "best", size, effort=QUICK)))
    for _, alike in groupby(sorted(found, key=attrgetter("size")), attrgetter("size")):
        yield goal.pick(list(alike))
