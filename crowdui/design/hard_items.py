"""Items that differ: some are unclear, and some look like another label to most workers.

Each item has a clarity c ~ N(1, spread²), which multiplies the log odds of its samples. Where c is negative, the item
looks like one of the other labels. Clarity is rounded to a few levels, and an item's *look* is its level and the label
that it looks like. Answers are independent given the look, so every exact sum is a mixture of the paper's sums.
"""

from statistics import NormalDist

import numpy as np

from crowdui.base.arrays import Floats, log

LEVELS = 5

# The share of one worker's mistakes that no number of workers mends, from the public crowds of docs/benchmarks.md.
TYPICAL_SHARE = 0.4
REAL_SHARES = (0.05, 0.75)
TYPICAL_ACCURACY = 0.7  # of one worker


def clarities(hard_items: float) -> tuple[Floats, Floats, Floats]:
    """Each level of clarity, with the shares of the items at it that look like their label and like another."""
    if not hard_items:
        return np.ones(1), np.ones(1), np.zeros(1)
    clarity = NormalDist(1, -1 / NormalDist().inv_cdf(hard_items))
    step = (1 + 2 * clarity.stdev) / (LEVELS - 0.5)
    edges = [step * level for level in range(LEVELS)] + [np.inf]
    right, wrong = (np.abs(np.diff([clarity.cdf(sign * edge) for edge in edges])) for sign in (1, -1))
    return step * (np.arange(LEVELS) + 0.5), right, wrong


def looks(hard_items: float, labels: int) -> Floats:
    """p(look | label) as [look, label], a block for each level. With no hard items, a look is the label itself."""
    own, (_, right, wrong) = np.eye(labels), clarities(hard_items)
    return np.asarray(np.kron(right[:, None], own) + np.kron(wrong[:, None], (1 - own) / (labels - 1)))


def over_looks(logs: Floats, looks: Floats | None) -> Floats:
    """Log likelihoods by label, from log likelihoods by look."""
    if looks is None or len(looks) == looks.shape[1]:
        return logs
    top = logs.max(axis=-1, keepdims=True)
    return np.asarray(log(np.exp(logs - top) @ looks) + top)
