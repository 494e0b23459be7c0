"""Toloka's assignments file: a row for each task on a worker's page."""

from crowdui.answers.exports.forms import Forms, prefixed, read_forms
from crowdui.answers.exports.questions import Hints, bad_status
from crowdui.base.errors import warn
from crowdui.tables.columns import Column
from crowdui.tables.read import Table

COLUMNS = ("ASSIGNMENT:worker_id", "ASSIGNMENT:assignment_id", "ASSIGNMENT:status")


def matches(table: Table) -> bool:
    return bool(prefixed(table, "OUTPUT:"))


def read(table: Table, hints: Hints) -> Table:
    inputs, ids = prefixed(table, "INPUT:"), table.get("ASSIGNMENT:task_id")
    contents = set(zip(*(column.tolist() for column in inputs.values()), strict=True))
    if not hints.task_column and not table.find("INPUT:task") and 0 < len(contents) < len(ids.counts()):
        warn(
            f"{table.name}: some items have several task ids, and so count as several tasks. "
            f"To join them, give --task-column {next(iter(inputs))!r}."
        )
    submitted = Forms(
        table,
        inputs=inputs,
        fields=prefixed(table, "OUTPUT:"),
        unit=ids,
        worker=table.get("ASSIGNMENT:worker_id"),
        assignment=table.get("ASSIGNMENT:assignment_id"),
        seconds=Column.filled("", len(table)),
        left_out=bad_status(table.get("ASSIGNMENT:status")),
    )
    return read_forms(submitted, hints)
