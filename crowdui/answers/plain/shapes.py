"""Tell the shape of a plain table. It is read when its names and its content agree, and otherwise refused."""

import re

import pandas as pd

from crowdui.answers.evidence import SAMPLE, content_of, repeats
from crowdui.answers.options import ReadOptions
from crowdui.answers.plain import counts, lists, long, slots, wide
from crowdui.answers.plain.advice import Unclear, refusal
from crowdui.answers.plain.ids import ROW_NUMBERS, other_columns, task_column, worker_column
from crowdui.base.errors import CrowdUIError
from crowdui.base.text import listing
from crowdui.tables.cells import tally
from crowdui.tables.columns import CONTENT_NAMES, LABEL_NAMES, TASK_NAMES, WORKER_NAMES, first_name, has, name_of, named

COLUMNS = (*TASK_NAMES, *WORKER_NAMES, *LABEL_NAMES)


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    if options.row_names is None:
        _check_header(table.head(SAMPLE), options)
    try:
        return _read(table, options)
    except Unclear as unclear:
        raise refusal(unclear, table, options, _read) from None


def _read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    if options.rows == "counts":
        return counts.read(table, options)
    if options.rows != "workers" and (listed := lists.read(table, options)) is not None:
        return listed
    if options.rows in (None, "tasks") and (paired := slots.read(table, options)) is not None:
        return paired
    if options.rows:
        return (long.read if options.rows == "answers" else wide.read)(table, options)
    task, worker = task_column(table, options), worker_column(table, options)
    label_columns = len(named(table.columns, options.label_column)) if options.label_column else None
    if label_columns is not None and (label_columns < 2 or (options.several and task and worker)):
        return long.read(table, options)
    if worker:
        if task and wide.people_in(table) and not repeats(table[task]) and not has(table, *LABEL_NAMES):
            raise Unclear(f"{worker!r} may name the worker, but so may the columns", [{"rows": "tasks"}])
        is_long = not label_columns and bool(task or has(table, *LABEL_NAMES) or repeats(table[worker]))
        return (long.read if is_long else wide.read)(table, options)
    if wide.people_in(table):
        return wide.read(table, options)
    if not wide.is_numbered(table) and counts.are_counts(table, options):
        return counts.read(table, options)
    one_left = options.file_name and len(other_columns(table, [task])) == 1
    is_long = not label_columns and bool(one_left or has(table, *LABEL_NAMES))
    return (long.read if is_long else wide.read)(table, options)


def _check_header(table: pd.DataFrame, options: ReadOptions) -> None:
    """Refuse a first row that holds what the rows under it hold."""
    if table.columns[0] in ROW_NUMBERS or has(table, "id", *COLUMNS, *CONTENT_NAMES):
        return
    titles = [first_name(table, name) for name in table.columns]
    forms = {re.sub(r"\d+", "0", text) for text in tally(table.iloc[:, 0])}
    like_ids = re.sub(r"\d+", "0", titles[0]) in forms or content_of({titles[0]: 1})
    texts = set(table.to_numpy().ravel())
    echoes = sum(title in texts for title in titles[1:])
    digits = [title for title in titles if title.isdigit()]
    is_run = any(digits == list(map(str, range(start, start + len(digits)))) for start in (0, 1))
    is_counting = len(titles) > 2 and len(digits) > 1 and is_run and (digits == titles or not like_ids)
    like_data = like_ids or len(set(titles)) < len(titles) or not options.rows
    if 2 * echoes >= len(titles) and like_data and not is_counting:
        raise CrowdUIError(
            f"{name_of(table)} seems to have no header: its first row, {listing(titles, most=4)}, looks like the rest. "
            "Put a row of names above it, such as task,worker,label or task,rater1,rater2."
        )
