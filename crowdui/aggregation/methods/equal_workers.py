"""The plainest model: every worker has the same accuracy, and mistakes are spread evenly.

A weak crowd's answers say little about that accuracy or the labels' shares, and EM runs to an extreme of both. So they
are averaged over their posterior instead: the accuracy on a grid, and the shares by a normal approximation.
"""

import numpy as np

from crowdui.aggregation.posterior import Fitted, log_joint
from crowdui.aggregation.votes import NONE, Votes
from crowdui.base.arrays import Floats, softmax

KNOWING = (np.arange(25) + 0.5) / 25  # the grid for the chance that an answer is known, not guessed
MOST_CELLS = 40_000  # tasks × labels: so few parameters need no more to be fitted


def equal_workers(votes: Votes) -> tuple[Fitted, float]:
    """The fit, and the share of the answers that are guesses. The choices must be the labels."""
    tasks = np.flatnonzero(votes.checkable & (votes.per_task > 0))
    tasks = tasks[:: len(tasks) * votes.n_labels // MOST_CELLS + 1]
    priors, occam = _priors(votes)
    joint = _evidence(votes.counts[tasks], KNOWING[:, None, None]) + np.log(priors)[:, None]
    gold, rows = votes.gold[tasks], np.arange(len(tasks))
    given = np.where(gold == NONE, joint.argmax(axis=2), gold)[..., None]
    fit = np.take_along_axis(joint, given, axis=2)[..., 0]
    fit[:, rows[gold == NONE]] -= np.log(np.take_along_axis(softmax(joint), given, axis=2)[:, gold == NONE, 0])
    weights = softmax(fit.sum(axis=1) + occam)
    prior, knowing = weights @ priors, weights @ KNOWING
    return Fitted(log_joint(_evidence(votes.counts, knowing), prior), prior, True), float(1 - knowing)


def _evidence(counts: Floats, knowing: Floats) -> Floats:
    guess = (1 - knowing) / counts.shape[1]
    return np.asarray(counts * np.log1p(knowing / guess) + counts.sum(axis=1, keepdims=True) * np.log(guess))


def _priors(votes: Votes) -> tuple[Floats, Floats]:
    """[grid point, label]: the labels' shares that the votes' shares imply, and the log Occam factor of each row."""
    labels, tasks, knowing = votes.n_labels, np.count_nonzero(votes.per_task), KNOWING[:, None]
    spread = knowing**2 / (labels + 1)  # of the votes' shares, under a flat prior on the labels' shares
    trust = spread / (spread + (1 - knowing**2) / len(votes.task) + knowing**2 / tasks)
    excess = votes.counts.sum(axis=0) / len(votes.task) - 1 / labels
    priors = np.maximum(1 / labels + trust * excess / knowing, 2 / (tasks + 2 * labels))
    return priors / priors.sum(axis=1, keepdims=True), (labels - 1) / 2 * np.log(1 - trust[:, 0])
