"""Tempering for many labels.

Where mistakes scatter, two answers that agree are nearly proof, and tempering would hide that. Where they gather on a
few look-alikes, the choice between those is as doubtful as in any real crowd. So the amount depends on how mistakes
gather. The labels that nobody gave are tempered as one, or their sheer number would take over.
"""

import numpy as np

from crowdui.aggregation.methods.many_labels.fit import Model
from crowdui.aggregation.posterior import Tempering, divisor
from crowdui.aggregation.tempering import REAL_CROWD, fit_tempering
from crowdui.base.arrays import Floats, chunks, softmax

# Chosen on the public crowds of docs/benchmarks.md, split into many labels, and on simulations.
GATHERED = 0.1  # the chance, beyond luck, that two mistakes coincide, at which a crowd is tempered in full
REAL_CORRELATION = 0.03  # the same for the correlation between two answers to a task in being right
PRIOR_PAIRS = 300.0  # of answers: the pseudo-count that pulls that correlation to a real crowd's
ENOUGH_ANSWERS = 4  # to a task, for the correlation to show
LEAST_DOUBT = 0.003


def tempered(model: Model, logs: Floats) -> Floats:
    """The posterior, which takes the place of `logs` in memory."""
    votes, candidates, posterior = model.votes, model.candidates, logs
    task, label = candidates.task, candidates.label
    own = logs[task, label]
    logs[task, label] = logs.min() - 100
    rest = np.empty(votes.n_tasks)
    for rows in chunks(*logs.shape):
        top, posterior[rows] = logs[rows].max(axis=1), softmax(logs[rows])
        rest[rows] = top - np.log(posterior[rows].max(axis=1))

    def chances(dependence: float) -> tuple[Floats, Floats]:
        worth = divisor(votes.per_task, dependence)
        return candidates.normalised(own / worth[task], rest / worth)

    is_gold = votes.gold[task] == label
    amount = _amount(model, *chances(0))
    usual = Tempering(amount * REAL_CROWD.dependence, max(amount * REAL_CROWD.doubt, LEAST_DOUBT))
    found = fit_tempering(votes, votes.known, lambda dependence: chances(dependence)[0][is_gold], model.prior, usual)
    named, others = chances(found.dependence)
    posterior *= others[:, None]
    posterior[task, label] = named
    posterior *= 1 - found.doubt
    posterior += found.doubt * model.prior
    return posterior


def _amount(model: Model, named: Floats, rest: Floats) -> float:
    """From 0, for a crowd whose answers are independent, to 1 for the usual real crowd."""
    votes, candidates, right = model.votes, model.candidates, model.right
    gathered = (model.mistakes.coincidence - 1 / (votes.n_labels - 1)) / GATHERED
    expected, squares = np.bincount(votes.task, right, votes.n_tasks), np.bincount(votes.task, right**2, votes.n_tasks)
    # Over the pairs of a task's answers: the product of their residuals, if each candidate is true, or none.
    products = (candidates.votes - expected[candidates.task]) ** 2 - squares[candidates.task]
    products -= np.bincount(candidates.of_answer, 1 - 2 * right, len(named))
    products = np.bincount(candidates.task, named * products, votes.n_tasks) + rest * (expected**2 - squares)
    pairs, enough = votes.per_task * (votes.per_task - 1), votes.per_task >= ENOUGH_ANSWERS
    correlation = products @ enough / np.mean(right * (1 - right))
    correlated = (correlation / REAL_CORRELATION + PRIOR_PAIRS) / (pairs @ enough + PRIOR_PAIRS)
    return float(np.minimum(gathered, correlated).clip(0, 1))
