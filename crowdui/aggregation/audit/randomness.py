"""Whether an audit looks like a random sample of the tasks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from crowdui.aggregation.audit.labelled import Labelled
from crowdui.base.arrays import Floats, Ints

FALSE_ALARMS = 0.001  # at most, for each way of splitting the tasks


class Split(NamedTuple):
    """The tasks in parts."""

    codes: Ints  # [task]
    names: Sequence[str]  # [part]: its tasks, in words


def splits(labelled: Labelled) -> Iterator[Split]:
    """The ways in which people pick tasks when they do not pick at random."""
    yield Split(labelled.given, [f"tasks labelled {label!r}" for label in labelled.labels])
    confidence = labelled.posterior.max(axis=1).round(9)
    bands = np.searchsorted(np.quantile(confidence, [0.1, 0.5]), confidence, side="right")
    yield Split(bands, ["the least certain tasks", "the less certain tasks", "the more certain tasks"])
    tenths = np.arange(len(bands)) * 10 // len(bands)
    yield Split(tenths, ["neighbouring tasks in the order of their ids"] * 10)


def imbalance(split: Split, frame: Ints, rows: Ints, weights: Floats) -> str | None:
    """The part that the audit has plainly too much or too little of, in words. It was drawn from `frame`."""
    parts = weights / weights.sum()
    size = 1 / (parts @ parts)
    expected = np.bincount(split.codes[frame], minlength=len(split.names)) / len(frame)
    seen = np.bincount(split.codes[rows], parts, len(split.names)).clip(0, 1)
    # One heavy task moves a part as far as several light ones would, so each part's count is in its own units.
    heavy = np.bincount(split.codes[rows], parts**2, len(split.names)) / np.maximum(seen, 1e-300)
    sizes = 1 / np.maximum(heavy, 1 / size)
    hits, misses = seen * sizes + 1e-9, (1 - seen) * sizes + 1e-9
    tails = np.minimum(betainc(hits, misses + 1, expected), betainc(misses, hits + 1, 1 - expected))
    tails[(expected == 0) | (expected == 1)] = 1
    worst = int(tails.argmin())
    if 2 * len(tails) * tails[worst] >= FALSE_ALARMS:
        return None
    return f"{split.names[worst]} are {seen[worst]:.0%} of it, and {expected[worst]:.0%} of all"
