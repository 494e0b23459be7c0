"""What counting the answers shows, with no model: the lean toward a side, and a system's share of the answers."""

from typing import NamedTuple

import numpy as np

from crowdui.aggregation.pairs.comparisons import Comparisons
from crowdui.base.arrays import Floats, Ints
from crowdui.base.numbers import Interval

Z = 1.96
_ADDED = 2  # wins, and as many losses, that keep an interval honest for a few items (Agresti and Coull, 1998)


class Lean(NamedTuple):
    """The share of the answers that go to the side shown first, less the share that go to the other."""

    value: float = 0.0
    variance: float = 0.0


def lean_of(pairs: Comparisons) -> Lean:
    """The slope of the votes on the sides, within each matchup, so that uneven swapping does not move it."""
    contrast, matchup = pairs.side_contrast, pairs.matchup[pairs.item]
    votes = pairs.vote - (np.bincount(matchup, pairs.vote) / np.bincount(matchup))[matchup]
    value = contrast @ votes / (contrast @ contrast)
    parts = contrast * (votes - value * contrast) / (contrast @ contrast)
    by_item = np.square(np.bincount(pairs.item, parts)).sum() + (2 / (contrast @ contrast)) ** 2
    return Lean(float(value), float(by_item + _from_workers(parts, pairs.worker)))


def first_side_share(pairs: Comparisons, lean: Lean) -> Interval:
    """Of the answers that name a winner."""
    margin, decisive = Z * np.sqrt(lean.variance), max(np.abs(pairs.vote).mean(), 1e-9)
    return Interval(*np.clip(0.5 + (lean.value + np.array([0, -margin, margin])) / (2 * decisive), 0, 1).tolist())


def answer_share(pairs: Comparisons, lean: Lean) -> tuple[Interval, float]:
    """The system's share if it were shown on each side equally, and the part of its variance that the workers add.

    Each item counts once, and a tie is half.
    """
    points, items = 0.5 + (pairs.vote - lean.value * pairs.side) / 2, len(pairs.per_item)
    weights = 1 / (items * pairs.per_item[pairs.item])
    padded = np.append(np.bincount(pairs.item, points) / pairs.per_item, [0, 1] * _ADDED)
    value = float(weights @ points)
    of_workers = _from_workers(weights * (points - value), pairs.worker)
    margin = Z * np.sqrt(padded.var() / len(padded) + of_workers + lean.variance * (weights @ pairs.side / 2) ** 2)
    return bounded(value, padded.mean() - margin, padded.mean() + margin), of_workers


def without_lean(share: Interval, lean: Lean) -> Interval:
    """The share among the answers that were not given by side alone, which pull it toward a half."""
    sizes = np.clip(abs(lean.value) + Z * np.sqrt(lean.variance) * np.array([0, -1, 1]), 0, 0.99)
    value, *others = (0.5 + (share.value - 0.5) / (1 - sizes)).tolist()
    below = np.hypot((share.value - share.low) / (1 - sizes[0]), value - min(value, *others))
    above = np.hypot((share.high - share.value) / (1 - sizes[0]), max(value, *others) - value)
    return bounded(value, value - below, value + above)


def bounded(value: float, low: float, high: float) -> Interval:
    return Interval(*np.clip([value, min(low, value), max(high, value)], 0, 1).tolist())


def _from_workers(parts: Floats, worker: Ints) -> float:
    """What a sum's variance gains because one worker's answers to different items go together, as by taste."""
    sums = np.bincount(np.unique(worker, return_inverse=True)[1], parts)
    return max(float(sums @ sums * len(sums) / max(len(sums) - 1, 1) - parts @ parts), 0.0)
