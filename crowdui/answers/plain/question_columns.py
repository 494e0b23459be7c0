"""Several questions in a long table: a column that names each row's question, or a column for each question."""

import pandas as pd

from crowdui.answers.evidence import SAMPLE, kinds_of_answer
from crowdui.answers.options import ReadOptions
from crowdui.answers.questions import choose_questions, named_columns, wanted_fields
from crowdui.answers.roles import Roles
from crowdui.base.errors import warn
from crowdui.base.text import listing
from crowdui.study.checks import QUESTION
from crowdui.study.questions import MAX_QUESTIONS
from crowdui.tables.cells import passing, tally
from crowdui.tables.columns import CONTENT_NAMES, LABEL_NAMES, TASK_NAMES, column, column_key, find, has, name_of

_FEWEST_ITEMS = 1.5  # for each name, on average: a question is asked about many items, and an item's text is its own


def question_column(table: pd.DataFrame, task: str | None, options: ReadOptions) -> tuple[str | None, str | None]:
    """The columns of the task and of the question. A column called question may be the item, or the item's text."""
    taken = ",".join(filter(None, (options.task_column, options.worker_column, options.label_column)))
    if task is None or not has(table, QUESTION) or QUESTION in map(column_key, taken.split(",")):
        return task, None
    asked = has(table, QUESTION) or ""
    if asked == task:
        others = [name for name in (*TASK_NAMES, "id", *CONTENT_NAMES) if not name.startswith(QUESTION)]
        return (other, asked) if options.several and (other := find(table, *others)) else (task, None)
    names = tally(table[asked])
    if any(map(options.names, list(names)[: 10 * MAX_QUESTIONS])):
        return task, asked
    pairs = table[[task, asked]].drop_duplicates()
    pairs = pairs[pairs[asked] != ""]
    varies, are_shared = bool(pairs[task].duplicated().any()), len(pairs) >= _FEWEST_ITEMS * len(names)
    if passing(column(table, "design").head(1), lambda text: len(text) == 12 and text[0] == "d").any():
        is_ours = list(table.columns[:4]) == ["task", "worker", "label", QUESTION]  # as `ingest` writes it
        are_shared, varies = are_shared or varies or is_ours, varies or is_ours or len(tally(table["design"])) > 1
    are_shared = are_shared or (varies and options.several and len(names) <= MAX_QUESTIONS)
    if names and are_shared and (varies or options.several):
        return task, asked
    if varies or (are_shared and _have_own_labels(table, asked)):
        warn(
            f"{name_of(table)}: took its column {asked!r} ({listing(names, most=3)}) for the items' text. If it tells "
            f"items apart, give `task_column={f'{task},{asked}'!r}`, and if it names several questions, `question`."
        )
    return task, None


def _have_own_labels(table: pd.DataFrame, asked: str) -> bool:
    sample = table.head(SAMPLE)
    counts = {str(name): tally(cells) for name, cells in column(sample, *LABEL_NAMES).groupby(sample[asked])}
    return len(counts) <= MAX_QUESTIONS and len(kinds_of_answer(counts)) > 1


def question_fields(
    table: pd.DataFrame, task: str, worker: str | None, rest: list[str], options: ReadOptions
) -> list[str]:
    """The columns that are each a question, or none if the table has just the usual one."""
    if options.label_column:
        found = named_columns(table, rest, options.label_column)
    else:
        roles = Roles(table.head(SAMPLE))
        wanted = wanted_fields({name: tally(roles.table[name]) for name in rest}, options)
        fields = [name for name in rest if name in wanted or not roles.is_given(name, [task], worker, fewest=20)]
        found = choose_questions(name_of(table), {n: [table[n]] for n in fields}, options) if fields[1:] else fields
    return found if found[1:] or any(map(options.names, found)) else []
