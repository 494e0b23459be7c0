"""The items to label: from a table, a frame or a folder of media."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath
from crowdui.base.labels import listing
from crowdui.tables.formats import open_bytes, open_text
from crowdui.tables.read import Table, read_table

TASK_NAMES = ("task", "task_id", "item", "item_id", "id")
CONTENT_NAMES = {
    "text": ("text",),
    "image": ("image_url", "image"),
    "audio": ("audio_url", "audio"),
    "video": ("video_url", "video"),
}
SUFFIXES = {
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".svg"), "image"),
    **dict.fromkeys((".mp3", ".wav", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".flac"), "audio"),
    **dict.fromkeys((".mp4", ".m4v", ".webm", ".ogv", ".mov"), "video"),
    ".txt": "text",
}
_ADDRESS = re.compile(r"https?://[^/\s]|data:(image|audio|video)/", re.IGNORECASE)


@dataclass(frozen=True)
class Item:
    """One thing to label. `media` maps "image", "audio" or "video" to an address, or to the Path of a local file."""

    task: str
    text: str = ""
    media: Mapping[str, str | Path] = field(default_factory=dict)


class Items:
    """Items by position (`items[0]`) or by task (`items["007"]`), held as columns so that a million stay small.

    `content` maps "text", "image", "audio" or "video" to a cell for each task. A local file is an absolute path.
    """

    def __init__(self, tasks: Sequence[str], content: Mapping[str, Sequence[str]]) -> None:
        self.tasks = tasks
        self.content = {kind: cells for kind, cells in content.items() if any(cells)}

    def __len__(self) -> int:
        return len(self.tasks)

    def __iter__(self) -> Iterator[Item]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, task: object) -> bool:
        return task in self._positions

    def __getitem__(self, key: int | str) -> Item:
        at = self.position(key) if isinstance(key, str) else key
        cells = {kind: column[at] for kind, column in self.content.items() if column[at]}
        text = cells.pop("text", "")
        return Item(self.tasks[at], text, {kind: c if _ADDRESS.match(c) else Path(c) for kind, c in cells.items()})

    def __repr__(self) -> str:
        return f"<{len(self):,} items: {', '.join(self.content)}>"

    def position(self, task: str) -> int:
        return self._positions[task]

    def joined(self, more: "Items") -> "Items":
        """These items, then those of `more`, whose tasks must be new."""
        content = {
            kind: [cell for part in (self, more) for cell in part.content.get(kind, [""] * len(part))]
            for kind in CONTENT_NAMES
        }
        return Items([*self.tasks, *more.tasks], content)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(self.tasks, range(len(self)), strict=True))


ItemSource = Items | pd.DataFrame | StrPath


def read_items(source: ItemSource) -> Items:
    """Read a table with a `task` column and content, or a folder of media, whose file names are the tasks."""
    if isinstance(source, Items):
        return source
    if not isinstance(source, pd.DataFrame | str | os.PathLike):
        raise CrowdUIError(f"Items must be a file, a folder or a DataFrame, not {type(source).__name__}.")
    if not isinstance(source, pd.DataFrame) and Path(source).is_dir():
        return _from_folder(Path(source))
    expect = [*TASK_NAMES, *(name for names in CONTENT_NAMES.values() for name in names)]
    table = read_table(source, expect=expect, name="the items")
    if not has_content(table):
        raise CrowdUIError(
            f"{table.name} has nothing to show. Name a column text, image_url, audio_url or video_url. "
            f"Its columns are {listing(table.columns, most=12)}."
        )
    if not len(table):
        raise CrowdUIError(f"{table.name} has no items. Add a row for each, under the header.")
    return items_in(table, source)


def has_content(table: Table) -> bool:
    return any(table.find(*names) for names in CONTENT_NAMES.values())


def items_in(table: Table, source: object) -> Items:
    """The items of a table. Local files are relative to the folder of `source`, if that is a file."""
    task_column = table.require(*TASK_NAMES)
    shown = {kind: table[name] for kind, names in CONTENT_NAMES.items() if (name := table.find(*names))}
    if (blank := np.flatnonzero(table[task_column].equals(""))).size:
        raise CrowdUIError(f"{table.where(blank[0])}: the task is empty. Give every item an id.")
    if (blank := np.flatnonzero(np.all([column.equals("") for column in shown.values()], axis=0))).size:
        task = table[task_column][blank[0]]
        raise CrowdUIError(f"{table.where(blank[0])}: {task!r} has nothing to show. Fill it in, or remove the row.")
    table = _without_repeats(replace(table, columns={"task": table[task_column], **shown}))
    folder = Path(source).parent if isinstance(source, str | os.PathLike) else Path()
    content = {kind: table[kind].tolist() if kind == "text" else _media(table, kind, folder) for kind in shown}
    return Items(table["task"].tolist(), content)


def _without_repeats(table: Table) -> Table:
    _, starts, groups = np.unique(table["task"].codes, return_index=True, return_inverse=True)
    if len(starts) == len(table):
        return table
    first = starts[groups]
    differs = np.flatnonzero(np.any([column.codes != column.codes[first] for column in table.columns.values()], axis=0))
    if differs.size:
        raise CrowdUIError(
            f"{table.where(differs[0])}: the task {table['task'][differs[0]]!r} is also on row "
            f"{table.rows[first[differs[0]]]}, with other content. Give each item an id of its own."
        )
    warn(f"{table.name}: left out {len(table) - len(starts):,} row(s) that repeat an earlier one.")
    return table.take(np.sort(starts))


def _media(table: Table, kind: str, folder: Path) -> list[str]:
    cells, folder = table[kind].tolist(), folder.resolve()
    for at, cell in enumerate(cells):
        if cell and not _ADDRESS.match(cell):
            found = next(filter(os.path.isfile, (folder / cell, folder / cell.replace("\\", "/"))), None)
            if found is None:
                raise CrowdUIError(
                    f"{table.where(at)}: cannot find the {kind} {listing([cell])}. "
                    f"Give an address that starts with https://, or the path of a file from {folder}."
                )
            cells[at] = str(found)
    return cells


def _from_folder(folder: Path) -> Items:
    root = folder.resolve()
    files = {path.relative_to(root).as_posix(): path for path in root.rglob("*") if path.is_file()}
    names = sorted(name for name in files if not re.search(r"(^|/)(\.|__MACOSX/|Thumbs\.db$|desktop\.ini$)", name))
    kinds = {name: SUFFIXES[suffix] for name in names if (suffix := files[name].suffix.lower()) in SUFFIXES}
    if not kinds:
        raise CrowdUIError(f"The folder {folder} holds nothing that a browser shows. Use {', '.join(SUFFIXES)} files.")
    if others := [name for name in names if name not in kinds]:
        warn(f"{folder}: left out {len(others):,} file(s) that a browser cannot show: {listing(others, most=3)}.")
    content = {kind: [""] * len(kinds) for kind in CONTENT_NAMES}
    for at, (name, kind) in enumerate(kinds.items()):
        content[kind][at] = read_text(files[name]).strip() if kind == "text" else str(files[name])
        if not content[kind][at]:
            raise CrowdUIError(f"{files[name]} is empty. Fill it in, or remove it.")
    return Items(list(kinds), content)


def read_text(path: Path) -> str:
    """A text file that a person saved, in whatever encoding and with whatever line ends."""
    with open_bytes(path) as stream:
        try:
            return re.sub(r"\r\n?", "\n", open_text(stream, str(path)).read()).strip("\ufeff\x1a")
        except UnicodeError as error:
            raise CrowdUIError(f"{path} mixes text encodings. Save it again as UTF-8.") from error
