"""Wide tables: a row for each worker and a column for each task, or the other way round."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from crowdui.answers.exports.questions import is_aside, say_ignored
from crowdui.answers.options import ReadOptions
from crowdui.base.errors import CrowdUIError
from crowdui.base.labels import fold
from crowdui.base.text import listing
from crowdui.tables.cells import Cells, blank, cells_of, tally
from crowdui.tables.columns import name_of, named, with_columns
from crowdui.tables.read import UNFINISHED


def answer_columns(
    table: pd.DataFrame, candidates: Sequence[str], options: ReadOptions, *, survey: bool = False
) -> list[str]:
    """The columns that hold answers: those the user named, or else those that are not comments or the like.

    A survey asks other things too, so there a design keeps just the columns that hold some of its choices.
    """
    if options.label_column:
        chosen = named(candidates, options.label_column) or named(table.columns, options.label_column)
        if not chosen:
            raise CrowdUIError(
                f"{name_of(table)} has no column {options.label_column!r}. It has {listing(candidates)}."
            )
        return chosen
    counts = {name: used for name in candidates if (used := tally(table[name]))}
    holders = Counter(text for used in counts.values() for text in used)

    def is_like_others(name: str) -> bool:
        return 2 * sum(n for text, n in counts[name].items() if holders[text] > 1) > sum(counts[name].values())

    fitting = [name for name in counts if survey and options.is_choice and any(map(options.is_choice, counts[name]))]
    chosen = fitting or [name for name in counts if not is_aside(name, counts[name]) or is_like_others(name)]
    if not chosen:
        raise CrowdUIError(
            f"{name_of(table)} has no column of answers among {listing(table.columns)}. See `label_column`."
        )
    say_ignored(name_of(table), [name for name in counts if name not in chosen])
    return chosen


def kinds_of_answer(table: pd.DataFrame, names: Sequence[str]) -> list[list[str]]:
    """Columns in groups that share no answer with each other. A group with a single answer shows nothing."""
    groups: list[tuple[set[str], list[str]]] = []
    for name in names:
        texts, members = set(map(fold, tally(table[name]))), [name]
        for group in [group for group in groups if group[0] & texts]:
            groups.remove(group)
            texts, members = group[0] | texts, group[1] + members
        groups.append((texts, members))
    return [members for texts, members in groups if len(texts) > 1]


def melt(table: pd.DataFrame, names: Sequence[str], across: str, each_row: Mapping[str, Cells]) -> pd.DataFrame:
    """A row for each cell of the named columns, whose headers become the column `across`."""
    row, place = np.divmod(np.arange(len(table) * len(names)), len(names))
    columns = {
        across: cells_of(names).take(place),
        "label": cells_of(table[list(names)].to_numpy().ravel()),
        **{name: cells.take(row) for name, cells in each_row.items()},
    }
    answers = with_columns(table.iloc[row, :0], columns)
    answers.attrs[UNFINISHED] = table.attrs.get(UNFINISHED) == names[-1] and "label"
    return answers


def read_survey(
    table: pd.DataFrame, candidates: Sequence[str], options: ReadOptions, each_row: Mapping[str, Cells]
) -> pd.DataFrame:
    """A survey, where each item is a question, and other questions may stand among them."""
    counted = table[blank(each_row["left_out"])] if "left_out" in each_row else table
    names = answer_columns(counted, candidates, options, survey=True)
    kinds = [] if options.label_column or options.is_choice else kinds_of_answer(counted, names)
    if len(kinds) > 1:
        described = "; ".join(
            f"{listing(kind, most=4)} (answers like {listing(tally(counted[kind[0]]), most=2)})" for kind in kinds[:6]
        )
        raise CrowdUIError(
            f"{name_of(table)} holds several questions: {described}. Name the items' columns with `label_column`, "
            "as a list (Q1,Q2) or a pattern ('Photo*'), or give `design`."
        )
    return melt(table, names, "task", each_row)
