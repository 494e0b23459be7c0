"""Intervals for an error, and for the gap between two, when both the workers and the items are a sample.

The variance has two parts, as in two-way clustering (Cameron, Gelbach and Miller, 2011): how much items of one label
differ, and how much a worker's influence on one item goes with her influence on her others. With few items or few
workers both are underestimated more often than not, so each gets a made-up member, and Student's t is used.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, stdtrit

from crowdui.aggregation.votes import Floats, Ints
from crowdui.analysis.arms.resample import Resampled

ALPHA = 0.05


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


class Part(NamedTuple):
    """A part of a variance, and its degrees of freedom."""

    variance: float
    freedom: float


@dataclass(frozen=True)
class Measured:
    """One arm's error, with each label's items weighted to a stated mix, and what its uncertainty is made of."""

    error: float
    tasks: Ints
    label: Ints  # [task]
    weight: Floats  # [task]
    deviation: Floats  # [task]: its loss less its label's mean, times its weight
    worst: Floats  # [label]: the largest loss on such an item
    unseen: float  # the share of the mix whose labels have no item here
    workers: float  # how many workers with equal loads these are worth
    across_items: float  # the variance that comes of workers who answer several items
    on_these_items: float  # all the variance that comes of the workers


def measure(drawn: Resampled, truth: Ints, mix: Floats, worst: Floats) -> Measured:
    label = truth[drawn.tasks]
    counts = np.bincount(label, minlength=len(mix))
    seen = float(mix[counts > 0].sum())
    weight = mix[label] / counts[label] / seen
    deviation = weight * (drawn.loss - np.bincount(label, drawn.loss)[label] / counts[label])
    influence = drawn.influence * weight[drawn.place]
    loads = np.bincount(drawn.worker, weight[drawn.place] / np.bincount(drawn.place)[drawn.place])
    workers, items = 1 / (loads @ loads), len(label)
    whole = float(np.square(np.bincount(drawn.worker, influence)).sum())
    few_workers = workers / max(workers - 1, 1)
    across = max(whole - influence @ influence, 0) * few_workers * items / max(items - 1, 1)
    error = float(weight @ drawn.loss)
    return Measured(error, drawn.tasks, label, weight, deviation, worst, 1 - seen, workers, across, whole * few_workers)


def error_interval(arm: Measured) -> Interval:
    """For new workers and new items. As Korn and Graubard (1998) do, the error is read as a binomial share."""
    if arm.workers < 1.5:
        return Interval(arm.error, 0, float(arm.worst.max()))
    top = float(arm.weight @ arm.worst[arm.label])
    share = min(arm.error / top, 1)
    parts = [*_item_parts(arm), Part(arm.across_items, arm.workers - 1)]
    variance = (_margin(parts, ALPHA) / stdtrit(np.inf, 1 - ALPHA / 2) / top) ** 2
    items = 1 / (arm.weight @ arm.weight)
    size = share * (1 - share) / variance if variance > 1e-12 and 0 < share < 1 else items
    low = betaincinv(share * size, (1 - share) * size + 1, ALPHA / 2) if share > 0 else 0
    high = betaincinv(share * size + 1, (1 - share) * size, 1 - ALPHA / 2) if share < 1 else 1
    high = max(high, 1 - (1 - share) * ALPHA ** (1 / items))  # a kind of hard item that so few could all have missed
    seen = (1 - arm.unseen) * top
    return Interval(arm.error, float(low * seen), max(float(high * seen + arm.unseen * arm.worst.max()), arm.error))


def gap_interval(first: Measured, second: Measured, alpha: float, *, new_items: bool = True) -> Interval:
    """The first error less the second: for new workers, and for new items or these same ones."""
    gap, arms, most = first.error - second.error, (first, second), float(first.worst.max())
    if min(arm.workers for arm in arms) < 1.5:
        return Interval(gap, -most, most)
    if new_items:
        parts = [*_item_parts(*arms), *(Part(arm.across_items, arm.workers - 1) for arm in arms)]
    else:
        parts = [Part(arm.on_these_items, arm.workers - 1) for arm in arms]
    if new_items or not all(arm.on_these_items for arm in arms):
        parts.append(Part(max(_one_item(arm) for arm in arms), np.inf))
    margin = _margin(parts, alpha) + new_items * most * max(arm.unseen for arm in arms)
    return Interval(gap, max(gap - margin, -most), min(gap + margin, most))


def _item_parts(first: Measured, second: Measured | None = None) -> list[Part]:
    """For each label, how much its items differ. What an item does to both arms alike drops out of their gap."""
    arms = [first] if second is None else [first, second]
    parts = []
    for label in np.unique(np.concatenate([arm.label for arm in arms])):
        tasks, deviations, sizes = [], [], []
        for sign, arm in zip((1, -1), arms, strict=False):
            own = arm.label == label
            sizes.append(own.sum())
            tasks.append(arm.tasks[own])
            deviations.append(sign * arm.deviation[own] * np.sqrt(sizes[-1] / max(sizes[-1] - 1, 1)))
            if sizes[-1] == 1:  # one item shows no spread, so take the most that there can be
                parts.append(Part(float(arm.weight[own][0] * arm.worst[label]) ** 2 / 4, np.inf))
        paired = np.bincount(np.concatenate(tasks), np.concatenate(deviations))
        parts.append(Part(float(paired @ paired), max(min(sizes) - 1, 1)))
    return parts


def _one_item(arm: Measured) -> float:
    """The variance from one made-up item, of a label drawn from the mix, that one arm gets right and the other not."""
    return float(arm.weight @ np.square(arm.weight * arm.worst[arm.label]))


def _margin(parts: Iterable[Part], alpha: float) -> float:
    """Half an interval's width, with Satterthwaite's degrees of freedom."""
    variances, freedoms = np.transpose(list(parts))
    noise = (variances**2 / np.maximum(freedoms, 1)).sum()
    freedom = variances.sum() ** 2 / noise if noise else np.inf
    return float(stdtrit(freedom, 1 - alpha / 2) * np.sqrt(variances.sum()))
