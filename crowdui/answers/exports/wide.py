"""Wide tables: a row for each worker and a column for each task, or the other way round."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from crowdui.answers.exports.questions import Hints, anonymous, is_aside, named, say_ignored
from crowdui.base.errors import CrowdUIError
from crowdui.base.labels import fold, listing
from crowdui.tables.columns import Column
from crowdui.tables.read import Table


def answer_columns(table: Table, candidates: Sequence[str], hints: Hints, *, survey: bool = False) -> list[str]:
    """The columns that hold answers: those the user named, or else those that are not comments or the like.

    A survey asks other things too, so there a design keeps just the columns that hold some of its choices.
    """
    if hints.label_column:
        chosen = named(candidates, hints.label_column) or named(table.columns, hints.label_column)
        if not chosen:
            raise CrowdUIError(f"{table.name} has no column {hints.label_column!r}. It has {listing(candidates)}.")
        return chosen
    counts = {name: used for name in candidates if (used := table.columns[name].counts())}
    holders = Counter(text for used in counts.values() for text in used)

    def is_like_others(name: str) -> bool:
        return 2 * sum(n for text, n in counts[name].items() if holders[text] > 1) > sum(counts[name].values())

    fitting = [name for name in counts if survey and hints.is_choice and any(map(hints.is_choice, counts[name]))]
    chosen = fitting or [name for name in counts if not is_aside(name, counts[name]) or is_like_others(name)]
    if not chosen:
        raise CrowdUIError(f"{table.name} has no column of answers among {listing(table.columns)}. See --label-column.")
    say_ignored(table.name, [name for name in counts if name not in chosen])
    return chosen


def kinds_of_answer(table: Table, names: Sequence[str]) -> list[list[str]]:
    """Columns in groups that share no answer with each other. A group with a single answer shows nothing."""
    groups: list[tuple[set[str], list[str]]] = []
    for name in names:
        texts, members = set(map(fold, table.columns[name].counts())), [name]
        for group in [group for group in groups if group[0] & texts]:
            groups.remove(group)
            texts, members = group[0] | texts, group[1] + members
        groups.append((texts, members))
    return [members for texts, members in groups if len(texts) > 1]


def melt(table: Table, names: Sequence[str], across: str, each_row: Mapping[str, Column]) -> Table:
    """A row for each cell of the named columns, whose headers become the column `across`."""
    row, column = np.divmod(np.arange(len(table) * len(names)), len(names))
    columns = {
        across: Column(column.astype(np.int32), list(names)),
        "label": Column.joined([table.columns[name] for name in names]).take(column * len(table) + row),
        **{name: values.take(row) for name, values in each_row.items()},
    }
    return Table(table.name, columns, table.rows[row], table.unfinished and names[-1] == list(table.columns)[-1])


def read_survey(table: Table, candidates: Sequence[str], hints: Hints, each_row: Mapping[str, Column]) -> Table:
    """A survey, where each item is a question, and other questions may stand among them."""
    counted = table.take(each_row["left_out"].equals("")) if "left_out" in each_row else table
    names = answer_columns(counted, candidates, hints, survey=True)
    kinds = [] if hints.label_column or hints.is_choice else kinds_of_answer(counted, names)
    if len(kinds) > 1:
        described = "; ".join(
            f"{listing(kind, most=4)} (answers like {listing(counted.columns[kind[0]].counts(), most=2)})"
            for kind in kinds[:6]
        )
        raise CrowdUIError(
            f"{table.name} holds several questions: {described}. Name the items' columns with --label-column, "
            "as a list (Q1,Q2) or a pattern ('Photo*'), or give --design."
        )
    return melt(table, names, "task", each_row)


def respondents(table: Table, ids: Column, times: Column) -> Column:
    """Who filled in each row. One who gave no id goes by her time, which is the same in a later download."""
    seen: Counter[str] = Counter()
    stand_ins = []
    for time in times.tolist():
        seen[time] += 1
        stand_ins.append(re.sub(r"\W+", "-", f"{time} {seen[time]}".strip()))
    return anonymous(table.name, ids, Column.of(stand_ins))
