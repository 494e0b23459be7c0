"""The table of workers: how much each answered, how well, which way she leans, and who looks like a spammer."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammaln

from crowdui.aggregation.encode import Arm
from crowdui.aggregation.methods.skill import crowd_matrix
from crowdui.aggregation.methods.worker_types import own_types
from crowdui.aggregation.posterior import posterior_of
from crowdui.aggregation.votes import NONE, Votes, sum_by
from crowdui.base.arrays import Floats, Mask, chunks, log, ratio
from crowdui.design.forecast import plain_design

LEAST_LEAN, LEAN_ERRORS = 0.1, 3.0  # a lean is named when it is both this large and this many standard errors
SPAM_ODDS = 50.0  # how much likelier a worker's answers must be from a spammer than from an honest worker
SPAM_SIGNAL = 1 / 3  # and the most of the crowd's agreement beyond chance that she may show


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
    table = {
        "worker": names,
        "answers": answers,
        "accuracy": _accuracy(votes, seen),
        **_lean(arm, seen, crowd),
        "spammer": _spammers(votes, crowd, posterior),
        "gold_answers": gold_answers,
        "gold_accuracy": _accuracy(on_gold, gold_seen),
    }
    return pd.DataFrame(table)[answers > 0]


def _accuracy(votes: Votes, seen: Floats) -> Floats:
    """The expected share of each worker's votes that name the true label. A skip is no vote."""
    ballots = votes.ballots[votes.pairs.choice]
    right = np.bincount(votes.pairs.worker, (seen * ballots).sum(axis=1), votes.n_workers)
    cast = np.bincount(votes.pairs.worker, seen.sum(axis=1) * ballots.sum(axis=1), votes.n_workers)
    return ratio(right, cast)


def _lean(arm: Arm, seen: Floats, crowd: Floats) -> dict[str, Any]:
    """What each worker gives more often than the crowd would on her tasks: a label, or higher or lower ratings."""
    votes, pairs = arm.votes, arm.votes.pairs
    directions = _directions(votes)
    names = list(arm.labels)
    if votes.order is not None:
        directions, names = np.column_stack([directions, -directions]), ["higher", "lower"]
    truths = sum_by(pairs.worker, seen, votes.n_workers)
    given = sum_by(pairs.worker, seen.sum(axis=1, keepdims=True) * directions[pairs.choice], votes.n_workers)
    usual = crowd.T @ directions
    answers = np.maximum(truths.sum(axis=1), 1)
    excess, variance = given - truths @ usual, truths @ (crowd.T @ directions**2 - usual**2)
    most, rows = excess.argmax(axis=1), np.arange(votes.n_workers)
    size = np.maximum(excess[rows, most], 0)
    clear = (size >= LEAST_LEAN * answers) & (size**2 > LEAN_ERRORS**2 * (variance[rows, most] + 0.5))
    return {"lean": np.where(clear, np.array(names, object)[most], ""), "lean_by": size / answers}


def _spammers(votes: Votes, crowd: Floats, posterior: Floats) -> Mask:
    """Workers whose answers are best explained by ignoring the item, and say little about what the others saw."""
    others, honest = _against_the_others(votes, crowd, votes.per_task @ posterior / len(votes.task))
    signal, answers = _signal(votes, others)
    weak = signal < SPAM_SIGNAL * (signal @ answers) / max(answers.sum(), 1)
    return np.asarray(weak & (_ignoring(votes, others.sum(axis=1)) - honest > np.log(SPAM_ODDS)))


def _against_the_others(votes: Votes, crowd: Floats, prior: Floats) -> tuple[Floats, Floats]:
    """The others' view of each pair's tasks as [pair, label], and each worker's log likelihood if she is honest.

    A task's posterior without one answer is the whole posterior divided by that answer's likelihood.
    """
    pairs, matrices = votes.pairs, _honest_matrices(votes, crowd)
    others, honest = np.zeros((len(pairs.worker), votes.n_labels)), np.zeros((len(matrices), votes.n_workers))
    checkable = np.flatnonzero(votes.checkable)
    for part in chunks(len(checkable), 4 * votes.n_choices):
        tasks = checkable[part]
        whole, gold = posterior_of(votes.counts[tasks] @ np.log(crowd), prior), votes.gold[tasks]
        whole[gold != NONE] = np.eye(votes.n_labels)[gold[gold != NONE]]
        answers = pairs.by_task[tasks].tocoo()
        cells = answers.row, pairs.choice[answers.col]
        scale = 1 / (whole @ (1 / crowd).T)[cells]
        for fit, likelihood in zip(honest, matrices, strict=True):
            chances = (whole @ (likelihood / crowd).T)[cells] * scale
            fit += np.bincount(pairs.worker[answers.col], log(chances), votes.n_workers)
        answers.data *= scale
        others += answers.T @ whole
    return others / crowd[pairs.choice], honest.max(axis=0)


def _honest_matrices(votes: Votes, crowd: Floats) -> list[Floats]:
    """The crowd, and the design's own workers: under a skewed prior, a weak one's honest answer may never vary."""
    design = votes.design
    if design is None:
        return [crowd]
    return [crowd, *own_types(design if design.choices else plain_design(design))[0]]


def _ignoring(votes: Votes, given: Floats) -> Floats:
    """The log probability of each worker's choices, if she draws them by a habit of her own."""
    habit = 0.5
    answers = np.bincount(votes.pairs.worker, given, votes.n_workers)
    cells = np.bincount(votes.pairs.worker, gammaln(given + habit) - gammaln(habit), votes.n_workers)
    return np.asarray(cells + gammaln(habit * votes.n_choices) - gammaln(answers + habit * votes.n_choices))


def _signal(votes: Votes, others: Floats) -> tuple[Floats, Floats]:
    """The covariance of each worker's votes with the others' view of her tasks, and how many those are."""
    worker, size = votes.pairs.worker, votes.n_workers
    said = _directions(votes)[votes.pairs.choice]
    view = others if votes.order is None else others @ votes.levels[:, None]
    given = others.sum(axis=1)
    answers = sum_by(worker, given, size)
    count = np.maximum(answers, 1)
    by_chance = (sum_by(worker, said * given[:, None], size) * sum_by(worker, view, size)).sum(axis=1) / count
    return (np.bincount(worker, (said * view).sum(axis=1), size) - by_chance) / count, answers


def _directions(votes: Votes) -> Floats:
    """[choice, direction]: a vote for each label, or one column of levels, in which a skip is the middle."""
    if votes.order is None:
        return votes.ballots
    return np.asarray(votes.ballots @ (votes.levels - (votes.n_labels - 1) / 2))[:, None]
