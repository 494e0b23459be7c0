"""Ordered labels, where no one model wins: average three, and take the middle level.

They are the ordinal model, the skill model, and the Bayesian weighted average (BWA) of Li, Rubinstein and Cohn,
"Truth Inference at Scale", WWW 2019.
"""

import numpy as np

from crowdui.aggregation.methods.majority import majority
from crowdui.aggregation.methods.ordinal import ordinal, ordinal_fits
from crowdui.aggregation.methods.skill import skill
from crowdui.aggregation.votes import Estimate, Floats, Votes, sum_by
from crowdui.base.progress import progress

ROUNDS = 30
SETTLED = 1e-3
WEIGHT = 15.0  # of the crowd's error rate in a worker's, in answers


def blend(votes: Votes) -> Estimate:
    """The mean of the models' posteriors. Past its size limit, the ordinal model is left out."""
    parts = [skill(votes), votes.from_ratings(weighted_average(votes.as_ratings()))]
    if ordinal_fits(votes):
        parts.append(ordinal(votes))
    posterior = sum(part.posterior for part in parts) / np.float64(len(parts))
    return Estimate(np.asarray(posterior), np.mean([part.prior for part in parts], axis=0), median=True)


def weighted_average(votes: Votes) -> Estimate:
    """BWA: for each label, average the yes-or-no votes, each weighted by the inverse of its worker's squared error."""
    pairs, vote = votes.pairs, majority(votes)
    said = votes.ballots[pairs.choice]
    given = np.bincount(pairs.of_answer, minlength=len(said))[:, None]
    answers = np.bincount(votes.worker, minlength=votes.n_workers)[:, None]
    scores = vote.posterior
    disagreement = votes.per_task @ (scores * (1 - scores)).mean(axis=1) / max(len(votes.task), 1)
    usual_error = 4 * (1 - 1 / votes.n_labels) * disagreement + 1e-3

    def over_answers(values: Floats) -> Floats:
        return np.asarray(pairs.by_task.T @ values)

    for _ in progress(range(ROUNDS), "Weighing the workers"):
        truth = votes.clamp(scores)
        errors = over_answers(truth**2) + said * (given - 2 * over_answers(truth))
        weights = (WEIGHT + answers) / (WEIGHT * usual_error + sum_by(pairs.worker, errors, votes.n_workers))
        weights = weights[pairs.worker]
        before = scores
        scores = (truth.mean(axis=0) + pairs.by_task @ (weights * said)) / (1 + pairs.by_task @ weights)
        if np.abs(scores - before).max() < SETTLED:
            break
    return Estimate(scores / scores.sum(axis=1, keepdims=True), vote.prior)
