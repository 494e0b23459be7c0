"""File names typed into a widget."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import as_path


def typed_path(text: str) -> Path:
    """A path as people paste it, perhaps in quotes."""
    name = text.strip().strip("\"'")
    if not name or not name.isprintable():
        raise CrowdUIError("Type a name in the box first.")
    return as_path(name)


class Overwrites:
    """One click must not replace an existing file: the first attempt is refused, and the second goes ahead."""

    def __init__(self) -> None:
        self._allowed: set[Path] = set()

    @contextmanager
    def writing(self, paths: Collection[Path]) -> Iterator[None]:
        taken = [path for path in paths if os.path.isfile(path) and path.resolve() not in self._allowed]  # noqa: PTH113
        self._allowed.update(path.resolve() for path in taken)
        if taken:
            raise CrowdUIError(f"{taken[0]} already exists. Click again to replace it, or choose another name.")
        yield
        self._allowed.update(path.resolve() for path in paths)
