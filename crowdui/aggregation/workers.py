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
    answers = np.bincount(votes.worker, minlength=votes.n_workers)
    seen = np.asarray(votes.pairs.by_task.T @ checked)
    crowd = crowd_matrix(votes, checked)
    on_gold = votes.take(votes.gold[votes.task] != NONE)
    gold_answers = np.bincount(on_gold.worker, minlength=votes.n_workers)
    gold_seen = np.asarray(on_gold.pairs.by_task.T @ posterior) if len(on_gold.task) else np.empty((0, votes.n_labels))
    shares = votes.per_task @ posterior / max(len(votes.task), 1)
    choices = list(kind_of(votes.design).votes if votes.design else arm.labels)
    reasons = spammer_reasons(votes, choices, crowd, seen, shares) if len(names) else np.array([], str)
    table = {
        "worker": names,
        "answers": answers,
        "accuracy": _accuracy(votes, seen),
        **_lean(arm, seen, crowd),
        "spammer": reasons != "",
        "gold_answers": gold_answers,
        "gold_accuracy": _accuracy(on_gold, gold_seen),
        **({"arm": arm.name} if arm.name else {}),
        "spammer_reason": reasons,
        **_recalls(arm, seen, posterior.sum(axis=0)),
    }
    return pd.DataFrame(table)[answers > 0]


def _accuracy(votes: Votes, seen: Floats) -> Floats:
    """The expected share of each worker's votes that name the true label. A skip is no vote."""
    ballots = votes.ballots[votes.pairs.choice]
    right = np.bincount(votes.pairs.worker, (seen * ballots).sum(axis=1), votes.n_workers)
    cast = np.bincount(votes.pairs.worker, seen.sum(axis=1) * ballots.sum(axis=1), votes.n_workers)
    return ratio(right, cast)


def _lean(arm: Arm, seen: Floats, crowd: Floats) -> dict[str, Any]:
    """What each worker gives more often than the crowd would on the same tasks: a label, or higher or lower ratings."""
    votes, pairs = arm.votes, arm.votes.pairs
    ways = directions(votes)
    names = list(arm.labels)
    if votes.order is not None:
        ways, names = np.column_stack([ways, -ways]), ["higher", "lower"]
    truths = sum_by(pairs.worker, seen, votes.n_workers)
    given = sum_by(pairs.worker, seen.sum(axis=1, keepdims=True) * ways[pairs.choice], votes.n_workers)
    usual = crowd.T @ ways
    answers = np.maximum(truths.sum(axis=1), 1)
    excess, variance = given - truths @ usual, truths @ (crowd.T @ ways**2 - usual**2)
    most, rows = excess.argmax(axis=1), np.arange(votes.n_workers)
    size = np.maximum(excess[rows, most], 0)
    clear = (size >= LEAST_LEAN * answers) & (size**2 > LEAN_ERRORS**2 * (variance[rows, most] + 0.5))
    return {"lean": np.where(clear, np.array(names, object)[most], ""), "lean_by": size / answers}


def _recalls(arm: Arm, seen: Floats, shares: Floats) -> dict[str, Floats]:
    """For each of the commonest labels, the expected share of each worker's votes on its tasks that name it."""
    votes, columns = arm.votes, {}
    worker, named = votes.pairs.worker, votes.votes_for[votes.pairs.choice]
    for label in np.sort(np.argsort(-shares, kind="stable")[:MOST_RECALLS]):
        right, cast = (
            np.bincount(worker, seen[:, label] * rows, votes.n_workers) for rows in (named == label, named != NONE)
        )
        columns[f"recall_{arm.labels[label]}"] = ratio(right, np.where(cast >= LEAST_TASKS, cast, 0))
    return columns
