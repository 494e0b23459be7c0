"""A recall to reach, as the costs of mistakes that reach it: `aggregate` then needs to know nothing else."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from crowdui.base.arrays import Floats
from crowdui.base.errors import CrowdUIError
from crowdui.base.labels import label_matcher
from crowdui.base.numbers import chance
from crowdui.design.mistake_costs import Matrix

_ROUNDS = 30  # goals for several labels push against each other
_MARGIN = 1.2  # the most by which a cost is set above the least that would do


def recall_goals(labels: Sequence[str], recall: Mapping[Any, Any] | None, *, costs: object = None) -> tuple[float, ...]:
    """The least recall of each label, with 0 for one that has no goal. Empty if none has."""
    if recall is not None and not isinstance(recall, Mapping):
        raise CrowdUIError(f"The `recall` must name its label, such as {labels[-1]} at 0.9, but got {recall!r}.")
    if recall and costs is not None:
        raise CrowdUIError("A `recall` is reached by setting the `costs` of mistakes. Give one of the two.")
    goals, match = dict.fromkeys(labels, 0.0), label_matcher(labels)
    for name, share in (recall or {}).items():
        if (label := match(str(name))) is None:
            raise CrowdUIError(f"The `recall` names {name!r}, which is not a label. Use one of: {', '.join(labels)}.")
        goals[label] = chance(share, f"The recall of {label}")
    return tuple(goals.values()) if recall else ()


def named_goals(labels: Sequence[str], goals: Sequence[float]) -> dict[str, float]:
    return {label: goal for label, goal in zip(labels, goals, strict=False) if goal}


def costs_for(joint: Floats, goals: Sequence[float]) -> Matrix | None:
    """The least costs of missing each label with which the cheapest decision reaches the goals, if any do.

    `joint` is p(answers, label) as [answers, label]. A label is given where its cost × its chance is the largest.
    """
    weights, joint = np.ones(len(goals)), joint[joint.any(axis=1)]
    for _ in range(_ROUNDS):
        given = (joint * weights).argmax(axis=1)
        recall = np.bincount(given, joint[np.arange(len(joint)), given], len(goals)) / joint.sum(axis=0)
        label = int(np.argmax(goals - recall))
        if recall[label] >= goals[label] - 1e-12:
            break
        rival, own = np.delete(joint * weights, label, axis=1).max(axis=1), joint[:, label]
        needed = rival[own > 0] / own[own > 0]  # the cost at which each set of answers turns to this label
        order = np.argsort(needed)
        last = np.searchsorted(own[own > 0][order].cumsum() / own.sum(), goals[label] - 1e-12)
        least = needed[order[min(int(last), len(order) - 1)]]
        # Midway to the next turn, so that a posterior which is a little off still gives the same labels.
        beyond = needed[needed > least * (1 + 1e-5)].min(initial=np.inf)
        weights[label] = float(f"{min(np.sqrt(least * beyond), _MARGIN * least):.6g}")
    return None if (weights == 1).all() else tuple(map(tuple, (weights[:, None] * (1 - np.eye(len(goals)))).tolist()))
