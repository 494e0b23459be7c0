"""What more answers to an item are expected to do, by a normal approximation.

Between two labels, further answers add to the log odds an amount that is normal with a variance of d², and a mean of
d²/2 toward the true label. d² is the labels' separation times the number of independent answers that they are worth.
"""

import numpy as np
from scipy.special import ndtr

from crowdui.aggregation.posterior import divisor
from crowdui.base.arrays import Floats, Ints, log

RIVALS = 3  # the labels that are weighed against an item's present one


def worth(answers: Ints, more: Ints | int, dependence: float) -> Floats:
    """How many independent answers it is worth to add `more` to an item that has `answers`."""
    after = answers + more
    return np.asarray(after / divisor(after, dependence) - answers / divisor(answers, dependence))


def expected_gain(posterior: Floats, losses: Floats, separation: Floats, fresh: Floats) -> Floats:
    """[..., item]: the expected fall in the cost of its label from `fresh` independent answers.

    `losses` is [true label, label given]. The gain is exact for two labels, and a sum over the rivals for more.
    """
    best, *rivals = np.argsort(posterior @ losses, axis=1, kind="stable").T[: RIVALS + 1]
    gain = np.zeros(fresh.shape)
    for rival in rivals:
        saved = posterior * (losses.T[best] - losses.T[rival])  # by a switch to the rival, under each true label
        won, lost = saved.clip(min=0).sum(axis=1), -saved.clip(max=0).sum(axis=1)
        lead, spread = log(lost) - log(won), _spread(separation[best, rival] * fresh)
        gain += won * ndtr(spread / 2 - lead / spread) - lost * ndtr(-spread / 2 - lead / spread)
    return gain


def chance_to_settle(sure: Floats, stop_at: float, variance: Floats) -> Floats:
    """[item]: the chance that it ends at least `stop_at` certain, of its present label or of the rival."""
    lead, bar, spread = log(sure) - log(1 - sure), np.log(stop_at / (1 - stop_at)), _spread(variance)
    if_right, if_wrong = (
        ndtr((mean - bar) / spread) + ndtr((-bar - mean) / spread)
        for mean in (lead + variance / 2, lead - variance / 2)
    )
    return np.asarray(sure * if_right + (1 - sure) * if_wrong)


def _spread(variance: Floats) -> Floats:
    return np.sqrt(np.maximum(variance, 1e-12))
