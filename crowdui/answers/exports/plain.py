"""Plain tables: long, with a row for each answer, or wide in either direction."""

import re

from crowdui.answers.exports import wide
from crowdui.answers.exports.questions import (
    CONTENT_NAMES,
    LABEL_NAMES,
    TASK_NAMES,
    WORKER_NAMES,
    Hints,
    bad_status,
    choose_question,
    named,
    say_ignored,
)
from crowdui.base.errors import CrowdUIError
from crowdui.base.labels import listing
from crowdui.tables.read import Table, column_key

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


def read(table: Table, hints: Hints) -> Table:
    task = table.require(hints.task_column) if hints.task_column else table.find(*TASK_NAMES)
    worker = table.require(hints.worker_column) if hints.worker_column else table.find(*WORKER_NAMES)
    one_named = hints.label_column and len(named(table.columns, hints.label_column)) == 1
    looks_long = one_named or table.find(*LABEL_NAMES) or (worker and (task or _repeats(table, worker)))
    if hints.rows == "answers" or (hints.rows is None and looks_long):
        return _read_long(table, task or _stand_in_task(table, worker, hints), worker, hints)
    return _read_wide(table, task, worker, hints)


def _repeats(table: Table, name: str) -> bool:
    """Whether a column repeats itself too much to name the rows of a wide table."""
    return 3 * len(table.columns[name].counts()) < 2 * len(table)


def _stand_in_task(table: Table, worker: str | None, hints: Hints) -> str | None:
    """Failing a task column: an `id` that does more than number the rows, or else the item's content."""
    names = [name for name in map(table.find, ("id", *CONTENT_NAMES)) if name not in (None, worker, hints.label_column)]
    repeated = (name for name in names if name and len(table.columns[name].counts()) < len(table))
    return next(repeated, names[0] if names else None)


def _read_long(table: Table, task: str | None, worker: str | None, hints: Hints) -> Table:
    if task is None or worker is None:
        missing = [what for what, name in (("task", task), ("worker", worker)) if name is None]
        raise CrowdUIError(
            f"{table.name} has no {' or '.join(missing)} column that crowdui knows, among {listing(table.columns)}. "
            f"Give {' and '.join(f'--{what}-column' for what in missing)}, or --rows if the table is wide."
        )
    kept = {name: found for name, names in _KEPT.items() if (found := table.find(*names))}
    kept |= {f"p_{name[2:].strip()}": name for name in table.columns if name[:2].lower() == "p_"}
    columns = {"task": table.columns[task], "worker": table.columns[worker]}
    rest = _other_columns(table, {task, worker, *kept.values()})
    if hints.label_column:
        label = table.require(hints.label_column)
    elif usual := [name for name in map(table.find, LABEL_NAMES) if name in rest]:
        label = usual[0]
        if column_key(label) == "label":
            say_ignored(table.name, usual[1:])
        elif len(usual) > 1:
            label = choose_question(table.name, {name: [table.columns[name]] for name in usual}, hints)
    elif sum(name.startswith("p_") for name in kept) > 1:
        label = ""
    else:
        label = choose_question(table.name, {name: [table.columns[name]] for name in rest}, hints)
    if len({task, worker, label}) < 3:
        raise CrowdUIError(f"{table.name}: the task, the worker and the label need three different columns.")
    columns["label"] = table.get(label)
    columns |= {name: table.columns[found] for name, found in kept.items() if found not in (task, worker, label)}
    if (status := table.find("status", "assignment_status")) not in (None, label):
        columns["left_out"] = bad_status(table.get(status or ""))
    return Table(table.name, columns, table.rows, table.unfinished and label == list(table.columns)[-1])


def _other_columns(table: Table, taken: set[str]) -> list[str]:
    skipped = set(map(column_key, _NO_ANSWERS))
    return [
        name
        for name in table.columns
        if name not in taken and column_key(name) not in skipped and name not in ROW_NUMBERS
    ]


def _read_wide(table: Table, task: str | None, worker: str | None, hints: Hints) -> Table:
    first = next(iter(table.columns))
    rows = hints.rows or ("tasks" if task else "workers" if worker else _direction(table, first))
    key = (task if rows == "tasks" else worker) or first
    names = wide.answer_columns(table, _other_columns(table, {key, table.find("label") or key}), hints)
    if not hints.rows:
        unlike = rows == "tasks" and len(wide.kinds_of_answer(table, names)) > 1
        if unlike or len(names) < 2 or _repeats(table, key):
            raise _unknown_shape(table)
    each, across = ("task", "worker") if rows == "tasks" else ("worker", "task")
    return wide.melt(table, names, across, {each: table.columns[key]})


def _direction(table: Table, first: str) -> str:
    """What the rows are, going by the other headers or by the rows' own names."""
    headers = _other_columns(table, {first})
    for names, workers, tasks in ((headers, "tasks", "workers"), (table.columns[first].counts(), "workers", "tasks")):
        for pattern, rows in ((_LIKE_WORKERS, workers), (_LIKE_TASKS, tasks)):
            if names and all(pattern.fullmatch(column_key(name)) for name in names):
                return rows
    if column_key(first) in map(column_key, CONTENT_NAMES):
        return "tasks"
    raise _unknown_shape(table)


def _unknown_shape(table: Table) -> CrowdUIError:
    return CrowdUIError(
        f"Cannot tell how {table.name} holds its answers. Its columns are {listing(table.columns)}. With a row for "
        "each answer, name the columns with --task-column, --worker-column and --label-column. With a row for each "
        "task or each worker, give --rows tasks or --rows workers. The file needs a header row."
    )
