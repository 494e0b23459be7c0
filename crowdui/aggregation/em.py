"""The one loop that runs every iterative fit, such as expectation-maximisation (EM)."""

from collections.abc import Iterator
from itertools import islice
from typing import TypeVar

from crowdui.base.progress import progress

T = TypeVar("T")
Rounds = Iterator[tuple[T, float]]  # a fit's state after each round, and how much that round changed


def converge(rounds: Rounds[T], *, most: int, tolerance: float, what: str = "") -> tuple[T, bool]:
    """The state once a round changes it by less than `tolerance`, or after `most`, and whether it converged."""
    for state, change in progress(islice(rounds, most), what, total=most) if what else islice(rounds, most):
        if abs(change) < tolerance:
            return state, True
    return state, False
