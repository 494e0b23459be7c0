"""The items to label: from a table, a frame or a folder of media."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath, as_path, is_path
from crowdui.base.text import listing
from crowdui.tables.arrow import Frame, is_frame
from crowdui.tables.cells import blank
from crowdui.tables.columns import ITEM_NAMES, also_named, find, has, name_of, row_of, with_columns, with_joined
from crowdui.tables.read import read_table
from crowdui.tables.text import read_text

CONTENT_COLUMNS = {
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
            for kind in CONTENT_COLUMNS
        }
        return Items([*self.tasks, *more.tasks], content)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(self.tasks, range(len(self)), strict=True))


ItemSource = Items | Frame | StrPath


def read_items(source: ItemSource, encoding: str | None = None, task_column: str | None = None) -> Items:
    """Read a table with a `task` column and content, or a folder of media, whose file names are the tasks."""
    if isinstance(source, Items):
        return source
    if not (is_frame(source) or is_path(source)):
        raise CrowdUIError(f"Items must be a file, a folder or a DataFrame, not {type(source).__name__}.")
    if is_path(source) and as_path(source).is_dir():
        return _from_folder(as_path(source), encoding)
    expect = [
        *filter(None, [task_column]),
        *ITEM_NAMES,
        *(name for names in CONTENT_COLUMNS.values() for name in names),
    ]
    table = with_joined(read_table(source, expect=expect, name="the items", encoding=encoding), task_column)
    if not has_content(table):
        raise CrowdUIError(
            f"{name_of(table)} has nothing to show. Name a column text, image_url, audio_url or video_url. "
            f"Its columns are {listing(table.columns, most=12)}."
        )
    if not len(table):
        raise CrowdUIError(f"{name_of(table)} has no items. Add a row for each, under the header.")
    task = task_header(table, ITEM_NAMES, task_column)
    if task_column and not also_named(table, task_column):
        warn(f"{name_of(table)} has no column {task_column!r}, so {task!r} names its items.")
    return items_in(table, source, task)


def task_header(table: pd.DataFrame, usual: Sequence[str], task_column: str | None) -> str:
    """The column that names the items: `task_column` if the table has it, or else one with a usual name."""
    if found := also_named(table, task_column) or find(table, *usual):
        return found
    raise CrowdUIError(
        f"{name_of(table)} has no column {task_column or 'task'!r}. Its columns are {listing(table.columns, most=12)}. "
        "Name the one with the items' ids as `task_column`, and check that the file starts with a header row."
    )


def has_content(table: pd.DataFrame) -> bool:
    return any(has(table, *names) for names in CONTENT_COLUMNS.values())


def items_in(table: pd.DataFrame, source: object, task: str) -> Items:
    """The items of a table. Local files are relative to the folder of `source`, if that is a file."""
    tasks = table[task]
    shown = {kind: table[name] for kind, names in CONTENT_COLUMNS.items() if (name := find(table, *names))}
    for at in np.flatnonzero(blank(tasks)):
        raise CrowdUIError(f"{row_of(table, at)}: the task is empty. Give every item an id.")
    for at in np.flatnonzero(np.all([blank(cells) for cells in shown.values()], axis=0)):
        raise CrowdUIError(
            f"{row_of(table, at)}: {tasks.iloc[at]!r} has nothing to show. Fill it in, or remove the row."
        )
    table = without_repeats(with_columns(table, {"task": tasks, **shown}))
    folder = as_path(source).parent if is_path(source) else Path()
    content = {kind: table[kind].tolist() if kind == "text" else _media(table, kind, folder) for kind in shown}
    return Items(table["task"].tolist(), content)


def without_repeats(table: pd.DataFrame, key: str = "task") -> pd.DataFrame:
    if not table[key].duplicated().any():
        return table
    distinct = table.drop_duplicates()
    for at in np.flatnonzero(distinct[key].duplicated()):
        task = distinct[key].iloc[at]
        raise CrowdUIError(
            f"{row_of(distinct, at)}: the task {task!r} is also on row {(distinct[key] == task).idxmax()}, with "
            "other content. Give each item an id of its own."
        )
    warn(f"{name_of(table)}: left out {len(table) - len(distinct):,} row(s) that repeat an earlier one.")
    return distinct


def _media(table: pd.DataFrame, kind: str, folder: Path) -> list[str]:
    cells, folder = table[kind].tolist(), folder.resolve()
    for at, cell in enumerate(cells):
        if cell and not _ADDRESS.match(cell):
            found = next(filter(os.path.isfile, (folder / as_path(cell), folder / cell.replace("\\", "/"))), None)
            if found is None:
                raise CrowdUIError(
                    f"{row_of(table, at)}: cannot find the {kind} {listing([cell])}. "
                    f"Give an address that starts with https://, or the path of a file from {folder}."
                )
            cells[at] = str(found)
    return cells


def _from_folder(folder: Path, encoding: str | None) -> Items:
    root = folder.resolve()
    files = {path.relative_to(root).as_posix(): path for path in root.rglob("*") if path.is_file()}
    names = sorted(name for name in files if not re.search(r"(^|/)(\.|__MACOSX/|Thumbs\.db$|desktop\.ini$)", name))
    kinds = {name: SUFFIXES[suffix] for name in names if (suffix := files[name].suffix.lower()) in SUFFIXES}
    if not kinds:
        raise CrowdUIError(f"The folder {folder} holds nothing that a browser shows. Use {', '.join(SUFFIXES)} files.")
    if others := [name for name in names if name not in kinds]:
        warn(f"{folder}: left out {len(others):,} file(s) that a browser cannot show: {listing(others, most=3)}.")
    content = {kind: [""] * len(kinds) for kind in CONTENT_COLUMNS}
    for at, (name, kind) in enumerate(kinds.items()):
        content[kind][at] = read_text(files[name], encoding).strip() if kind == "text" else str(files[name])
        if not content[kind][at]:
            raise CrowdUIError(f"{files[name]} is empty. Fill it in, or remove it.")
    return Items(list(kinds), content)
