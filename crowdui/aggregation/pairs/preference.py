"""How workers answer a pair: an ordered logit on the item's strength, with slips and a lean toward a side.

An item's strength is how much better the system is than its opponent there, and is normal with a variance of 1. Most
workers prefer the system where it is over `tie`, and the opponent where it is under `-tie`. A sharp slope makes every
item a plain win, tie or loss. Real crowds also have close items, and a model without those overstates the lead.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit, ndtr

from crowdui.base.arrays import Floats, Ints, log, softmax

# Normal priors on: the mean strength, the log of the slope less that of a given one, the log of `tie`, the logit added
# to the side shown first, and the log odds of a slip to the second side, to neither and to the first.
_PRIOR_MEAN = np.array([0.0, 0.0, -1.0, 0.0, -1.5, -1.5, -1.5])
_PRIOR_SD = np.array([2.0, 0.35, 1.5, 1.0, 1.5, 1.5, 1.5])
_NODES = np.linspace(-1, 1, 81)
_SURE = 8.0  # a logit, or a number of standard deviations, past which nothing changes


@dataclass(frozen=True, eq=False)
class Preference:
    """A `pattern` counts an item's answers in nine cells: the side (second, unknown, first) by the vote (-1, 0, 1)."""

    parameters: Floats
    undecided: bool  # whether any answer names no winner

    @property
    def tie(self) -> float:
        return float(np.exp(self.parameters[2]) * self.undecided)

    @property
    def _slope(self) -> float:
        return float(np.exp(self.parameters[1]))

    @cached_property
    def _strengths(self) -> Floats:
        return np.asarray(_NODES / np.hypot(1 / (self.tie + _SURE / self._slope), 1 / _SURE))

    @cached_property
    def chances(self) -> Floats:
        """[strength, cell]: the chance of the vote, given the side."""
        logit, margin = self._slope * self._strengths + self.parameters[3], self._slope * self.tie
        loss, win = expit(-logit - margin), expit(logit - margin)
        shares = softmax(np.array([[0, *self.parameters[4:]]]) + log(np.array([1, 1, self.undecided, 1], float)))[0]
        first = shares[0] * np.column_stack([loss, np.maximum(1 - loss - win, 0), win]) + shares[1:]
        second = first[::-1, ::-1]
        return np.hstack([second, (first + second) / 2, first])

    def weights(self, means: Floats, spread: float = 1.0) -> Floats:
        """[mean, strength]: the share of the items that are nearest to each strength."""
        edges = np.concatenate([[-np.inf], (self._strengths[1:] + self._strengths[:-1]) / 2, [np.inf]])
        return np.asarray(np.diff(ndtr((edges - means[:, None]) / spread)))

    def log_likelihood(self, patterns: Ints, weights: Floats) -> Floats:
        """[row of `weights`, pattern]."""
        logs = log(self.chances) @ patterns.T
        top = logs.max(axis=0)
        return np.asarray(np.log(weights @ np.exp(logs - top) + 1e-300) + top)


class PreferenceFit(NamedTuple):
    model: Preference  # the posterior's mode
    errors: Floats  # [axis, parameter]: one standard error along each of the posterior's axes
    evidence: float  # the log of the marginal likelihood by Laplace's method, up to a constant


def fit_preference(patterns: Ints, counts: Ints, slope: float) -> PreferenceFit:
    """To so many items of each pattern, with a slope near this one."""
    undecided, centre = bool(patterns[:, 1::3].any()), _PRIOR_MEAN.copy()
    centre[1] += np.log(slope)

    def each(parameters: Floats) -> Floats:
        model = Preference(parameters, undecided)
        return np.asarray(model.log_likelihood(patterns, model.weights(parameters[:1]))[0])

    def scored(parameters: Floats) -> tuple[Floats, Floats]:
        logs, steps = each(parameters), 1e-6 * np.eye(len(parameters))
        return logs, np.array([each(parameters + step) - logs for step in steps]) / 1e-6

    def loss(parameters: Floats) -> tuple[float, Floats]:
        (logs, scores), away = scored(parameters), (parameters - centre) / _PRIOR_SD
        return float(away @ away / 2 - logs @ counts), away / _PRIOR_SD - scores @ counts

    bounds = Bounds(centre - 5 * _PRIOR_SD, centre + 5 * _PRIOR_SD)
    best = minimize(loss, centre, jac=True, method="L-BFGS-B", bounds=bounds)
    scores = scored(best.x)[1]
    precisions, axes = np.linalg.eigh(scores * counts @ scores.T + np.diag(_PRIOR_SD**-2))
    evidence = float(-best.fun - np.log(precisions).sum() / 2)
    return PreferenceFit(Preference(best.x, undecided), (axes / np.sqrt(precisions)).T, evidence)
