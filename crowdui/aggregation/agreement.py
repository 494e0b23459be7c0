"""How much the workers agree with each other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crowdui.aggregation.votes import Votes


@dataclass(frozen=True)
class Agreement:
    """Both are NaN when no task has two answers."""

    observed: float  # the chance that another answer to the same task is the same
    alpha: float  # Krippendorff's: 1 is perfect, 0 is chance. For ordered labels, with squared distances in levels.


def agreement(arms: Sequence[Votes]) -> Agreement:
    """Answers are compared only within an arm, and arms count by their number of comparable answers."""
    parts = [part for part in map(_within, arms) if part[0]]
    if not parts:
        return Agreement(math.nan, math.nan)
    sizes, observed, alpha = zip(*parts, strict=True)
    return Agreement(float(np.average(observed, weights=sizes)), float(np.average(alpha, weights=sizes)))


def _within(votes: Votes) -> tuple[float, float, float]:
    weights = (votes.per_task > 1) / np.maximum(votes.per_task - 1, 1)
    counts = votes.compact_counts
    coincidences = np.asarray((counts.T * weights) @ counts - np.diag(weights @ counts))
    totals, size = coincidences.sum(axis=0), coincidences.sum()
    if size == 0:
        return 0, math.nan, math.nan
    distance = 1 - np.eye(votes.n_choices)
    if votes.order is not None and votes.n_choices == votes.n_labels:
        levels = votes.levels[votes.votes_for]
        distance = np.subtract.outer(levels, levels) ** 2.0
    by_chance = totals @ distance @ totals / (size - 1)
    alpha = 1 - (coincidences * distance).sum() / by_chance if by_chance > 0 else math.nan
    return size, np.trace(coincidences) / size, alpha
