"""Plain tables: long, with a row for each answer, or wide in either direction."""

import re

import pandas as pd

from crowdui.answers.exports import wide
from crowdui.answers.exports.questions import choose_question, say_ignored
from crowdui.answers.exports.rows import bad_status
from crowdui.answers.options import ReadOptions
from crowdui.base.errors import CrowdUIError
from crowdui.base.text import listing
from crowdui.tables.cells import tally
from crowdui.tables.columns import (
    CONTENT_NAMES,
    LABEL_NAMES,
    TASK_NAMES,
    WORKER_NAMES,
    column,
    column_key,
    find,
    name_of,
    named,
    require,
    with_columns,
)
from crowdui.tables.read import UNFINISHED

COLUMNS = (*TASK_NAMES, *WORKER_NAMES, *LABEL_NAMES)
ROW_NUMBERS = ("column 1", "Unnamed: 0")  # what a copy saved by pandas or R starts with
_KEPT = {
    "assignment": ("assignment", "assignment_id"),
    "arm": ("arm",),
    "design": ("design",),
    "seconds": ("seconds",),
    "probability": ("probability", "prob"),
    "confidence": ("confidence",),
}
_NO_ANSWERS = (
    *("id", "index", "status", "gold", "truth", "true_label", "gold_label", "ground_truth", "majority", "consensus"),
    *("time", "timestamp", "date", "created_at", "updated_at", "duration", *CONTENT_NAMES),
)
_LIKE_WORKERS = re.compile(r"(worker|annotator|rater|coder|judge|labell?er|user|label|answer|rating).{1,12}|[wr]\d+")
_LIKE_TASKS = re.compile(r"(task|item|question|image|img|photo).+|[qt]\d+|.+\.(jpe?g|png|wav|mp3|mp4)")


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    task = require(table, options.task_column) if options.task_column else find(table, *TASK_NAMES)
    worker = require(table, options.worker_column) if options.worker_column else find(table, *WORKER_NAMES)
    one_named = options.label_column and len(named(table.columns, options.label_column)) == 1
    looks_long = one_named or find(table, *LABEL_NAMES) or (worker and (task or _repeats(table, worker)))
    if options.rows == "answers" or (options.rows is None and looks_long):
        return _read_long(table, task or _stand_in_task(table, worker, options), worker, options)
    return _read_wide(table, task, worker, options)


def _repeats(table: pd.DataFrame, name: str) -> bool:
    """Whether a column repeats itself too much to name the rows of a wide table."""
    return 3 * len(tally(table[name])) < 2 * len(table)


def _stand_in_task(table: pd.DataFrame, worker: str | None, options: ReadOptions) -> str | None:
    """Failing a task column: an `id` that does more than number the rows, or else the item's content."""
    found = (find(table, name) for name in ("id", *CONTENT_NAMES))
    names = [name for name in found if name not in (None, worker, options.label_column)]
    repeated = (name for name in names if name and len(tally(table[name])) < len(table))
    return next(repeated, names[0] if names else None)


def _read_long(table: pd.DataFrame, task: str | None, worker: str | None, options: ReadOptions) -> pd.DataFrame:
    if task is None or worker is None:
        missing = [what for what, name in (("task", task), ("worker", worker)) if name is None]
        names = " and ".join(f"`{what}_column`" for what in missing)
        raise CrowdUIError(
            f"{name_of(table)} has no {' or '.join(missing)} column that crowdui knows, among "
            f"{listing(table.columns)}. Give {names}, or `rows` if the table is wide."
        )
    kept = {name: found for name, names in _KEPT.items() if (found := find(table, *names))}
    kept |= {f"p_{name[2:].strip()}": name for name in table.columns if name[:2].lower() == "p_"}
    columns = {"task": table[task], "worker": table[worker]}
    rest = _other_columns(table, {task, worker, *kept.values()})
    if options.label_column:
        label = require(table, options.label_column)
    elif usual := [header for name in LABEL_NAMES if (header := find(table, name)) and header in rest]:
        label = usual[0]
        if column_key(label) == "label":
            say_ignored(name_of(table), usual[1:])
        elif len(usual) > 1:
            label = choose_question(name_of(table), {name: [table[name]] for name in usual}, options)
    elif sum(name.startswith("p_") for name in kept) > 1:
        label = ""
    else:
        label = choose_question(name_of(table), {name: [table[name]] for name in rest}, options)
    if len({task, worker, label}) < 3:
        raise CrowdUIError(f"{name_of(table)}: the task, the worker and the label need three different columns.")
    columns["label"] = column(table, label)
    columns |= {name: table[found] for name, found in kept.items() if found not in (task, worker, label)}
    if (status := find(table, "status", "assignment_status")) not in (None, label):
        columns["left_out"] = bad_status(column(table, status or ""))
    answers = with_columns(table, columns)
    answers.attrs[UNFINISHED] = table.attrs.get(UNFINISHED) == label and "label"
    return answers


def _other_columns(table: pd.DataFrame, taken: set[str]) -> list[str]:
    skipped = set(map(column_key, _NO_ANSWERS))
    return [
        name
        for name in table.columns
        if name not in taken and column_key(name) not in skipped and name not in ROW_NUMBERS
    ]


def _read_wide(table: pd.DataFrame, task: str | None, worker: str | None, options: ReadOptions) -> pd.DataFrame:
    first = table.columns[0]
    rows = options.rows or ("tasks" if task else "workers" if worker else _direction(table, first))
    key = (task if rows == "tasks" else worker) or first
    names = wide.answer_columns(table, _other_columns(table, {key, find(table, "label") or key}), options)
    if not options.rows:
        unlike = rows == "tasks" and len(wide.kinds_of_answer(table, names)) > 1
        if unlike or len(names) < 2 or _repeats(table, key):
            raise _unknown_shape(table)
    each, across = ("task", "worker") if rows == "tasks" else ("worker", "task")
    return wide.melt(table, names, across, {each: table[key]})


def _direction(table: pd.DataFrame, first: str) -> str:
    """What the rows are, going by the other headers or by the rows' own names."""
    headers = _other_columns(table, {first})
    for names, workers, tasks in ((headers, "tasks", "workers"), (tally(table[first]), "workers", "tasks")):
        for pattern, rows in ((_LIKE_WORKERS, workers), (_LIKE_TASKS, tasks)):
            if names and all(pattern.fullmatch(column_key(name)) for name in names):
                return rows
    if column_key(first) in map(column_key, CONTENT_NAMES):
        return "tasks"
    raise _unknown_shape(table)


def _unknown_shape(table: pd.DataFrame) -> CrowdUIError:
    return CrowdUIError(
        f"Cannot tell how {name_of(table)} holds its answers. Its columns are {listing(table.columns)}. With a row for "
        "each answer, name the columns with `task_column`, `worker_column` and `label_column`. With a row for each "
        "task or each worker, give `rows='tasks'` or `rows='workers'`. The file needs a header row."
    )
