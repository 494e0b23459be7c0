"""Tables with a row for each task, whose answers are a list in one cell."""

import json
import re
from dataclasses import replace
from typing import Any

import pandas as pd

from crowdui.answers.evidence import JSON, is_numeric, repeats
from crowdui.answers.options import ReadOptions
from crowdui.answers.plain import long
from crowdui.answers.plain.ids import key_column, row_ids, task_column, unknown_workers
from crowdui.answers.rows import described
from crowdui.base.errors import CrowdUIError
from crowdui.tables.cells import Cells, cell_list, cell_text, cells_of, tally
from crowdui.tables.columns import (
    ITEM_NAMES,
    LABEL_NAMES,
    WORKER_NAMES,
    column_key,
    has,
    named,
    row_of,
    with_columns,
    words,
)

_SAMPLE = 200
_SEPARATOR = re.compile(r"[,;|]")
_WORKERS = tuple(f"{name}s" for name in WORKER_NAMES)
_LABELS = {f"{name}s" for name in LABEL_NAMES}
_SHAPE = "a table with a list of answers for each task"


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame | None:
    """The answers, or None if no column is a list of them."""
    sample = table.head(_SAMPLE)
    worker = has(table, options.worker_column) if options.worker_column else has(table, *_WORKERS, *WORKER_NAMES)
    nested = [name for name in table.columns if sample[name].str.match(r"[\[{]|c\(").any()]
    if not worker or worker in nested or not has(table, *LABEL_NAMES):
        for name in nested:
            if _holds_records(sample, name, options):
                return _from_records(table, name, options)
    lists = [name for name in nested if any(map(cell_list, sample[name].tolist()))]
    if (label := _label_column(table, [name for name in lists if name != worker], worker, options)) is None:
        return None
    if not (
        _match(sample[worker], sample[label]) or {label, worker} <= set(lists)
        if worker
        else _are_votes(sample, label, options)
    ):
        return None
    key = task_column(table, options) or key_column(table, [label, worker or ""])
    if key and repeats(table[key]) and worker not in lists and (label not in lists or has(table, *ITEM_NAMES)):
        return None  # a row for each answer
    answers, tasks = [_items(text) for text in table[label].tolist()], _tasks(table, [label, worker or ""], options)
    rows = [at for at, each in enumerate(answers) for _ in each]
    workers = _workers(table, worker, answers) if worker else unknown_workers(tasks.take(rows), options)
    columns = {"task": tasks.take(rows), "worker": workers, "label": cells_of(one for each in answers for one in each)}
    return described(with_columns(table.iloc[rows, :0], columns), _SHAPE, tasks.name, worker or workers.name, label)


def _label_column(table: pd.DataFrame, lists: list[str], worker: str | None, options: ReadOptions) -> str | None:
    """The one column that may list the labels: by the user's word, or else by its name and its content."""
    if options.label_column:
        found = named(table.columns, options.label_column)
    else:
        usual = [
            name for name in table.columns if name != worker and (_is_plural(name) or has(table[[name]], *LABEL_NAMES))
        ]
        found = [name for name in usual if name in lists] or (lists if options.rows else []) or usual
    return found[0] if len(found) == 1 else None


def _is_plural(name: str) -> bool:
    return not _LABELS.isdisjoint(words(name)[-1:])


def _items(text: str) -> list[str]:
    if (parts := cell_list(text)) is None:
        parts = [text] if JSON.match(text) else _SEPARATOR.split(text) if text else []
    return [cell_text(part).strip() for part in parts]


def _match(workers: Cells, labels: Cells) -> bool:
    """Whether rows have as many labels as workers, which a name that has a comma in it would not give."""
    sizes = [(len(_items(who)), len(_items(said))) for who, said in zip(workers.tolist(), labels.tolist(), strict=True)]
    several = [people == answers for people, answers in sizes if people > 1]
    return 4 * len(several) >= len(sizes) and sum(several) > 0.8 * len(several)


def _are_votes(sample: pd.DataFrame, name: str, options: ReadOptions) -> bool:
    """Whether lists hold several people's answers, and not one person's ticks or a tag for each word."""
    rows = [_items(text) for text in tally(sample[name])]
    if options.rows == "answers" or options.worker_column or max(map(len, rows), default=0) < 2:
        return False
    if options.rows and options.label_column:
        return True
    repeated = any(len(set(row)) < len(row) for row in rows)  # nobody ticks a box twice
    is_meant = _is_plural(name) or options.rows or options.label_column
    return bool(repeated and is_meant and not has(sample, "tokens", "words"))


def _tasks(table: pd.DataFrame, lists: list[str], options: ReadOptions) -> Cells:
    key = task_column(table, options)
    if key is None and (key := key_column(table, lists)) and repeats(table[key]):
        key = None
    return row_ids(table, key, "task", options)


def _workers(table: pd.DataFrame, name: str, answers: list[list[str]]) -> Cells:
    workers = [_items(text) for text in table[name].tolist()]
    for at, (people, said) in enumerate(zip(workers, answers, strict=True)):
        if len(people) != len(said):
            raise CrowdUIError(
                f"{row_of(table, at)}: the lists have {len(people)} workers and {len(said)} labels. Give one for each."
            )
    return cells_of(one for each in workers for one in each)


def _records(text: str, name: str) -> list[dict[str, Any]]:
    """A list of objects, the object of lists that Hugging Face's datasets make of one, or `{worker: label}`."""
    try:
        value = json.loads(text, parse_int=str, parse_float=str) if text.startswith(("[", "{")) else []
    except ValueError:
        return []
    if isinstance(value, dict) and all(isinstance(part, list) for part in value.values()):
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=False)]
    if (
        isinstance(value, dict)
        and _is_plural(name)
        and not is_numeric(dict.fromkeys(map(cell_text, value.values()), 1))
    ):
        return [{"worker": worker, "label": label} for worker, label in value.items()]  # numbers could be counts
    return [one for one in value if isinstance(one, dict)]


def _holds_records(sample: pd.DataFrame, name: str, options: ReadOptions) -> bool:
    """Whether a column holds objects that each name a worker and an answer."""
    fields = {column_key(field) for text in sample[name].tolist() for one in _records(text, name) for field in one}
    people, said = (
        fields.intersection(map(column_key, (option or "", *usual)))
        for option, usual in ((options.worker_column, WORKER_NAMES), (options.label_column, LABEL_NAMES))
    )
    return bool(people and (said or _is_plural(name)))


def _from_records(table: pd.DataFrame, name: str, options: ReadOptions) -> pd.DataFrame:
    found = [(at, one) for at, text in enumerate(table[name].tolist()) for one in _records(text, name)]
    rows, tasks = [at for at, _ in found], _tasks(table, [name], options)
    fields = dict.fromkeys(field for _, one in found for field in one)
    columns = {field: cells_of(cell_text(one.get(field)).strip() for _, one in found) for field in fields}
    task = str(tasks.name)
    parts = {part: None for part in ("worker_column", "label_column") if named([name], getattr(options, part) or "")}
    options = replace(options, task_column=task, **parts)  # type: ignore[arg-type]
    return long.read(with_columns(table.iloc[rows, :0], columns | {task: tasks.take(rows)}), options, _SHAPE)
