"""Workers whose beliefs are smooth, as real people's are: a second crowd on which to try a question.

The model's workers reach only a few beliefs, and a cut that is tuned to those can lose to the plain question on anyone
else. These workers are as accurate, but each gets a Gaussian signal for every label, raised for the one that the item
looks like. Their beliefs are the exact posterior, on a fixed sample of signals.
"""

from functools import lru_cache

import numpy as np

from crowdui.base.arrays import Floats, log, softmax
from crowdui.design.hard_items import clarities, over_looks
from crowdui.design.worker_model import WorkerModel

GRID_POINTS = 600  # for two labels
DRAWN_POINTS = 4096


@lru_cache(maxsize=8)
def smooth_beliefs(prior: tuple[float, ...], model: WorkerModel) -> tuple[Floats, Floats]:
    """The beliefs as [belief, label], and p(belief | look)."""
    labels, looks = len(prior), model.looks(len(prior))
    means = np.kron(clarities(model.hard_items)[0][:, None], np.eye(labels)) * _strength(labels, model)  # [look, label]
    signals, density = _grid(means) if labels == 2 else _sample(means, looks.mean(axis=1))
    logs = signals @ means.T - (means**2).sum(axis=1) / 2  # the log density of each look, less that of pure noise
    mass = softmax((logs - density[:, None]).T).T
    return softmax(log(prior) + over_looks(logs, looks)), mass


def _strength(labels: int, model: WorkerModel) -> float:
    """The signal with which one worker is as accurate as the model's."""
    from scipy.optimize import brentq
    from scipy.special import ndtr

    (levels, right, wrong), (nodes, weights) = clarities(model.hard_items), np.polynomial.hermite_e.hermegauss(40)
    target = min(model.plain_accuracy(labels), 1 - model.hard_items - 1e-6)

    def excess(strength: float) -> float:
        named = ndtr(nodes + strength * levels[:, None]) ** (labels - 1) @ weights / weights.sum()
        return float(right @ named + wrong @ (1 - named) / (labels - 1) - target)

    return float(brentq(excess, 1e-9, 100, xtol=1e-4)) if excess(1e-9) < 0 else 1e-3


def _grid(means: Floats) -> tuple[Floats, Floats]:
    """Even steps of the difference of two signals, and their log density less that of pure noise."""
    half = np.linspace(-1, 1, GRID_POINTS) * (means.max() / 2 + 3.5)
    return np.column_stack([half, -half]), half**2


def _sample(means: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Signals drawn from all the looks together, and their log density less that of pure noise."""
    from scipy.special import logsumexp

    look = np.searchsorted(shares.cumsum(), (np.arange(DRAWN_POINTS) + 0.5) / DRAWN_POINTS)
    signals = means[look] + np.random.default_rng(0).standard_normal((DRAWN_POINTS, means.shape[1]))
    return signals, np.asarray(logsumexp(signals @ means.T - (means**2).sum(axis=1) / 2, b=shares, axis=1))
