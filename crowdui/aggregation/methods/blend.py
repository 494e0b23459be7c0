"""Ordered labels, where no one model wins: average three, and take the middle level.

They are the ordinal model, the skill model, and the Bayesian weighted average (BWA) of Li, Rubinstein and Cohn,
"Truth Inference at Scale", WWW 2019.
"""

import numpy as np

from crowdui.aggregation.em import Rounds, converge
from crowdui.aggregation.methods.majority import majority
from crowdui.aggregation.methods.ordinal import ordinal, ordinal_fits
from crowdui.aggregation.methods.skill import skill
from crowdui.aggregation.posterior import Estimate
from crowdui.aggregation.votes import Votes, sum_by
from crowdui.base.arrays import Floats

ROUNDS = 30
TOLERANCE = 1e-3
CROWD_PRIOR_ANSWERS = 15.0  # the pseudo-count that pulls a worker's error rate to the crowd's


def blend(votes: Votes) -> Estimate:
    """The mean of the models' posteriors. Past its size limit, the ordinal model is left out."""
    parts = [skill(votes), weighted_average(votes.as_ratings()).from_ratings(votes)]
    if ordinal_fits(votes):
        parts.append(ordinal(votes))
    posterior = np.asarray(sum(part.posterior for part in parts) / np.float64(len(parts)))
    prior = np.mean([part.prior for part in parts], axis=0)
    return Estimate(posterior, prior, median=True, converged=all(part.converged for part in parts))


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

    def rounds(scores: Floats) -> Rounds[Floats]:
        while True:
            truth = votes.clamp(scores)
            errors = sum_by(
                pairs.worker, over_answers(truth**2) + said * (given - 2 * over_answers(truth)), votes.n_workers
            )
            weights = ((CROWD_PRIOR_ANSWERS + answers) / (CROWD_PRIOR_ANSWERS * usual_error + errors))[pairs.worker]
            before = scores
            scores = (truth.mean(axis=0) + pairs.by_task @ (weights * said)) / (1 + pairs.by_task @ weights)
            yield scores, np.abs(scores - before).max()

    scores, converged = converge(rounds(scores), most=ROUNDS, tolerance=TOLERANCE, what="Weighing the workers")
    return Estimate(scores / scores.sum(axis=1, keepdims=True), vote.prior, converged=converged)
