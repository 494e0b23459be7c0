"""When an item's label is certain enough to stop asking."""

from collections.abc import Sequence

import numpy as np

from crowdui.aggregation.posterior import Tempering, log_joint
from crowdui.base.arrays import Floats, Ints, Mask
from crowdui.design.base_design import Answer
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of


def certainty(design: Design, evidence: Floats, answers: Ints, dependence: float) -> Floats:
    """For each item, the tempered probability of its likeliest label. With costs, the share of the stake that is safe.

    A label's stake is its probability times the cost of the worst mistake about it. So when a missed defect costs ten
    false alarms, "ok" needs ten times the odds to be as certain, and "defect" a tenth.
    """
    prior = np.asarray(design.prior)
    posterior = Tempering(dependence, 0).apply(log_joint(evidence, prior), answers, prior)
    if design.costs is None:
        return np.asarray(posterior.max(axis=1))
    costs = np.asarray(design.costs)
    return np.asarray(1 - (posterior @ costs).min(axis=1) / (posterior @ costs.max(axis=1)))


def reaches(sure: Floats, stop_at: float) -> Mask:
    return sure >= stop_at - 1e-9  # the order in which evidence was added up must not decide


def is_settled(
    design: Design, answers: Sequence[Answer], *, stop_at: float, min_answers: int = 1, dependence: float = 0.0
) -> bool:
    """Whether one item's answers (choice ids, or a slider's chance for each label) make its label certain enough."""
    if len(answers) < max(min_answers, 1):
        return False
    evidence = kind_of(design).evidence(answers).sum(axis=0, keepdims=True)
    return bool(reaches(certainty(design, evidence, np.array([len(answers)]), dependence), stop_at)[0])
