"""Tables with a row for each task, whose answers are a list or an object in one cell."""

import re
from dataclasses import replace

import pandas as pd

from crowdui.answers.evidence import JSON, repeats
from crowdui.answers.options import ReadOptions
from crowdui.answers.plain import long
from crowdui.answers.plain.advice import Unclear, check_rows
from crowdui.answers.plain.ids import key_column, row_ids, task_column, unknown_workers, worker_column
from crowdui.answers.plain.records import SAMPLE, Unpack, is_plural, unpacker
from crowdui.answers.plain.wide_columns import all_like
from crowdui.answers.roles import names_a_worker
from crowdui.answers.rows import described
from crowdui.base.errors import CrowdUIError
from crowdui.tables.cells import Cells, cell_list, cell_text, cells_of, tally
from crowdui.tables.columns import (
    ITEM_NAMES,
    LABEL_NAMES,
    TASK_NAMES,
    WORKER_NAMES,
    has,
    named,
    row_of,
    with_columns,
)

_SEPARATOR = re.compile(r"[,;|]|(?<=\w)#(?=\w)")
_WORKERS = tuple(f"{name}s" for name in WORKER_NAMES)
_SHAPE = "a table with a list of answers for each task"


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame | None:
    """The answers, or None if no column is a list of them."""
    sample = table.head(SAMPLE)
    worker = has(table, options.worker_column) if options.worker_column else has(table, *_WORKERS, *WORKER_NAMES)
    nested = [name for name in table.columns if sample[name].str.match(r"[\[{]|c\(").any()]
    lists = [name for name in nested if any(map(cell_list, sample[name].tolist()))]
    others = [name for name in lists if name != worker]
    own = has(table, *LABEL_NAMES) if worker and worker not in nested else None  # the row may itself be an answer
    found = {
        name: unpack for name in nested if (not own or is_plural(name)) and (unpack := unpacker(table, name, options))
    }
    if own and found and not options.label_column:
        tries = [{"label_column": name} for name in (*found, own)]
        raise Unclear(f"its answers may be in {own!r}, or inside {next(iter(found))!r}", tries)
    is_inside = not own or has(table, options.label_column or "") in (None, *found)
    if is_inside and (unpacked := _from_objects(table, found, others, options)) is not None:
        return unpacked
    if (label := _label_column(sample, others, worker, options)) is None:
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
    _check_tasks(table, tasks.take(rows), workers if worker else None, options)
    columns = {"task": tasks.take(rows), "worker": workers, "label": cells_of(one for each in answers for one in each)}
    return described(with_columns(table.iloc[rows, :0], columns), _SHAPE, tasks.name, worker or workers.name, label)


def _label_column(sample: pd.DataFrame, lists: list[str], worker: str | None, options: ReadOptions) -> str | None:
    """The one column that may list the labels: by the user's word, or else by its name and its content."""
    if options.label_column:
        found = named(sample.columns, options.label_column)
    else:
        usual = [
            name for name in sample.columns if name != worker and (is_plural(name) or has(sample[[name]], *LABEL_NAMES))
        ]
        found = [name for name in usual if name in lists] or (lists if options.rows else []) or usual
        if len(found) > 1:
            found = [name for name in found if any(len(_items(text)) > 1 for text in sample[name].tolist())]
        if len(found) > 1 and len(votes := [name for name in found if _are_votes(sample, name, options)]) > 1:
            raise Unclear("several of its columns list answers", [{"label_column": name} for name in votes])
    return found[0] if len(found) == 1 else None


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
    is_meant = is_plural(name) or options.rows or options.label_column
    return bool(repeated and is_meant and not has(sample, "tokens", "words"))


def _tasks(table: pd.DataFrame, lists: list[str], options: ReadOptions) -> Cells:
    key = task_column(table, options)
    if key is None and (key := key_column(table, lists)) and repeats(table[key]):
        key = None
    return row_ids(table, key, "task", options)


def _check_tasks(table: pd.DataFrame, tasks: Cells, workers: "Cells | None", options: ReadOptions) -> None:
    """Rows may share a task only if they bring other workers' answers."""
    is_pooled = workers is None or pd.MultiIndex.from_arrays([tasks, workers]).duplicated().mean() >= 0.3
    if is_pooled and tasks.name in table and not options.task_column:
        check_rows(table.drop_duplicates(), str(tasks.name))


def _workers(table: pd.DataFrame, name: str, answers: list[list[str]]) -> Cells:
    workers = [_items(text) for text in table[name].tolist()]
    for at, (people, said) in enumerate(zip(workers, answers, strict=True)):
        if len(people) != len(said):
            raise CrowdUIError(
                f"{row_of(table, at)}: the lists have {len(people)} workers and {len(said)} labels. Give one for each."
            )
    return cells_of(one for each in workers for one in each)


def _from_objects(
    table: pd.DataFrame, found: dict[str, Unpack], lists: list[str], options: ReadOptions
) -> pd.DataFrame | None:
    """Read the column of objects that the user named, as `column` or `column.field`, or else the only one."""
    wanted, sample = options.label_column or "", table.head(SAMPLE)
    if mine := [name for name in found if named([name], wanted) or wanted.startswith(f"{name}.")]:
        field = wanted[len(mine[0]) + 1 :] if wanted.startswith(f"{mine[0]}.") else None
        return _from_records(table, mine[0], found[mine[0]], replace(options, label_column=field))
    if wanted:
        found = {name: unpack for name, unpack in found.items() if has(_fields(sample, name, unpack), wanted)}
    if not found:
        return None
    fields = {name: _fields(sample, name, unpack) for name, unpack in found.items()}
    # Objects that say who answered tell more than a list or the counts beside them.
    signed = [name for name in found if _worker_field(fields[name], options) or has(fields[name], *TASK_NAMES)]
    names = signed or [
        *found,
        *(name for name in lists if name not in found and is_plural(name) and _are_votes(sample, name, options)),
    ]
    if len(names) == 1 and (signed or wanted or fields[names[0]].shape[1] == 1):
        return _from_records(table, names[0], found[names[0]], options)
    tries = []
    for name in names:
        is_plain = name not in found or has(fields[name], *LABEL_NAMES)
        choices = [] if is_plain else [field for field in fields[name].columns if not names_a_worker(field)]
        tries += [f"{name}.{field}" for field in ([wanted] if wanted else choices[:2])] or [name]
    cause = "several of its columns hold answers" if names[1:] else f"{names[0]!r} does not say who answered"
    raise Unclear(cause, [{"label_column": name} for name in tries])


def _worker_field(answers: pd.DataFrame, options: ReadOptions) -> str | None:
    return has(answers, options.worker_column or "", *WORKER_NAMES, *filter(names_a_worker, answers.columns))


def _fields(table: pd.DataFrame, name: str, unpack: Unpack) -> pd.DataFrame:
    """A row for each answer in a column, with the number of the row that it came from."""
    found = [(at, one) for at, text in enumerate(table[name].tolist()) for one in unpack(text)]
    fields = dict.fromkeys(field for _, one in found for field in one)
    columns = {field: cells_of(cell_text(one.get(field)).strip() for _, one in found) for field in fields}
    return with_columns(table.iloc[[at for at, _ in found], :0], columns)


def _from_records(table: pd.DataFrame, name: str, unpack: Unpack, options: ReadOptions) -> pd.DataFrame:
    answers, shape = _fields(table, name, unpack), f"a table with answers inside {name!r}"
    if named([name], options.worker_column or ""):
        options = replace(options, worker_column=None)
    is_a_person = has(table, options.worker_column or "", *WORKER_NAMES)
    if list(answers) == ["worker", "label"] and not has(table, options.task_column or "", *TASK_NAMES):
        keys = list(tally(answers["worker"].head(SAMPLE)))
        if all_like(keys, "workers") or (is_a_person and not all_like(keys, "tasks")):
            answers = answers.rename(columns={"worker": "task"})
    worker, task = _worker_field(answers, options), has(answers, options.task_column or "", *TASK_NAMES)
    if worker and task and answers.duplicated([task, worker]).mean() < 0.1:  # the rows only group the answers
        return long.read(answers, replace(options, worker_column=worker), shape)
    if task and not worker:  # a row for each worker
        who = row_ids(table, worker_column(table, options) or key_column(table, [name]), "worker", options)
        answers[worker := str(who.name)] = who.loc[answers.index].array
        return long.read(answers, replace(options, worker_column=worker), shape)
    tasks = _tasks(table, [name], options).loc[answers.index]
    _check_tasks(table, tasks, answers[worker] if worker else None, options)
    if worker and pd.MultiIndex.from_arrays([answers.index, answers[worker]]).duplicated().mean() >= 0.3:
        raise Unclear(f"within a row, {name!r} holds several answers by one worker. Give each item a row of its own")
    answers[str(tasks.name)] = tasks.array
    if not worker:
        answers[worker := "not given"] = unknown_workers(tasks, options).array
    return long.read(answers, replace(options, task_column=str(tasks.name), worker_column=worker), shape)
