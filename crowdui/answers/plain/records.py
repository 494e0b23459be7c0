"""The ways that one cell of JSON holds several people's answers, each unpacked into a record for each answer."""

import json
import re
from collections.abc import Callable, Iterable
from itertools import zip_longest
from typing import Any

import pandas as pd

from crowdui.answers.evidence import JSON
from crowdui.answers.options import ReadOptions
from crowdui.answers.plain.advice import Unclear
from crowdui.answers.plain.counts import check_votes
from crowdui.answers.roles import names_a_label, names_a_worker
from crowdui.base.errors import CrowdUIError
from crowdui.tables.cells import cell_number, cell_text
from crowdui.tables.columns import LABEL_NAMES, TASK_NAMES, WORKER_NAMES, column_key, named, row_of, words

Unpack = Callable[[str], list[dict[str, Any]]]
SAMPLE = 200  # rows
_COUNTS = {"count", "counts", "counter", "tally", "distribution", "dist", "histogram"}


def is_plural(name: str, usual: tuple[str, ...] = LABEL_NAMES) -> bool:
    """Whether a column is named for several answers, as `labels_str` is."""
    return any(word.endswith("s") and word[:-1] in usual for word in words(name))


def unpacker(table: pd.DataFrame, name: str, options: ReadOptions) -> Unpack | None:
    """How to unpack a column, if its name and its content show that it holds answers."""
    texts = table[name].head(SAMPLE).tolist()
    is_meant = is_plural(name) or bool(named([name], (options.label_column or "").partition(".")[0]))
    parts = set(words(name))
    says_counts = options.rows == "counts" or (bool(_COUNTS & parts) and (parts <= _COUNTS or names_a_label(name)))
    if fields := {column_key(field) for text in texts for one in _objects(text) for field in one}:
        task, people, said = (
            fields.intersection(map(column_key, (option or "", *usual)))
            for option, usual in (
                (options.task_column, TASK_NAMES),
                (options.worker_column, WORKER_NAMES),
                (options.label_column, LABEL_NAMES),
            )
        )
        is_keyed = all(_is_lists(_parsed(text)) for text in texts if text)
        if (people and (said or is_meant)) or (task and said):
            return _objects
        if is_keyed:
            is_uneven = any(len(set(map(len, _keyed(text).values()))) > 1 for text in texts)  # so no lists of fields
            return _by_label if is_uneven and not said and (is_meant or says_counts) else None
        is_region = not fields.isdisjoint(("start", "startoffset", "x", "bbox", "points", "span"))
        return _objects if (is_meant or said) and not is_region and any(_agree(text, said) for text in texts) else None
    cells = [cell for text in texts if (cell := _keyed(text))]
    sums = [sum(cell_number(cell_text(value)) for value in cell.values()) for cell in cells]
    is_whole = all(cell_text(value).isdigit() for cell in cells for value in cell.values())
    is_even = len(set(sums)) == 1 and len({str(cell) for cell in cells}) > 4
    is_object = any(text.startswith("{") for text in texts)
    if cells and is_whole and (says_counts or ((is_meant or _COUNTS & parts) and is_even and options.rows != "tasks")):
        return _counter(table, name) if is_object or is_meant else None
    says_people = is_plural(name, WORKER_NAMES)
    if not (cells and is_object and (is_meant or says_people)) or all(abs(total - 1) < 0.02 for total in sums):
        return None
    values = [cell_text(value) for cell in cells for value in cell.values()]
    if len(set(values)) > max(len(values) / 2, 10) or any(map(JSON.match, values)):  # no choices
        return None
    are_people = says_people or all(map(_are_people, cells))
    if is_whole and not are_people and options.rows != "tasks":
        tries = [{"rows": rows, "label_column": name} for rows in ("counts", "tasks")]
        raise Unclear(f"{name!r} may count the votes for each label, or hold each worker's rating", tries)
    return _by_worker


def _agree(text: str, labels: set[str]) -> bool:
    """Whether two objects of a list have one label, as people's answers often do and a question's options never."""
    said = [(key, str(one[key])) for one in _objects(text) for key in one if column_key(key) in labels or not labels]
    return len(set(said)) < len(said)


def _are_people(keys: Iterable[str]) -> bool:
    return all(re.search(r"\D\d", key) or names_a_worker(key) for key in keys)


def _parsed(text: str) -> Any:
    text = text if '"' in text else text.replace("'", '"')  # as Python prints it
    try:
        return json.loads(text, parse_int=str, parse_float=str) if text.startswith(("[", "{")) else []
    except ValueError:
        return []


def _keyed(text: str) -> dict[str, Any]:
    """An object, or a list by its positions, less what is null: Parquet gives every row the keys of all rows."""
    value = _parsed(text)
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {
        str(key): part.removesuffix(".0") if isinstance(part, str) else part for key, part in parts if part is not None
    }


def _objects(text: str) -> list[dict[str, Any]]:
    """A list of objects, or the object of lists that Hugging Face's datasets make of one."""
    if _is_lists(value := _parsed(text)):
        return [dict(zip(value, row, strict=True)) for row in zip_longest(*value.values())]
    if isinstance(value, dict) and _are_people(value):
        return [{"worker": who} | one for who, one in value.items() if isinstance(one, dict)]
    return [one for one in value if isinstance(one, dict)]


def _is_lists(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(part, list) for part in value.values())


def _by_worker(text: str) -> list[dict[str, Any]]:
    return [{"worker": worker, "label": label} for worker, label in _keyed(text).items()]


def _by_label(text: str) -> list[dict[str, Any]]:
    return [{"worker": worker, "label": label} for label, people in _keyed(text).items() for worker in people]


def _counter(table: pd.DataFrame, name: str) -> Unpack:
    """Check a column of counts, before any is unpacked into that many votes."""
    votes = 0.0
    for at, text in enumerate(table[name].tolist()):
        counts = list(map(cell_text, _keyed(text).values()))
        if not all(map(str.isdecimal, counts)):
            raise CrowdUIError(f"{row_of(table, at)}: {name} holds more than counts of votes. Give whole numbers.")
        check_votes(table, votes := votes + sum(map(float, counts)))
    return lambda text: [{"label": label} for label, count in _keyed(text).items() for _ in range(int(count))]
