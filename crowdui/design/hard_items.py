"""Items that differ: most are clear, some are unclear, and some of those look like another label to most workers.

An item's clarity multiplies the log odds of its samples, and is 1 for a clear item. A *hard* item is unclear, and looks
like one of the other labels. As many items again are just as unclear, but look like their own label. An item's *look*
is its clarity and the label that it looks like. Answers are independent given the look, so every exact sum is a mixture
of the paper's sums.
"""

import numpy as np

from crowdui.base.arrays import Floats, log
from crowdui.design.names import MAX_TABLE_LABELS

# These were chosen on the public crowds of docs/benchmarks.md, whose error falls quickly and then levels off.
UNCLEAR = {0.25: 0.6, 0.6: 0.4}  # each level of clarity, and its share of the unclear items
TYPICAL_ACCURACY = 0.7  # of one worker
TYPICAL_SHARE = 0.3  # hard items, as a share of one worker's mistakes
WORST_SHARE = 0.7  # the same, in the worst crowds
BEST_WORTH = 2  # the best have none, and weighing their workers makes each further answer worth this many


def clarities(hard_items: float) -> tuple[Floats, Floats, Floats]:
    """Each level of clarity, with the shares of the items at it that look like their label and like another."""
    if not hard_items:
        return np.ones(1), np.ones(1), np.zeros(1)
    unclear = hard_items * np.array(list(UNCLEAR.values()))
    return np.array([*UNCLEAR, 1]), np.append(unclear, 1 - 2 * hard_items), np.append(unclear, 0)


def looks_from(right: Floats, wrong: Floats, labels: int) -> Floats:
    """p(look | label) as [look, label], with a block for each level of clarity."""
    own = np.eye(labels)
    return np.asarray(np.kron(right[:, None], own) + np.kron(wrong[:, None], (1 - own) / (labels - 1)))


def over_looks(logs: Floats, looks: Floats | None) -> Floats:
    """Log likelihoods by label, from log likelihoods by look."""
    if looks is None or len(looks) == looks.shape[1]:
        return logs
    top = logs.max(axis=-1, keepdims=True)
    return np.asarray(log(mixed_over(np.exp(logs - top), looks)) + top)


def mixed_over(by_look: Floats, looks: Floats) -> Floats:
    """`by_look @ looks`. With hundreds of labels it pays to use that each block of `looks` holds only two numbers."""
    if (labels := looks.shape[1]) <= MAX_TABLE_LABELS:
        return by_look @ looks
    blocks, own, other = by_look.reshape(*by_look.shape[:-1], -1, labels), looks[::labels, 0], looks[::labels, 1]
    return np.asarray((own - other) @ blocks + (blocks.sum(axis=-1) @ other)[..., None])
