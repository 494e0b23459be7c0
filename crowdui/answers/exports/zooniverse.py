"""Zooniverse's classifications: a row for each, with the answer to each of a workflow's tasks in `annotations`."""

from dataclasses import replace
from typing import Any

import pandas as pd

from crowdui.answers.exports.forms import Forms, columns_of, parsed, read_forms, texts_of
from crowdui.answers.options import ReadOptions
from crowdui.tables.cells import cell_text, tally
from crowdui.tables.columns import column, column_key, has

COLUMNS = ("classification_id", "subject_ids", "workflow_id")


def matches(table: pd.DataFrame) -> bool:
    return bool(
        has(table, "annotations") and has(table, "subject_ids") and has(table, "classification_id", "workflow_id")
    )


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    if column_key(options.label_column or "") == "annotations":
        options = replace(options, label_column=None)
    workflows = column(table, "workflow_id")
    starts = (workflows + ".").tolist() if len(tally(workflows)) > 1 else [""] * len(table)  # each has its own T0
    answers = [_answers(each, start) for each, start in zip(parsed(table, "annotations", list), starts, strict=True)]
    subjects = parsed(table, "subject_data", dict) if options.task_column else []
    submitted = Forms(
        table,
        "Zooniverse",
        inputs=columns_of([texts_of(next(iter(subject.values()), None)) for subject in subjects]),
        fields=columns_of(answers),
        unit=column(table, "subject_ids"),
        worker=column(table, "user_name", "user_id"),
        shows_all=False,
        one_item=True,
    )
    return read_forms(submitted, options)


def _answers(annotations: list[Any], start: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for one in annotations:
        value = one.get("value")
        parts = value if isinstance(value, list) and all(isinstance(part, dict) for part in value) else []
        if parts and all("task" in part for part in parts):  # several tasks on one screen
            found |= _answers(parts, start)
        else:  # a survey names its choices, and a dropdown labels them
            names = [part.get("choice") or ("select_label" in part and part.get("label")) for part in parts]
            found[f"{start}{one.get('task')}"] = cell_text(names if names and all(names) else value).strip()
    return found
