"""Stop when sure: give the next answers to the items that need them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from crowdui.aggregation.evidence import map_evidence
from crowdui.aggregation.inputs import read_votes
from crowdui.aggregation.tempering import divisor, fit_dependence
from crowdui.aggregation.votes import NONE
from crowdui.answers.read import Source
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath
from crowdui.base.labels import listing
from crowdui.design.checks import MAX_WORKERS
from crowdui.design.design import Answer, Design, as_design
from crowdui.design.numbers import Floats, Ints, chance, log, number, softmax, whole
from crowdui.stopping.batch import Batch, batch_study
from crowdui.study.gold import LabelSource
from crowdui.study.items import ItemSource
from crowdui.study.study import Study, as_study, is_study_file

_STOP_AT = 0.93
_CAP = 20


def certainty(design: Design, evidence: Floats, answers: Ints, dependence: float) -> Floats:
    """For each item, the tempered probability of its likeliest label. With costs, the share of the stake that is safe.

    A label's stake is its probability times the cost of the worst mistake about it. So when a missed defect costs ten
    false alarms, "ok" needs ten times the odds to be as certain, and "defect" a tenth.
    """
    posterior = softmax((log(design.prior) + evidence) / divisor(answers, dependence)[:, None])
    if design.costs is None:
        return np.asarray(posterior.max(axis=1))
    costs = np.asarray(design.costs)
    return np.asarray(1 - (posterior @ costs).min(axis=1) / (posterior @ costs.max(axis=1)))


def is_settled(
    design: Design, answers: Sequence[Answer], *, stop_at: float, min_answers: int = 1, dependence: float = 0.0
) -> bool:
    """Whether one item's answers (choice ids, or a slider's chance for each label) make its label certain enough."""
    if len(answers) < max(min_answers, 1):
        return False
    if design.kind == "slider":
        beliefs = np.array(answers, float)
        evidence = design.belief_evidence(beliefs / beliefs.sum(axis=1, keepdims=True))
    else:
        rows: dict[object, int] = {choice.id: row for row, choice in enumerate(design.choices)}
        evidence = design.evidence()[[rows[answer] for answer in answers]]
    sure = certainty(design, evidence.sum(axis=0, keepdims=True), np.array([len(answers)]), dependence)
    return bool(_reaches(sure, stop_at)[0])


def next_batch(
    answers: Source | Iterable[Source] | None,
    design: Design | Study | StrPath | None = None,
    items: ItemSource | None = None,
    *,
    gold: "LabelSource | None" = None,
    stop_at: float | None = None,
    step: int = 1,
    min_answers: int | None = None,
    max_per_item: int | None = None,
    budget: int | None = None,
    dependence: float | None = None,
    **reading: Any,
) -> Batch:
    """The items to ask about next, the least certain first, given all the answers so far (None before the first).

    `design` may be a study, whose settings are then the defaults. Each item of the batch is to get `step` more answers.
    An item is done once it has `min_answers` and is `stop_at` certain (0.93), or has `max_per_item` answers (20).
    `budget` is the most answers in all, with those so far and those to gold. `dependence` tempers the certainty; by
    default it is what the answers to gold show to be needed. `reading` takes the options of `read_answers`.
    """
    study = _study_of(design, items, gold)
    question, state, spent, shown = _state(answers, study or design, gold=None if study else gold, **reading)
    defaults: tuple[Any, ...] = (None, 1, max(_CAP, question.workers), None, 0.0)
    if study and items is None:
        defaults = (study.stop_at, study.min_answers, study.answers_per_item, study.max_answers, study.dependence)
    usual_stop, usual_least, usual_cap, usual_budget, usual_dependence = defaults
    stop_at = chance((usual_stop or _STOP_AT) if stop_at is None else stop_at, "The certainty to stop at")
    cap = whole(usual_cap if max_per_item is None else max_per_item, "The most answers for an item", 1, MAX_WORKERS)
    least = whole(usual_least if min_answers is None else min_answers, "The fewest answers for an item", 1, cap)
    budget = usual_budget if budget is None else whole(budget, "The budget, in answers,", 1, 10**12)
    dependence = max(usual_dependence, shown) if dependence is None else number(dependence, "The dependence")
    if not 0 <= dependence <= 1:
        raise CrowdUIError(f"The dependence must be from 0 to 1, but got {dependence:g}.")

    counts = state.pop("answers").to_numpy()
    sure = certainty(question, state.to_numpy(), counts, dependence)
    settled = (counts >= least) & _reaches(sure, stop_at)
    room = np.where(settled, 0, np.maximum(cap - counts, 0))
    step = min(whole(step, "The step", 1, MAX_WORKERS), int(room.max(initial=1)))
    order = np.lexsort((sure, np.minimum(counts, least)))
    chosen = order[room[order] >= step]
    if budget is not None:
        while step > 1 and not _affordable(study, (budget - spent) // step):
            step -= 1
        chosen = chosen[: _affordable(study, (budget - spent) // step)]
    table = pd.DataFrame({"task": state.index[chosen], "answers": counts[chosen], "certainty": sure[chosen]})
    return Batch(
        items=table,
        step=step,
        study=study and batch_study(study, table["task"], step),
        settled=int(settled.sum()),
        capped=int((~settled & (room == 0)).sum()),
        waiting=int((room > 0).sum()) - len(chosen),
        spent=spent,
        budget=budget,
        stop_at=stop_at,
        dependence=dependence,
    )


def _reaches(sure: Floats, stop_at: float) -> Any:
    return sure >= stop_at - 1e-9  # the order in which evidence was added up must not decide


def _affordable(study: Study | None, answers: int) -> int:
    """How many items one answer each can go to, when every HIT also holds its gold."""
    size, gold = (study.items_per_worker, study.gold_per_worker) if study else (1, 0)
    hits, rest = divmod(max(answers, 0), size)
    return hits * (size - gold) + max(rest - gold, 0)


def _study_of(
    design: Design | Study | StrPath | None, items: ItemSource | None, gold: "LabelSource | None"
) -> Study | None:
    is_study = isinstance(design, Study) or is_study_file(design)
    if design is None and items is not None:
        raise CrowdUIError("Items need the design that they are asked with. Give it too (--design).")
    if design is None or (items is None and not is_study):
        return None
    return as_study(design, items, gold)


def _state(
    answers: Source | Iterable[Source] | None, source: Design | Study | StrPath | None, **reading: Any
) -> tuple[Design, pd.DataFrame, int, float]:
    """The design; each task's evidence and number of answers; the answers in all; the dependence that gold shows."""
    study = source if isinstance(source, Study) else None
    if study and len(study.arms) > 1:
        raise CrowdUIError("Arms are compared on equal terms, so stopping takes a study with one design. Give one.")
    design = source.design if isinstance(source, Study) else None if source is None else as_design(source)
    if answers is None:
        if study is None:
            raise CrowdUIError("Give the answers so far, or for a first batch a study, or a design with its items.")
        columns = [*range(len(study.design.labels)), "answers"]
        return study.design, pd.DataFrame(0, index=list(study.work()), columns=columns), 0, 0.0
    encoded = read_votes(answers, study or design, **reading)
    votes = encoded.arms[0].votes
    if votes.design is None or len(encoded.arms) > 1:
        raise CrowdUIError("Stopping needs the one design that the answers were given under. Give --design or --study.")
    state = pd.DataFrame(map_evidence(votes), index=encoded.tasks).assign(answers=votes.per_task)[votes.gold == NONE]
    if study:
        if strange := [task for task in state.index if task not in study.items]:
            warn(
                f"Left out {len(strange):,} answered task(s) that are not among the items: {listing(strange, most=3)}."
            )
        state = state.reindex(list(study.work()), fill_value=0)
    return votes.design, state, len(votes.task), round(fit_dependence(votes), 2)
