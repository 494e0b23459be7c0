"""Intervals for an error, and for the gap between two, when both the workers and the items are a sample.

The variance has two parts, as in two-way clustering (Cameron, Gelbach and Miller, 2011): how much items of one label
differ, and how much one worker's effects on different items are correlated. With few items or few workers both are
usually underestimated, so each gets one pseudo-observation, and Student's t is used.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

from crowdui.base.arrays import Floats, Ints
from crowdui.base.numbers import Interval
from crowdui.pilot.resample import Resampled

ALPHA = 0.05
Component = tuple[float, float]  # a part of a variance, and its degrees of freedom


@dataclass(frozen=True)
class Measured:
    """One arm's error, with each label's items weighted to a stated mix, and what its uncertainty is made of."""

    error: float
    tasks: Ints
    label: Ints  # [task]: its label's place, or 0 where many labels are taken together
    weight: Floats  # [task]
    loss: Floats  # [task]
    worst: Floats  # [label]: the largest loss on such an item
    unseen: float  # the share of the mix whose labels have no item here
    people: int  # who answered these items
    answers_each: int  # the median for an item
    workers: float  # the effective number: how many workers with equal loads these are worth
    across_items: float  # the variance due to workers who answer several items
    on_these_items: float  # all the variance due to the workers
    pseudo_worker: float  # the variance from one pseudo-worker, who mistakes every item for another label
    copies: float = 1  # in a larger pilot that is only projected: how many items each of these stands for

    @property
    def most(self) -> float:
        """The error if every label were wrong: 1, or less where mistakes are weighted by their cost."""
        return float(self.weight @ self.worst[self.label])

    @property
    def single_worker(self) -> bool:
        """Whether one worker did nearly all of it, which shows nothing of how workers differ."""
        return self.workers < 1.5

    def projected(self, workers: float, items: float) -> "Measured":
        """What a pilot with so many times the workers, and so many times the items, would be expected to measure."""
        return replace(
            self,
            unseen=0,
            workers=self.workers * workers,
            across_items=self.across_items / workers,
            pseudo_worker=self.pseudo_worker / workers**2,
            copies=items,
        )


def measure(drawn: Resampled, truth: Ints, mix: Floats, worst: Floats) -> Measured:
    label = truth[drawn.tasks]
    counts = np.bincount(label, minlength=len(mix))
    seen = float(mix[counts > 0].sum())
    weight = mix[label] / counts[label] / seen
    influence = drawn.influence * weight[drawn.place]
    loads = np.bincount(drawn.worker, weight[drawn.place] / np.bincount(drawn.place)[drawn.place])
    workers, items = 1 / float(loads @ loads), len(label)
    whole = float(np.square(np.bincount(drawn.worker, influence)).sum())
    few_workers = workers / max(workers - 1, 1)
    across = max(whole - float(influence @ influence), 0) * few_workers * items / max(items - 1, 1)
    return Measured(
        error=float(weight @ drawn.loss),
        tasks=drawn.tasks,
        label=label,
        weight=weight,
        loss=drawn.loss,
        worst=worst,
        unseen=float(mix[counts == 0].sum()),
        people=int(np.count_nonzero(loads)),
        answers_each=round(np.median(np.bincount(drawn.place))),
        workers=workers,
        across_items=across,
        on_these_items=whole * few_workers,
        pseudo_worker=float(weight @ drawn.harm * drawn.size / workers) ** 2,
    )


def error_interval(arm: Measured) -> Interval:
    """For new workers and new items. As Korn and Graubard (1998) do, the error is read as a binomial share."""
    if arm.single_worker:
        return Interval(arm.error, 0, float(arm.worst.max()))
    top = arm.most
    half_an_item = 0.5 / len(arm.tasks)  # with no mistake seen, there is still doubt about the workers
    share = min(max(arm.error / top, half_an_item), 1 - half_an_item)
    margin = math.hypot(_margin(_item_components(arm), ALPHA), _from_workers(arm, arm.across_items, ALPHA))
    low = high = arm.error
    if margin > 1e-6:
        size = share * (1 - share) * (ndtri(ALPHA / 2) * top / margin) ** 2
        low = top * betaincinv(share * size, (1 - share) * size + 1, ALPHA / 2)
        high = top * betaincinv(share * size + 1, (1 - share) * size, 1 - ALPHA / 2)
    # A label's items may all have missed a kind of item that is always wrong, or always right: the rule of three.
    missed = 1 - ALPHA ** (1 / (arm.copies * np.bincount(arm.label)[arm.label]))
    lost, kept = arm.weight * arm.loss, arm.weight * (arm.worst[arm.label] - arm.loss)
    low = min(low, arm.error - np.bincount(arm.label, missed * lost).max())
    high = max(high, arm.error + np.bincount(arm.label, missed * kept).max())
    high = max(high, high * (1 - arm.unseen) + arm.unseen * arm.worst.max())
    return Interval(arm.error, float(low * (1 - arm.unseen)), float(high))


def gap_interval(first: Measured, second: Measured, alpha: float, *, new_items: bool = True) -> Interval:
    """The first error minus the second: for new workers, and for new items or these same ones."""
    gap, arms, most = first.error - second.error, (first, second), float(first.worst.max())
    if any(arm.single_worker for arm in arms):
        return Interval(gap, -most, most)
    pseudo_item = max(map(_pseudo_item_variance, arms)), np.inf
    from_items = _margin([*_item_components(*arms), pseudo_item], alpha)
    margin = math.hypot(from_items, *(_from_workers(arm, arm.across_items, alpha) for arm in arms))
    if new_items:
        margin += most * max(arm.unseen for arm in arms)
    elif any(arm.on_these_items for arm in arms):  # these items are never less certain than new ones
        margin = min(margin, math.hypot(*(_from_workers(arm, arm.on_these_items, alpha) for arm in arms)))
    return Interval(gap, max(gap - margin, -most), min(gap + margin, most))


def gap_deviation(first: Measured, second: Measured) -> float:
    """The standard deviation of the gap from pilot to pilot, without the caution that its interval has."""
    from_items = sum(variance for variance, _ in _item_components(first, second))
    return math.sqrt(from_items + first.across_items + second.across_items)


def _from_workers(arm: Measured, variance: float, alpha: float) -> float:
    """An arm's workers get a margin of their own: with pooled degrees of freedom, a small arm's is too narrow."""
    return _margin([(variance + arm.pseudo_worker, arm.workers - 1)], alpha)


def _item_components(*arms: Measured) -> list[Component]:
    """For each label, how much its items differ. What an item does to both arms alike drops out of their gap."""
    parts: list[Component] = []
    copies = arms[0].copies
    for label in np.unique(np.concatenate([arm.label for arm in arms])):
        tasks, deviations, sizes = [], [], []
        for sign, arm in zip((1, -1), arms, strict=False):
            own = arm.label == label
            if not own.any():
                continue
            sizes.append(own.sum())
            tasks.append(arm.tasks[own])
            deviation = arm.weight[own] * (arm.loss[own] - arm.loss[own].mean())
            deviations.append(sign * deviation * np.sqrt(sizes[-1] / max(sizes[-1] - 1, 1)))
            if sizes[-1] == 1:  # one item shows no spread, so take the most that there can be
                parts.append((float(arm.weight[own][0] * arm.worst[label]) ** 2 / 4 / copies, np.inf))
        paired = np.bincount(np.concatenate(tasks), np.concatenate(deviations))
        parts.append((float(paired @ paired) / copies, max(min(sizes) * copies - 1, 1)))
    return parts


def _pseudo_item_variance(arm: Measured) -> float:
    """The variance from one pseudo-item, of a label drawn from the mix, that one arm gets right and the other not."""
    return float(arm.weight @ np.square(arm.weight * arm.worst[arm.label])) / arm.copies**2


def _margin(parts: Iterable[Component], alpha: float) -> float:
    """Half an interval's width, with Satterthwaite's degrees of freedom."""
    variances, freedoms = np.transpose(list(parts))
    noise = (variances**2 / np.maximum(freedoms, 1)).sum()
    freedom = variances.sum() ** 2 / noise if noise else np.inf
    return float(stdtrit(freedom, 1 - alpha / 2) * np.sqrt(variances.sum()))
