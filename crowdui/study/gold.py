"""Read known labels: gold, practice items and the truth."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath, is_path
from crowdui.base.labels import label_matcher
from crowdui.base.text import listing
from crowdui.study.items import Items, has_content, items_in
from crowdui.tables.arrow import Frame, is_frame
from crowdui.tables.cells import Cells, tally
from crowdui.tables.columns import CONTENT_NAMES, ITEM_NAMES, TRUTH_NAMES, find, name_of, require, row_of
from crowdui.tables.read import read_table

LabelSource: TypeAlias = "StrPath | Frame | pd.Series[Any] | Mapping[Any, Any]"


def read_labels(
    source: LabelSource, labels: Sequence[str] | None = None, *, name: str = "the gold", encoding: str | None = None
) -> dict[str, str]:
    """`{task: label}` from a `task,label` file or frame, a Series or a mapping.

    With `labels`, each is matched to one of them despite case and spaces. `name` is what messages call a frame.
    """
    return labels_in(label_table(source, name, encoding), labels)


def read_known_items(
    source: "LabelSource | None", items: Items, labels: Sequence[str], what: str, encoding: str | None
) -> tuple[Items, dict[str, str]]:
    """The labels of gold or practice items, and `items` with any whose content only that table gives."""
    if source is None:
        return items, {}
    table = label_table(source, f"the {what}", encoding)
    known, tasks = labels_in(table, labels), tasks_in(table).tolist()
    new = np.array([task in known and task not in items for task in tasks], bool)
    if not new.any():
        return items, known
    if has_content(table) and find(table, *ITEM_NAMES):
        return items.joined(items_in(table[new], source)), known
    whole = _whole_names(items)
    for at in new.nonzero()[0].tolist():
        if tasks[at] not in whole or whole[tasks[at]] in known:
            raise CrowdUIError(
                f"{row_of(table, at)}: the {what} task {tasks[at]!r} is not among the items "
                f"({listing(items.tasks, most=3)}). Correct it, add it to the items, or give its content here."
            )
    short = tasks[int(new.argmax())]
    warn(f"{name_of(table)}: took {short!r} for {whole[short]!r}, and so on. Results name each item in full.")
    return items, {task if task in items else whole[task]: label for task, label in known.items()}


def _whole_names(items: Items) -> dict[str, str]:
    """Each file's task by its name without the folder, the extension or both, where only one file has that name."""
    found: dict[str, set[str]] = {}
    for task in items.tasks:
        stem, suffix = os.path.splitext(task)  # noqa: PTH122 (a task is text, and need not be a path)
        if suffix[1:2].isalpha():
            for short in (stem, stem.rpartition("/")[2], task.rpartition("/")[2]):
                found.setdefault(short, set()).add(task)
    return {short: tasks.pop() for short, tasks in found.items() if len(tasks) == 1}


def label_table(source: LabelSource, name: str, encoding: str | None) -> pd.DataFrame:
    if isinstance(source, Mapping | pd.Series):
        source = pd.DataFrame(list(source.items()), columns=["task", "label"], dtype=object)
    if not (is_frame(source) or is_path(source)):
        raise CrowdUIError(f"Give {name} as a file, a DataFrame or {{task: label}}, not {type(source).__name__}.")
    return read_table(source, expect=[*ITEM_NAMES, *TRUTH_NAMES], name=name, encoding=encoding)


def tasks_in(table: pd.DataFrame) -> Cells:
    """Answers may name an item by its content, such as an `image` column, so known labels may too."""
    return table[require(table, *ITEM_NAMES, *CONTENT_NAMES)]


def labels_in(table: pd.DataFrame, labels: Sequence[str] | None) -> dict[str, str]:
    tasks, typed = tasks_in(table), table[require(table, *TRUTH_NAMES)]
    match = label_matcher(tally(typed) if labels is None else labels)
    meanings = {text: match(text) for text in tally(typed)}
    known: dict[str, str] = {}
    for at, (task, text) in enumerate(zip(tasks.tolist(), typed.tolist(), strict=True)):
        if not text:  # people label a few rows of the items file, and leave the rest empty
            continue
        if not task:
            raise CrowdUIError(f"{row_of(table, at)}: the task is empty. Fill it in, or remove the row.")
        if (label := meanings[text]) is None:
            raise CrowdUIError(f"{row_of(table, at)}: {text!r} is not a label. Use one of {listing(labels or ())}.")
        if (earlier := known.setdefault(task, label)) != label:
            raise CrowdUIError(f"{row_of(table, at)}: {task!r} is {label!r} here and {earlier!r} above. Keep one.")
    if len(table) and not known:
        raise CrowdUIError(f"{name_of(table)} has no labels. Fill in its label column.")
    return known
