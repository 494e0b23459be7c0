"""File names typed into a widget, and writing to them."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import as_path, is_database, read_bytes, write_files
from crowdui.base.text import in_words


def typed_path(text: str) -> Path:
    """A path as people paste it, perhaps in quotes."""
    name = text.strip().strip("\"'")
    if not name or not name.isprintable():
        raise CrowdUIError("Type a name in the box first.")
    return as_path(name)


class Overwrites:
    """One click never replaces a file, whoever wrote it. It is refused, and the very next action may repeat it."""

    def __init__(self) -> None:
        self._asked: frozenset[Path] = frozenset()
        self._allowed: frozenset[Path] = frozenset()

    def next_action(self) -> None:
        self._allowed, self._asked = self._asked, frozenset()

    def confirm(self, taken: Collection[Path], loss: str = "") -> None:
        """`loss` is a sentence on what replacing them would lose."""
        if not (places := frozenset(path.resolve() for path in taken)) <= self._allowed:
            self._asked = places
            exist, them = ("exist", "them") if len(taken) > 1 else ("exists", "it")
            found = f"{in_words(list(map(str, taken)))} already {exist}. {loss}".strip()
            raise CrowdUIError(f"{found} Click again to replace {them}, or choose another name.")

    def confirm_folder(self, folder: Path) -> None:
        self.confirm([folder] if folder.is_dir() and any(folder.iterdir()) else [])

    def write(self, contents: Mapping[Path, str | bytes], loss: str = "") -> None:
        self.confirm([path for path, content in contents.items() if _differs(path, content)], loss)
        write_files(contents)


def _differs(path: Path, content: str | bytes) -> bool:
    if not os.path.isfile(path) or is_database(path):  # noqa: PTH113 (Path.is_file raises on a long name)
        return False  # writing refuses a database
    return read_bytes(path) != (content.encode() if isinstance(content, str) else content)
