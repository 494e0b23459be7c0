"""The user's own columns about the items: beside the labels, on an audit's sheet, and as groups."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from crowdui.answers.collected import Collected
from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Source
from crowdui.base.arrays import Ints
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import as_path, is_database, is_path
from crowdui.base.labels import fold
from crowdui.base.text import counted, listing
from crowdui.study.checks import QUESTION
from crowdui.study.items import Items, ItemSource, read_items, without_repeats
from crowdui.tables.arrow import as_pandas, is_frame, parquet_frame
from crowdui.tables.cells import Cells, as_cells, blank, mapped
from crowdui.tables.columns import (
    CONTENT_NAMES,
    ITEM_NAMES,
    WORKER_NAMES,
    also_named,
    column_key,
    find,
    has,
    name_of,
    require,
    row_of,
)
from crowdui.tables.read import read_table
from crowdui.tables.text import read_unpacked

OWN_PREFIX = "item_"  # before a column of the user's whose name a result uses, or may come to
MOST_GROUPS = 1_000
_OURS = ("task", "label", "confidence", "answers", "basis")


@dataclass(frozen=True, eq=False)
class Groups:
    """The tasks by the values of one column. With no column, they are one group."""

    column: str
    names: "pd.Index[Any]"
    codes: Ints  # [task]

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.names))

    def members(self, tasks: Ints) -> list[Ints]:
        """For each group, where its tasks are among these."""
        ends = np.bincount(self.codes[tasks], minlength=len(self.names)).cumsum()
        return np.split(np.argsort(self.codes[tasks], kind="stable"), ends[:-1])


@dataclass(frozen=True, eq=False)
class ItemColumns:
    """All that is known of the items, besides their answers."""

    joined: Sequence[str] = ()  # the columns that `items` added to the labels
    table: pd.DataFrame | None = None  # those columns, indexed by task
    of_study: Items | None = None
    sources: Sequence[Source] = ()  # of the answers, which may have a column to group by
    task_column: str | None = None
    encoding: str | None = None
    unlabelled: Sequence[str] = ()  # the tasks of `items` that got no label

    def content(self, tasks: "pd.Index[str]") -> pd.DataFrame:
        """What an auditor needs to see of these tasks."""
        parts = [] if self.table is None else [self.table.reindex(tasks)]
        if items := self.of_study:
            rows = [items.position(task) if task in items else None for task in tasks.tolist()]
            shown = {kind: ["" if at is None else cells[at] for at in rows] for kind, cells in items.content.items()}
            parts.append(pd.DataFrame(shown, tasks).drop(columns=list(self.joined), errors="ignore"))
        return pd.concat(parts, axis=1).reset_index(drop=True) if parts else pd.DataFrame()

    def groups(self, labels: pd.DataFrame, tasks: "pd.Index[str]", by: str | None) -> Groups:
        """By a column of the labels, or failing that of the answers."""
        if by is None:
            return Groups("", pd.Index([""]), np.zeros(len(tasks), np.int64))
        if not isinstance(by, str) or by in ("label", "share", "low", "high"):
            raise CrowdUIError("`by` takes the name of one column of the items, but not label, share, low or high.")
        own = [name for name in labels.columns if column_key(str(name)) == column_key(by)]
        values = labels[by if by in own else own[0]] if own else self._of_answers(by, tasks)
        codes, texts = as_cells(values).str.strip().factorize()
        if len(texts) > MOST_GROUPS:
            raise CrowdUIError(f"{by!r} has {len(texts):,} values, and `by` takes up to {MOST_GROUPS:,}. Merge some.")
        first = np.unique(codes, return_index=True)[1]
        names = pd.Index(values.iloc[first] if values.dtype.kind in "biufM" else texts)
        order = names.argsort()
        return Groups(by, names[order], np.argsort(order)[codes])

    def _of_answers(self, by: str, tasks: "pd.Index[str]") -> "pd.Series[str]":
        if not (parts := list(self._pairs(by))):
            there = f"Its columns are {listing(self.joined)}" if self.joined else "Give the table that has it"
            raise CrowdUIError(f"`by` names {by!r}, which is not a column of the answers or of `items`. {there}.")
        pairs = pd.concat(parts).drop_duplicates()
        pairs = pairs[~blank(pairs["group"])]
        for task in pairs["task"][pairs["task"].duplicated()]:
            raise CrowdUIError(
                f"The answers give {task!r} more than one {by!r}. `by` takes a column that describes the item."
            )
        return pairs.set_index("task")["group"].reindex(tasks, fill_value="")

    def _pairs(self, by: str) -> Iterator[pd.DataFrame]:
        names = [self.task_column] if self.task_column else ITEM_NAMES
        for source in self.sources:
            with warnings.catch_warnings(action="ignore"):  # reading the answers gave them already
                table = read_table(source, expect=[by, *names], encoding=self.encoding)
            if (task := find(table, *names)) and (group := find(table, by)):
                yield pd.DataFrame({"task": table[task], "group": table[group]})


def item_columns(items: ItemSource | None, inputs: Collected, tasks: "pd.Index[str]") -> ItemColumns:
    """Read the items of these tasks, and note where else to look."""
    options = inputs.options
    table, unlabelled = (None, ()) if items is None else _read(items, tasks, options)
    if table is not None and inputs.questions:
        table = table.rename(columns={QUESTION: OWN_PREFIX + QUESTION})
    return ItemColumns(
        joined=() if table is None else tuple(table.columns),
        table=table,
        of_study=inputs.study.items if inputs.study else None,
        sources=[one for one in inputs.sources if _may_have_more(one)],
        task_column=options.task_column,
        encoding=options.encoding,
        unlabelled=unlabelled,
    )


def rows_of(ids: Cells, tasks: "pd.Index[str]") -> Ints:
    """Each id's place among the tasks, or -1. A spreadsheet may have made 007 into 7 or 7.0."""
    rows = tasks.get_indexer(pd.Index(ids))
    if (rows < 0).any():
        bare = tasks.str.lstrip("0")
        alone = np.flatnonzero(np.asarray(bare.str.fullmatch(r"\d*"), bool) & ~bare.duplicated(keep=False))
        typed = mapped(ids[rows < 0], lambda text: fold(text).lstrip("0") if text else "?")
        rows[rows < 0] = np.append(alone, -1)[bare[alone].get_indexer(pd.Index(typed))]
    return rows


def _may_have_more(source: Source) -> bool:
    """A result keeps its sources, so a frame that can have nothing more to say is let go."""
    return source.shape[1] > 3 if isinstance(source, pd.DataFrame) else not is_database(source)


def _read(source: ItemSource, tasks: "pd.Index[str]", options: ReadOptions) -> tuple[pd.DataFrame, list[str]]:
    """The items' other columns for each task, and the other items' ids. Frames and Parquet files keep their types."""
    task_column, encoding = options.task_column, options.encoding
    if isinstance(source, Items) or (is_path(source) and as_path(source).is_dir()):
        items = read_items(source, encoding)
        source = pd.DataFrame({"task": items.tasks, **items.content})
    if not (is_path(source) or is_frame(source)):
        raise CrowdUIError(f"Give the `items` as a file, a folder or a DataFrame, not {type(source).__name__}.")
    names = [*filter(None, [task_column]), *ITEM_NAMES]
    table = read_table(source, expect=names, name="the items", encoding=encoding)
    key = require(table, *names, *CONTENT_NAMES)
    for at in np.flatnonzero(blank(table[key])):
        raise CrowdUIError(f"{row_of(table, at)}: the task is empty. Give every item an id.")
    table = without_repeats(_without_answers(table, key, options), key)
    rows = pd.Index(table[key]).get_indexer(tasks)
    _check_match(table, key, tasks, rows)
    columns = _typed(source, table).drop(columns=key).reset_index(drop=True)
    if (rows < 0).any():
        whole = columns.select_dtypes(include=["integer", "bool"])  # which a gap would turn into other types
        columns = columns.assign(**{name: whole[name].convert_dtypes() for name in whole.columns})
    columns = columns.reindex(pd.Index(rows)).set_axis(tasks)
    columns.attrs = {}
    columns = columns.rename(columns={name: _free(name, list(table.columns)) for name in columns.columns})
    return columns, table[key][~table[key].isin(tasks)].tolist()


def _without_answers(table: pd.DataFrame, key: str, options: ReadOptions) -> pd.DataFrame:
    """Of a table with a row for each answer, what describes the items: the columns that never differ within one."""
    worker = also_named(table, options.worker_column) or has(table, *WORKER_NAMES)
    if not worker or not table[key].duplicated().any():
        return table
    own = [name for name in table.columns if table[name].groupby(table[key]).nunique().max() == 1]
    return table if worker in own else table[own].drop_duplicates(key)


def _typed(source: Any, table: pd.DataFrame) -> pd.DataFrame:
    """The table's rows and columns, with the values that the source has, where it has more than text."""
    if is_path(source):
        if not (data := read_unpacked(source)).startswith(b"PAR1\x15"):
            return table
        source = parquet_frame(data, str(source))
    frame = as_pandas(source)
    kept = [name for name in table.columns if name in frame.columns and frame.columns.is_unique]
    return table.assign(**{name: frame[name].iloc[table.index - 1].set_axis(table.index) for name in kept})


def _check_match(table: pd.DataFrame, key: str, tasks: "pd.Index[str]", rows: Ints) -> None:
    if (rows < 0).all():
        raise CrowdUIError(
            f"No labelled task ({listing(tasks[:3])}) is in the column {key!r} of {name_of(table)} "
            f"({listing(table[key][:3])}). Name the column with the ids task, and spell them alike."
        )
    if len(lacking := tasks[rows < 0]):
        warn(f"{name_of(table)} lacks {counted(len(lacking), 'labelled task')}: {listing(lacking, most=3)}.")
    if unlabelled := len(table) - int((rows >= 0).sum()):
        warn(f"{name_of(table)}: {counted(unlabelled, 'item')} got no label, and the labels and shares leave them out.")


def _free(name: str, taken: Sequence[str]) -> str:
    """A name for the user's column that cannot be taken for one of the result's."""
    if name.casefold() not in _OURS and not name.startswith("p_"):
        return name
    name = OWN_PREFIX + name
    while name in taken:
        name = OWN_PREFIX + name
    return name
