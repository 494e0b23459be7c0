"""Honest confidence. Real answers to one item are not independent, so a model that multiplies them is too sure.

The remedy divides the evidence of a task with n answers by 1 + dependence · (n − 1), and then mixes in a
little of the prior, for the items on which a whole crowd is wrong. Gold, where there is some, sets both amounts.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from crowdui.aggregation.evidence import map_evidence
from crowdui.aggregation.posterior import Tempering, log_joint
from crowdui.aggregation.votes import Votes
from crowdui.base.arrays import Floats, Ints, log, softmax

DEPENDENCES = np.array([0, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 0.8, 1])
DOUBTS = np.array([0, 0.003, 0.01, 0.03, 0.06, 0.12, 0.25])
MOST_GOLD_CELLS = 200_000  # two numbers need no more gold than this to be fitted


# Chosen for the least log loss on the twelve crowds of docs/benchmarks.md. The class prior that EM learns from a
# real crowd has absorbed that crowd's lean, and discounting it too gives better labels.
REAL_CROWD = Tempering(0.21, 0.03, firm_prior=False)
FIRM_PRIOR = replace(REAL_CROWD, firm_prior=True)
WITH_HARD_ITEMS = Tempering(0.02, 0.03)  # the design's model already allows for most of the dependence
INDEPENDENT = Tempering(0.0, 0.0)


def temper(votes: Votes, logs: Floats, prior: Floats, usual: Tempering = REAL_CROWD) -> Floats:
    """A posterior from log scores in which gold was not clamped. Gold moves the tempering away from `usual`."""
    return _fit(votes, logs, prior, usual, DOUBTS).apply(logs, votes.per_task, prior)


def fit_dependence(votes: Votes) -> float:
    """The dependence with which MAP under the design best predicts the gold, or 0 with no gold.

    A rule that stops when sure should temper by this much.
    """
    logs = log_joint(map_evidence(votes), votes.told_prior)
    return _fit(votes, logs, votes.told_prior, INDEPENDENT, np.zeros(1)).dependence


def gold_weights(votes: Votes, known: Ints, prior: Floats) -> Floats:
    """A weight of at most 1 for each gold task, which undoes an enrichment of the gold with rare labels."""
    truth = votes.gold[known]
    seen = np.bincount(truth, minlength=votes.n_labels)
    expected = len(known) * prior
    weights: Floats = np.minimum(1, (expected + 2 * np.sqrt(expected) + 1) / np.maximum(seen, 1))[truth]
    return weights


def _fit(votes: Votes, logs: Floats, prior: Floats, usual: Tempering, doubts: Floats) -> Tempering:
    known = votes.known[:: len(votes.known) * votes.n_labels // MOST_GOLD_CELLS + 1]

    def right(dependence: float) -> Floats:
        posterior = replace(usual, dependence=dependence, doubt=0).apply(logs[known], votes.per_task[known], prior)
        return posterior[np.arange(len(known)), votes.gold[known]]

    return fit_tempering(votes, known, right, prior, usual, doubts)


def fit_tempering(
    votes: Votes,
    known: Ints,
    right: Callable[[float], Floats],
    prior: Floats,
    usual: Tempering,
    doubts: Floats = DOUBTS,
) -> Tempering:
    """The posterior mean on a grid, so that a handful of gold tasks moves it only a little.

    `right` gives each `known` task's chance of its gold label, for a dependence.
    """
    if len(known) == 0:
        return usual
    truth, weights = votes.gold[known], gold_weights(votes, known, prior)
    fit = np.empty((len(DEPENDENCES), len(doubts)))
    for row, dependence in enumerate(DEPENDENCES):
        fit[row] = log(np.outer(1 - doubts, right(dependence)) + np.outer(doubts, prior[truth])) @ weights
    fit += _nearness(DEPENDENCES, usual.dependence)[:, None] + _nearness(doubts, usual.doubt)
    chance = softmax(fit.ravel()).reshape(fit.shape)
    return replace(usual, dependence=float(chance.sum(axis=1) @ DEPENDENCES), doubt=float(chance.sum(axis=0) @ doubts))


def _nearness(grid: Floats, usual: float) -> Floats:
    """A log prior that falls with each step away from the usual value."""
    steps = np.abs(np.arange(len(grid)) - np.abs(grid - usual).argmin())
    return np.asarray(-3 * steps / np.sqrt(len(grid)))
