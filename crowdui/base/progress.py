"""One progress bar for every long job."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(steps: Iterable[T], what: str, *, total: int | None = None) -> Iterable[T]:
    """Iterate, with a bar on stderr once the loop has run for two seconds."""
    return tqdm(steps, desc=what, total=total, delay=2, leave=False, mininterval=0.5)
