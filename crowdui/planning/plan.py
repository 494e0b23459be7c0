"""From a budget or an accuracy target to a question, a number of workers and a share of gold."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any

from crowdui.answers.collected import collect
from crowdui.answers.options import ReadOptions
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.numbers import whole
from crowdui.base.progress import progress
from crowdui.design.design import Design
from crowdui.design.forecast import aimed
from crowdui.design.recall import recall_goals
from crowdui.design.search.best import QUICK, search
from crowdui.planning.goal import Goal, read_goal
from crowdui.planning.prices import read_prices
from crowdui.planning.result import Offer, Plan
from crowdui.planning.with_models import Planner
from crowdui.study.gold import LabelSource
from crowdui.study.predictions import ModelSource
from crowdui.study.sources import DesignSource, as_design


def plan(
    design: DesignSource,
    *,
    items: int | None = None,
    budget: float | None = None,
    accuracy: float | None = None,
    recall: Mapping[Any, float] | None = None,
    models: "ModelSource | None" = None,
    gold: "LabelSource | None" = None,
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
        items: How many items need a label. By default, those that have a prediction and are not gold.
        budget, accuracy: The most to spend, in whole units of the currency, and the accuracy to reach. Give either.
        recall: The share of a label's items to find, such as {"toxic": 0.9}. By default, the design's. With no budget
            or accuracy, the plan is the cheapest that finds them at a precision of about a half or more.
        models, gold: Predictions, as in `aggregate`, and known labels to check them on. By default, a study's. People
            then see only the items that the models are unsure of, and the design tells them the prior of those.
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
    inputs = collect(None, design, gold, ReadOptions(), models=models)
    design = as_design(inputs.arms)
    if recall:
        goals = recall_goals(design.labels, recall, costs=None if design.recall else design.costs)
        design = aimed(replace(design, recall=goals))
    keep, planner = keep_question or design.ordered, None
    if inputs.models:
        count = None if items is None else whole(items, "The number of items", 1, 10**9)
        planner = Planner(design, inputs.models, inputs.known, count)
        goal = read_goal(planner.design, planner.items, budget, accuracy, budget_for, prices, planner.most)
        offers, offer = list(planner.offers(goal, keep=keep)), partial(planner.offer, goal)
    elif items is None or gold is not None:
        raise CrowdUIError(
            "Give the number of `items`, or the `models` that predicted them. `gold` only checks models."
        )
    else:
        goal = read_goal(design, items, budget, accuracy, budget_for, prices)
        offers, offer = [goal.offer(design)] if keep else list(_offers(design, goal)), partial(goal.offer)
    plain = offer(*goal.plain_beside(min(offers, key=lambda one: one.sitting.expected_bonus)))
    rivals = [one for one in offers if one.design.family not in ("plain", "rating")]
    best = goal.best(offers if keep else [plain, *rivals])
    result = Plan(
        best=best,
        plain=plain,
        others=tuple(one for one in rivals if one is not best),
        prices=prices,
        budget=goal.budget,
        budget_for=budget_for,
        target=goal.accuracy,
        precision=goal.precision,
        models=planner.models if planner else None,
    )
    for message in result.cautions():
        warn(message)
    return result


def _offers(design: Design, goal: Goal) -> Iterator[Offer]:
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
