"""Items as a notebook holds them: besides files and frames, lists and dicts of any objects."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import pandas as pd

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import as_path
from crowdui.pages.page import Page
from crowdui.study.items import CONTENT_COLUMNS, SUFFIXES, Item, Items, read_items
from crowdui.tables.arrow import as_pandas, is_frame
from crowdui.tables.cells import cell_text
from crowdui.tables.columns import ITEM_NAMES, column_key
from crowdui.tables.read import read_table
from crowdui.tables.text import read_text
from crowdui.widgets import content
from crowdui.widgets.content import Content

Display = Callable[[Any], Any]
_ADDRESS = re.compile(r"https?://\S+$|data:(image|audio|video)/", re.IGNORECASE)


@dataclass(frozen=True)
class NotebookItems:
    """The study's items, and the user's own object for each. With `in_memory`, the items hold only digests."""

    items: Items
    values: Callable[[int], Any]
    display: Display | None = None
    in_memory: bool = False

    def show(self, item: Item, page: Page | None = None, *, swapped: bool = False) -> Content:
        """An item that cannot be shown says why, so that the others can still be labelled."""
        try:
            if item.task not in self.items or not (self.display or self.in_memory):
                return content.of_item(item, page, swapped=swapped)
            value = self.values(self.items.position(item.task))
            if self.display:
                return content.of_call(self.display, value)
            if isinstance(value, str | PurePath):
                return content.of_item(_from_texts([item.task], [value], strict=False)[0])
            return content.of_object(value)
        except CrowdUIError as error:
            return Content(problem=str(error))
        except Exception as error:  # the user's own function, or a broken picture
            return Content(problem=f"Cannot show {item.task!r}. {type(error).__name__}: {error}")


class _Digests(Sequence[str]):
    """Each value's digest, computed on demand: only answered items need one."""

    def __init__(self, size: int, values: Callable[[int], Any]) -> None:
        self._places, self._values = range(size), values

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self[place] for place in self._places[at]]
        return content.digest(self._values(self._places[at]))


def load_items(source: Any, display: Display | None = None, *, to_show: bool = False) -> NotebookItems:
    """Read a file, a folder, a frame, a dict or Series by task, or any list of items. `to_show` is `read_items`'s."""
    if display is not None and not callable(display):
        raise CrowdUIError(f"display must be a function that takes one item, not {type(display).__name__}.")
    if is_frame(source):
        return _from_frame(as_pandas(source), display, to_show=to_show and display is None)
    if isinstance(source, Items | str | os.PathLike):
        if display is None or isinstance(source, Items) or as_path(source).is_dir():
            items = read_items(source, to_show=to_show)
            return NotebookItems(items, lambda at: _own_content(items[at]), display)
        return _from_frame(read_table(source, expect=ITEM_NAMES).reset_index(drop=True), display, file=source)
    if isinstance(source, Mapping | pd.Series):
        return _from_values([key for key, _ in source.items()], [value for _, value in source.items()], display)
    if not isinstance(source, Iterable) and not hasattr(source, "__getitem__"):
        raise CrowdUIError(
            f"Give items as a file, a folder, a DataFrame, a dict or a list, not {type(source).__name__}."
        )
    return _from_values(None, list(source), display)


def _own_content(item: Item) -> Any:
    """What a display function gets: the file or the text, or with named fields a dict of them."""
    if any(name != kind for name, kind in item.kinds.items()):
        return {name: value for name, _, value in item.fields}
    return next(iter(item.media.values()), item.text)


def _from_frame(frame: pd.DataFrame, display: Display | None, file: Any = None, to_show: bool = False) -> NotebookItems:
    columns = {column_key(str(name)): name for name in frame.columns}
    task = next((columns[key] for key in map(column_key, ITEM_NAMES) if key in columns), None)
    shown = [columns[key] for names in CONTENT_COLUMNS.values() for key in map(column_key, names) if key in columns]
    keys = list(frame.index if task is None else frame[task])
    objects = [name for name in shown if pd.api.types.infer_dtype(frame[name]).startswith(("mixed", "unknown"))]
    if display is None and objects:
        return _from_values(keys, list(frame[objects[0]]), None)
    if display is not None and (objects or not shown):
        # Ids are trusted to name the same rows next time, whatever columns come and go. Positions are not.
        digests = _Digests(len(keys), keys.__getitem__ if task else frame.iloc.__getitem__)
        return NotebookItems(Items(_tasks(keys), {"text": digests}), frame.iloc.__getitem__, display, in_memory=True)
    items = read_items(file if file and task else frame if task else frame.assign(task=_tasks(keys)), to_show=to_show)
    rows = {cell_text(key).strip(): at for at, key in enumerate(keys)} if display else {}
    return NotebookItems(items, lambda at: frame.iloc[rows[items.tasks[at]]], display)


def _from_values(keys: list[Any] | None, values: list[Any], display: Display | None) -> NotebookItems:
    tasks = _tasks(range(len(values)) if keys is None else keys)
    for task, value in zip(tasks, values, strict=True):
        if (value is None or value is pd.NA or isinstance(value, float | str)) and not cell_text(value).strip():
            raise CrowdUIError(f"The item {task!r} is empty. Fill it in, or leave it out.")
    if not all(isinstance(value, str | PurePath) for value in values):
        digests = _Digests(len(values), values.__getitem__)
        return NotebookItems(Items(tasks, {"text": digests}), values.__getitem__, display, in_memory=True)
    items = _from_texts(tasks, values, strict=display is None)
    places = list(map(str, values))
    named = "text" not in items.content or all(isinstance(value, PurePath) for value in values)
    if keys is None and named and len(set(places)) == len(places) and not any(p[:5] == "data:" for p in places):
        items = Items(places, items.content)  # a path or an address is a better id than a position
    return NotebookItems(items, values.__getitem__, display)


def _tasks(keys: Iterable[Any]) -> list[str]:
    tasks = [cell_text(key).strip() for key in keys]
    if not tasks:
        raise CrowdUIError("There are no items. Give at least one.")
    if not all(tasks):
        raise CrowdUIError(f"Item number {tasks.index('') + 1:,} has an empty id. Give every item an id.")
    if len(set(tasks)) < len(tasks):
        raise CrowdUIError(f"Several items have the id {Counter(tasks).most_common(1)[0][0]!r}. Give each its own.")
    return tasks


def _from_texts(tasks: list[str], values: Sequence[str | PurePath], *, strict: bool) -> Items:
    """Tell media from text. If `strict`, and all look like files, one that is missing is a mistake and not a text."""
    texts = [str(value).strip() for value in values]
    kinds = [_kind(text) for text in texts]
    if all(map(_ADDRESS.match, texts)):  # addresses that do not say what they hold
        kinds = [kind or next(filter(None, kinds), "image") for kind in kinds]
    cells = {kind: [""] * len(tasks) for kind in CONTENT_COLUMNS}
    all_files = all(kinds)
    for at, (text, kind) in enumerate(zip(texts, kinds, strict=True)):
        if kind and kind != "text" and _ADDRESS.match(text):
            cells[kind][at] = text
        elif kind and os.path.isfile(file := as_path(text)):  # noqa: PTH113 (Path.is_file raises on a long text)
            cells[kind][at] = read_text(file).strip() if kind == "text" else str(file.absolute())
        elif strict and (isinstance(values[at], PurePath) or all_files):
            why = "Check the path" if kind else "A browser cannot show such a file: open it, or give a display function"
            raise CrowdUIError(f"Cannot show the item {text!r}. {why}.")
        else:
            cells["text"][at] = text
    return Items(tasks, cells)


def _kind(text: str) -> str | None:
    if address := _ADDRESS.match(text):
        if address[1]:
            return address[1].lower()
        text = re.split("[?#]", text)[0]
    return SUFFIXES.get("." + text[-6:].rpartition(".")[2].lower()) if "." in text[-6:] else None
