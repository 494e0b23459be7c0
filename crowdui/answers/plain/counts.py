"""Tables of vote counts: a row for each task, and a column for each label."""

import math
import re
from collections import Counter

import numpy as np
import pandas as pd

from crowdui.answers.evidence import SAMPLE, fractions, is_numeric, repeats, values_in
from crowdui.answers.options import ReadOptions
from crowdui.answers.plain.advice import Unclear, check_rows
from crowdui.answers.plain.ids import is_unique, key_column, other_columns, row_ids, task_column, unknown_workers
from crowdui.answers.questions import named_columns, say_ignored
from crowdui.answers.roles import names_a_worker
from crowdui.answers.rows import described, summary_row
from crowdui.base.errors import CrowdUIError
from crowdui.tables.cells import blank, cells_of, numbers
from crowdui.tables.columns import KNOWN_TRUTH_NAMES, LABEL_NAMES, column_key, name_of, row_of, with_columns, words
from crowdui.tables.markers import MISSING

MAX_VOTES = 2_000_000
_TOTAL = re.compile(r"(total|sum|n|num|count)?(count|votes|answers|ratings|annotations|annotators|raters|workers)?")
_AFFIX = re.compile(r"^(n|num|count|votes)[_. ]+|[_. ]+(n|count|votes)$", re.IGNORECASE)
_NO_COUNTS = set(map(column_key, (*LABEL_NAMES, *KNOWN_TRUTH_NAMES, "majority", "consensus", "agreement", "entropy")))


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    key, names, total = _columns(table, options)
    if len(names) < 2:
        raise Unclear("it does not have a column of counts for each label")
    questions = Counter(start[0] for name in names if (start := re.match(r"\D+\d+[_. ]", name)))
    if len(questions) > 1 and min(questions.values()) > 1 and not options.label_column:
        end = found[0] if (found := _AFFIX.search(names[0])) and found.start() else ""
        tries = [{"rows": "counts", "label_column": f"{start}*{end}"} for start in questions]
        raise Unclear("it counts the votes on several questions", tries)
    if key and not options.task_column:
        check_rows(table, key)
    tasks = row_ids(table, key, "task", options)
    votes = np.column_stack(
        [numbers(table[name].mask(blank(table[name]) | table[name].isin(MISSING), "0")) for name in names]
    )
    for at, place in np.argwhere(~((votes >= 0) & (votes % 1 == 0)))[:1]:
        raise CrowdUIError(
            f"{row_of(table, at)}: {names[place]} is {table[names[place]].iloc[at]!r}, which is no count of votes. "
            "Give whole numbers, or name the columns of counts with `label_column`."
        )
    if total and (wrong := ~(votes.sum(axis=1) == numbers(table[total]))).any():
        raise CrowdUIError(
            f"{row_of(table, wrong.argmax())}: the counts do not add up to {total!r}. "
            "Name the columns of counts with `label_column`."
        )
    check_votes(table, votes.sum())
    if not options.label_column:
        say_ignored(name_of(table), other_columns(table, {key, total, *names}))
    row, place = np.divmod(np.repeat(np.arange(votes.size), votes.ravel().astype(int)), len(names))
    labels = [_AFFIX.sub("", name) for name in names] if all(map(_AFFIX.search, names)) else names
    columns = {"task": tasks.take(row), "worker": unknown_workers(tasks.take(row), options)}
    columns |= {"label": cells_of(labels).take(place), "left_out": summary_row(tasks).take(row)}
    return described(
        with_columns(table.iloc[row, :0], columns), "a table of vote counts", tasks.name, "not given", names
    )


def check_votes(table: pd.DataFrame, votes: float) -> None:
    if votes > MAX_VOTES:
        raise CrowdUIError(
            f"{name_of(table)} counts more than {MAX_VOTES:,} votes, which is the limit. "
            "Name the columns of counts with `label_column`, or split the file."
        )


def are_counts(table: pd.DataFrame, options: ReadOptions) -> bool:
    """Whether a wide table's numbers are plainly counts. If they may be either counts or ratings, it is refused."""
    sample = table.head(SAMPLE)
    key, names, total = _columns(sample, options)
    if not 2 <= len(names) <= 1_000 or any(map(names_a_worker, names)):
        return False
    sample = sample[blank(summary_row(sample[key]))] if key else sample
    values = pd.DataFrame({name: numbers(sample[name]) for name in names})
    sums = values.sum(axis=1)
    if (values < 0).any(axis=None):
        return False
    is_named = all(map(_AFFIX.search, names)) or all(options.is_label(name) and not name.isdigit() for name in names)
    is_even = len(values) > 3 and sums.nunique() == 1 and (len(values) >= 20 or (values.fillna(0) == 0).any(axis=None))
    is_plain = is_even and (values > 2).any(axis=None) and len(values.drop_duplicates()) > 2
    if (values.fillna(0) % 1 == 0).all(axis=None) and (is_named or is_plain):
        return True
    adds_up = total and (sums == numbers(sample[total])).all() and (values == 0).any(axis=None)
    if is_even or adds_up or _behave_like_counts(values):
        is_fixed = len(values) >= 20 and values.fillna(0).idxmax(axis=1).nunique() == 1  # as height always beats age
        if key and repeats(sample[key]) and not (is_even or adds_up):
            return False  # it has no row for each task
        raise Unclear(
            "its numbers may be counts of votes for each label, or each worker's rating",
            [{"rows": "counts"}, {"rows": "tasks"}][is_fixed and not (is_even or adds_up) :],
        )
    return False


def _behave_like_counts(values: pd.DataFrame) -> bool:
    """Workers' ratings of an item rise and fall together. Counts do the opposite, since a vote goes to one label."""
    if values.stack().nunique() < 3 or len(values) < 2:
        return False
    has_zero = bool((values.fillna(0) == 0).any(axis=None))
    if values.sum(axis=1).nunique() == 1 and values.notna().all(axis=None):
        return has_zero or len(values) > 2
    if len(values) < 4:
        return False
    related = np.nan_to_num(values.corr().to_numpy())
    top = np.nanmax(values)  # where some items got far more votes than others, that hides the opposition
    has_tail = top > 10 and max(np.nanmedian(values), values.min().max()) < top / 4
    is_opposed = related.sum() < np.trace(related) * (1 if len(values) >= 20 else 0.6)
    return bool(has_tail or (is_opposed and (len(values) > 7 or (values == 0).any(axis=None))))


def _columns(table: pd.DataFrame, options: ReadOptions) -> tuple[str | None, list[str], str | None]:
    """The columns of the task, of the counts, and of their total."""
    counts = {name: values_in(table[name], options) for name in other_columns(table, [options.task_column])}
    numeric = [name for name, used in counts.items() if is_numeric(used) and words(name)[-1:] != ["id"]]
    tops = {name: np.nanmax(numbers(table[name])) for name in numeric}
    first = table.columns[0]
    if first in tops and is_unique(table[first]) and tops[first] > 2 * (math.fsum(tops.values()) - tops[first]):
        numeric.remove(first)  # far larger than the counts, so an id
    key = task_column(table, options) or key_column(table, numeric)
    if options.label_column:
        return key, [name for name in named_columns(table, list(counts), options.label_column) if name != key], None
    totals = [
        name
        for name in numeric
        if (_TOTAL.fullmatch(column_key(name)) or "total" in words(name))
        and not (len(name) == 1 and "y" in map(str.lower, numeric))
    ]
    names = [name for name in numeric if name not in (key, *totals) and column_key(name) not in _NO_COUNTS]
    whole = [name for name in names if 2 * len(fractions(counts[name])) <= len(counts[name])]
    names = whole if totals and len(whole) > 1 else names  # less a mean, which the total shows to be no count
    marked = [name for name in names if _AFFIX.search(name) or options.is_label(name)]
    return key, marked if len(marked) > 1 else names, totals[0] if totals else None
