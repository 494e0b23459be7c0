"""Wide tables: a row for each task and a column for each worker, or the other way round."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from crowdui.answers.evidence import (
    SAMPLE,
    Counts,
    content_of,
    is_aside,
    is_numeric,
    kinds_of_answer,
    like_others,
    repeats,
    values_in,
)
from crowdui.answers.options import ReadOptions
from crowdui.answers.plain.advice import Unclear
from crowdui.answers.plain.ids import key_column, other_columns, row_ids, task_column, worker_column
from crowdui.answers.questions import families, named_columns, say_ignored
from crowdui.answers.rows import described, melt, summary_row
from crowdui.base.text import listing
from crowdui.tables.cells import numbers, tally
from crowdui.tables.columns import CONTENT_NAMES, column_key, has, name_of, words

_PEOPLE = r"worker|annotator|rater|coder|judge|labell?er|expert|reviewer|crowd"
_LIKE = {  # the names of the columns, by what the rows are
    "tasks": re.compile(rf"({_PEOPLE}|user|label|answer|rating).{{1,12}}|expert|(ann|resp|response|vote|[wr])\d+"),
    "workers": re.compile(r"(task|item|question|image|img|photo).+|[qt]\d+|.+\.(jpe?g|png|wav|mp3|mp4)"),
}
_STATISTICS = {"mean", "avg", "average", "median", "total", "sum", "sd", "std", "stdev", "variance", "accuracy"}
_NO_ANSWERS = {  # words in a column's name, by what the rows are
    "tasks": {
        *(*_STATISTICS, "majority", "mode", "consensus", "gold", "golden", "truth", "true", "final", "adjudicated"),
        *(
            "aggregate",
            "aggregated",
            "agreement",
            "verdict",
            "entropy",
            "count",
            "confidence",
            "seconds",
            "time",
            "duration",
        ),
    },
    "workers": {*_STATISTICS, "age", "gender", "sex", "education", "country", "condition", "seconds", "duration"},
}
_ALONE = {"label", "n", "min", "max", "score", "gold", "truth", "majority", "consensus", "truelabel", "goldlabel"}


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    task, worker = task_column(table, options), worker_column(table, options)
    counts = {name: used for name in other_columns(table) if (used := values_in(table[name], options))}
    rows = options.rows or ("tasks" if task or (people_in(table) and not worker) else "workers" if worker else None)
    rows = rows or _direction(table, counts)
    each, across = ("task", "worker") if rows == "tasks" else ("worker", "task")
    named = named_columns(table, list(counts), options.label_column) if options.label_column else []
    key = (task if rows == "tasks" else worker) or key_column(
        table, named[:1] if len(named) > 1 and options.rows else _answer_like(counts)
    )
    counts.pop(key or "", None)
    names = [name for name in named if name != key] or _answer_columns(table, counts, rows, options)
    is_named = len(names) > 1 and _all_like(names, rows)
    agree = is_named or len(table) < 3 or bool(like_others({n: counts.get(n, {}) for n in names}))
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
    return sum(bool(re.fullmatch(rf"({_PEOPLE})(\d+|[a-z])|(label|rating)\d+", column_key(name))) for name in table) > 1


def is_numbered(table: pd.DataFrame) -> bool:
    """Whether several columns are named as a table's workers or tasks are, such as `w1`, `w2` or `q1`, `q2`."""
    return any(sum(_all_like([name], rows) for name in other_columns(table)) > 1 for rows in _LIKE)


def _direction(table: pd.DataFrame, counts: Mapping[str, Counts]) -> str:
    """What the rows are, going by the other headers or by the rows' own names."""
    first = table.columns[0]
    headers = [name for name, used in counts.items() if name != first and not is_aside(name, used)]
    own = tally(table[first])
    for rows in _LIKE:
        kept = [name for name in headers if not _is_no_answer(name, rows)]
        if kept and _all_like(kept, rows) and not (rows == "workers" and content_of(own)):
            return rows
    for rows, across in (("workers", "tasks"), ("tasks", "workers")):
        if own and _all_like(list(own), across):
            return rows
    if has(table, *CONTENT_NAMES):
        return "tasks"
    raise Unclear("no column has a name that crowdui knows for a task or a worker")


def _all_like(names: Sequence[str], rows: str) -> bool:
    return all(_LIKE[rows].fullmatch(column_key(name)) for name in names)


def _answer_like(counts: Mapping[str, Counts]) -> list[str]:
    """The columns that hold what others hold, or that are numbered along with others."""
    return [*like_others(counts), *(name for family in families(counts).values() for name in family)]


def _is_no_answer(name: str, rows: str) -> bool:
    parts = words(name)
    is_an_item = rows == "workers" and (len(parts) > 3 or _LIKE[rows].fullmatch(column_key(name)))
    return column_key(name) in _ALONE or (not is_an_item and not _NO_ANSWERS[rows].isdisjoint(parts))


def _answer_columns(table: pd.DataFrame, counts: Mapping[str, Counts], rows: str, options: ReadOptions) -> list[str]:
    """The columns whose names and content both fit answers to one question."""
    shared = like_others(counts)
    kept = {
        name: used
        for name, used in counts.items()
        if not _is_no_answer(name, rows)
        and (name in shared or not (is_aside(name, used) or content_of(used)))
        and content_of(used) not in ("times", "JSON")
    }
    kept = {name: used for name, used in kept.items() if not _is_mean(table, name, kept)}
    family = [name for name in kept if _all_like([name], rows)]
    family = family if len(family) > 1 else [name for names in families(kept).values() for name in names]
    if family or rows == "tasks":  # different items may well draw different answers, but workers should not
        core = {*family, *like_others(kept, family or None)}
        if len(core) > 1 and len({text for name in core for text in kept[name]}) > 1:
            kept = {name: used for name, used in kept.items() if name in core or any(map(options.is_label, used))}
    else:
        kept = _of_the_usual_type(kept, shared)
    for name in [name for name in kept if family and name not in family]:
        if rows == "tasks" and _is_majority(table, name, family, 2):
            del kept[name]
        elif is_numeric(kept[name]):
            cause = f"{name!r} holds numbers like the answers, but is not named like {listing(family, most=2)}"
            raise Unclear(cause, [_choosing(names, rows) for names in (family, list(kept))])
    if rows == "tasks" and not family and len(kept) > 3:
        *rest, before, last = kept
        if _is_majority(table, last, [*rest, before], 8) and not _is_majority(table, before, [*rest, last], 8):
            cause = f"{last!r} may be a worker, but it always gives the majority of the others"
            raise Unclear(cause, [_choosing(names, rows) for names in ([*rest, before], list(kept))])
    if not kept:
        raise Unclear("none of its columns holds choices")
    if rows == "tasks":
        _check_one_question(kept, options)
    return list(kept)


def _of_the_usual_type(counts: Mapping[str, Counts], shared: Sequence[str]) -> dict[str, Counts]:
    """Less a column of words among numbers, or of numbers among words."""
    types = {is_numeric(used) for name, used in counts.items() if name in shared}
    return {
        name: used for name, used in counts.items() if name in shared or len(shared) < 2 or is_numeric(used) in types
    }


def _check_one_question(counts: Mapping[str, Counts], options: ReadOptions) -> None:
    sets = [
        names
        for pattern, names in families(counts).items()
        if not re.fullmatch(rf"({_PEOPLE}|.?)\*", column_key(pattern))
    ]
    is_scale = options.rows and all(map(is_numeric, counts.values()))  # on a fine scale, no two need be equal
    kinds = sets if len(sets) > 1 else [] if is_scale else kinds_of_answer(counts)
    if len(kinds) > 1:
        several = [_choosing(names, "tasks") for names in kinds if len(names) > 1]
        raise Unclear("its columns hold several questions, or other things than answers", several)


def _choosing(names: Sequence[str], rows: str) -> dict[str, str]:
    patterns = list(families(names).items())
    is_pattern = len(names) > 4 and len(patterns) == 1 and patterns[0][1] == names
    return {"rows": rows, "label_column": patterns[0][0] if is_pattern else ",".join(names)}


def _is_mean(table: pd.DataFrame, name: str, counts: Mapping[str, Counts]) -> bool:
    """Whether this is the only column with fractions, and holds the mean of the others."""
    if not _has_fractions(counts[name]) or sum(map(_has_fractions, counts.values())) > 1:
        return False
    sample = table.head(SAMPLE)
    others = pd.DataFrame(
        {other: numbers(sample[other]) for other in counts if other != name and is_numeric(counts[other])}
    )
    return others.shape[1] > 1 and bool((np.abs(others.mean(axis=1) - numbers(sample[name])) < 0.06).mean() > 0.9)


def _has_fractions(counts: Counts) -> bool:
    return any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", text) for text in counts)


def _is_majority(table: pd.DataFrame, name: str, workers: Sequence[str], fewest: int) -> bool:
    """Whether a column never goes against the commonest answer of its row, in at least `fewest` disputed rows."""
    sample = table.head(SAMPLE)
    cells = sample[list(workers)].to_numpy()
    votes = {label: (cells == label).sum(axis=1) for label in tally(sample[name])}
    won = (cells == sample[[name]].to_numpy()).sum(axis=1)
    disputed = ((cells != "").sum(axis=1) > won) & (sample[name] != "").to_numpy()
    return (
        len(workers) > 2
        and disputed.sum() >= fewest
        and bool((won >= np.max(list(votes.values()), axis=0))[disputed].all())
    )
