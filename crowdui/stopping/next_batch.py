"""Give the next answers to the items that will gain most from them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from crowdui.aggregation.encode import as_order
from crowdui.aggregation.items import item_columns
from crowdui.aggregation.votes import NONE
from crowdui.answers.about import about, costs_by_question, said_once
from crowdui.answers.collected import Collected, collect
from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Sources
from crowdui.base.errors import CrowdUIError
from crowdui.base.numbers import chance, whole, within
from crowdui.design.checks import MAX_WORKERS
from crowdui.design.mistake_costs import Costs
from crowdui.stopping.allowance import Allowance
from crowdui.stopping.assessment import Assessment
from crowdui.stopping.batch import Batch, batch_study
from crowdui.stopping.rule import Rule
from crowdui.stopping.screens import Screens
from crowdui.stopping.standing import Standing
from crowdui.stopping.told import for_unsure_items
from crowdui.stopping.work import Work, spent_on, work_of
from crowdui.study.gold import LabelSource
from crowdui.study.items import ItemSource
from crowdui.study.predictions import ModelSource
from crowdui.study.settings import Settings
from crowdui.study.sources import DesignSource, as_study, resolved
from crowdui.study.study import Study
from crowdui.study.workers import WorkerSource

MOST_ANSWERS = 20  # for one item, unless a study or the caller says otherwise
_BATCHES = 5  # with models, a budget is spread over so many, since each learns from the last


def next_batch(
    answers: Sources | None,
    design: DesignSource | None = None,
    items: ItemSource | None = None,
    *,
    gold: "LabelSource | None" = None,
    models: "ModelSource | None" = None,
    order: Sequence[Any] | str | None = None,
    costs: Costs | None = None,
    spend: float | None = None,
    price: float | None = None,
    stop_at: float | None = None,
    step: int = 1,
    min_answers: int | None = None,
    max_per_item: int | None = None,
    budget: int | None = None,
    dependence: float | None = None,
    arm: str | None = None,
    question: str | Sequence[str] | None = None,
    exclude: WorkerSource | None = None,
    task_column: str | None = None,
    worker_column: str | None = None,
    label_column: str | None = None,
    rows: str | None = None,
    encoding: str | None = None,
) -> Batch:
    """Pick the items to ask about next, the most useful first, by the posterior of `aggregate`.

    Args:
        answers: All the answers so far, as for `read_answers`, or None before the first batch. The databases of
            several rounds may have different designs: give the latest last.
        design: The design that workers saw, if any, or a study, whose settings are then the defaults.
        items: Every item, as a table or a folder of media. With no design, only those that have answers are listed.
        gold, order, costs, arm: As in `aggregate`. An item whose label is known is not asked about.
        question, exclude: As in `aggregate`. An item is settled when all its questions are, and one answer is to them
            all. The answers of workers who are left out still count against `budget`.
        models: As in `aggregate`. People are then asked only where the models are unsure, and about a random few.
        spend: The most that this batch may cost, in whole units of the currency.
        price: What one answer costs, in the same units. By default, a study's base pay and most bonus, before fees.
        stop_at, min_answers: An item is settled once it is this certain (0.93), with at least so many answers (1).
            Without a design it also takes two answers, since one teaches nothing about its worker.
            With models, it need have none.
        step: How many more answers each item of the batch is to get.
        max_per_item, budget: The most answers for one item (20), and in all, with those so far and those to gold.
            With models and no `spend`, one batch takes a fifth of the budget.
        dependence: How far to temper the certainty, from 0 to 1. By default, as far as `aggregate` does.
        task_column, worker_column, label_column, rows, encoding: How to read the files, as in `read_answers`.

    Returns:
        The items, and where their content is known a study of them that is ready for `build`.

    >>> len(crowdui.next_batch(None, "study.toml", step=2).items)
    40
    >>> frame = pd.DataFrame({"task": list("aabb"), "worker": list("xyxy"), "label": ["cat", "cat", "cat", "dog"]})
    >>> crowdui.next_batch(frame, spend=0.05, price=0.05).items["task"].tolist()
    ['b']
    """
    if design is None and answers is None and items is not None:
        raise CrowdUIError("Items that have no answers need the `design` that they are asked with. Give it too.")
    if design is not None and items is not None:
        design, gold = as_study(design, items, gold, encoding, task_column, label_column), None
    levels, options = as_order(order), ReadOptions(task_column, worker_column, label_column, rows, encoding, question)
    design = resolved(design, encoding)
    inputs = collect(answers, design, gold, options, labels=levels, models=models, exclude=exclude, ahead=True)
    works = work_of(inputs, levels, arm)
    study = design if isinstance(design, Study) and not inputs.models else inputs.study  # with its whole screen
    workers = max(work.votes.design.workers if work.votes.design else 0 for work in works.values())
    usual = study if study and items is None else Settings(answers_per_item=max(MOST_ANSWERS, workers))
    if min_answers is None and inputs.models and usual.min_answers == 1 and not (study and study.models):
        min_answers = 0
    rule, step = _rule(Rule.of(usual), stop_at, min_answers, max_per_item), whole(step, "The step", 1, MAX_WORKERS)
    budget = usual.max_answers if budget is None else whole(budget, "The budget, in answers,", 1, 10**12)
    if study and inputs.models:
        study, _ = for_unsure_items(study, inputs.models, rule, budget)
    spent = spent_on(inputs, works, arm)
    allowance = Allowance.of(study, None if budget is None else budget - spent, spend, price)
    if inputs.models and budget is not None and spend is None:
        allowance = allowance.in_parts(budget // _BATCHES)
    asked = None if dependence is None else within(dependence, "The dependence", 0, 1)
    assessments = {}
    with said_once():
        for name, own in costs_by_question({name: work.labels for name, work in works.items()}, costs).items():
            with about(name if inputs.questions else ""):
                assessments[name] = works[name].assessed(own, dependence=asked, least_dependence=usual.dependence)
    batch = _choose(works, assessments, rule, step, allowance, spent)
    cut = study and batch_study(study, batch.items["task"], batch.step, inputs.exclusion.blocked)
    content = _content(items, inputs, works) if design is None and items is not None else None
    return replace(batch, study=cut, _left_out=inputs.left_out, _content=content)


def _content(items: ItemSource, inputs: Collected, works: Mapping[str, Work]) -> pd.DataFrame | None:
    """With no design, the items only add their columns to the list."""
    tasks = dict.fromkeys(task for name, work in works.items() for task in (*work.tasks, *inputs.parts[name].known))
    return item_columns(items, inputs, pd.Index(list(tasks), dtype=str)).table


def _rule(usual: Rule, stop_at: float | None, least: int | None, cap: int | None) -> Rule:
    cap = whole(usual.cap if cap is None else cap, "The most answers for an item", 1, MAX_WORKERS)
    return Rule(
        stop_at=chance(usual.stop_at if stop_at is None else stop_at, "The certainty to stop at"),
        least=whole(usual.least if least is None else least, "The fewest answers for an item", 0, cap),
        cap=cap,
    )


def _choose(
    works: Mapping[str, Work],
    assessments: Mapping[str, Assessment],
    rule: Rule,
    step: int,
    allowance: Allowance,
    spent: int,
) -> Batch:
    standings = {n: Standing.of(w.votes, w.tasks, w.rows, assessments[n], rule) for n, w in works.items()}
    tasks, answers, sure, settled, given_up, room, ranked = Screens.of(
        [work.tasks for work in works.values()], list(standings.values()), rule
    )
    step = min(step, int(room.max(initial=1)))
    wanted = ranked[room[ranked] >= step]
    while step > 1 and not allowance.items(step):
        step -= 1
    chosen = wanted[: int(min(allowance.items(step), len(wanted)))]
    table = pd.DataFrame({"task": tasks, "answers": answers, "certainty": sure}).iloc[chosen]
    unsettled = {name: int((~standing.verdicts.settled).sum()) for name, standing in standings.items()}
    return Batch(
        items=table.reset_index(drop=True),
        step=step,
        study=None,
        settled=int(settled.sum()),
        by_models=int((settled & (answers == 0)).sum()),
        given_up=int(given_up.sum()),
        capped=int((~settled & ~given_up & (room == 0)).sum()),
        waiting=int((room > 0).sum()) - len(chosen),
        spent=spent,
        budget=None if allowance.answers is None else allowance.answers + spent,
        cost=allowance.cost(len(chosen), step),
        money=allowance.money,
        stop_at=rule.stop_at,
        method="+".join(dict.fromkeys(one.method for one in assessments.values())),
        dependence=max(one.dependence for one in assessments.values()),
        gold=max(int((work.votes.gold != NONE).sum()) for work in works.values()),
        unsettled=unsettled if len(works) > 1 else {},
    )
