"""Toloka's assignments file: a row for each task on a worker's page."""

import pandas as pd

from crowdui.answers.exports.forms import Forms, prefixed, read_forms
from crowdui.answers.options import ReadOptions
from crowdui.answers.rows import bad_status
from crowdui.base.errors import warn
from crowdui.tables.cells import tally
from crowdui.tables.columns import column, has, name_of

COLUMNS = ("ASSIGNMENT:worker_id", "ASSIGNMENT:assignment_id", "ASSIGNMENT:status")


def matches(table: pd.DataFrame) -> bool:
    return bool(prefixed(table, "OUTPUT:") and (prefixed(table, "INPUT:") or prefixed(table, "ASSIGNMENT:")))


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    inputs, ids = prefixed(table, "INPUT:"), column(table, "ASSIGNMENT:task_id")
    contents = set(zip(*(cells.tolist() for cells in inputs.values()), strict=True))
    if not options.task_column and not has(table, "INPUT:task") and 0 < len(contents) < len(tally(ids)):
        warn(
            f"{name_of(table)}: some items have several task ids, and so count as several tasks. "
            f"To join them, give `task_column={next(iter(inputs))!r}`."
        )
    submitted = Forms(
        table,
        "Toloka",
        inputs=inputs,
        fields=prefixed(table, "OUTPUT:"),
        unit=ids,
        worker=column(table, "ASSIGNMENT:worker_id"),
        assignment=column(table, "ASSIGNMENT:assignment_id"),
        left_out=bad_status(column(table, "ASSIGNMENT:status")),
    )
    return read_forms(submitted, options)
