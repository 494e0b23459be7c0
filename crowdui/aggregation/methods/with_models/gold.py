"""What gold says about a combination of models and people, and how to allow for gold that was not picked at random."""

from typing import NamedTuple

import numpy as np

from crowdui.aggregation.methods.with_models.likelihood import least
from crowdui.base.arrays import Floats, Ints, log, softmax

POWER_SPREAD = 0.2  # the prior's standard deviation of each part's power
BIAS_SPREAD = 0.3
CLEAR = 3.0  # standard errors
HARD_RANK, FEWEST_RANKED = 0.7, 10


class Calibration(NamedTuple):
    """A power for each part of the log posterior, and a bias for each label."""

    powers: Floats
    bias: Floats


def calibrate(parts: Floats, fixed: Floats, truth: Ints, usual: Floats) -> Calibration:
    """Logistic regression on the gold, near the `usual` powers. `parts` is [task, label, part]; `fixed` is added."""
    spread = np.append(np.full(len(usual), POWER_SPREAD), np.full(parts.shape[1], BIAS_SPREAD))
    centre, right = np.pad(usual, (0, parts.shape[1])), truth[:, None] == np.arange(parts.shape[1])

    def unpacked(steps: Floats) -> Calibration:
        return Calibration(*np.split(centre + spread * steps, [len(usual)]))

    def loss(steps: Floats) -> tuple[float, Floats]:
        powers, bias = unpacked(steps)
        chances = softmax(parts @ powers + bias + fixed)
        gradient = np.append(np.einsum("ik,ikp->p", chances - right, parts), (chances - right).sum(axis=0))
        return steps @ steps / 2 - log(chances[right]).sum(), steps + spread * gradient

    return unpacked(least(loss, np.zeros(len(centre))))


def picked_by_label(on_gold: Floats, truth: Ints, on_all: Floats) -> bool:
    """Whether the gold was enriched with some labels, judged by the models' chances on it and on all tasks.

    Gold that was picked where the models are unsure also has another mix of labels, but that biases nothing.
    """
    if len(truth) < 2:
        return False
    error = on_all.std(axis=0) / np.sqrt(len(truth)) + 1e-9
    if (np.abs(on_gold.mean(axis=0) - on_all.mean(axis=0)) < CLEAR * error).all():
        return False
    for label in np.flatnonzero(np.bincount(truth) >= FEWEST_RANKED):
        gold, every = on_gold[truth == label, label], on_all[:, label]
        # Among all the tasks that have the label, each counted by its chance of it, those that the models are surer of.
        surer = ((every > gold[:500, None]) + (every == gold[:500, None]) / 2) @ every / every.sum()
        if surer.mean() > HARD_RANK and every.mean() >= 1 / on_all.shape[1]:
            return False
    return True
