"""SageMaker Ground Truth: a consolidation request, or a worker-response file, whose folder names the task."""

from pathlib import Path

import pandas as pd

from crowdui.answers.exports.forms import Forms, columns_of, flatten, parsed, read_forms
from crowdui.answers.options import ReadOptions
from crowdui.tables.cells import cells_of
from crowdui.tables.columns import column, has, name_of

COLUMNS = ("datasetObjectId", "answerContent")


def matches(table: pd.DataFrame) -> bool:
    return bool(has(table, "answerContent") or (has(table, "datasetObjectId") and has(table, "annotations")))


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    if has(table, "answerContent"):
        task = cells_of(Path(name_of(table)).resolve().parent.name, table.index).rename("the folder's name")
    else:
        table = _annotations(table)
        task = column(table, "datasetObjectId")
    submitted = Forms(
        table,
        "SageMaker",
        inputs=columns_of([flatten(shown) for shown in parsed(table, "dataObject", dict)]),
        fields=columns_of([flatten(form) for form in parsed(table, "answerContent", dict)]),
        unit=task,
        worker=column(table, "workerId"),
        seconds=column(table, "timeSpentInSeconds"),
    )
    return read_forms(submitted, options)


def _annotations(request: pd.DataFrame) -> pd.DataFrame:
    """A row for each annotation, with the columns of a worker-response file."""
    found = [(at, flatten(one)) for at, each in enumerate(parsed(request, "annotations", list)) for one in each]
    return request.iloc[[at for at, _ in found]].assign(
        workerId=[one.get("workerId", "") for _, one in found],
        answerContent=[one.get("annotationData.content", "") for _, one in found],
    )
