"""Every way to spread a number of alike things, such as answers or samples, over some cells."""

import math
from functools import lru_cache

import numpy as np

from crowdui.base.arrays import Floats


def count_histograms(total: int, cells: int) -> int:
    """The number of ways to put `total` alike things into `cells` cells."""
    return math.comb(total + cells - 1, cells - 1)


@lru_cache(maxsize=16)
def histograms(total: int, cells: int) -> tuple[Floats, Floats]:
    """Every such way, a row each, and the log of its multinomial coefficient."""
    rows, left = np.zeros((1, 0), np.int16), np.array([total], np.int16)
    for _ in range(cells - 1):
        parent = np.repeat(np.arange(len(left)), left + 1)
        taken = (np.arange(len(parent)) - np.searchsorted(parent, parent)).astype(np.int16)
        rows, left = np.column_stack([rows[parent], taken]), left[parent] - taken
    rows = np.column_stack([rows, left])
    log_factorial = np.array([math.lgamma(n + 1) for n in range(total + 1)])
    return rows.astype(float), log_factorial[total] - log_factorial[rows].sum(axis=1)
