"""Array types, and small helpers for arrays."""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

CHUNK_CELLS = 2_000_000  # work that needs an array for each answer is done this many numbers at a time


def log(values: Any) -> Floats:
    """The logarithm, kept finite at 0 so that 0 × log 0 is 0."""
    return np.asarray(np.log(np.maximum(values, 1e-300)))


def softmax(logs: Floats) -> Floats:
    """Rows of log weights as probabilities. SciPy's is slower on few columns, and aggregation spends its time here."""
    top = reduce(np.maximum, np.moveaxis(logs, -1, 0)) if logs.shape[-1] <= 16 else logs.max(axis=-1)
    weights: Floats = logs - top[..., None]
    np.exp(weights, out=weights)
    weights /= np.einsum("...j->...", weights)[..., None]
    return weights


def ratio(part: Floats | Ints, total: Floats | Ints) -> Floats:
    """A share, or NaN where there is nothing to take it of."""
    return np.asarray(np.divide(part, total, out=np.full(len(total), np.nan), where=total > 0))


def chunks(rows: int, width: int) -> list[slice]:
    """Runs of rows, each small enough to hold `width` numbers a row."""
    size = max(CHUNK_CELLS // width, 1)
    return [slice(start, start + size) for start in range(0, rows, size)]


def whole_shares(shares: Floats, total: int) -> Floats:
    """Rows of shares as whole numbers that add up to `total`: the largest remainders round up."""
    amounts = np.round(shares * total, 9)  # so that equal shares stay equal, and the first of them rounds up
    floors = np.floor(amounts)
    ranks = np.argsort(np.argsort(floors - amounts, axis=-1, kind="stable"), axis=-1)
    return np.asarray(floors + (ranks < total - floors.sum(axis=-1, keepdims=True)))
