"""Read known labels: gold, practice items and the truth."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath, is_path
from crowdui.base.labels import label_matcher
from crowdui.base.text import listing
from crowdui.study.items import Items, has_content, items_in, task_header
from crowdui.tables.arrow import Frame, is_frame
from crowdui.tables.cells import Cells, cell_list, mapped, only_item, tally
from crowdui.tables.columns import (
    CONTENT_NAMES,
    ITEM_NAMES,
    KNOWN_TRUTH_NAMES,
    TRUTH_NAMES,
    WORKER_NAMES,
    also_named,
    find,
    has,
    name_of,
    row_of,
    with_joined,
)
from crowdui.tables.markers import missing_markers
from crowdui.tables.read import read_table

LabelSource: TypeAlias = "StrPath | Frame | pd.Series[Any] | Mapping[Any, Any]"
_TASK_NAMES = (*ITEM_NAMES, *CONTENT_NAMES)  # answers may name an item by its content, so known labels may too


def read_labels(
    source: LabelSource,
    labels: Sequence[str] | None = None,
    *,
    name: str = "the gold",
    encoding: str | None = None,
    task_column: str | None = None,
    label_column: str | None = None,
) -> dict[str, str]:
    """`{task: label}` from a `task,label` file or frame, a Series or a mapping.

    With `labels`, each is matched to one of them despite case and spaces. `name` is what messages call a frame.
    `task_column` and `label_column` count if the table has them, since the same options serve the answers.
    """
    table = label_table(source, name, encoding, task_column, label_column)
    return labels_in(table, labels, task_column, label_column)


def read_known_items(
    source: "LabelSource | None",
    items: Items,
    labels: Sequence[str],
    what: str,
    encoding: str | None,
    task_column: str | None = None,
    label_column: str | None = None,
) -> tuple[Items, dict[str, str]]:
    """The labels of gold or practice items, and `items` with any whose content only that table gives."""
    if source is None:
        return items, {}
    table = label_table(source, f"the {what}", encoding, task_column, label_column)
    known = labels_in(table, labels, task_column, label_column)
    items, names = with_known(
        items, table, task_header(table, _TASK_NAMES, task_column), known, what, source, task_column
    )
    return items, {names.get(task, task): label for task, label in known.items()}


def with_known(
    items: Items,
    table: pd.DataFrame,
    ids: str,
    known: Collection[str],
    what: str,
    source: object,
    task_column: str | None,
) -> tuple[Items, dict[str, str]]:
    """`items` with the `known` tasks whose content only `table` gives, and the whole names of any that it shortens."""
    tasks = table[ids].tolist()
    new = np.array([task in known and task not in items for task in tasks], bool)
    if not new.any():
        return items, {}
    if has_content(table, items.named) and (also_named(table, task_column) or has(table, *ITEM_NAMES)):
        return items.joined(items_in(table[new], source, ids, items.named, quiet=True)), {}
    whole = _whole_names(items)
    for at in new.nonzero()[0].tolist():
        if tasks[at] not in whole or whole[tasks[at]] in known:
            raise CrowdUIError(
                f"{row_of(table, at)}: the {what} task {tasks[at]!r} is not among the items "
                f"({listing(items.tasks, most=3)}). Correct it, add it to the items, or give its content here."
            )
    short = tasks[int(new.argmax())]
    warn(f"{name_of(table)}: took {short!r} for {whole[short]!r}, and so on. Results name each item in full.")
    return items, {task: whole[task] for task in known if task not in items}


def _whole_names(items: Items) -> dict[str, str]:
    """Each file's task by its name without the folder, the extension or both, where only one file has that name."""
    found: dict[str, set[str]] = {}
    for task in items.tasks:
        stem, suffix = os.path.splitext(task)  # noqa: PTH122 (a task is text, and need not be a path)
        if suffix[1:2].isalpha():
            for short in (stem, stem.rpartition("/")[2], task.rpartition("/")[2]):
                found.setdefault(short, set()).add(task)
    return {short: tasks.pop() for short, tasks in found.items() if len(tasks) == 1}


def label_table(source: LabelSource, name: str, encoding: str | None, *columns: str | None) -> pd.DataFrame:
    if isinstance(source, Mapping | pd.Series):
        source = pd.DataFrame(list(source.items()), columns=["task", "label"], dtype=object)
    if not (is_frame(source) or is_path(source)):
        raise CrowdUIError(f"Give {name} as a file, a DataFrame or {{task: label}}, not {type(source).__name__}.")
    table = read_table(source, expect=[*filter(None, columns), *ITEM_NAMES, *TRUTH_NAMES], name=name, encoding=encoding)
    return with_joined(table, columns[0] if columns else None)


def _label_header(table: pd.DataFrame, label_column: str | None) -> str:
    """`label_column` may be meant for the answers alone, so it gives way in a table that has the truth beside them."""
    named = also_named(table, label_column)
    if named and not has(table, *KNOWN_TRUTH_NAMES, *WORKER_NAMES):
        return named
    if found := find(table, *TRUTH_NAMES) or named:
        return found
    raise CrowdUIError(
        f"{name_of(table)} has no column {label_column or 'label'!r}. Its columns are "
        f"{listing(table.columns, most=12)}. Name the one with the labels as `label_column`, and check that the file "
        "starts with a header row."
    )


def tasks_in(table: pd.DataFrame, task_column: str | None = None) -> Cells:
    return table[task_header(table, _TASK_NAMES, task_column)]


def typed_labels(table: pd.DataFrame, header: str, labels: Sequence[str] | None) -> Cells:
    """A column of labels with lists of one unpacked, and empty where a marker such as NA is none of the `labels`."""
    match = label_matcher(labels or ())
    typed = mapped(table[header], lambda text: text if match(text) else only_item(text))
    texts = tally(typed)
    if missing := sorted(text for text in missing_markers(texts) if match(text) is None):
        count = sum(texts[text] for text in missing)
        warn(f"{name_of(table)}: left out {count:,} marked as missing by {listing(missing)}.")
    return typed.mask(typed.isin(missing), "")


def labels_in(
    table: pd.DataFrame, labels: Sequence[str] | None, task_column: str | None = None, label_column: str | None = None
) -> dict[str, str]:
    tasks, typed = tasks_in(table, task_column), typed_labels(table, _label_header(table, label_column), labels)
    texts = tally(typed)
    match = label_matcher(texts if labels is None else labels)
    meanings = {text: match(text) for text in texts}
    known: dict[str, str] = {}
    for at, (item, text) in enumerate(zip(tasks.tolist(), typed.tolist(), strict=True)):
        if not text:  # people label a few rows of the items file, and leave the rest empty
            continue
        if not item:
            raise CrowdUIError(f"{row_of(table, at)}: the task is empty. Fill it in, or remove the row.")
        if labels is None and (cell_list(text) or re.search(r"\S\|\S", text)):
            raise CrowdUIError(f"{row_of(table, at)}: {listing([text])} is several labels in one. Keep one.")
        if (label := meanings[text]) is None:
            raise CrowdUIError(f"{row_of(table, at)}: {text!r} is not a label. Use one of {listing(labels or ())}.")
        if (earlier := known.setdefault(item, label)) != label:
            raise CrowdUIError(f"{row_of(table, at)}: {item!r} is {label!r} here and {earlier!r} above. Keep one.")
    if len(table) and not known:
        raise CrowdUIError(f"{name_of(table)} has no labels. Fill in its label column.")
    return known
