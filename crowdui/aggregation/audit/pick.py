"""Pick the tasks to audit, by sequential Poisson sampling (Ohlsson, 1998).

Each task has a random number, from its id and the seed. Tasks are picked in the order of that number over their
appeal, so the first rows of a sample are a sample too, and a larger one starts with the smaller.
"""

import numpy as np
import pandas as pd

from crowdui.aggregation.audit.intervals import weight_scale
from crowdui.aggregation.audit.labelled import Labelled
from crowdui.aggregation.votes import NONE
from crowdui.base.arrays import Floats, Ints

# Added to each task's variance, as if any label could be wrong one time in twenty. With no floor, a task that the
# crowd is sure of would be picked so seldom, and weigh so much, that every interval would be wide to allow for it.
LEAST_VARIANCE = 0.1
_DECIMALS = 6


def pick(labelled: Labelled, size: int, seed: int = 0, groups: Ints | None = None) -> tuple[Ints, Floats]:
    """Up to `size` tasks that are not gold, and their weights. `groups` get equal parts of the sample.

    A weight under 1 marks a task that was sure to be picked. It is not raised to 1 here, since the task would not
    have been sure of a place in the first rows alone.
    """
    open_tasks = np.flatnonzero(labelled.gold == NONE)
    variance = 1 - np.einsum("ij,ij->i", labelled.posterior, labelled.posterior)
    appeal = np.sqrt(variance[open_tasks] + LEAST_VARIANCE)
    if groups is not None:
        appeal /= np.bincount(groups[open_tasks], appeal)[groups[open_tasks]]
    ids = labelled.tasks[open_tasks].to_numpy(object)
    keys = pd.util.hash_array(ids, hash_key=f"{seed:016x}", categorize=False) / appeal
    first = np.argsort(keys, kind="stable")[:size]
    weights = weight_scale(1 / appeal[first], len(open_tasks)) / appeal[first]
    return open_tasks[first], np.maximum(weights.round(_DECIMALS), 10.0**-_DECIMALS)
