"""How the error falls with more answers an item, and where it levels off.

The curve is that of workers with Gaussian signals, part of whose noise belongs to the item and so never averages out.
It has two parameters: the error with one answer, and the share of it that remains with any number. Their posterior is
worked out on a grid. Errors are compared on the arcsine scale, where a share's variance does not depend on its size.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtr

from crowdui.base.arrays import Floats, softmax
from crowdui.base.numbers import Interval
from crowdui.fitting.measure import Measured

# Chosen on the public crowds of docs/benchmarks.md. On the arcsine scale, 0.01 is about a point at an error of 30%.
OPTIMISM = 0.05  # how far a tempered posterior understates the error of its own labels, on average
OPTIMISM_SPREAD = 0.12  # the standard deviation of that between crowds
OPTIMISM_GROWTH = 0.7  # the power of the number of answers with which it grows
OPTIMISM_APART = 0.2  # the variance that is one level's alone, as a share of the variance that all share
CURVE_MISFIT = 0.025  # the standard deviation of one level's error about the curve
DRIFT = 0.015  # and of a study's error about its pilot's
REMAINING = 0.35  # the typical share of the error with one answer that remains with any number
REMAINING_SPREAD = 1.3  # the standard deviation of its log odds

_FIRST_ERRORS = np.sin(np.linspace(0.01, 0.995, 120) * np.pi / 2) ** 2  # as shares of the error of guessing
_SHARE_ODDS = np.linspace(-5, 4, 37)
_SIGNALS = np.linspace(0, 10, 400)
_STEPS = np.linspace(-3, 3, 13)
_NORMAL, _NORMAL_WEIGHTS = np.polynomial.hermite_e.hermegauss(31)


@dataclass(frozen=True)
class ErrorCurve:
    """A posterior over curves. Each is a pair of noise variances, for a signal of 1."""

    shared: Floats  # [curve]: the item's
    own: Floats  # [curve]: one worker's
    weights: Floats  # [curve]
    errors: Floats  # at each of the signal-to-noise ratios
    drift: float  # the standard deviation of a study's error about the curve

    @classmethod
    def fit(cls, measured: Measured) -> "ErrorCurve":
        rivals = max(float(np.exp(-measured.mix @ np.log(measured.mix))) - 1, 1)  # wrong labels, in effect
        errors = 1 - ndtr(_SIGNALS[:, None] + _NORMAL) ** rivals @ _NORMAL_WEIGHTS / _NORMAL_WEIGHTS.sum()
        first, odds = (grid.ravel() for grid in np.meshgrid(_FIRST_ERRORS * errors[0], _SHARE_ODDS))
        total, shared = (np.interp(-error, -errors, _SIGNALS) ** -2 for error in (first, first * expit(odds)))
        drift = float(np.sqrt(DRIFT**2 + 1 / (8 * measured.items)))
        curves = cls(shared, total - shared, np.ones(len(first)), errors, drift)
        mean, covariance = _corrected(measured)
        gaps = np.column_stack([_arcsine(curves._each(answers)) for answers in measured.answers]) - mean
        misfit = (gaps @ np.linalg.inv(covariance) * gaps).sum(axis=1)
        unusual = ((odds - logit(REMAINING)) / REMAINING_SPREAD) ** 2
        return cls(shared, total - shared, softmax(-(misfit + unusual) / 2), errors, drift)

    def at(self, answers: float) -> Interval:
        """The error with so many answers an item, with its 95% interval. At infinity it is the floor."""
        angles = (_arcsine(self._each(answers))[:, None] + self.drift * _STEPS).ravel()
        order = angles.argsort()
        below = np.outer(self.weights, np.exp(-(_STEPS**2) / 2)).ravel()[order].cumsum()
        ends = np.interp([0.5, 0.025, 0.975], below / below[-1], angles[order])
        return Interval(*(np.sin(ends.clip(0, np.pi / 2)) ** 2).tolist())

    def _each(self, answers: float) -> Floats:
        return np.asarray(np.interp((self.shared + self.own / answers) ** -0.5, _SIGNALS, self.errors))


def _corrected(measured: Measured) -> tuple[Floats, Floats]:
    """The mean and covariance of the errors: what the posterior expects, corrected by as much gold as there is.

    A posterior's optimism matters most for the labels that it gives itself, and less for those from fewer answers,
    whose disagreement with it is plain to see.
    """
    expected, same = _arcsine(measured.expected), np.eye(len(measured.answers))
    exposure = (measured.answers / measured.answers[-1]) ** OPTIMISM_GROWTH
    rarity = min(np.sqrt(2 * (1 - measured.mix.max())), 1)  # where one label is most items, there is less to get wrong
    mean = expected + OPTIMISM * rarity * exposure
    covariance = OPTIMISM_SPREAD**2 * (np.outer(exposure, exposure) + OPTIMISM_APART * same)
    if measured.gold:
        checked = (measured.expected + measured.residual).clip(0, 1)
        slope = 1 / np.sin(mean + _arcsine(checked)).clip(0.1)  # of the arcsine, half way between the two
        noise = measured.residual_covariance * np.outer(slope, slope)
        gain = covariance @ np.linalg.inv(covariance + noise)
        mean, covariance = mean + gain @ (_arcsine(checked) - mean), covariance - gain @ covariance
    return mean, covariance + (CURVE_MISFIT**2 + 1 / (8 * measured.items)) * same


def _arcsine(share: Floats) -> Floats:
    return np.asarray(np.arcsin(np.sqrt(share)))
