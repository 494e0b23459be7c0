"""A crowd whose beliefs are smooth, as real people's are: a second one on which to try a question.

The model's workers reach only a few beliefs, and a cut that is tuned to those can lose to the plain question on anyone
else. These workers are as accurate, but each gets a Gaussian signal for every label, and the true label's is raised.
Part of the noise comes from the item, and so is shared: as large a part as hard items are of one worker's mistakes.
Beliefs are the exact posterior, on a fixed sample of signals.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from crowdui.base.arrays import Floats, log, softmax
from crowdui.design.hard_items import looks_from, over_looks
from crowdui.design.worker_model import WorkerModel

LEVELS = 6  # of how strongly an item looks like a label
GRID_POINTS, DRAWN_POINTS = 600, 4096  # of signals, for two labels and for more
MOST_SHARED = 0.8


class Crowd(NamedTuple):
    """Workers as a search sees them."""

    beliefs: Floats  # [belief, label]
    mass: Floats  # p(belief | look)
    looks: Floats  # p(look | label)


@lru_cache(maxsize=8)
def smooth_crowd(prior: tuple[float, ...], model: WorkerModel) -> Crowd:
    from scipy.optimize import brentq  # slow to import, and the paper's model does without it
    from scipy.special import ndtr

    labels, (nodes, weights) = len(prior), np.polynomial.hermite_e.hermegauss(40)
    accuracy = model.plain_accuracy(labels)
    shared = min(model.hard_items / (1 - accuracy), MOST_SHARED)
    spread = np.sqrt(2 * shared / (1 - shared))

    def levels(mean: float) -> tuple[Floats, Floats, Floats]:
        """An item's strength is N(mean, spread²), rounded. Where it is negative, the item looks like another label."""
        step = (mean + 2 * spread) / (LEVELS - 0.5)
        edges = np.append(step * np.arange(LEVELS), np.inf)
        right, wrong = (np.diff(ndtr((edges - sign * mean) / spread)) for sign in (1, -1))
        return step * (np.arange(LEVELS) + 0.5), right, wrong

    def excess(mean: float) -> float:
        strengths, right, wrong = levels(mean)
        named = ndtr(nodes + strengths[:, None]) ** (labels - 1) @ weights / weights.sum()
        return float(right @ named + wrong @ (1 - named) / (labels - 1) - accuracy)

    strengths, right, wrong = levels(brentq(excess, 0, 50, xtol=1e-4) if excess(0) < 0 else 0)
    # Centred, since only the differences between signals tell anything.
    means = np.kron(strengths[:, None], np.eye(labels) - 1 / labels).astype(np.float64)
    looks = looks_from(right, wrong, labels)
    signals, density = _grid(means) if labels == 2 else _sample(means, looks.mean(axis=1))
    logs = _log_densities(signals, means)
    return Crowd(softmax(log(prior) + over_looks(logs, looks)), softmax((logs - density[:, None]).T).T, looks)


def _log_densities(signals: Floats, means: Floats) -> Floats:
    """[signal, look]. Like every density here, it is relative to that of pure noise."""
    return np.asarray(signals @ means.T - (means**2).sum(axis=1) / 2)


def _grid(means: Floats) -> tuple[Floats, Floats]:
    """Even steps of the difference between two signals, and their log density."""
    half = np.linspace(-1, 1, GRID_POINTS) * (means.max() + 3.5)
    return np.column_stack([half, -half]), half**2


def _sample(means: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Signals drawn from all the looks together, and their log density."""
    look = np.searchsorted(shares.cumsum(), (np.arange(DRAWN_POINTS) + 0.5) / DRAWN_POINTS)
    signals = means[look] + np.random.default_rng(0).standard_normal((DRAWN_POINTS, means.shape[1]))
    return signals, over_looks(_log_densities(signals, means), shares[:, None])[:, 0]
