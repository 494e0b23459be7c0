"""The items to label: from a table, a frame or a folder of media."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import pandas as pd

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath, as_path, is_path
from crowdui.base.labels import fold
from crowdui.base.text import listing
from crowdui.tables.arrow import Frame, is_frame
from crowdui.tables.cells import blank, numbers
from crowdui.tables.columns import (
    ITEM_NAMES,
    KNOWN_TRUTH_NAMES,
    also_named,
    column_key,
    find,
    has,
    name_of,
    require,
    row_of,
    with_columns,
    with_joined,
)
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
MEDIA_KINDS = ("image", "video", "audio")
FIELD_KINDS = ("text", "markdown", "code", *MEDIA_KINDS)
MAX_FIELDS = 20
_USUAL = MappingProxyType({kind: kind for kind in (*MEDIA_KINDS, "text")})  # with no named fields, in the page's order
_SYSTEM = re.compile("system|model", re.IGNORECASE)
_NOT_CONTENT = (*(name for name in ITEM_NAMES if name != "question"), "label", *KNOWN_TRUTH_NAMES)
_ADDRESS = re.compile(r"https?://[^/\s]|data:(image|audio|video)/", re.IGNORECASE)


class Field(NamedTuple):
    """One part of an item. The value of a picture, a sound or a film is an address, or the Path of a local file."""

    name: str
    kind: str
    value: str | Path


@dataclass(frozen=True)
class Item:
    """One thing to label. `text` is its field of that name, and `texts` and `media` have the others by name.

    Unless a study names its fields, they are called "text", "image", "audio" and "video".
    """

    task: str
    text: str = ""
    media: Mapping[str, str | Path] = field(default_factory=dict)
    texts: Mapping[str, str] = field(default_factory=dict)
    kinds: Mapping[str, str] = field(default_factory=lambda: _USUAL, compare=False, repr=False)

    @property
    def fields(self) -> list[Field]:
        """Those that are not empty, in the order of the page."""
        values = {"text": self.text, **self.texts, **self.media}
        return [Field(name, kind, values[name]) for name, kind in self.kinds.items() if values.get(name)]


class Items:
    """Items by position (`items[0]`) or by task (`items["007"]`), held as columns so that a million stay small.

    `content` maps each field's name to a cell for each task, in which a local file is an absolute path. `named` is the
    study's `{field: kind}`, if it gives one. `systems` has any columns that name who made each side of a pair.
    """

    def __init__(
        self,
        tasks: Sequence[str],
        content: Mapping[str, Sequence[str]],
        named: Mapping[str, str] | None = None,
        systems: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.tasks, self.named, self.systems = tasks, named, systems or {}
        self.content = {name: cells for name, cells in content.items() if named or any(cells)}
        self.kinds = {name: kind for name, kind in (named or _USUAL).items() if name in self.content}

    def __len__(self) -> int:
        return len(self.tasks)

    def __iter__(self) -> Iterator[Item]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, task: object) -> bool:
        return task in self._positions

    def __getitem__(self, key: int | str) -> Item:
        at = self.position(key) if isinstance(key, str) else key
        cells = {name: column[at] for name, column in self.content.items() if column[at]}
        media = {n: c if _ADDRESS.match(c) else Path(c) for n, c in cells.items() if self.kinds[n] in MEDIA_KINDS}
        texts = {name: cell for name, cell in cells.items() if name not in media}
        return Item(self.tasks[at], texts.pop("text", ""), media, texts, self.kinds)

    def __repr__(self) -> str:
        return f"<{len(self):,} items: {', '.join(self.content)}>"

    def position(self, task: str) -> int:
        return self._positions[task]

    def only(self, tasks: Iterable[str]) -> "Items":
        places = list(map(self.position, tasks))
        content, systems = ({n: [c[at] for at in places] for n, c in of.items()} for of in (self.content, self.systems))
        return Items([self.tasks[at] for at in places], content, self.named, systems)

    def joined(self, more: "Items") -> "Items":
        """These items, then those of `more`, whose tasks must be new."""

        def both(first: Mapping[str, Sequence[str]], then: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
            return {n: [*first.get(n, [""] * len(self)), *then.get(n, [""] * len(more))] for n in {**first, **then}}

        tasks = [*self.tasks, *more.tasks]
        return Items(tasks, both(self.content, more.content), self.named, both(self.systems, more.systems))

    def columns(self) -> dict[str, Sequence[str]]:
        """The content and the systems, under the headers that an items file gives them."""
        content = {name if self.named else CONTENT_COLUMNS[name][0]: cells for name, cells in self.content.items()}
        return {**content, **self.systems}

    @cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(self.tasks, range(len(self)), strict=True))


ItemSource = Items | Frame | StrPath


def read_items(
    source: ItemSource,
    encoding: str | None = None,
    task_column: str | None = None,
    fields: Mapping[str, str] | None = None,
    *,
    to_show: bool = False,
) -> Items:
    """Read a table with a `task` column and content, or a folder of media, whose file names are the tasks.

    `fields` names the columns to show, with their kinds. Without it, items that are `to_show` draw a warning if they
    have other columns of text.
    """
    if isinstance(source, Items):
        return source
    if not (is_frame(source) or is_path(source)):
        raise CrowdUIError(f"Items must be a file, a folder or a DataFrame, not {type(source).__name__}.")
    fields = None if fields is None else _checked_fields(fields)
    if is_path(source) and as_path(source).is_dir():
        if fields:
            raise CrowdUIError(f"fields names columns, and {source} is a folder. List the files in a table instead.")
        return _from_folder(as_path(source), encoding)
    shown = fields or [name for names in CONTENT_COLUMNS.values() for name in names]
    expect = [*filter(None, [task_column]), *ITEM_NAMES, *shown]
    table = with_joined(read_table(source, expect=expect, name="the items", encoding=encoding), task_column)
    if not fields and not has_content(table):
        raise CrowdUIError(
            f"{name_of(table)} has nothing to show. Name a column text, image_url, audio_url or video_url, or name "
            "the columns to show with `fields` (in a study file, under [fields]). "
            f"Its columns are {listing(table.columns, most=12)}."
        )
    if not len(table):
        raise CrowdUIError(f"{name_of(table)} has no items. Add a row for each, under the header.")
    # A field called `question` is content, unless nothing else names the items.
    others = table.drop(columns=[require(table, name) for name in fields or ()])
    task = task_header(others if has(others, *ITEM_NAMES) and not task_column else table, ITEM_NAMES, task_column)
    if task_column and not also_named(table, task_column):
        warn(f"{name_of(table)} has no column {task_column!r}, so {task!r} names its items.")
    if to_show and not fields:
        _warn_of_unshown(table, task)
    return items_in(table, source, task, fields)


def _checked_fields(fields: object) -> dict[str, str]:
    if not isinstance(fields, Mapping) or not 1 <= len(fields) <= MAX_FIELDS:
        raise CrowdUIError(f'fields must list from 1 to {MAX_FIELDS} columns, each with its kind: prompt = "markdown".')
    for name, kind in fields.items():
        if not isinstance(kind, str) or fold(kind) not in FIELD_KINDS:
            raise CrowdUIError(f"fields: {name} cannot be {kind!r}. Use one of {', '.join(FIELD_KINDS)}.")
        if column_key(str(name)) == "task":
            raise CrowdUIError("fields: crowdui's tables keep the name task for the items' ids. Rename that column.")
    return {str(name): fold(kind) for name, kind in fields.items()}


def _warn_of_unshown(table: pd.DataFrame, task: str) -> None:
    """Numbers, ids, labels and the columns that `next` writes are not meant for workers."""
    usual = [task, *task.split(","), *(name for names in CONTENT_COLUMNS.values() for name in names), *_NOT_CONTENT]
    keys = set(map(column_key, usual))
    sample = {name: table[name].iloc[:1000] for name in table.columns.tolist() if column_key(name) not in keys}
    if unshown := [name for name, cells in sample.items() if (np.isnan(numbers(cells)) & ~blank(cells)).any()]:
        warn(
            f"{name_of(table)}: workers will not see {listing(unshown, most=6)}. To choose what they see, name the "
            "columns with `fields` (in a study file, under [fields])."
        )


def task_header(table: pd.DataFrame, usual: Sequence[str], task_column: str | None) -> str:
    """The column that names the items: `task_column` if the table has it, or else one with a usual name."""
    if found := also_named(table, task_column) or find(table, *usual):
        return found
    raise CrowdUIError(
        f"{name_of(table)} has no column {task_column or 'task'!r}. Its columns are {listing(table.columns, most=12)}. "
        "Name the one with the items' ids as `task_column`, and check that the file starts with a header row."
    )


def has_content(table: pd.DataFrame, fields: Mapping[str, str] | None = None) -> bool:
    return any(has(table, name) for name in fields or (name for names in CONTENT_COLUMNS.values() for name in names))


def items_in(
    table: pd.DataFrame, source: object, task: str, fields: Mapping[str, str] | None = None, *, quiet: bool = False
) -> Items:
    """The items of a table. Local files are relative to the folder of `source`, if that is a file."""
    tasks = table[task]
    if fields:
        shown = {name: table[require(table, name)] for name in fields}
    else:
        shown = {kind: table[name] for kind, names in CONTENT_COLUMNS.items() if (name := find(table, *names))}
    for at in np.flatnonzero(blank(tasks)):
        raise CrowdUIError(f"{row_of(table, at)}: the task is empty. Give every item an id.")
    for at in np.flatnonzero(np.all([blank(cells) for cells in shown.values()], axis=0)):
        raise CrowdUIError(
            f"{row_of(table, at)}: {tasks.iloc[at]!r} has nothing to show. Fill it in, or remove the row."
        )
    systems = {name: table[name] for name in table.columns.tolist() if fields and _SYSTEM.search(name)}
    table = without_repeats(with_columns(table, {**systems, **shown, "task": tasks}), quiet=quiet)
    folder, kinds = as_path(source).parent if is_path(source) else Path(), fields or _USUAL
    content = {
        name: _media(table, name, kinds[name], folder) if kinds[name] in MEDIA_KINDS else table[name].tolist()
        for name in shown
    }
    return Items(table["task"].tolist(), content, fields, {name: table[name].tolist() for name in systems})


def without_repeats(table: pd.DataFrame, key: str = "task", *, quiet: bool = False) -> pd.DataFrame:
    if not table[key].duplicated().any():
        return table
    distinct = table.drop_duplicates()
    for at in np.flatnonzero(distinct[key].duplicated()):
        task = distinct[key].iloc[at]
        raise CrowdUIError(
            f"{row_of(distinct, at)}: the task {task!r} is also on row {(distinct[key] == task).idxmax()}, with "
            "other content. Give each item an id of its own."
        )
    if not quiet:
        warn(f"{name_of(table)}: left out {len(table) - len(distinct):,} row(s) that repeat an earlier one.")
    return distinct


def _media(table: pd.DataFrame, name: str, kind: str, folder: Path) -> list[str]:
    cells, folder = table[name].tolist(), folder.resolve()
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
