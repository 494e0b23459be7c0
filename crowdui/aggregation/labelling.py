"""Label one question's tasks, from answers that are already encoded."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from crowdui.aggregation.agreement import agreement
from crowdui.aggregation.audit.labelled import HeldOut
from crowdui.aggregation.carry_over import carried_over
from crowdui.aggregation.encode import Arm, Encoded
from crowdui.aggregation.methods import registry
from crowdui.aggregation.methods.auto import pick
from crowdui.aggregation.model_table import model_table
from crowdui.aggregation.posterior import Estimate, choose, pooled, reachable_goals, tied
from crowdui.aggregation.result import BASES, Result
from crowdui.aggregation.votes import NONE
from crowdui.aggregation.workers import worker_table
from crowdui.base.arrays import Floats, Ints, Mask, log, softmax
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.text import counted
from crowdui.design.mirror import opposites
from crowdui.design.mistake_costs import Costs, Matrix, cost_matrix
from crowdui.design.recall import costs_for


def label_tasks(
    encoded: Encoded, *, method: str = "auto", costs: Costs | None = None, pair: Sequence[str] | None = None
) -> Result:
    """The labels and the workers, with nothing that needs the files. `pair` is by default the design's."""
    people = encoded.answered()
    if encoded.arms[0].votes.models and method in registry.COUNTING:
        warn(f"The method {method} only counts people's answers, so the models are not used.")
        encoded = people
    arms, first, everyone = encoded.arms, encoded.arms[0], encoded.everyone
    picks = [pick(one.votes) if method == "auto" else (method, "It was asked for.") for one in people.arms]
    names = [name for name, _ in picks]
    matrix = _costs(arms, names) if costs is None else cost_matrix(first.labels, costs)
    as_asked = method not in ("auto", *registry.LEARNING)
    found = _estimate(first, names[0], first) if len(arms) == 1 else pool_arms(encoded, names, as_asked=as_asked)
    reason = _reason(arms, picks)
    if costs is None and method not in registry.COUNTING and (goals := reachable_goals(first.votes, found)):
        matrix = costs_for(found.posterior[first.votes.gold == NONE], goals)
        reason += " The costs of mistakes are set so that these labels are expected to reach the design's recall."
    given, posterior = choose(first.votes, found, matrix)
    if ties := int((level := tied(first.votes, found, matrix)).sum()):
        rule = "the higher level" if found.median and matrix is None else "the commoner label, or else the first"
        if pair := pair or (first.votes.design.pair if first.votes.design else None):
            given = _to_either_side(encoded, given, posterior, level, pair)
            rule = "either side of the pair equally often"
        warn(f"Tied: {ties:,} of {counted(len(given), 'task')}. A tie goes to {rule}. More answers would settle it.")
    gold_numbers, known, levels = first.votes.gold, first.votes.gold != NONE, first.votes.order
    again = partial(label_tasks, method=method, costs=costs, pair=pair)
    return Result(
        labels=_label_table(encoded, given, posterior),
        workers=_worker_table(encoded, posterior),
        method="+".join(dict.fromkeys(names)) if len(everyone.task) else "models",
        reason=reason,
        agreement=agreement([one.votes for one in arms]),
        gold={task: first.labels[at] for task, at in zip(encoded.tasks[known], gold_numbers[known], strict=True)},
        order=None if levels is None else tuple(first.labels[at] for at in levels),
        costs=matrix,
        converged=found.converged,
        models=model_table(everyone, first.labels, found) if everyone.models else None,
        _held_out=HeldOut(encoded, again) if known.any() else None,
    )


def _estimate(arm: Arm, method: str, first: Arm) -> Estimate:
    """One arm's estimate, with its labels in the first arm's order."""
    found = registry.estimate(arm.votes, method)
    for message in registry.cautions(arm.votes, method, found):
        warn(f"Arm {arm.name}: {message}" if arm.name else message)
    places = slice(None) if arm is first else _places(arm, first)
    return replace(found, posterior=found.posterior[:, places], prior=found.prior[places])


def pool_arms(encoded: Encoded, methods: Sequence[str], *, as_asked: bool = False) -> Estimate:
    """The arms' evidence added up, and then any models' predictions, once.

    A worker's record in one arm counts in the others, unless the methods were asked for and learn no worker.
    """
    arms = encoded.answered().arms
    each = [_estimate(arm, method, arms[0]) for arm, method in zip(arms, methods, strict=True)]
    found = pooled(each, np.array([arm.votes.per_task for arm in arms]), counting=methods[0] in registry.COUNTING)
    learned = [method in (*registry.LEARNING, "calibrated") for method in methods]
    if not (as_asked or found.blind) and (more := carried_over(arms, found, learned)) is not None:
        found = replace(found, posterior=softmax(log(found.posterior) + more))
    return registry.beside_models(encoded.everyone, methods[0], found, fixed=True)


def _to_either_side(encoded: Encoded, given: Ints, posterior: Floats, level: Mask, pair: Sequence[str]) -> Ints:
    """The labels, where a hash of the task's id decides a tie between a label and its opposite."""
    labels, order = encoded.arms[0].labels, encoded.arms[0].votes.order
    one, other = map(labels.index, pair)
    opposite = np.array(opposites(len(labels), one, other, None if order is None else order.tolist()))
    rows = np.flatnonzero(level)
    own, others = given[rows], opposite[given[rows]]
    heads = pd.util.hash_array(encoded.tasks[rows].to_numpy(object), categorize=False) % 2 == 1
    given = given.copy()
    given[rows] = np.where(heads & np.isclose(posterior[rows, own], posterior[rows, others]), others, own)
    return given


def _places(arm: Arm, first: Arm) -> list[int]:
    """Where each of the first arm's labels is in this one."""
    return [arm.labels.index(label) for label in first.labels]


def _costs(arms: Sequence[Arm], names: Sequence[str]) -> Matrix | None:
    """The designs' own costs, on which the arms must agree."""
    found: set[Matrix | None] = set()
    for arm, name in zip(arms, names, strict=True):
        costs, places = registry.default_costs(arm.votes.design, name), _places(arm, arms[0])
        if arm.votes.design and arm.votes.design.recall and arm is not arms[0]:
            continue  # each question needs other costs for one recall
        found.add(None if costs is None else tuple(tuple(costs[i][j] for j in places) for i in places))
    if len(found - {None}) > 1:
        raise CrowdUIError("The arms' designs have different costs. Give the `costs` to use, or one `arm`.")
    return next(iter(found - {None}), None)


def _reason(arms: Sequence[Arm], picks: Sequence[tuple[str, str]]) -> str:
    if len(arms) == 1:
        return picks[0][1] if len(arms[0].votes.task) else "There are no answers, so the labels are the models'."
    each = (f"Arm {arm.name}, {name}: {why}" for arm, (name, why) in zip(arms, picks, strict=True))
    return " ".join([f"Each of the {len(arms)} arms is read by its own design, and the results are pooled.", *each])


def _label_table(encoded: Encoded, given: Ints, posterior: Floats) -> pd.DataFrame:
    labels = encoded.arms[0].labels
    confidence = posterior[np.arange(len(given)), given]
    first = pd.DataFrame({"task": encoded.tasks, "label": pd.Index(labels).take(given), "confidence": confidence})
    table = pd.concat([first, pd.DataFrame(posterior, columns=[f"p_{label}" for label in labels], copy=False)], axis=1)
    if not (votes := encoded.everyone).models:
        return table
    basis = np.where(votes.gold == NONE, (votes.per_task > 0) + 2 * votes.predicted, len(BASES) - 1)
    return table.assign(answers=votes.per_task, basis=pd.Index(BASES).take(basis))


def _worker_table(encoded: Encoded, posterior: Floats) -> pd.DataFrame:
    arms = encoded.arms
    if len(arms) == 1:
        return worker_table(arms[0], posterior, encoded.workers)
    tables = [worker_table(arm, posterior[:, _places(arms[0], arm)], encoded.workers) for arm in arms]
    return pd.concat(tables, ignore_index=True)
