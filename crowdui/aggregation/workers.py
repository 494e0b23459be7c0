"""The table of workers: how much each answered, how well, with what lean, and who looks like a spammer."""

from typing import Any

import numpy as np
import pandas as pd

from crowdui.aggregation.encode import Arm
from crowdui.aggregation.methods.confusion import crowd_matrix
from crowdui.aggregation.spammers import directions, spammer_reasons
from crowdui.aggregation.votes import NONE, Votes, sum_by
from crowdui.base.arrays import Floats, ratio
from crowdui.design.kinds import kind_of

LEAST_LEAN, LEAN_ERRORS = 0.1, 3.0  # a lean is named when it is both this large and this many standard errors
MOST_RECALLS = 50  # columns, so that the table stays small with many labels
LEAST_TASKS = 0.5  # of a label, in expectation, for a worker to have a recall of it


def worker_table(arm: Arm, posterior: Floats, names: "pd.Index[str]") -> pd.DataFrame:
    """A row for each worker who answered, judged by the final posterior on the tasks that can be checked."""
    votes = arm.votes
    checked = votes.where_checkable(posterior)
    crowd, shares = crowd_matrix(votes, checked), votes.per_task @ posterior / max(len(votes.task), 1)
    choices = list(kind_of(votes.design).votes if votes.design else arm.labels)
    reasons = spammer_reasons(votes, choices, crowd, posterior, shares) if len(names) else np.array([], str)
    leans, commonest = _Leans(arm, crowd), np.sort(np.argsort(-posterior.sum(axis=0), kind="stable")[:MOST_RECALLS])
    parts = []
    for batch in votes.in_batches():
        seen, on_gold = np.asarray(batch.pairs.by_task.T @ checked), batch.take(batch.gold[batch.task] != NONE)
        gold_seen = on_gold.pairs.by_task.T @ posterior if len(on_gold.task) else np.empty((0, votes.n_labels))
        columns = {
            "answers": np.bincount(batch.worker, minlength=batch.n_workers),
            "accuracy": _accuracy(batch, seen),
            **leans.of(batch, seen),
            "gold_answers": np.bincount(on_gold.worker, minlength=batch.n_workers),
            "gold_accuracy": _accuracy(on_gold, gold_seen),
            **({"arm": arm.name} if arm.name else {}),
            **{f"recall_{arm.labels[label]}": _recall(batch, seen, label) for label in commonest},
        }
        parts.append(pd.DataFrame(columns))
    table = pd.concat(parts, ignore_index=True)
    table.insert(len(table.columns) - len(commonest), "spammer_reason", reasons)
    table.insert(4, "spammer", reasons != "")
    table.insert(0, "worker", names)
    return table[table["answers"] > 0]


def _accuracy(votes: Votes, seen: Floats) -> Floats:
    """The expected share of each worker's votes that name the true label. A skip is no vote."""
    ballots = votes.ballots[votes.pairs.choice]
    right = np.bincount(votes.pairs.worker, (seen * ballots).sum(axis=1), votes.n_workers)
    cast = np.bincount(votes.pairs.worker, seen.sum(axis=1) * ballots.sum(axis=1), votes.n_workers)
    return ratio(right, cast)


class _Leans:
    """What each worker gives more often than the crowd would on the same tasks: a label, or higher or lower ratings."""

    def __init__(self, arm: Arm, crowd: Floats) -> None:
        ways, names = directions(arm.votes), list(arm.labels)
        if arm.votes.order is not None:
            ways, names = np.column_stack([ways, -ways]), ["higher", "lower"]
        self._ways, self._names, self._usual = ways, np.array(names, object), crowd.T @ ways
        self._variance = crowd.T @ ways**2 - self._usual**2

    def of(self, votes: Votes, seen: Floats) -> dict[str, Any]:
        pairs = votes.pairs
        truths = sum_by(pairs.worker, seen, votes.n_workers)
        given = sum_by(pairs.worker, seen.sum(axis=1, keepdims=True) * self._ways[pairs.choice], votes.n_workers)
        answers, excess = np.maximum(truths.sum(axis=1), 1), given - truths @ self._usual
        most = excess.argmax(axis=1)
        size, variance = excess.max(axis=1, initial=0), np.einsum("ij,ij->i", truths, self._variance.T[most])
        clear = (size >= LEAST_LEAN * answers) & (size**2 > LEAN_ERRORS**2 * (variance + 0.5))
        return {"lean": np.where(clear, self._names[most], ""), "lean_by": size / answers}


def _recall(votes: Votes, seen: Floats, label: int) -> Floats:
    """The expected share of each worker's votes on a label's tasks that name it."""
    worker, named = votes.pairs.worker, votes.votes_for[votes.pairs.choice]
    right, cast = (
        np.bincount(worker, seen[:, label] * rows, votes.n_workers) for rows in (named == label, named != NONE)
    )
    return ratio(right, np.where(cast >= LEAST_TASKS, cast, 0))
