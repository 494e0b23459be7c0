"""The share of items that a system wins, once slips and any lean toward a side are allowed for.

How workers answer (see `preference`) is fitted to all the items, from how each item's answers differ. A few answers an
item hardly tell slips from close items, so there is a fit for each of several slopes, weighted by its evidence. Under
each, some of the items have a posterior for the mean and the spread of their strengths, and so for their win rate.
The estimate takes an even prior between close items and clear ones, and the interval spans those of a prior for
either. The doubt about a fit is added by the delta method.

Counting answers, or majority labels, would pull the rate toward a half, and further the more workers lean. A likelihood
also holds when items stopped getting answers because theirs agreed.
"""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import ndtr

from crowdui.aggregation.pairs.comparisons import Comparisons
from crowdui.aggregation.pairs.preference import Preference, PreferenceFit, fit_preference
from crowdui.base.arrays import Floats, Ints, softmax
from crowdui.base.numbers import Interval

_SLOPES = (1.0, 2.0, 4.0, 8.0, 100.0)
_PRIORS = np.array([[1, 1, 1, 1, 5], [4, 4, 1, 0.1, 0.1], [0.1, 0.1, 0.1, 1, 9]])  # even, close items, and clear ones
_LEAST_WEIGHT = 0.01
_LEVELS = (0.5, 0.025, 0.975)
_MEANS, _FINE_MEANS = np.linspace(-4, 4, 33), np.linspace(-4, 4, 1001)  # in units of the spread
_TO_FINE = CubicSpline(_MEANS, np.eye(len(_MEANS)))(_FINE_MEANS).T
_SPREADS = np.array([0.6, 0.8, 1.0, 1.25])  # of some items, where that of all is 1
_MEAN_VARIANCE = 2.0  # which is close to Jeffreys's prior for the win rate
_STEP = 0.1  # in standard errors, for the delta method
_POINTS = np.array([0, 0.5, 1])  # for a loss, a tie and a win


class LatentWins:
    def __init__(self, pairs: Comparisons, *, can_tie: bool) -> None:
        side = pairs.side if pairs.shows_lean else np.zeros_like(pairs.side)
        cells = np.bincount(9 * pairs.item + 3 * (side + 1) + pairs.vote + 1, minlength=9 * len(pairs.per_item))
        patterns, self._pattern = np.unique(cells.reshape(-1, 9), axis=0, return_inverse=True)
        fits = [fit_preference(patterns, np.bincount(self._pattern), slope) for slope in _SLOPES]
        logs = np.log(_PRIORS) + [fit.evidence for fit in fits]
        kept = np.flatnonzero(softmax(logs).max(axis=0) >= _LEAST_WEIGHT)
        self._weights = softmax(logs[:, kept])  # [prior, fit]
        models = [_and_moved(fits[at]) for at in kept]
        self._logs = np.array([[_log_likelihoods(one, patterns) for one in row] for row in models])
        self._rates = np.array([[_win_rates(_FINE_MEANS, one.tie * can_tie) for one in row] for row in models])
        self._rising = np.argsort(self._rates[:, 0], axis=None)
        self.clarity = max(float(self._weights[0] @ [_clarity(row[0], can_tie=can_tie) for row in models]), 0.01)

    def rate(self, items: Ints, sign: Ints) -> tuple[Interval, float]:
        """The win rate on these items, and the variance that the fits add. Where `sign` is -1 it is the opponent's."""
        own, turned = (self._summed(items[sign == one]) for one in (1, -1))
        logs = (own + turned[..., ::-1]) @ _TO_FINE - _FINE_MEANS**2 / (2 * _MEAN_VARIANCE)
        posterior = softmax(logs.reshape(-1, self._rates.shape[-1])).reshape(self._rates.shape)
        means = (posterior * self._rates).sum(axis=2)
        masses = ((posterior[:, 0] * weights[:, None]).ravel()[self._rising] for weights in self._weights)
        rates = self._rates[:, 0].ravel()[self._rising]
        middles, lows, highs = np.array([np.interp(_LEVELS, one.cumsum() - one / 2, rates) for one in masses]).T
        of_fits = self._weights[0] @ np.square((means[:, 1:] - means[:, :1]) / _STEP).sum(axis=1)
        return Interval(float(middles[0]), float(lows.min()), float(highs.max())), float(of_fits)

    def _summed(self, items: Ints) -> Floats:
        patterns, counts = np.unique(self._pattern[items], return_counts=True)
        return np.asarray(self._logs[..., patterns] @ counts)


def _and_moved(fit: PreferenceFit) -> list[Preference]:
    """The fitted model, and then that model a step along each axis of its errors."""
    return [fit.model, *(Preference(fit.model.parameters + _STEP * one, fit.model.undecided) for one in fit.errors)]


def _clarity(model: Preference, *, can_tie: bool) -> float:
    """How far a system's share of the answers moves with its win rate."""
    means = np.array([-0.5, 0.5])
    shares = model.weights(means) @ model.chances[:, 3:6] @ _POINTS
    return float(np.diff(shares)[0] / np.diff(_win_rates(means, model.tie * can_tie, np.ones(1)))[0])


def _log_likelihoods(model: Preference, patterns: Ints) -> Floats:
    """[spread, mean, pattern]."""
    weights = np.vstack([model.weights(_MEANS * spread, spread) for spread in _SPREADS])
    return model.log_likelihood(patterns, weights).reshape(len(_SPREADS), len(_MEANS), -1)


def _win_rates(means: Floats, tie: float, spreads: Floats = _SPREADS) -> Floats:
    """For each spread and then each mean. A tie is half a win."""
    margin = tie / spreads[:, None]
    return np.asarray((ndtr(means - margin) + ndtr(means + margin)).ravel() / 2)
