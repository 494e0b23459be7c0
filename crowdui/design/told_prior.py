"""The round shares that workers are told."""

import numpy as np

from crowdui.base.arrays import Floats, whole_shares


def round_prior(prior: Floats, bounds: Floats | None = None) -> Floats:
    """The prior to tell workers: in steps of 5%, or of 1% or 0.1% where those would move a share too far."""
    room = np.minimum(0.025, prior / 4) if bounds is None else np.minimum(np.ptp(bounds, axis=1), prior) / 4
    for steps in (20, 100, 1000):
        parts = whole_shares(prior, steps)
        if parts.min() > 0 and (np.abs(parts / steps - prior) <= np.maximum(room, 0.005)).all():
            return parts / steps
    return (1 + whole_shares(prior, 1000 - len(prior))) / 1000
