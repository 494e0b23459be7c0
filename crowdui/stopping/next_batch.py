"""Stop when sure: give the next answers to the items that need them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from crowdui.aggregation.encode import encode_inputs
from crowdui.aggregation.evidence import map_evidence
from crowdui.aggregation.tempering import fit_dependence
from crowdui.aggregation.votes import NONE
from crowdui.answers.collected import Collected, collect
from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Sources
from crowdui.base.arrays import Ints
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.numbers import chance, whole, within
from crowdui.base.text import listing
from crowdui.design.checks import MAX_WORKERS
from crowdui.design.design import Design
from crowdui.stopping.batch import Batch, batch_study
from crowdui.stopping.rule import certainty, reaches
from crowdui.study.gold import LabelSource
from crowdui.study.items import ItemSource
from crowdui.study.settings import Settings
from crowdui.study.sources import DesignSource, as_study
from crowdui.study.study import Study

_STOP_AT = 0.93
_CAP = 20


class _Rule(NamedTuple):
    stop_at: float
    least: int
    cap: int
    step: int
    budget: int | None
    dependence: float


class _State(NamedTuple):
    """What is known so far of the items that need a label."""

    design: Design
    evidence: pd.DataFrame  # [task, label]
    counts: Ints  # [task]: its answers
    spent: int  # all answers, those to gold included
    dependence: float  # as the gold shows it


def next_batch(
    answers: Sources | None,
    design: DesignSource | None = None,
    items: ItemSource | None = None,
    *,
    gold: "LabelSource | None" = None,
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
    """Pick the items to ask about next, the least certain first.

    Args:
        answers: All the answers so far, as for `read_answers`, or None before the first batch.
        design: A design, or a study, whose settings are then the defaults.
        items: With a design: every item, as a table or a folder of media.
        gold, arm: As in `aggregate`. An item whose label is known is not asked about.
        stop_at, min_answers: An item is settled once it is this certain (0.93), with at least so many answers (1).
        step: How many more answers each item of the batch is to get.
        max_per_item, budget: The most answers for one item (20), and in all, with those so far and those to gold.
        dependence: How far to temper the certainty, from 0 to 1. By default, as far as the gold shows to be needed.
        task_column, worker_column, label_column, rows, encoding: How to read the files, as in `read_answers`.

    Returns:
        The items, and a study of them that is ready for `build`.

    >>> len(crowdui.next_batch(None, "study.toml", step=2).items)
    40
    """
    if design is None and items is not None:
        raise CrowdUIError("Items need the `design` that they are asked with. Give it too.")
    if design is not None and items is not None:
        design, gold = as_study(design, items, gold, encoding), None
    inputs = collect(answers, design, gold, ReadOptions(task_column, worker_column, label_column, rows, encoding))
    state, study = _state(inputs, arm), inputs.study
    usual = study if study and items is None else Settings(answers_per_item=max(_CAP, state.design.workers))
    cap = usual.answers_per_item if max_per_item is None else max_per_item
    cap = whole(cap, "The most answers for an item", 1, MAX_WORKERS)
    dependence = max(usual.dependence, state.dependence) if dependence is None else dependence
    rule = _Rule(
        stop_at=chance((usual.stop_at or _STOP_AT) if stop_at is None else stop_at, "The certainty to stop at"),
        least=whole(
            usual.min_answers if min_answers is None else min_answers, "The fewest answers for an item", 1, cap
        ),
        cap=cap,
        step=whole(step, "The step", 1, MAX_WORKERS),
        budget=usual.max_answers if budget is None else whole(budget, "The budget, in answers,", 1, 10**12),
        dependence=within(dependence, "The dependence", 0, 1),
    )
    return _choose(state, rule, study)


def _state(inputs: Collected, arm: str | None) -> _State:
    study = inputs.study
    if study and len(study.arms) > 1:
        raise CrowdUIError("Arms are compared on equal terms, so stopping takes a study with one design. Give one.")
    work = [task for task in study.work() if task not in inputs.known] if study else []
    if not inputs.sources:
        if study is None:
            raise CrowdUIError("Give the answers so far, or for a first batch a study, or a design with its items.")
        evidence = pd.DataFrame(0.0, work, study.design.labels)
        return _State(study.design, evidence, np.zeros(len(work), int), 0, 0.0)
    encoded = encode_inputs(inputs, arm=arm)
    votes = encoded.arms[0].votes
    if votes.design is None or len(encoded.arms) > 1:
        raise CrowdUIError("Stopping needs the one `design` that the answers were given under, or their study.")
    unknown = encoded.tasks[votes.gold == NONE]
    if study and (strange := [task for task in unknown if task not in study.items]):
        warn(f"Left out {len(strange):,} answered task(s) that are not among the items: {listing(strange, most=3)}.")
    tasks = work if study else unknown
    evidence = pd.DataFrame(map_evidence(votes), encoded.tasks).reindex(tasks, fill_value=0)
    counts = pd.Series(votes.per_task, encoded.tasks).reindex(tasks, fill_value=0).to_numpy()
    return _State(votes.design, evidence, counts, len(votes.task), round(fit_dependence(votes), 2))


def _choose(state: _State, rule: _Rule, study: Study | None) -> Batch:
    sure = certainty(state.design, state.evidence.to_numpy(), state.counts, rule.dependence)
    settled = (state.counts >= rule.least) & reaches(sure, rule.stop_at)
    room = np.where(settled, 0, np.maximum(rule.cap - state.counts, 0))
    step = min(rule.step, int(room.max(initial=1)))
    order = np.lexsort((sure, np.minimum(state.counts, rule.least)))
    chosen = order[room[order] >= step]
    if rule.budget is not None:
        while step > 1 and not _affordable(study, (rule.budget - state.spent) // step):
            step -= 1
        chosen = chosen[: _affordable(study, (rule.budget - state.spent) // step)]
    table = pd.DataFrame({"task": state.evidence.index, "answers": state.counts, "certainty": sure}).iloc[chosen]
    return Batch(
        items=table.reset_index(drop=True),
        step=step,
        study=study and batch_study(study, table["task"], step),
        settled=int(settled.sum()),
        capped=int((~settled & (room == 0)).sum()),
        waiting=int((room > 0).sum()) - len(chosen),
        spent=state.spent,
        budget=rule.budget,
        stop_at=rule.stop_at,
        dependence=rule.dependence,
    )


def _affordable(study: Study | None, answers: int) -> int:
    """How many items one answer each can go to, when every HIT also holds its gold."""
    size, gold = (study.items_per_worker, study.gold_per_worker) if study else (1, 0)
    hits, rest = divmod(max(answers, 0), size)
    return hits * (size - gold) + max(rest - gold, 0)
