"""Gold, truth and audits for named questions, in any form that a study's gold takes."""

from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from crowdui.answers.options import ReadOptions
from crowdui.base.labels import label_matcher
from crowdui.design.names import NO, NO_TAGS, TAGS, YES
from crowdui.study.checks import QUESTION
from crowdui.study.gold import LabelSource, label_table, labels_in
from crowdui.study.gold_by_question import labels_by_question
from crowdui.tables.cells import passing
from crowdui.tables.columns import has

Labels = Mapping[str, Sequence[str] | None]  # of each question, where they are known


def known_labels(
    source: LabelSource, labels: Labels, options: ReadOptions, *, name: str = "the gold", others: Collection[str] = ()
) -> dict[str, dict[str, str]]:
    """`{question: {task: label}}`. `others` are tags that the table may list, and that are not wanted."""
    columns = (options.task_column, options.label_column)
    table = label_table(by_rows(source), name, options.encoding, *columns)
    only, *more = labels
    if more:
        found = labels_by_question(table, dict.fromkeys(others, (YES, NO)) | dict(labels), *columns)[1]
        return {question: found[question] for question in labels}
    if names_questions(table, only, others):
        return {only: labels_of_one(table, only, labels[only], others, *columns)[1]}
    return {only: labels_in(table, labels[only], *columns)}


def labels_of_one(
    table: pd.DataFrame, question: str, labels: Sequence[str] | None, tags: Collection[str], *columns: str | None
) -> tuple[str, dict[str, str]]:
    """The header of the tasks and one question's labels, from a table that may have others' too."""
    if (asked := has(table, QUESTION)) and _names_rows(table, question):
        table = table[passing(table[asked], label_matcher([question]))]
    header, found = labels_by_question(table, dict.fromkeys(tags, (YES, NO)) | {question: labels}, *columns)
    return header, found[question]


def by_rows(source: LabelSource) -> LabelSource:
    """`{question: {task: label}}` as a table. Any other form stays as it is."""
    if not isinstance(source, Mapping) or not any(isinstance(part, Mapping | pd.Series) for part in source.values()):
        return source
    rows = [(task, question, label) for question, part in source.items() for task, label in part.items()]
    return pd.DataFrame(rows, columns=["task", QUESTION, "label"], dtype=object)


def names_questions(table: pd.DataFrame, question: str, tags: Collection[str]) -> bool:
    """Whether a table is meant for several questions, of which this is one."""
    if not question:
        return False
    if has(table, question, TAGS) or _names_rows(table, question):
        return True
    listed = has(table, "tag", "labels", "label") if question in tags else None
    return bool(listed and passing(table[listed], label_matcher([*tags, NO_TAGS])).any())


def _names_rows(table: pd.DataFrame, question: str) -> bool:
    """Whether a column called question names questions, and is neither each item's id nor its text."""
    if not (asked := has(table, QUESTION)) or not has(table, "task", "task_id", "item", "item_id", "id"):
        return False
    return bool(passing(table[asked], label_matcher([question])).any() or 2 * table[asked].nunique() <= len(table))
