"""Fit the models' weights to the answers and the gold, by maximum a posteriori.

An answered task counts through the sum over its possible labels (Raykar and others, "Learning From Crowds", JMLR 2010).
So the fit stays valid when the tasks to ask about were chosen by the predictions, or by earlier answers.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from crowdui.aggregation.methods.with_models.stack import Stack
from crowdui.aggregation.votes import NONE
from crowdui.base.arrays import Floats, Ints, log, softmax

GOLD_WEIGHT = 2.0  # of a gold task, where nearly all the others are answered ones
CROWD_PRIOR_ANSWERS = 20.0  # for each label: the pseudo-count that holds the crowd's matrix near its start
ROUNDS = 200


@dataclass(frozen=True, eq=False)
class Training:
    """Tasks with predictions, and with gold or answers."""

    stack: Stack
    views: Floats
    gold: Ints  # [task]: its label, or NONE
    enrichment: Floats  # [label]: the log of how much commoner it is in the gold than among all tasks

    def fit(self, evidence: Floats, start: Floats) -> Floats:
        """The weights, given what the answers say about each task."""
        return least(lambda weights: self._loss(weights, evidence)[:2], start)

    def fit_crowd(self, counts: Floats, usual: Floats, start: Floats) -> tuple[Floats, Floats]:
        """The weights and the crowd's matrix [choice, label], fitted together, so that the models check the people."""
        pseudo = CROWD_PRIOR_ANSWERS * usual

        def matrix(flat: Floats) -> Floats:
            return softmax(flat[len(start) :].reshape(usual.T.shape)).T

        def loss(flat: Floats) -> tuple[float, Floats]:
            crowd = matrix(flat)
            value, gradient, posterior = self._loss(flat[: len(start)], counts @ log(crowd))
            hits = counts.T @ posterior + pseudo
            return value - np.vdot(pseudo, log(crowd)), np.append(gradient, (crowd * hits.sum(axis=0) - hits).T)

        found = least(loss, np.append(start, log(usual.clip(1e-4)).T))
        return found[: len(start)], matrix(found)

    def _loss(self, weights: Floats, evidence: Floats) -> tuple[float, Floats, Floats]:
        """The negative log posterior, its gradient, and each task's posterior times its weight."""
        known = np.flatnonzero(self.gold != NONE)
        logits = self.stack.logits(weights, self.views)
        logits[known] += self.enrichment
        prior = softmax(logits) + 1e-100
        joint = prior * np.exp(evidence - evidence.max(axis=1, keepdims=True)).clip(1e-100)
        joint[known] *= self.gold[known, None] == np.arange(prior.shape[1])
        chance, weight = (
            joint.sum(axis=1),
            np.where(self.gold == NONE, 1, GOLD_WEIGHT ** (1 - len(known) / max(len(joint), 1))),
        )
        posterior = joint * (weight / chance)[:, None]
        value = weights @ weights / 2 - weight @ (np.log(chance) + evidence.max(axis=1))
        return value, weights - self.stack.gradient(self.views, posterior - prior * weight[:, None]), posterior


def least(loss: Callable[[Floats], tuple[float, Floats]], start: Floats) -> Floats:
    """Where a function, which also gives its gradient, is least."""
    from scipy.optimize import minimize  # slow to import, and most answers do without it

    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": ROUNDS, "ftol": 1e-8}).x)
