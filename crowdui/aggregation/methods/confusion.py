"""Each worker's confusion matrix, after Dawid and Skene (1979), with priors that let few answers go far.

Each label's column of a worker's matrix has a Dirichlet prior. Its centre is the crowd's matrix, with the odds of
the right answer scaled by the worker's accuracy. That accuracy comes from the worker's *other* answers: with few
answers a worker, an answer would otherwise confirm itself, and the commonest label would take over.
"""

from dataclasses import dataclass

import numpy as np

from crowdui.aggregation.votes import Votes, sum_by
from crowdui.base.arrays import Floats, chunks, log

CROWD_PRIOR_ANSWERS = 10.0  # the pseudo-count that pulls a worker's confusion matrix to the crowd's
UNCHECKED_ACCURACY = 0.75  # of a worker whom nothing checks


@dataclass(frozen=True)
class Matrices:
    """Every worker's p(choice | label), as counts, for the pairs that occur."""

    hits: Floats  # [pair, label]
    totals: Floats  # [worker, label]


def crowd_matrix(votes: Votes, posterior: Floats) -> Floats:
    """[choice, label]: the crowd's p(choice | label), leaning on one accuracy for all labels where data is thin."""
    counts = votes.compact_counts.T @ posterior
    right = votes.ballots
    accuracy = ((counts * right).sum() + 2 * UNCHECKED_ACCURACY) / (counts.sum() + 2)
    even = accuracy * right / np.maximum(right.sum(axis=0), 1) + (1 - accuracy) * (1 - right) / max(len(right) - 1, 1)
    counts += votes.n_labels * even + 1e-9
    return np.asarray(counts / counts.sum(axis=0))


def count(votes: Votes, soft_labels: Floats) -> Matrices:
    hits = np.asarray(votes.pairs.by_task.T @ soft_labels)
    return Matrices(hits, sum_by(votes.pairs.worker, hits, votes.n_workers))


def round_evidence(votes: Votes, soft_labels: Floats, crowd: Floats) -> Floats:
    """[task, label]: nearly `answer_evidence`, and quick enough for every round, as answers stay in the counts."""
    workers = _with_prior(votes, count(votes, soft_labels), crowd)
    return np.asarray(votes.pairs.by_task @ np.log(workers.hits / workers.totals[votes.pairs.worker]))


def answer_evidence(votes: Votes, soft_labels: Floats, crowd: Floats) -> Floats:
    """[task, label]: the log likelihood of each task's answers, under matrices learned from the other tasks."""
    return _held_out(votes, _with_prior(votes, count(votes, soft_labels), crowd), soft_labels)


def freedom(votes: Votes) -> float:
    """How many parameters the matrices in effect have."""
    each = np.bincount(votes.worker[votes.checkable[votes.task]]) / votes.n_labels
    return float((each / (each + CROWD_PRIOR_ANSWERS)).sum()) * votes.n_labels * (votes.n_labels - 1)


def _with_prior(votes: Votes, seen: Matrices, crowd: Floats) -> Matrices:
    hits = _centre(votes, seen, crowd)
    hits *= CROWD_PRIOR_ANSWERS
    hits += seen.hits
    return Matrices(hits, seen.totals + CROWD_PRIOR_ANSWERS)


def _centre(votes: Votes, seen: Matrices, crowd: Floats) -> Floats:
    """[pair, label]: the crowd's matrix, with the odds of the right answer scaled by each worker's record."""
    pairs, rate = votes.pairs, crowd.diagonal()
    diagonal = np.arange(len(seen.hits)), pairs.choice
    right, answers = pairs.record(seen.hits[diagonal]), pairs.record(seen.hits.sum(axis=1))
    expected = (pairs.record(seen.hits @ rate) + 1e-6 * rate.mean()) / (answers + 1e-6)
    scale = (
        (right + CROWD_PRIOR_ANSWERS * expected)
        / (answers - right + CROWD_PRIOR_ANSWERS * (1 - expected))
        * (1 - expected)
        / expected
    )
    scaled = crowd[pairs.choice]
    scaled[diagonal] *= scale
    scaled /= 1 + np.outer(scale - 1, rate)
    return scaled


def _held_out(votes: Votes, workers: Matrices, soft_labels: Floats) -> Floats:
    """[task, label]: the evidence, with each answer taken out of its worker's counts so it cannot vouch for itself."""
    evidence = np.zeros_like(soft_labels)
    for rows in chunks(len(votes.task), votes.n_labels):
        task = votes.task[rows]
        own = soft_labels.take(task, axis=0)
        chances = workers.hits.take(votes.pairs.of_answer[rows], axis=0) - own
        chances /= workers.totals.take(votes.worker[rows], axis=0) - own
        first, last = task.min(), task.max() + 1
        evidence[first:last] += sum_by(task - first, log(chances), last - first)
    return evidence
