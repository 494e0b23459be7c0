"""Batch results from Amazon Mechanical Turk, and from Turkle, which follows them."""

from crowdui.answers.exports.forms import Forms, columns_of, flatten, merge, parsed, prefixed, read_forms
from crowdui.answers.exports.questions import Hints, bad_status, named
from crowdui.tables.read import Table

COLUMNS = ("HITId", "HITTypeId", "AssignmentId", "WorkerId", "AssignmentStatus")


def matches(table: Table) -> bool:
    return bool(prefixed(table, "Answer.")) or bool(table.find("HITTypeId") and table.find("AcceptTime"))


def read(table: Table, hints: Hints) -> Table:
    fields = prefixed(table, "Answer.")
    for whole_form in named(fields, "taskAnswers"):
        del fields[whole_form]
        forms = [flatten(form[0]) if form else {} for form in parsed(table, f"Answer.{whole_form}", list)]
        for name, column in columns_of(forms).items():
            merge(fields, name, column)
    submitted = Forms(
        table,
        inputs=prefixed(table, "Input."),
        fields=fields,
        unit=table.get("HITId"),
        worker=table.get("Turkle.Username").otherwise(table.get("WorkerId", "worker")),
        assignment=table.get("AssignmentId"),
        seconds=table.get("WorkTimeInSeconds"),
        left_out=bad_status(table.get("AssignmentStatus")),
    )
    return read_forms(submitted, hints)
