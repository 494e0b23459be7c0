"""SageMaker Ground Truth: a consolidation request, or a worker-response file, whose folder names the task."""

from pathlib import Path

import numpy as np

from crowdui.answers.exports.forms import Forms, columns_of, flatten, parsed, read_forms
from crowdui.answers.exports.questions import Hints
from crowdui.tables.columns import Column
from crowdui.tables.read import Table

COLUMNS = ("datasetObjectId", "answerContent")


def matches(table: Table) -> bool:
    return bool(table.find("answerContent") or (table.find("datasetObjectId") and table.find("annotations")))


def read(table: Table, hints: Hints) -> Table:
    if table.find("answerContent"):
        task = Column.filled(Path(table.name).resolve().parent.name, len(table))
    else:
        table = _annotations(table)
        task = table["datasetObjectId"]
    nothing = Column.filled("", len(table))
    submitted = Forms(
        table,
        inputs=columns_of([flatten(shown) for shown in parsed(table, "dataObject", dict)]),
        fields=columns_of([flatten(form) for form in parsed(table, "answerContent", dict)]),
        unit=task,
        worker=table.get("workerId"),
        assignment=nothing,
        seconds=table.get("timeSpentInSeconds"),
        left_out=nothing,
    )
    return read_forms(submitted, hints)


def _annotations(request: Table) -> Table:
    """A row for each annotation, with the columns of a worker-response file."""
    found = [(at, flatten(one)) for at, each in enumerate(parsed(request, "annotations", list)) for one in each]
    table = request.take(np.array([at for at, _ in found], int))
    added = {
        "workerId": Column.of(one.get("workerId", "") for _, one in found),
        "answerContent": Column.of(one.get("annotationData.content", "") for _, one in found),
    }
    return Table(table.name, table.columns | added, table.rows)
