"""Wide tables: a row for each task and a column for each worker, or the other way round."""

import re
from collections import Counter
from collections.abc import Mapping

import pandas as pd

from crowdui.answers.evidence import (
    Counts,
    content_of,
    is_aside,
    is_numeric,
    is_small,
    like_others,
    repeats,
    values_in,
)
from crowdui.answers.options import ReadOptions
from crowdui.answers.plain.advice import Unclear
from crowdui.answers.plain.ids import key_column, other_columns, row_ids, task_column, worker_column
from crowdui.answers.plain.wide_columns import PEOPLE, all_like, answer_columns, is_no_answer
from crowdui.answers.questions import families, named_columns, say_ignored
from crowdui.answers.rows import described, melt, summary_row
from crowdui.tables.cells import tally
from crowdui.tables.columns import CONTENT_NAMES, column_key, has, name_of


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    task, worker = task_column(table, options), worker_column(table, options)
    counts = {name: used for name in other_columns(table, [task]) if (used := values_in(table[name], options))}
    rows = options.rows or ("tasks" if task or (people_in(table) and not worker) else "workers" if worker else None)
    rows = rows or _direction(table, counts)
    each, across = ("task", "worker") if rows == "tasks" else ("worker", "task")
    named = named_columns(table, list(counts), options.label_column) if options.label_column else []
    key = (task if rows == "tasks" else worker) or key_column(table, _answer_like(counts))
    counts.pop(key or "", None)
    names = [name for name in named if name != key] or answer_columns(table, counts, rows, options)
    is_named = len(names) > 1 and all_like(names, rows)
    taken = {name: counts.get(name, {}) for name in names}
    agree = is_named or len(table) < 3 or is_small(taken) or bool(like_others(taken))
    if not options.rows and not (len(names) > 1 and agree and (not repeats(table[key]) if key else is_named)):
        raise Unclear("its columns' names and content do not show a task, a worker and a label")
    if not named:
        if not key and len({text for name in names for text in counts[name]}) < 2:
            raise Unclear("it has no ids, and none of its columns holds choices")
        say_ignored(name_of(table), [name for name in counts if name not in names])
    ids = row_ids(table, key, each, options)
    answers = melt(table, names, across, {each: ids, "left_out": summary_row(ids)})
    parts = {each: ids.name, across: names}
    return described(answers, f"a table with a row for each {each}", parts["task"], parts["worker"])


def people_in(table: pd.DataFrame) -> bool:
    """Whether several columns are named for workers, as `rater1` and `rater2` are."""
    return sum(bool(re.fullmatch(rf"({PEOPLE})(\d+|[a-z])|(label|rating)\d+", column_key(name))) for name in table) > 1


def is_numbered(table: pd.DataFrame) -> bool:
    """Whether several columns are named as a table's workers or tasks are, such as `w1`, `w2` or `q1`, `q2`."""
    return any(sum(all_like([name], rows) for name in other_columns(table)) > 1 for rows in ("tasks", "workers"))


def _direction(table: pd.DataFrame, counts: Mapping[str, Counts]) -> str:
    """What the rows are, going by the other headers or by the rows' own names."""
    first = table.columns[0]
    headers = [name for name, used in counts.items() if name != first and not is_aside(name, used)]
    own = tally(table[first])
    for rows in ("tasks", "workers"):
        kept = [name for name in headers if not is_no_answer(name, rows)]
        if kept and all_like(kept, rows) and not (rows == "workers" and content_of(own)):
            return rows
    for rows, across in (("workers", "tasks"), ("tasks", "workers")):
        if own and all_like(list(own), across):
            return rows
    if has(table, *CONTENT_NAMES):
        return "tasks"
    raise Unclear("no column has a name that crowdui knows for a task or a worker")


def _answer_like(counts: Mapping[str, Counts]) -> list[str]:
    """The columns that hold what others hold, or that are numbered along with others."""
    holders = Counter(text for used in counts.values() for text in used)
    echoing = [name for name, used in counts.items() if not is_numeric(used) and any(holders[t] > 1 for t in used)]
    return [*like_others(counts), *echoing, *(name for family in families(counts).values() for name in family)]
