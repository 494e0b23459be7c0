"""A random share of the items goes to people whatever the models say, so that the models are checked everywhere.

Asking only where they are unsure would never show them to be sure and wrong.
"""

import numpy as np
import pandas as pd

from crowdui.base.arrays import Ints, Mask

MOST_CHECKS = 100
EVERY = 10  # one answer in so many goes to a check, and one item in so many at most
ENOUGH_CHECKED = 30  # checks and gold items, before a prediction alone can settle an item


def check_count(items: float) -> float:
    return min(MOST_CHECKS, items / EVERY)


def random_checks(tasks: "pd.Index[str]", eligible: Mask) -> Ints:
    """The items to check, in order. A hash of the ids picks them, so every batch and the server agree."""
    rows = np.flatnonzero(eligible)
    keys = pd.util.hash_array(tasks[rows].to_numpy(object), categorize=False)
    return rows[np.argsort(keys, kind="stable")[: int(np.ceil(check_count(len(rows))))]]


def with_checks(ranked: Ints, checks: Ints) -> Ints:
    """The same items, with the `checks` among them moved up to every tenth place."""
    others = ranked[~np.isin(ranked, checks)]
    return np.insert(others, np.minimum((EVERY - 1) * np.arange(1, len(checks) + 1), len(others)), checks)
