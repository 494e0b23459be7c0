"""From answers to labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from crowdui.aggregation.agreement import agreement
from crowdui.aggregation.audit.labelled import HeldOut
from crowdui.aggregation.encode import Arm, Encoded, as_order, encode_inputs
from crowdui.aggregation.items import item_columns
from crowdui.aggregation.methods import registry
from crowdui.aggregation.methods.auto import pick
from crowdui.aggregation.model_table import model_table
from crowdui.aggregation.posterior import Estimate, choose, pooled, reachable_goals, tied
from crowdui.aggregation.result import BASES, Result
from crowdui.aggregation.votes import NONE, Votes
from crowdui.aggregation.workers import worker_table
from crowdui.answers.collected import Collected, collect
from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Sources
from crowdui.base.arrays import Floats, Ints
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.text import counted
from crowdui.design.mistake_costs import Costs, Matrix, cost_matrix
from crowdui.design.recall import costs_for
from crowdui.study.gold import LabelSource
from crowdui.study.items import ItemSource
from crowdui.study.predictions import ModelSource
from crowdui.study.sources import DesignSource


def aggregate(
    answers: Sources | None,
    design: DesignSource | None = None,
    *,
    method: str = "auto",
    gold: "LabelSource | None" = None,
    models: "ModelSource | None" = None,
    items: ItemSource | None = None,
    order: Sequence[Any] | str | None = None,
    costs: Costs | None = None,
    arm: str | None = None,
    task_column: str | None = None,
    worker_column: str | None = None,
    label_column: str | None = None,
    rows: str | None = None,
    encoding: str | None = None,
) -> Result:
    """Give each task a label and a posterior, and describe the workers.

    Args:
        answers: Anything that `read_answers` takes. A study's database brings its own design and gold.
            With `models` it may be None.
        design: The design that workers saw, or their study, in any form that `read_answers` takes.
        method: auto, map, heuristic, full, calibrated, majority, skill, blend, ordinal, ordinal-no-lambda or olympic.
        gold: Known labels, which overrule the model: a file, a frame, a Series or `{task: label}`.
        models: Predictions, as a file or a frame: `task, p_<label>...` or `task, label`, with a `model` column if
            there are several. Every task that has one gets a label, even if no person saw it.
        items: A table with a row for each task, or a folder of media. Its columns are put beside the labels.
        order: Ordered labels, from lowest to highest.
        costs: What mistakes cost, such as `{"defect": 10}`, in place of the design's costs.
        arm: Use only this arm's answers. By default the arms are pooled.
        task_column, worker_column, label_column, rows, encoding: How to read the files, as in `read_answers`.

    Returns:
        The labels and the workers, with the method that was used and why.

    >>> frame = pd.DataFrame({"task": ["a"] * 3, "worker": ["x", "y", "z"], "label": ["cat", "cat", "dog"]})
    >>> crowdui.aggregate(frame).labels["label"].tolist()
    ['cat']
    """
    method, levels = registry.method_name(method), as_order(order)
    options = ReadOptions(task_column, worker_column, label_column, rows, encoding)
    inputs = collect(answers, design, gold, options, labels=levels, models=models)
    result = label_tasks(encode_inputs(inputs, order=levels, arm=arm), method=method, costs=costs)
    result = with_items(result, items, inputs)
    if isinstance(answers, pd.DataFrame):
        _restore_numbers(answers, result.labels, result.workers)
    return result


def label_tasks(encoded: Encoded, *, method: str = "auto", costs: Costs | None = None) -> Result:
    """`aggregate`, for answers that are already encoded."""
    people = encoded.answered()
    if encoded.arms[0].votes.models and method in registry.COUNTING:
        warn(f"The method {method} only counts people's answers, so the models are not used.")
        encoded = people
    arms, first, everyone = encoded.arms, encoded.arms[0], encoded.everyone
    picks = [pick(one.votes) if method == "auto" else (method, "It was asked for.") for one in people.arms]
    names = [name for name, _ in picks]
    matrix = _costs(arms, names) if costs is None else cost_matrix(first.labels, costs)
    found = _estimate(first, names[0], first) if len(arms) == 1 else _pooled(people.arms, names, everyone)
    reason = _reason(arms, picks)
    if costs is None and method not in registry.COUNTING and (goals := reachable_goals(first.votes, found)):
        matrix = costs_for(found.posterior[first.votes.gold == NONE], goals)
        reason += " The costs of mistakes are set so that these labels are expected to reach the design's recall."
    given, posterior = choose(first.votes, found, matrix)
    if ties := int(tied(first.votes, found, matrix).sum()):
        rule = "the higher level" if found.median and matrix is None else "the commoner label, or else the first"
        warn(f"Tied: {ties:,} of {counted(len(given), 'task')}. A tie goes to {rule}. More answers would settle it.")
    gold_numbers, known, levels = first.votes.gold, first.votes.gold != NONE, first.votes.order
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
        _held_out=HeldOut(encoded, partial(label_tasks, method=method, costs=costs)) if known.any() else None,
    )


def with_items(result: Result, items: ItemSource | None, inputs: Collected) -> Result:
    """The result with the items' columns beside its labels. A study's items serve only an audit's sheet."""
    columns = item_columns(items, inputs, pd.Index(result.labels["task"]))
    own = [] if columns.table is None else [columns.table.set_axis(result.labels.index)]
    return replace(result, labels=pd.concat([result.labels, *own], axis=1), _items=columns)


def _estimate(arm: Arm, method: str, first: Arm) -> Estimate:
    """One arm's estimate, with its labels in the first arm's order."""
    found = registry.estimate(arm.votes, method)
    for message in registry.cautions(arm.votes, method, found):
        warn(f"Arm {arm.name}: {message}" if arm.name else message)
    places = slice(None) if arm is first else _places(arm, first)
    return replace(found, posterior=found.posterior[:, places], prior=found.prior[places])


def _pooled(arms: Sequence[Arm], methods: Sequence[str], everyone: Votes) -> Estimate:
    """The arms' evidence added up, and then any models' predictions, once."""
    each = [_estimate(arm, method, arms[0]) for arm, method in zip(arms, methods, strict=True)]
    found = pooled(each, np.array([arm.votes.per_task for arm in arms]), counting=methods[0] in registry.COUNTING)
    return registry.beside_models(everyone, methods[0], found, fixed=True)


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
    columns: Mapping[str, Any] = {
        "task": encoded.tasks,
        "label": pd.Index(labels).take(given),
        "confidence": posterior[np.arange(len(given)), given],
        **{f"p_{label}": chances for label, chances in zip(labels, posterior.T, strict=True)},
    }
    if not (votes := encoded.everyone).models:
        return pd.DataFrame(columns)
    basis = np.where(votes.gold == NONE, (votes.per_task > 0) + 2 * votes.predicted, len(BASES) - 1)
    return pd.DataFrame({**columns, "answers": votes.per_task, "basis": pd.Index(BASES).take(basis)})


def _worker_table(encoded: Encoded, posterior: Floats) -> pd.DataFrame:
    arms = encoded.arms
    if len(arms) == 1:
        return worker_table(arms[0], posterior, encoded.workers)
    tables = [worker_table(arm, posterior[:, _places(arms[0], arm)], encoded.workers) for arm in arms]
    return pd.concat(tables, ignore_index=True)


def _restore_numbers(answers: pd.DataFrame, *tables: pd.DataFrame) -> None:
    """Ids and labels that came as numbers or booleans go back as such, so that they compare with the user's own."""
    for name, column in answers.items():
        if name not in ("task", "worker", "label"):
            continue
        dtype = column.cat.categories.dtype if isinstance(column.dtype, pd.CategoricalDtype) else column.dtype
        for table in (table for table in tables if name in table):
            if dtype.kind == "b" and table[name].isin(["True", "False"]).all():
                table[name] = table[name] == "True"
            elif dtype.kind in "iuf" and table[name].str.fullmatch(r"-?(0|[1-9]\d{0,17})(\.\d+)?").all():
                table[name] = pd.to_numeric(table[name])
