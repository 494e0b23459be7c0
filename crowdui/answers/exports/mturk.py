"""Batch results from Amazon Mechanical Turk, and from Turkle, which follows them."""

import pandas as pd

from crowdui.answers.exports.forms import Forms, columns_of, flatten, merge, parsed, prefixed
from crowdui.answers.exports.own_hits import read_hits
from crowdui.answers.options import ReadOptions
from crowdui.answers.rows import bad_status
from crowdui.tables.cells import otherwise
from crowdui.tables.columns import column, has, named

COLUMNS = ("HITId", "HITTypeId", "AssignmentId", "WorkerId", "AssignmentStatus")


def matches(table: pd.DataFrame) -> bool:
    is_signed = has(table, *COLUMNS, "Turkle.Username") or prefixed(table, "Input.")
    return bool(is_signed and prefixed(table, "Answer.")) or bool(has(table, "HITTypeId") and has(table, "AcceptTime"))


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    fields = prefixed(table, "Answer.")
    for whole_form in named(fields, "taskAnswers"):
        del fields[whole_form]
        forms = [flatten(form[0]) if form else {} for form in parsed(table, f"Answer.{whole_form}", list)]
        for name, cells in columns_of(forms).items():
            merge(fields, name, cells)
    submitted = Forms(
        table,
        "MTurk or Turkle",
        inputs=prefixed(table, "Input."),
        fields=fields,
        unit=column(table, "HITId"),
        worker=otherwise(column(table, "Turkle.Username"), column(table, "WorkerId", "worker")).rename(
            has(table, "Turkle.Username", "WorkerId", "worker")
        ),
        assignment=column(table, "AssignmentId"),
        seconds=column(table, "WorkTimeInSeconds"),
        left_out=bad_status(column(table, "AssignmentStatus")),
    )
    return read_hits(submitted, options)
