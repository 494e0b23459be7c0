"""Surveys: a row for each person, where each item is a question and other questions may stand among them."""

from collections.abc import Mapping, Sequence

import pandas as pd

from crowdui.answers.evidence import content_of, is_aside, kinds_of_answer, like_others, values_in
from crowdui.answers.options import ReadOptions
from crowdui.answers.questions import choose_question, named_columns, say_ignored
from crowdui.answers.rows import described, melt
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.text import listing
from crowdui.tables.cells import Cells, blank
from crowdui.tables.columns import chosen, has, name_of, with_columns


def read_survey(
    table: pd.DataFrame, platform: str, questions: Sequence[str], options: ReadOptions, each_row: Mapping[str, Cells]
) -> pd.DataFrame:
    shape, worker = f"an export of {platform}", each_row["worker"].name
    counted = table[blank(each_row["left_out"])] if "left_out" in each_row else table
    if options.task_column and has(table, options.task_column):  # each person saw one item, which a column names
        task = chosen(table, options.task_column)
        fields = {name: [counted[name]] for name in questions if name != task}
        label = (
            chosen(table, options.label_column)
            if options.label_column
            else choose_question(name_of(table), fields, options)
        )
        answers = with_columns(table, {"task": table[task], "label": table[label], **each_row})
        return described(answers, shape, task, worker, label)
    if options.task_column:
        warn(f"{name_of(table)} has no column {options.task_column!r}, so each of its questions is a task.")
    names = (
        named_columns(table, questions, options.label_column)
        if options.label_column
        else _items(counted, questions, options)
    )
    return described(melt(table, names, "task", each_row), shape, names, worker)


def _items(table: pd.DataFrame, questions: Sequence[str], options: ReadOptions) -> list[str]:
    """The questions that hold a design's choices, or with no design those that are not comments or the like."""
    counts = {name: used for name in questions if (used := values_in(table[name], options))}
    shared = like_others(counts)
    names = [name for name in counts if options.is_choice and any(map(options.is_choice, counts[name]))] or [
        name for name, used in counts.items() if name in shared or not (is_aside(name, used) or content_of(used))
    ]
    if not names:
        raise CrowdUIError(
            f"{name_of(table)} has no column of answers among {listing(table.columns)}. See `label_column`."
        )
    say_ignored(name_of(table), [name for name in counts if name not in names])
    kinds = [] if options.is_choice else kinds_of_answer({name: counts[name] for name in names})
    if len(kinds) > 1:
        each = "; ".join(
            f"{listing(kind, most=4)} (answers like {listing(counts[kind[0]], most=2)})" for kind in kinds[:6]
        )
        raise CrowdUIError(
            f"{name_of(table)} holds several questions: {each}. Name the items' columns with `label_column`, "
            "as a list (Q1,Q2) or a pattern ('Photo*'), or give `design`."
        )
    return names
