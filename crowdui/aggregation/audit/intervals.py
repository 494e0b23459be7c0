"""A share from a sample of true labels, with a prediction for every task, and its 95% interval.

With f a task's predicted chance of a label, y whether it truly has it, and weighted means over the sample:

    share = mean(y) + slope · (f's mean over all tasks − mean(f))

This is the regression estimator of survey sampling, and PPI++ (Angelopoulos, Duchi and Zrnic, arXiv 2311.01453).
A wrong f costs width, but not validity.

The interval is a score interval, like Wilson's: it holds each share that is within 1.96 of the standard errors that
the estimate would have if that share were the true one. The variance grows toward the side on which the errors are
skewed. Each side counts one error more than was seen, so a sample that shows no mistake still has a width.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy  # its optimiser is slow to import, and loads on first use
from scipy.special import ndtri

from crowdui.base.arrays import Floats
from crowdui.base.numbers import Interval

Z = float(ndtri(0.975))
SLOPE_PRIOR = 0.5  # pulls the slope toward 1, as much as one task that was predicted right on either side would
STEEPEST = 1.5  # a tempered posterior needs a slope a little over 1; far more is chance


class Slope(NamedTuple):
    """How far to trust the predictions of each label."""

    value: Floats  # [label]
    leverage: Floats  # [audited task, label]: how much each task set the slope, which shrinks its own residual


@dataclass(frozen=True)
class Sampled:
    """What a sample shows of each label's share of `tasks` tasks."""

    tasks: int
    audited: int
    found: Floats  # [label]: audited tasks that have it
    value: Floats  # [label]
    variance: Floats  # [label]
    skew: Floats  # [label]: the estimate's third cumulant
    missed: Floats  # [label]: how far one unseen task that has the label would raise the estimate
    false: Floats  # [label]: how far one unseen task that lacks it would lower the estimate
    unit: float  # one over the effective size of the sample

    def ends(self, growth: float = 1.0) -> tuple[Floats, Floats]:
        """The interval, or the one to expect from a sample `growth` times as large."""
        if not self.audited:
            return np.zeros_like(self.value), np.ones_like(self.value)
        left = max(self.tasks - growth * self.audited, 0)
        shrink = left / max(self.tasks - self.audited, 1) / growth
        variance, skew, unit = self.variance * shrink, self.skew * shrink**2, self.unit * shrink
        low = self.value - _reach(variance, -skew, self.false * shrink, unit)
        high = self.value + _reach(variance, skew, self.missed * shrink, unit)
        return _possible(low, self.found, self.audited, self.tasks), _possible(
            high, self.found, self.audited, self.tasks
        )

    def interval(self) -> Interval:
        """Of the first label."""
        low, high = self.ends()
        return Interval(float(self.value[0]), float(low[0]), float(high[0]))


def stands_for(weights: Floats, tasks: int) -> Floats:
    """Relative weights as numbers of tasks, which add up to `tasks`. An audited task stands for itself at least."""
    return np.maximum(weights * weight_scale(weights, tasks), 1)


def weight_scale(weights: Floats, tasks: int) -> float:
    """The factor that `stands_for` applies."""
    scale = float(tasks / weights.sum())
    if len(weights) == tasks:
        return float(1 / weights.max())
    if scale * weights.min() >= 1:
        return scale
    return scale * scipy.optimize.brentq(lambda part: np.maximum(part * scale * weights, 1).sum() - tasks, 0, 1 + 1e-9)


def fit_slope(predicted: Floats, true: Floats, weights: Floats) -> Slope:
    """The slope with the least variance. `predicted` and `true` are [audited task, label]."""
    parts = weights / weights.sum()
    squares = (parts * len(parts)) ** 2
    predicted, true = predicted - parts @ predicted, true - parts @ true
    spread = squares @ predicted**2 + SLOPE_PRIOR
    slope = (squares @ (predicted * true) + SLOPE_PRIOR) / spread
    return Slope(slope.clip(0, STEEPEST), squares[:, None] * predicted**2 / spread)


def corrected(everyone: Floats, predicted: Floats, true: Floats, weights: Floats, slope: Slope) -> Sampled:
    """`everyone` has the predictions for all tasks, and `predicted` and `true` those of the sample."""
    tasks, audited, found = len(everyone), len(true), true.sum(axis=0)
    expected = everyone.sum(axis=0) / max(tasks, 1)
    if not audited:
        return Sampled(tasks, 0, found, expected, found, found, found, found, 0.0)
    weights = stands_for(weights, tasks)
    parts, unpicked = weights / tasks, 1 - 1 / weights
    residuals = true - slope.value * predicted
    offset = parts @ residuals
    value = _possible(offset + slope.value * expected, found, audited, tasks)
    kept = np.maximum((1 - parts)[:, None] * (1 - slope.leverage), 1e-12)
    errors = parts[:, None] * (residuals - offset) / np.sqrt(kept)
    unit = float(parts**2 @ unpicked)
    fitted = (value + slope.value * (everyone - expected)).clip(1e-9, 1 - 1e-9)
    missed, false = (unit * (size**2).sum(axis=0) / size.sum(axis=0) for size in (1 - fitted, fitted))
    variance, skew = unpicked @ errors**2, (unpicked * (2 * unpicked - 1)) @ errors**3
    return Sampled(tasks, audited, found, value, variance, skew, missed, false, unit)


def proportion(hits: Floats, weights: Floats, tasks: int) -> Interval:
    """The share of `tasks` tasks that are hits, with no predictions. With none audited, its value is NaN."""
    if not len(hits):
        return Interval(np.nan, 0.0, 1.0)
    nothing = np.zeros((len(hits), 1))
    flat = Slope(np.zeros(1), nothing)
    return corrected(np.zeros((tasks, 1)), nothing, hits[:, None].astype(float), weights, flat).interval()


def part_of_sum(part: Interval, rest: Interval) -> Interval:
    """part / (part + rest), from independent intervals for two counts (the MOVER of Donner and Zou)."""
    if not part.value + rest.value > 0:
        return Interval(np.nan, 0.0, 1.0)

    def least(one: Interval, other: Interval) -> float:
        def excess(share: float) -> float:
            error = np.hypot((1 - share) * (one.value - one.low), share * (other.high - other.value))
            return float((1 - share) * one.value - share * other.value - error)

        return 0.0 if excess(0) <= 0 else scipy.optimize.brentq(excess, 0, 1)

    return Interval(part.value / (part.value + rest.value), least(part, rest), 1 - least(rest, part))


def _reach(variance: Floats, skew: Floats, unseen: Floats, unit: float) -> Floats:
    """The d for which d² = Z² (variance + growth · d − unit · d²). A fall of the variance is not relied on."""
    growth = np.maximum(skew + unseen**3, 0) / np.maximum(variance + unseen**2, 1e-300)
    half, bend = Z**2 * growth / 2, 1 + Z**2 * unit
    return np.asarray((half + np.sqrt(half**2 + bend * Z**2 * variance)) / bend)


def _possible(share: Floats, found: Floats, audited: int, tasks: int) -> Floats:
    """Within what the audited tasks themselves allow."""
    return np.asarray(share.clip(found / tasks, (found + tasks - audited) / tasks))
