"""Each worker's accuracy, by belief propagation: what is said of an answer comes from its worker's other answers.

Accuracies lie on a grid, and how common each is, is learned. So a few spammers or experts stand out quickly.
"""

import numpy as np
from scipy.special import expit, logsumexp

from crowdui.aggregation.methods.confusion import UNCHECKED_ACCURACY
from crowdui.aggregation.votes import Votes, sum_by
from crowdui.base.arrays import Floats, chunks, log, softmax

ACCURACIES = expit(np.array([-5, -3, -2, -1.25, -0.6, 0, 0.5, 1, 1.5, 2.25, 3.25]))
PRIOR_WORKERS = 3.0  # the pseudo-count that spreads the crowd evenly over those
PRIOR_ANSWERS = 2.0  # the pseudo-count that pulls the crowd's mean to that of a worker whom nothing checks
LEAST_GAIN = 2.5  # in log likelihood, for which workers are told apart
STEPS = 20  # of EM, in each round


def accuracies(votes: Votes, hit: Floats, miss: Floats, before: Floats, crowd: Floats) -> tuple[Floats, Floats]:
    """Each answer's chance of being right, and the crowd's share at each accuracy.

    `hit` and `miss` are each answer's posterior chances, given its chance `before`. Their sum is under 1 as far as it
    says nothing of its worker. The result moves half way, since two workers who check each other would swing for ever.
    """
    flat, slope = miss / (1 - before) + (1 - hit - miss).clip(0), hit / before - miss / (1 - before)
    parts = chunks(len(hit), len(ACCURACIES))

    def each(rows: slice) -> Floats:
        return log(flat[rows, None] + slope[rows, None] * ACCURACIES)

    whole = np.zeros((votes.n_workers, len(ACCURACIES)))
    for rows in parts:
        whole += sum_by(votes.worker[rows], each(rows), votes.n_workers)
    likelihood, mean = softmax(whole[np.bincount(votes.worker, hit + miss, votes.n_workers) > 0]), before.mean()
    for _ in range(STEPS):
        crowd = crowd * (1 / (likelihood @ crowd) @ likelihood) + PRIOR_WORKERS / len(crowd)
    for _ in range(STEPS // 4):
        scale = 1 / (flat + slope * mean)
        right, wrong = mean * (hit / before) @ scale, (1 - mean) * (miss / (1 - before)) @ scale
        mean = (right + PRIOR_ANSWERS * UNCHECKED_ACCURACY) / (right + wrong + PRIOR_ANSWERS)
    whole += np.log(crowd / crowd.sum())
    if logsumexp(whole, axis=1).sum() < log(flat + slope * mean).sum() + LEAST_GAIN:
        return np.full(len(hit), (mean + before.mean()) / 2), crowd
    own = np.concatenate([softmax(whole[votes.worker[rows]] - each(rows)) @ ACCURACIES for rows in parts])
    return (own + before) / 2, crowd
