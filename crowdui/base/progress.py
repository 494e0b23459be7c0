"""One progress bar for every long job."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(steps: Iterable[T], what: str, *, total: int | None = None) -> Iterable[T]:
    """Iterate, with a bar on stderr once the loop has run for two seconds.

    In a notebook the bar is on stdout. Jupyter gives stderr a red ground, which would stay once the bar is wiped.
    """
    stream = sys.stdout if type(sys.stderr).__module__.startswith("ipykernel") else sys.stderr
    return tqdm(steps, desc=what, total=total, file=stream, delay=2, leave=False, mininterval=0.5)
