"""From answers to labels."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from crowdui.aggregation.agreement import agreement
from crowdui.aggregation.encode import Arm, Encoded
from crowdui.aggregation.inputs import read_votes
from crowdui.aggregation.methods import registry as methods
from crowdui.aggregation.methods.auto import pick
from crowdui.aggregation.result import Result
from crowdui.aggregation.votes import NONE, Estimate, Floats, Ints, softmax
from crowdui.aggregation.workers import worker_table
from crowdui.answers.read import Designs, Source
from crowdui.base.errors import CrowdUIError, warn
from crowdui.design.mistake_costs import Costs, Matrix, cost_matrix
from crowdui.design.numbers import log
from crowdui.study.gold import LabelSource
from crowdui.study.study import Study


def aggregate(
    answers: Source | Iterable[Source],
    design: "Designs | Study" = None,
    *,
    method: str = "auto",
    gold: "LabelSource | None" = None,
    order: Sequence[Any] | str | None = None,
    costs: Costs | None = None,
    arm: str | None = None,
) -> Result:
    """A label and a posterior for each task, and a table of the workers.

    `answers` is a `task, worker, label` frame, or anything that `read_answers` takes. A study's database brings its
    own design and gold. `design` may be a `Study` or `{arm: design}`: the arms are pooled, unless `arm` picks one.
    `gold` gives known labels, which overrule the model. `order` lists ordered labels from lowest to highest.
    `costs` prices mistakes, as in `{"defect": 10}`, in place of the design's costs.

    The methods are auto, map, heuristic, full, calibrated, majority, skill, blend, ordinal, ordinal-no-lambda and
    olympic. `auto` picks one, and `Result.reason` says why.

    >>> frame = pd.DataFrame({"task": ["a"] * 3, "worker": ["x", "y", "z"], "label": ["cat", "cat", "dog"]})
    >>> aggregate(frame).labels["label"].tolist()
    ['cat']
    """
    method = _method_name(method)
    result = label_tasks(read_votes(answers, design, gold=gold, order=order, arm=arm), method=method, costs=costs)
    if isinstance(answers, pd.DataFrame):
        _restore_numbers(answers, result.labels, result.workers)
    return result


def label_tasks(encoded: Encoded, *, method: str = "auto", costs: Costs | None = None) -> Result:
    """`aggregate`, for answers that `read_votes` has already read."""
    arms, first = encoded.arms, encoded.arms[0]
    picks = [pick(one.votes) if method == "auto" else (method, "It was asked for.") for one in arms]
    names = [name for name, _ in picks]
    matrix = _costs(arms, names) if costs is None else cost_matrix(first.labels, costs)
    estimates = [_estimate(one, name) for one, name in zip(arms, names, strict=True)]
    found = estimates[0] if len(arms) == 1 else _pooled(arms, estimates, counting=method in methods.COUNTING)
    given, posterior = methods.choose(first.votes, found, matrix)
    gold_numbers, levels = first.votes.gold, first.votes.order
    return Result(
        labels=_label_table(encoded, given, posterior),
        workers=_worker_table(encoded, posterior),
        method="+".join(dict.fromkeys(names)),
        reason=_reason(arms, picks),
        agreement=agreement([one.votes for one in arms]),
        gold={encoded.tasks[at]: first.labels[gold_numbers[at]] for at in np.flatnonzero(gold_numbers != NONE)},
        order=None if levels is None else tuple(first.labels[at] for at in levels),
        costs=matrix,
    )


def _method_name(method: str) -> str:
    name = str(method).strip().lower().replace("_", "-")
    if name != "auto" and name not in methods.METHODS:
        raise CrowdUIError(f"There is no method {method!r}. Use auto, {', '.join(methods.METHODS)}.")
    return name


def _estimate(arm: Arm, method: str) -> Estimate:
    found = methods.estimate(arm.votes, method)
    for message in methods.cautions(arm.votes, method):
        warn(f"Arm {arm.name}: {message}" if arm.name else message)
    return found


def _places(arm: Arm, first: Arm) -> list[int]:
    """Where each of the first arm's labels is in this one."""
    return [arm.labels.index(label) for label in first.labels]


def _costs(arms: Sequence[Arm], names: Sequence[str]) -> Matrix | None:
    """The designs' own costs, on which the arms must agree."""
    found: set[Matrix | None] = set()
    for arm, name in zip(arms, names, strict=True):
        costs, places = methods.default_costs(arm.votes.design, name), _places(arm, arms[0])
        found.add(None if costs is None else tuple(tuple(costs[i][j] for j in places) for i in places))
    if len(found - {None}) > 1:
        raise CrowdUIError("The arms' designs have different costs. Give the costs to use (--costs), or one --arm.")
    return next(iter(found - {None}), None)


def _pooled(arms: Sequence[Arm], estimates: Sequence[Estimate], *, counting: bool) -> Estimate:
    """Add up the arms' evidence, counting the prior once. For the baselines, add up their votes."""
    places = [_places(arm, arms[0]) for arm in arms]
    posteriors = np.array([one.posterior[:, at] for one, at in zip(estimates, places, strict=True)])
    priors = np.array([one.prior[at] for one, at in zip(estimates, places, strict=True)])
    answers = np.array([arm.votes.per_task for arm in arms])[:, :, None]
    shares = answers / answers.sum(axis=0)
    if counting:
        posterior = (shares * posteriors).sum(axis=0)
    else:
        before = log(priors)[:, None]
        posterior = softmax(((answers > 0) * (log(posteriors) - before) + shares * before).sum(axis=0))
    return Estimate(posterior, priors.mean(axis=0), median=all(one.median for one in estimates))


def _reason(arms: Sequence[Arm], picks: Sequence[tuple[str, str]]) -> str:
    if len(arms) == 1:
        return picks[0][1]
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
    return pd.DataFrame(columns)


def _worker_table(encoded: Encoded, posterior: Floats) -> pd.DataFrame:
    arms = encoded.arms
    if len(arms) == 1:
        return worker_table(arms[0], posterior, encoded.workers)
    tables = [
        worker_table(arm, posterior[:, _places(arms[0], arm)], encoded.workers).assign(arm=arm.name) for arm in arms
    ]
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
