"""Batch results from Amazon Mechanical Turk, and from Turkle, which follows them."""

import pandas as pd

from crowdui.answers.exports.forms import Forms, columns_of, flatten, merge, parsed, prefixed, read_forms
from crowdui.answers.exports.rows import bad_status
from crowdui.answers.options import ReadOptions
from crowdui.tables.cells import otherwise
from crowdui.tables.columns import column, find, named

COLUMNS = ("HITId", "HITTypeId", "AssignmentId", "WorkerId", "AssignmentStatus")


def matches(table: pd.DataFrame) -> bool:
    return bool(prefixed(table, "Answer.")) or bool(find(table, "HITTypeId") and find(table, "AcceptTime"))


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    fields = prefixed(table, "Answer.")
    for whole_form in named(fields, "taskAnswers"):
        del fields[whole_form]
        forms = [flatten(form[0]) if form else {} for form in parsed(table, f"Answer.{whole_form}", list)]
        for name, cells in columns_of(forms).items():
            merge(fields, name, cells)
    submitted = Forms(
        table,
        inputs=prefixed(table, "Input."),
        fields=fields,
        unit=column(table, "HITId"),
        worker=otherwise(column(table, "Turkle.Username"), column(table, "WorkerId", "worker")),
        assignment=column(table, "AssignmentId"),
        seconds=column(table, "WorkTimeInSeconds"),
        left_out=bad_status(column(table, "AssignmentStatus")),
    )
    return read_forms(submitted, options)
