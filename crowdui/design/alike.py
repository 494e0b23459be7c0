"""Labels that are alike in prior, costs and goals. A question that told them apart would pay workers to lean."""

import numpy as np

from crowdui.base.arrays import Ints
from crowdui.design.base_design import BaseDesign


def alike_labels(design: BaseDesign) -> Ints:
    """For each label, the first one that it can be swapped with, which may be itself."""
    size, prior = len(design.labels), np.array(design.prior)
    goals = np.array(design.recall or np.zeros(size))
    costs = np.array(design.costs if design.costs and not design.recall else np.ones((size, size)))

    def swappable(one: int, other: int) -> bool:
        order = np.arange(size)
        order[[one, other]] = other, one
        same = abs(prior[one] - prior[other]) < 1e-9 and goals[one] == goals[other]
        return same and np.array_equal(costs[np.ix_(order, order)], costs)

    return np.array([next(first for first in range(size) if swappable(first, label)) for label in range(size)])


def alike_choices(design: BaseDesign) -> Ints:
    """For each choice, the first one that pays the same but for a swap of alike labels."""
    groups = alike_labels(design).tolist()
    rows = [sorted(zip(groups, row, strict=True)) for row in design.table]
    return np.array([rows.index(row) for row in rows])
