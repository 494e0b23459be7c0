"""Stated probabilities, from people who overstate, lean one way and differ in skill.

A worker's stated log odds are modelled as a lean, plus a signal toward the true label, plus noise. Learning those
three for each worker puts every worker on one scale. A logistic regression on the gold then says how far
to trust the sum, and which way the whole crowd leans.
"""

from dataclasses import dataclass

import numpy as np

from crowdui.aggregation.contradiction import contradicts_design
from crowdui.aggregation.em import Rounds, converge
from crowdui.aggregation.evidence import map_evidence, stated_evidence
from crowdui.aggregation.posterior import Estimate, Tempering, divisor, learned_prior, log_joint, posterior_of
from crowdui.aggregation.tempering import REAL_CROWD
from crowdui.aggregation.votes import Votes, sum_by
from crowdui.base.arrays import Floats, log, softmax

ROUNDS = 12
TOLERANCE = 1e-6  # the mean change in a task's posterior at which to stop
LEAN_PRIOR_ANSWERS = 3.0  # the pseudo-count that pulls a worker's lean to the crowd's
CROWD_PRIOR_ANSWERS = 20.0  # the same for a worker's signal and noise, and for the labels' shares
AFTER_CALIBRATION = Tempering(0, 0.01)


@dataclass(frozen=True)
class Expected:
    """What the regression expects before it sees the gold."""

    dependence: float  # of one task's answers, at a slope of 1
    slope_spread: float  # the standard deviation of the log of the slope
    shift_spread: float  # and of each label's shift, for one independent answer


RAW = Expected(REAL_CROWD.dependence, 1.0, 0.3)
WEIGHED = Expected(REAL_CROWD.dependence, 1.0, 0.1)  # the workers' leans have been taken out
AS_DESIGNED = Expected(0.0, 0.3, 0.02)


def calibrated(votes: Votes) -> Estimate:
    """Weigh the stated probabilities by worker, and calibrate their sum on whatever gold there is.

    Sliders that bear out their design are on one scale already, and only their sum is calibrated.
    """
    if votes.from_slider and not contradicts_design(votes):
        return Estimate.of(_calibrate(votes, map_evidence(votes), AS_DESIGNED), votes.told_prior)
    (logs, prior), converged = converge(_rounds(votes), most=ROUNDS, tolerance=TOLERANCE, what="Learning the workers")
    tempering = AFTER_CALIBRATION if len(votes.known) else REAL_CROWD
    return Estimate(tempering.apply(logs, votes.per_task, prior), prior, converged=converged)


def _rounds(votes: Votes) -> Rounds[tuple[Floats, Floats]]:
    """The log joint and the class prior, by learning the workers and the labels in turn."""
    stated = stated_evidence(votes)
    stated -= stated.mean(axis=1, keepdims=True)
    prior = votes.told_prior if votes.design else _gold_mix(votes)
    pseudo_counts, answered = CROWD_PRIOR_ANSWERS * prior, votes.per_task > 0
    evidence = _calibrate(votes, sum_by(votes.task, stated, votes.n_tasks), RAW)
    posterior = votes.clamp(posterior_of(evidence, prior))
    while True:
        prior = learned_prior(posterior, answered.astype(float), pseudo_counts)
        if votes.checkable[answered].mean() > 0.5:  # or else each answer would only confirm itself
            evidence = _calibrate(votes, _weigh(votes, stated, posterior), WEIGHED)
        before, posterior = posterior, votes.clamp(posterior_of(evidence, prior))
        yield (log_joint(evidence, prior), prior), np.abs(posterior - before).sum() / answered.sum()


def _weigh(votes: Votes, stated: Floats, posterior: Floats) -> Floats:
    """[task, label]: the Gaussian log likelihood, after regressing each worker's stated log odds on the posterior."""
    answers = np.bincount(votes.worker, minlength=votes.n_workers)[:, None]

    def mean(values: Floats, weight: float) -> Floats:
        """Each worker's mean, leaning on the crowd's."""
        totals = sum_by(votes.worker, values, votes.n_workers) + weight * values.mean(axis=0)
        return np.asarray(totals / (answers + weight))

    def dot(first: Floats, second: Floats) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", first, second)[:, None])

    truth = posterior[votes.task]
    unknown = 1 - dot(truth, truth)  # the true label's variance about the posterior
    mean_truth = mean(truth, LEAN_PRIOR_ANSWERS)[votes.worker]
    truth -= mean_truth
    said = stated - mean(stated, LEAN_PRIOR_ANSWERS)[votes.worker]
    covariance = mean(dot(said, truth), CROWD_PRIOR_ANSWERS)
    signal = covariance / (mean(dot(truth, truth) + unknown, CROWD_PRIOR_ANSWERS) + 1e-6)
    noise = (mean(dot(said, said), CROWD_PRIOR_ANSWERS) - signal * covariance) / (votes.n_labels - 1) + 0.01
    said += signal[votes.worker] * (mean_truth - 1 / votes.n_labels)  # now the lean is all that has been taken out
    return sum_by(votes.task, (signal / noise)[votes.worker] * said, votes.n_tasks)


def _calibrate(votes: Votes, evidence: Floats, expected: Expected) -> Floats:
    """Scale the evidence, and shift it for each label, to predict the gold.

    The gold's own mix of labels is the regression's offset, so gold enriched with a rare label shifts nothing.
    """
    from scipy.optimize import minimize  # slow to import, and most answers do without it

    if len(votes.known) == 0:
        return evidence
    discount = 1 / divisor(votes.per_task, expected.dependence)[:, None]
    evidence, size = evidence * discount, votes.per_task[:, None] * discount
    known, offset = votes.known, log(_gold_mix(votes))
    seen, sizes, truth = evidence[known], size[known], np.eye(votes.n_labels)[votes.gold[known]]
    spread = np.append(expected.slope_spread, np.full(votes.n_labels, expected.shift_spread))

    def loss(point: Floats) -> tuple[float, Floats]:
        scaled = np.exp(point[0]) * seen
        posterior = softmax(scaled + sizes * point[1:] + offset)
        miss = posterior - truth
        value = ((point / spread) ** 2).sum() / 2 - (truth * log(posterior)).sum()
        return value, np.append((miss * scaled).sum(), (miss * sizes).sum(axis=0)) + point / spread**2

    bounds = [(-10, 10)] * len(spread)
    best = minimize(loss, np.zeros(len(spread)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return np.asarray(np.exp(best[0]) * evidence + size * best[1:])


def _gold_mix(votes: Votes) -> Floats:
    counts = np.bincount(votes.gold[votes.known], minlength=votes.n_labels) + votes.n_labels * votes.told_prior
    return np.asarray(counts / counts.sum())
