"""Every way to spread a number of alike things, such as answers or samples, over some cells."""

import math
from functools import lru_cache

import numpy as np

from crowdui.base.arrays import Floats
from crowdui.design.names import MAX_TABLE_LABELS


def count_histograms(total: int, cells: int) -> int:
    """The number of ways to put `total` alike things into `cells` cells."""
    return math.comb(total + cells - 1, cells - 1)


@lru_cache(maxsize=16)
def histograms(total: int, cells: int) -> tuple[Floats, Floats]:
    """Every such way, a row each, and the log of its multinomial coefficient."""
    if total == 1:  # in the same order as below, which is slow for hundreds of cells
        return np.eye(cells)[::-1].copy(), np.zeros(cells)
    rows, left = np.zeros((1, 0), np.int16), np.array([total], np.int16)
    for _ in range(cells - 1):
        parent = np.repeat(np.arange(len(left)), left + 1)
        taken = (np.arange(len(parent)) - np.searchsorted(parent, parent)).astype(np.int16)
        rows, left = np.column_stack([rows[parent], taken]), left[parent] - taken
    rows = np.column_stack([rows, left])
    log_factorial = np.array([math.lgamma(n + 1) for n in range(total + 1)])
    return rows.astype(float), log_factorial[total] - log_factorial[rows].sum(axis=1)


def weighted_rows(counts: Floats, rows: Floats) -> Floats:
    """`counts @ rows`. With hundreds of cells nearly all the counts are 0, and are skipped."""
    if len(rows) <= MAX_TABLE_LABELS:
        return counts @ rows
    from scipy.sparse import csr_array  # slow to import, and few labels do without it

    return np.asarray(csr_array(counts.reshape(-1, len(rows))) @ rows).reshape(*counts.shape[:-1], rows.shape[1])
