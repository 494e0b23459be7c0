"""The prior and the goals, as labels are retyped and shares are set. They follow a label's name, not its place."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import label_matcher
from crowdui.base.numbers import number
from crowdui.base.text import listing
from crowdui.design.design import Design
from crowdui.design.mirror import exchanged

_LEAST = 0.0001


def _earlier_places(before: Sequence[str], labels: Sequence[str]) -> list[int | None]:
    """Where each label was, or None if it is new. If as many went as came, they were renamed in order."""
    match, place = label_matcher(before), {label: at for at, label in enumerate(before)}
    places = [place.get(match(label) or "") for label in labels]
    gone = sorted(set(place.values()).difference(places), reverse=True)
    return [gone.pop() if at is None else at for at in places] if len(labels) == len(before) else places


def renaming(before: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
    """What each earlier label is called now, if it stays."""
    return {
        before[at]: label for label, at in zip(labels, _earlier_places(before, labels), strict=True) if at is not None
    }


def relabelled(design: Design, labels: Sequence[str], prior: Mapping[str, float] | None) -> dict[str, Any]:
    """The options of `optimize` for other labels, which may have come with their `prior`."""
    places = _earlier_places(design.labels, labels)
    sides = [label for old, label in renaming(design.labels, labels).items() if old in design.pair]
    prior = prior or _prior(design, labels, places)
    return {"prior": prior, "pair": sides if len(sides) == 2 else None, **_goals(design, labels, places)}


def _prior(design: Design, labels: Sequence[str], places: Sequence[int | None]) -> dict[str, float]:
    """A new label is as rare as the rarest that stays."""
    kept = [at for at in places if at is not None]
    rarest = min((design.prior[at] for at in kept), default=1.0)
    shares = np.array([rarest if at is None else design.prior[at] for at in places])
    prior = dict(zip(labels, _rounded(shares / shares.sum()).tolist(), strict=True))
    if new := [label for label, at in zip(labels, places, strict=True) if at is None and np.ptp(shares)]:
        warn(f"Check the shares: {listing(new, most=3)} got {100 * prior[new[0]]:.3g}%, in proportion from the others.")
    return prior


def _goals(design: Design, labels: Sequence[str], places: Sequence[int | None]) -> dict[str, Any]:
    kept = [at for at in places if at is not None]
    if design.recall:
        goals = {label: design.recall[at] for label, at in zip(labels, places, strict=True) if at is not None}
        if lost := [design.labels[at] for at, goal in enumerate(design.recall) if goal and at not in kept]:
            warn(f"The goal of finding {listing(lost)} went with that label.")
        return {"recall": {label: goal for label, goal in goals.items() if goal} or None}
    if not design.costs:
        return {}
    if len(kept) < len(labels):
        warn("The costs of mistakes were for other labels, so every mistake now costs the same.")
    return {"costs": np.array(design.costs)[np.ix_(kept, kept)] if len(kept) == len(labels) else None}


def twins(design: Design, at: int) -> list[int]:
    """A label's place and, in a pair, that of its mirror image, which must have the same share and goal."""
    return sorted({at, exchanged(design.labels, *design.pair, ordered=design.ordered)[at]}) if design.pair else [at]


def with_share(design: Design, at: int, percent: Any, held: Sequence[int] = ()) -> list[float]:
    """One label's share set. The shares that are `held`, oldest first, stay as far as there is room for them."""
    share, places, shares = number(percent, "A label's share") / 100, twins(design, at), np.array(design.prior)
    if len(places) == len(shares):
        raise CrowdUIError("The two sides of a pair are swapped at random, so each has half of the items.")
    if not _LEAST <= share <= (most := 1 / len(places) - _LEAST):
        raise CrowdUIError(f"A label's share must be from 0.01% to {most:.2%}, but got {percent}%.")
    shares[places], fixed = share, [*(place for place in held if place not in places), *places]
    while fixed != places and (len(fixed) == len(shares) or shares[fixed].sum() > 1 - _LEAST):
        fixed = [place for place in fixed if place not in twins(design, fixed[0])]
    free = np.delete(np.arange(len(shares)), fixed)
    shares[free] = _rounded(shares[free] * (1 - shares[fixed].sum()) / shares[free].sum())
    return [round(float(part), 14) for part in shares]


def dragged(point: Sequence[float]) -> list[float]:
    """A point on the line or the triangle as whole percents, none of them 0."""
    shares = np.maximum(point, 0)
    percents = np.maximum(np.rint(100 * shares / shares.sum()), 1)
    percents[percents.argmax()] += 100 - percents.sum()
    return [float(percent) / 100 for percent in percents]


def _rounded(shares: Any) -> Any:
    """In whole percents with the same sum, where those are near enough and keep equal shares equal."""
    rounded = np.diff(np.rint(100 * shares.cumsum()), prepend=0) / 100
    near = np.allclose(rounded, shares, rtol=0.1, atol=0) and math.isclose(rounded.sum(), shares.sum())
    return rounded if near and len(set(rounded)) == len(set(shares.round(9))) else shares
