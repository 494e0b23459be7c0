"""What happens to a question when the paid gold does not follow the prior.

If a label makes up g of the gold but p of the items, a worker in effect faces the table S(r, label) · g / p.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crowdui.design.base_design import BaseDesign
from crowdui.design.kinds import kind_of
from crowdui.design.worker_model import reachable


@dataclass(frozen=True)
class GoldMixEffect:
    changed: float  # the share of answers for which the honest one no longer pays best
    thresholds: tuple[float, ...]  # where a two-label threshold design's cuts then lie


def gold_mix_effect(design: BaseDesign, mix: Sequence[float]) -> GoldMixEffect:
    """Certify the design against gold with these shares or counts of each label."""
    reach = reachable(design.prior, design.model)
    tilt = np.asarray(mix, float) / design.prior
    tilted = reach.beliefs * tilt
    tilted /= tilted.sum(axis=1, keepdims=True)
    moved = kind_of(design).changed(reach.beliefs, tilted)
    cuts = design.thresholds if design.family == "threshold" and len(design.labels) == 2 else ()
    shifted = tuple(float(cut * tilt[1] / (cut * tilt[1] + (1 - cut) * tilt[0])) for cut in cuts)
    return GoldMixEffect(float(moved @ reach.mass @ design.prior), shifted)
