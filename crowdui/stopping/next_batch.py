"""Give the next answers to the items that will gain most from them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from crowdui.aggregation.encode import as_order, encode_inputs, no_votes
from crowdui.aggregation.methods.registry import cautions
from crowdui.aggregation.votes import NONE, Votes
from crowdui.answers.collected import Collected, collect
from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Sources
from crowdui.base.arrays import Ints
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.numbers import chance, whole, within
from crowdui.base.text import listing
from crowdui.design.checks import MAX_WORKERS
from crowdui.design.mistake_costs import Costs, cost_matrix
from crowdui.stopping.allowance import Allowance
from crowdui.stopping.assessment import Assessment, assess
from crowdui.stopping.batch import Batch, batch_study
from crowdui.stopping.rule import Rule
from crowdui.stopping.standing import Standing
from crowdui.stopping.told import for_unsure_items
from crowdui.study.gold import LabelSource
from crowdui.study.items import ItemSource
from crowdui.study.predictions import ModelSource
from crowdui.study.settings import Settings
from crowdui.study.sources import DesignSource, as_study
from crowdui.study.study import Study

_CAP = 20
_BATCHES = 5  # with models, a budget is spread over so many, since each learns from the last


class _Work(NamedTuple):
    """The answers so far, and the items that need a label."""

    votes: Votes
    labels: tuple[str, ...]
    tasks: "pd.Index[str]"
    rows: Ints  # [task]: its number in `votes`, or -1 if it has no answer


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
    task_column: str | None = None,
    worker_column: str | None = None,
    label_column: str | None = None,
    rows: str | None = None,
    encoding: str | None = None,
) -> Batch:
    """Pick the items to ask about next, the most useful first, by the posterior of `aggregate`.

    Args:
        answers: All the answers so far, as for `read_answers`, or None before the first batch.
        design: The design that workers saw, if any, or a study, whose settings are then the defaults.
        items: With a design: every item, as a table or a folder of media.
        gold, order, costs, arm: As in `aggregate`. An item whose label is known is not asked about.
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
    if design is None and items is not None:
        raise CrowdUIError("Items need the `design` that they are asked with. Give it too.")
    if design is not None and items is not None:
        design, gold = as_study(design, items, gold, encoding, task_column, label_column), None
    levels, options = as_order(order), ReadOptions(task_column, worker_column, label_column, rows, encoding)
    inputs = collect(answers, design, gold, options, labels=levels, models=models)
    work, study = _work(inputs, levels, arm), inputs.study
    workers = work.votes.design.workers if work.votes.design else 0
    usual = study if study and items is None else Settings(answers_per_item=max(_CAP, workers))
    if min_answers is None and inputs.models and usual.min_answers == 1 and not (study and study.models):
        min_answers = 0
    rule, step = _rule(Rule.of(usual), stop_at, min_answers, max_per_item), whole(step, "The step", 1, MAX_WORKERS)
    budget = usual.max_answers if budget is None else whole(budget, "The budget, in answers,", 1, 10**12)
    if study and inputs.models:
        study, _ = for_unsure_items(study, inputs.models, rule, budget)
    allowance = Allowance.of(study, None if budget is None else budget - len(work.votes.task), spend, price)
    if inputs.models and budget is not None and spend is None:
        allowance = allowance.in_parts(budget // _BATCHES)
    assessment = assess(
        work.votes,
        cost_matrix(work.labels, costs),
        by_design=costs is None,
        dependence=None if dependence is None else within(dependence, "The dependence", 0, 1),
        least_dependence=usual.dependence,
    )
    for message in cautions(work.votes, assessment.method, assessment.found):
        warn(message)
    return _choose(work, assessment, rule, step, allowance, study)


def _rule(usual: Rule, stop_at: float | None, least: int | None, cap: int | None) -> Rule:
    cap = whole(usual.cap if cap is None else cap, "The most answers for an item", 1, MAX_WORKERS)
    return Rule(
        stop_at=chance(usual.stop_at if stop_at is None else stop_at, "The certainty to stop at"),
        least=whole(usual.least if least is None else least, "The fewest answers for an item", 0, cap),
        cap=cap,
    )


def _work(inputs: Collected, order: Sequence[str] | None, arm: str | None) -> _Work:
    study = inputs.study
    if study and len(study.arms) > 1:
        raise CrowdUIError("Arms are compared on equal terms, so stopping takes a study with one design. Give one.")
    listed = pd.Index([task for task in study.work() if task not in inputs.known] if study else [], dtype=str)
    if not inputs.sources and not inputs.models:
        if study is None:
            raise CrowdUIError(
                "Give the answers so far, or for a first batch a study, a design with its items, or `models`."
            )
        return _Work(no_votes(study.design), study.design.labels, listed, np.full(len(listed), -1))
    encoded = encode_inputs(inputs, order=order, arm=arm)
    if len(encoded.arms) > 1:
        raise CrowdUIError("These answers were given under several designs, and stopping takes one. Choose an `arm`.")
    votes = encoded.arms[0].votes
    answered = encoded.tasks[(votes.gold == NONE) & (votes.per_task > 0)]
    if study and (strange := [task for task in answered if task not in study.items]):
        warn(f"Left out {len(strange):,} answered task(s) that are not among the items: {listing(strange, most=3)}.")
    tasks = listed if study else encoded.tasks[votes.gold == NONE]
    return _Work(votes, encoded.arms[0].labels, tasks, encoded.tasks.get_indexer(tasks))


def _choose(
    work: _Work, assessment: Assessment, rule: Rule, step: int, allowance: Allowance, study: Study | None
) -> Batch:
    standing, spent = Standing.of(work.votes, work.tasks, work.rows, assessment, rule), len(work.votes.task)
    answers, (sure, settled, given_up), ranked = standing.answers, standing.verdicts, standing.ranked
    room = np.where(standing.wanted, rule.cap - answers, 0)
    step = min(step, int(room.max(initial=1)))
    wanted = ranked[room[ranked] >= step]
    while step > 1 and not allowance.items(step):
        step -= 1
    chosen = wanted[: int(min(allowance.items(step), len(wanted)))]
    table = pd.DataFrame({"task": work.tasks, "answers": answers, "certainty": sure}).iloc[chosen]
    return Batch(
        items=table.reset_index(drop=True),
        step=step,
        study=study and batch_study(study, table["task"], step),
        settled=int(settled.sum()),
        by_models=int((settled & (answers == 0)).sum()),
        given_up=int(given_up.sum()),
        capped=int((~settled & (answers >= rule.cap)).sum()),
        waiting=int((room > 0).sum()) - len(chosen),
        spent=spent,
        budget=None if allowance.answers is None else allowance.answers + spent,
        cost=allowance.cost(len(chosen), step),
        money=allowance.money,
        stop_at=rule.stop_at,
        method=assessment.method,
        dependence=assessment.dependence,
        gold=int((work.votes.gold != NONE).sum()),
    )
