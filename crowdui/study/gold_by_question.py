"""Known labels for several questions: a row for each question, a column for each, or a column that lists tags."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import fold, label_matcher
from crowdui.base.text import listing
from crowdui.design.names import NO, NO_TAGS, TAGS, YES
from crowdui.study.checks import QUESTION
from crowdui.study.gold import labels_in, tasks_in
from crowdui.tables.cells import Cells, blank, cell_parts, mapped, tally
from crowdui.tables.columns import TRUTH_NAMES, also_named, find, has, name_of, row_of, with_columns

_YES_NO = {"1": YES, "true": YES, "y": YES, "x": YES, "0": NO, "false": NO, "n": NO}
_JOINERS = "|,;"


def labels_by_question(
    table: pd.DataFrame,
    labels: Mapping[str, Sequence[str] | None],
    task_column: str | None = None,
    label_column: str | None = None,
) -> tuple[str, dict[str, dict[str, str]]]:
    """The header of the tasks, and `{question: {task: label}}` for each question of `labels`."""
    columns = {name: header for name in labels if (header := find(table, name))}
    long = has(table, QUESTION) and (also_named(table, label_column) or has(table, *TRUTH_NAMES))
    asked = find(table, QUESTION) if long else None
    others = table.drop(columns=[asked] if asked else list(columns.values()))
    if asked and not any(map(label_matcher(labels), table[asked].unique())) and (columns or has(table, TAGS)):
        asked, others = None, table.drop(columns=list(columns.values()))  # that column is an item's content
    tasks = tasks_in(others, task_column)
    if asked:
        typed = _rows(table, asked, also_named(others, label_column) or find(others, *TRUTH_NAMES), labels)
    else:
        tags = [name for name in labels if name not in columns and _is_yes_no(labels[name])]
        if not (typed := _tags(table, tags)):
            _check_no_tags(others.drop(columns=tasks.name, errors="ignore"), tags)
        typed |= {name: table[header] for name, header in columns.items()}
    if not typed:
        raise CrowdUIError(
            f"{name_of(table)} does not say which question each label is for. Give it the columns task, question and "
            f"label, or task and a column for each of {listing(labels)}."
        )
    known: dict[str, dict[str, str]] = {name: {} for name in labels}
    for name, cells in typed.items():
        if _is_yes_no(labels[name]):
            cells = mapped(cells, lambda text: _YES_NO.get(fold(text), text))
        try:
            if not blank(cells).all():
                known[name] = labels_in(with_columns(table, {"task": tasks, "label": cells}), labels[name])
        except CrowdUIError as error:
            raise CrowdUIError(f"{error} (The question is {name!r}.)") from None
    if len(table) and not any(known.values()):
        raise CrowdUIError(f"{name_of(table)} has no labels. Fill them in.")
    return str(tasks.name), known


def _is_yes_no(labels: Sequence[str] | None) -> bool:
    return set(map(fold, labels or ())) == {YES, NO}


def _rows(table: pd.DataFrame, asked: str, label: str | None, names: Mapping[str, object]) -> dict[str, Cells]:
    if label is None:
        return {}
    match = label_matcher(names)
    questions = mapped(table[asked], lambda text: match(text) or "")
    for at in np.flatnonzero(blank(questions) & ~blank(table[label])):
        raise CrowdUIError(
            f"{row_of(table, at)}: {listing([table[asked].iloc[at]])} is not a question. Use one of {listing(names)}."
        )
    return {name: table[label].where(questions == name, "") for name in names}


def _check_no_tags(unread: pd.DataFrame, names: Sequence[str]) -> None:
    """Tags under another header must not be passed over. Nor are they read, since they may be of one field alone."""
    match = label_matcher(names)
    for header in unread.columns if names else ():
        texts = [text for text in tally(unread[header]) if fold(text) != NO_TAGS]
        if 2 * sum(all(map(match, cell_parts(text, _JOINERS))) for text in texts) > len(texts):
            raise CrowdUIError(
                f"{name_of(unread)} lists tags in the column {header!r}. Name that column tags, and list in it all "
                f"that apply of {listing(names)}, or none."
            )


def _tags(table: pd.DataFrame, names: Sequence[str]) -> dict[str, Cells]:
    """A column such as "dog|grass" as a yes or a no for each tag."""
    if not names or not (header := find(table, TAGS, "tag", "labels", "label")):
        return {}
    match, cells = label_matcher(names), table[header]
    listed: dict[str, set[str | None]] = {}
    for at, text in enumerate(cells.tolist()):
        if text and text not in listed:
            parts = cell_parts(text, _JOINERS)
            for part in (part for part in parts if not match(part) and fold(part) not in ("", NO_TAGS)):
                raise CrowdUIError(
                    f"{row_of(table, at)}: {part.strip()!r} is not a tag. Use {listing(names)}, or none."
                )
            listed[text] = set(map(match, parts))
    if empty := int(blank(cells).sum()):
        warn(f"{name_of(table)}: left out {empty:,} row(s) with an empty {header}. If an item has no tags, write none.")
    return {
        name: mapped(
            cells, {"": "", **{text: YES if name in tags else NO for text, tags in listed.items()}}.__getitem__
        )
        for name in names
    }
