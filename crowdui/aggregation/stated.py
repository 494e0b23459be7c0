"""Stated probabilities, from people who overstate, lean one way and differ in skill.

A worker's stated log odds are modelled as her own lean, plus her own signal toward the true label, plus her own
noise. Learning those three puts every worker on one scale. A logistic regression on the gold then says how far
to trust the sum, and which way the whole crowd leans.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from crowdui.aggregation.designed import stated_evidence
from crowdui.aggregation.tempering import REAL_CROWD, Tempering, divisor
from crowdui.aggregation.votes import Estimate, Floats, Votes, safe_log, softmax, sum_by
from crowdui.base.progress import progress

ROUNDS = 5
WEIGHT = 20.0  # the weight of the crowd in a worker's parameters, and of a prior in the labels' shares
SLOPE_SPREAD, SHIFT_SPREAD = 1.0, 0.3  # the priors' standard deviations, for the log of the slope and for a shift
AFTER_CALIBRATION = Tempering(0, 0.01)


def calibrated(votes: Votes) -> Estimate:
    """Weigh the stated probabilities by worker, and calibrate their sum on the gold."""
    logs, prior = _pool(votes, lambda evidence: _calibrate(votes, evidence))
    return Estimate(AFTER_CALIBRATION.apply(logs, votes.per_task, prior), prior)


def weigh_beliefs(votes: Votes) -> Estimate:
    """What `skill` does for a slider: weigh by worker, and calibrate if there is any gold to do it on."""
    if len(votes.known):
        return calibrated(votes)
    logs, prior = _pool(votes, lambda evidence: evidence)
    return Estimate(REAL_CROWD.apply(logs, votes.per_task, prior), prior)


def _pool(votes: Votes, calibrate: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
    """Log scores and the class prior, by learning the workers and the labels in turn."""
    stated = stated_evidence(votes)
    stated -= stated.mean(axis=1, keepdims=True)
    prior = votes.told_prior if votes.design else _gold_mix(votes)
    made_up, answered = WEIGHT * prior, votes.per_task > 0
    evidence = calibrate(sum_by(votes.task, stated, votes.n_tasks))
    for _ in progress(range(ROUNDS), "Learning the workers"):
        posterior = votes.clamp(softmax(evidence + safe_log(prior)))
        prior = (posterior[answered].sum(axis=0) + made_up) / (answered.sum() + WEIGHT)
        if votes.checkable[answered].mean() > 0.5:  # or else each answer would only vouch for itself
            evidence = calibrate(_weigh(votes, stated, posterior))
    return evidence + safe_log(prior), prior


def _weigh(votes: Votes, stated: Floats, posterior: Floats) -> Floats:
    """[task, label]: the Gaussian log likelihood, after regressing each worker's reports on the posterior."""
    even = 1 / votes.n_labels
    truth = posterior[votes.task] - even
    answers = np.bincount(votes.worker, minlength=votes.n_workers)[:, None]

    def mean(values: Floats) -> Floats:
        values = values.reshape(len(stated), -1)
        return (sum_by(votes.worker, values, votes.n_workers) + WEIGHT * values.mean(axis=0)) / (answers + WEIGHT)

    def dot(first: Floats, second: Floats) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", first, second)[:, None])

    mean_stated, mean_truth = mean(stated), mean(truth)
    covariance = mean(dot(stated, truth)) - dot(mean_stated, mean_truth)
    signal = covariance / (1 - even - dot(mean_truth, mean_truth) + 1e-6)
    unexplained = mean(dot(stated, stated)) - dot(mean_stated, mean_stated) - signal * covariance
    weight = signal / (unexplained / (votes.n_labels - 1) + 0.01)
    lean = mean_stated - signal * mean_truth
    return sum_by(votes.task, weight[votes.worker] * (stated - lean[votes.worker]), votes.n_tasks)


def _calibrate(votes: Votes, evidence: Floats) -> Floats:
    """Scale the evidence, and shift it for each label, to predict the gold.

    The gold's own mix of labels is the regression's offset, so gold enriched with a rare label shifts nothing.
    """
    discount = 1 / divisor(votes.per_task, REAL_CROWD.dependence)[:, None]
    evidence, size = evidence * discount, votes.per_task[:, None] * discount
    known, offset = votes.known, safe_log(_gold_mix(votes))
    seen, sizes, truth = evidence[known], size[known], np.eye(votes.n_labels)[votes.gold[known]]
    spread = np.append(SLOPE_SPREAD, np.full(votes.n_labels, SHIFT_SPREAD))

    def loss(point: Floats) -> tuple[float, Floats]:
        scaled = np.exp(point[0]) * seen
        posterior = softmax(scaled + sizes * point[1:] + offset)
        miss = posterior - truth
        value = ((point / spread) ** 2).sum() / 2 - (truth * safe_log(posterior)).sum()
        return value, np.append((miss * scaled).sum(), (miss * sizes).sum(axis=0)) + point / spread**2

    bounds = [(-10, 10)] * len(spread)
    best = minimize(loss, np.zeros(len(spread)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return np.asarray(np.exp(best[0]) * evidence + size * best[1:])


def _gold_mix(votes: Votes) -> Floats:
    counts = np.bincount(votes.gold[votes.known], minlength=votes.n_labels) + votes.n_labels * votes.told_prior
    return np.asarray(counts / counts.sum())
