"""Find what names a table's tasks and workers, and name those that have no ids."""

import re
from collections.abc import Collection, Iterable
from itertools import chain

import numpy as np
import pandas as pd

from crowdui.answers.evidence import JSON, repeats
from crowdui.answers.options import ReadOptions
from crowdui.base.errors import warn
from crowdui.base.text import counted
from crowdui.tables.cells import Cells, as_cells, blank, cells_of, numbers, tally
from crowdui.tables.columns import (
    CONTENT_NAMES,
    TASK_NAMES,
    WORKER_NAMES,
    chosen,
    column_key,
    find,
    has,
    name_of,
    words,
)
from crowdui.tables.read import FIRST_ROW

ROW_NUMBERS = ("column 1", "Unnamed: 0")  # what a copy saved by pandas or R starts with
_ABOUT_THE_ROW = (
    *("id", "index", "status", "time", "timestamp", "date", "created_at", "updated_at", "duration"),
    *CONTENT_NAMES,
)


def task_column(table: pd.DataFrame, options: ReadOptions) -> str | None:
    if options.task_column:
        return chosen(table, options.task_column)
    found = _usual(table, TASK_NAMES, options)
    is_whole_item = found and JSON.match(table[found].iloc[0]) and not repeats(table[found])  # and so no name for it
    return None if is_whole_item else found


def worker_column(table: pd.DataFrame, options: ReadOptions) -> str | None:
    """Of `user_id` and `user_name`, it is the one that names more rows: a guest may have a name but no number."""
    if options.worker_column:
        return chosen(table, options.worker_column)
    if (found := _usual(table, WORKER_NAMES, options)) is None:
        return None
    stem = re.sub("(id|name)$", "", column_key(found))
    alike = [found, *(name for end in ("id", "name") if (name := has(table, stem + end)) and name != found)]
    return alike[np.argmin([blank(table[name]).sum() for name in alike])] if len(alike) > 1 else found


def _usual(table: pd.DataFrame, names: Iterable[str], options: ReadOptions) -> str | None:
    """A column with one of the usual names, unless the user has given it another part."""
    taken = {column_key(name) for name in (options.task_column, options.worker_column, options.label_column) if name}
    return find(table, *(name for name in names if column_key(name) not in taken))


def other_columns(table: pd.DataFrame, taken: Collection[str | None] = ()) -> list[str]:
    """The columns that may hold answers, going by their names."""
    joined = (part for name in taken if name for part in name.split(","))
    skipped = set(map(column_key, (*_ABOUT_THE_ROW, *ROW_NUMBERS, *joined)))
    return [
        name
        for name in table.columns
        if name not in taken and column_key(re.sub(r" \(\d+\)$", "", name)) not in skipped
    ]


def is_unique(cells: Cells) -> bool:
    return len(tally(cells)) == len(cells)


def key_column(table: pd.DataFrame, answer_like: Collection[str]) -> str | None:
    """What names the rows, failing a usual name: the first column unless it holds answers, else another of ids."""
    first = table.columns[0]
    values = numbers(table[first])
    counts_up = len(table) > 2 and bool((np.diff(values) > 0).all())
    is_serial = counts_up or (len(table) >= 30 and is_unique(table[first]) and bool((values % 1 == 0).all()))
    is_named = first not in other_columns(table) or words(first)[-1:] == ["id"]
    is_key = is_named or is_serial or (first not in answer_like and blank(table[first]).mean() < 0.5)
    if is_key and first not in ROW_NUMBERS and is_unique(table[first]):
        return first
    ids = (name for name in table.columns if words(name)[-1:] == ["id"] and is_unique(table[name]))
    texts = (name for name in table.columns if name not in answer_like and np.isnan(numbers(table[name])).all())
    if is_key and (is_named or not repeats(table[first])):
        return next(ids, first)
    return next(chain(ids, (name for name in texts if is_unique(table[name]))), first if is_key else None)


def row_ids(table: pd.DataFrame, key: str | None, what: str, options: ReadOptions) -> Cells:
    """The column `key`, or with none a frame's index, or else each row's position from 0."""
    if key is not None:
        return table[key]
    positions = table.index.to_numpy() - table.attrs[FIRST_ROW]
    if options.row_names is not None and options.row_names.is_unique:
        return as_cells(options.row_names.take(positions).to_series()).set_axis(table.index).rename("the index")
    start = f"{options.file_name}-" if options.file_name else ""
    gaps = f", counting {counted(empty, 'empty row')}" if (empty := int(positions[-1]) + 1 - len(table)) else ""
    warn(f"{name_of(table)} has no column of ids, so its rows are the {what}s {start}0, {start}1, and so on{gaps}.")
    return cells_of((f"{start}{at}" for at in positions.tolist()), table.index).rename("the row's position")


def unknown_workers(tasks: Cells, options: ReadOptions) -> Cells:
    """A worker of its own for each answer, where a table does not say who gave which."""
    start = "-".join(filter(None, ("anonymous", options.file_name)))
    tasks = tasks.reset_index(drop=True)
    names: Cells = f"{start}-" + tasks + "-" + (tasks.groupby(tasks, sort=False).cumcount() + 1).astype(str)
    return names.rename("not given")
