"""Shares from few counts, pulled toward a centre by as much as predicts best when each count is left out."""

import numpy as np

from crowdui.base.arrays import Floats, Ints, log

PSEUDO_COUNTS = 3.0 ** np.arange(-1, 10)  # those that are tried
LEAST_GAIN = 5.0  # in log likelihood, for which an estimate leaves its centre at all


def without_own(group: Ints, values: Floats) -> Floats:
    """For each row, its group's total of `values`, less its own."""
    return np.asarray(np.maximum(np.bincount(group, values)[group] - values, 0))


def best_pseudo_count(events: Floats, hits: Floats, totals: Floats, centre: Floats) -> float:
    """`hits` and `totals` leave each of the `events` out. It is infinite unless they clearly help."""
    fits = [events @ log(shrunk(hits, totals, centre, count) / centre) for count in PSEUDO_COUNTS]
    return float(PSEUDO_COUNTS[np.argmax(fits)]) if max(fits) > LEAST_GAIN else np.inf


def shrunk(hits: Floats, totals: Floats, centre: Floats, pseudo_count: float) -> Floats:
    return np.asarray((hits / pseudo_count + centre) / (totals / pseudo_count + 1))
