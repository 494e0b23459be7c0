"""From a budget or an accuracy target to a question, a number of workers and a share of gold."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any

from crowdui.answers.collected import Collected, collect
from crowdui.answers.options import ReadOptions
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.money import format_money
from crowdui.base.numbers import whole
from crowdui.base.progress import progress
from crowdui.design.design import Design
from crowdui.design.forecast import aimed
from crowdui.design.pairs import check_even_handed
from crowdui.design.recall import recall_goals
from crowdui.design.search.best import QUICK, search
from crowdui.planning.goal import Goal, read_goal, sizes_to_try
from crowdui.planning.prices import Prices, read_prices
from crowdui.planning.result import Offer, Plan
from crowdui.planning.several import plan_several
from crowdui.planning.with_models import Planner
from crowdui.study.gold import LabelSource
from crowdui.study.parts import design_currency
from crowdui.study.predictions import ModelSource
from crowdui.study.settings import Settings
from crowdui.study.sources import DesignSource, as_design
from crowdui.study.study import Study
from crowdui.study.wage import EXTRA_TIME, Times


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
    items_per_worker: int | None = None,
    gold_share: float | None = None,
    seconds: float | None = None,
    reading_seconds: float | None = None,
    extra_time: float = EXTRA_TIME,
    platform: str = "prolific",
    academic: bool = False,
    fee: float | None = None,
    min_wage: float | None = None,
    currency: str | None = None,
) -> Plan:
    """Find the most accurate study that a budget buys, or the cheapest that reaches an accuracy.

    Args:
        design: A design or a study with one arm. It gives the prior, the workers, the costs and the bonus limit.
            A study's several questions keep their designs, and each must reach the `accuracy`.
        items: How many items need a label. By default, the study's, or those that have a prediction, less the gold.
        budget, accuracy: The most to spend, in whole units of the currency, and the accuracy to reach. Give either.
        recall: The share of a label's items to find, such as {"toxic": 0.9}. By default, the design's. With no budget
            or accuracy, the plan is the cheapest that finds them at a precision of about a half or more.
        models, gold: Predictions, as in `aggregate`, and known labels to check them on. By default, a study's. People
            then see only the items that the models are unsure of, and the design tells them the prior of those.
        budget_for: Whether the "worst" or the "expected" cost must fit.
        keep_question: Try no other question than the design's.
        base_pay: Cents for a sitting at the plain question. By default, $12, £9 or €11 an hour, or `min_wage`.
        items_per_worker, gold_share: The items in a sitting (a study's, or 20), and the share of them that is gold.
        seconds, reading_seconds: The time for an item at the plain question, and for the instructions. By default
            9 and 60, or more for a study with much to read.
        extra_time: The share by which a richer question takes longer, and again each time its choices double.
        platform, academic: Whose prices to use (prolific, connect or none), and whether the academic ones.
        fee, min_wage: In place of the platform's: a share of all pay, and whole units an hour.
        currency: USD, GBP or EUR. By default, the study's or the design's.

    Returns:
        The chosen design and its costs, beside the plain question's.

    >>> crowdui.plan("design.json", items=1000, budget=800, keep_question=True).best.worst_cost <= 80_000
    True
    """
    inputs = collect(None, design, gold, ReadOptions(), models=models)
    study = inputs.study
    designs = {name: as_design(part.arms) for name, part in inputs.parts.items()}
    times, terms = study.times if study else Times(), study or Settings()
    prices = read_prices(
        platform=platform,
        academic=academic,
        currency=currency or (study.currency if study else design_currency(designs.values())),
        fee=fee,
        min_wage=min_wage,
        base_pay=base_pay,
        items_per_worker=terms.items_per_worker if items_per_worker is None else items_per_worker,
        gold_share=gold_share,
        seconds=times.item if seconds is None else seconds,
        reading_seconds=times.reading if reading_seconds is None else reading_seconds,
        extra_time=extra_time,
        scored_gold=terms.scored_gold,
    )
    if not inputs.models:
        if study and items is None:
            items = sum(1 for _ in study.work()) or None
        if items is None or gold is not None:
            raise CrowdUIError(
                "Give the number of `items`, or the `models` that predicted them. `gold` only checks models."
            )
    count = None if items is None else whole(items, "The number of items", 1, 10**9)
    goal_of = partial(read_goal, budget=budget, accuracy=accuracy, budget_for=budget_for, prices=prices)
    if not inputs.questions:
        result = _for_one(_with_recall(designs[inputs.question], recall), inputs, count, goal_of, keep=keep_question)
    elif recall:
        raise CrowdUIError("Each of several questions keeps its design. Give the `recall` when you design it.")
    else:
        checked = [designs[name] for name, part in inputs.parts.items() if part.gold] or list(designs.values())
        sitting, by_recall = prices.screen(designs.values(), checked), budget is None and accuracy is None
        result = plan_several(designs, sitting, partial(goal_of, items=count), by_recall=by_recall)
    for message in (*result.cautions(), *_underpaid(study, prices), *_without_gold(study, result)):
        warn(message)
    return result


def _with_recall(design: Design, recall: Mapping[Any, float] | None) -> Design:
    if not recall:
        return design
    goals = recall_goals(design.labels, recall, costs=None if design.recall else design.costs)
    design = replace(design, recall=goals)
    if design.pair:
        check_even_handed(design)
    return aimed(design)


def _underpaid(study: Study | None, prices: Prices) -> Iterator[str]:
    """The plan has its own base pay, which does nothing until it is put in the study."""
    if study and (wage := study.base_pay * 3600 / study.sitting_seconds) < prices.min_wage - 1e-6:
        rate, least = (format_money(cents, prices.currency) for cents in (wage, prices.min_wage))
        yield (
            f"As it stands, the study pays {rate} an hour, under the minimum of {least}. "
            "Put the plan's settings in it before you recruit."
        )


def _without_gold(study: Study | None, found: Plan) -> Iterator[str]:
    """A plan always has gold, which takes up places in each sitting and earns a bonus."""
    if study and not study.gold:
        best = found.best
        cost = replace(best, sitting=replace(best.sitting, gold=0, scored=0)).worst_cost
        yield (
            f"The study has no gold, but the plan pays for {best.sitting.gold} in each sitting. With none, the same "
            f"answers cost {format_money(cost, found.prices.currency)} with the fee, and no bonus rewards care."
        )


def _for_one(design: Design, inputs: Collected, items: int | None, goal_of: Callable[..., Goal], *, keep: bool) -> Plan:
    keep, planner = keep or design.ordered, None
    if inputs.models:
        planner = Planner(design, inputs.models, inputs.known, items)
        goal = goal_of(planner.design, planner.items, most=planner.most)
        offers, offer = list(planner.offers(goal, keep=keep)), partial(planner.offer, goal)
    else:
        goal = goal_of(design, items)
        offers, offer = [goal.offer(design)] if keep else list(_offers(design, goal)), partial(goal.offer)
    plain = offer(*goal.plain_beside(min(offers, key=lambda one: one.sitting.expected_bonus)))
    rivals = [one for one in offers if one.design.family not in ("plain", "rating")]
    best = goal.best(offers if keep else [plain, *rivals])
    return Plan(
        best=best,
        plain=plain,
        others=tuple(one for one in rivals if one is not best),
        models=planner.models if planner else None,
        **goal.terms,
    )


def _offers(design: Design, goal: Goal) -> Iterator[Offer]:
    """The best offer of each size of question, the simplest first. The design's own wins a tie in its size."""
    labels, found = len(design.labels), [goal.offer(design)]
    for size in progress(sizes_to_try(design, labels + 1), "Trying questions"):
        # The best question depends on the number of workers, and that on what the question costs.
        last = found[-1]
        workers = goal.most_workers(last) if last.design.forecast.futility else last.design.workers
        rough = goal.offer(search(replace(design, workers=workers), "best", size, effort=QUICK))
        found += [rough, goal.offer(search(rough.design, "best", size))]
        if goal.reaches(found[-1]) and (fewer := found[-1].design.workers - 1):
            found.append(goal.offer(search(replace(design, workers=fewer), "best", size, effort=QUICK)))
    for _, alike in groupby(sorted(found, key=attrgetter("size")), attrgetter("size")):
        yield goal.pick(list(alike))
