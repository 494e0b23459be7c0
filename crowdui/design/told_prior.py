"""The shares that workers are told."""

import numpy as np

from crowdui.base.arrays import Floats, whole_shares
from crowdui.design.base_design import BaseDesign

NAMED = 5


def commonest(design: BaseDesign) -> list[int]:
    """The positions of the labels whose shares are named: all in their order, or of many only the commonest."""
    order = range(len(design.labels))
    return sorted(order, key=lambda at: -design.prior[at])[:NAMED] if design.many_labels else list(order)


def round_prior(prior: Floats, bounds: Floats | None = None) -> Floats:
    """The prior to tell workers: in steps of 5%, or of 1% or 0.1% where those would move a share too far."""
    room = np.minimum(0.025, prior / 4) if bounds is None else np.minimum(np.ptp(bounds, axis=1), prior) / 4
    for steps in (20, 100, 1000):
        parts = whole_shares(prior, steps)
        if parts.min() > 0 and (np.abs(parts / steps - prior) <= np.maximum(room, 0.005)).all():
            return parts / steps
    return (1 + whole_shares(prior, 1000 - len(prior))) / 1000
