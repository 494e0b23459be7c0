"""Prodigy's `db-out`: a record for each answer. `answer` is the button, and `accept` lists the chosen options."""

import numpy as np
import pandas as pd

from crowdui.answers.exports.forms import Forms, columns_of, flatten, parsed, read_forms
from crowdui.answers.options import ReadOptions
from crowdui.answers.rows import file_worker, reasons
from crowdui.base.errors import CrowdUIError
from crowdui.tables.cells import blank, otherwise, tally
from crowdui.tables.columns import column, has, name_of

COLUMNS = ("_input_hash", "_task_hash", "_view_id")


def matches(table: pd.DataFrame) -> bool:
    return any(name in table for name in COLUMNS) and "answer" in table


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    button = table["answer"]
    field = has(table, options.label_column or "accept") or "answer"
    is_drawn = any("manual" in view or view in ("relations", "text_input") for view in tally(column(table, "_view_id")))
    if field == "answer" and not options.label_column and (is_drawn or has(table, "user_input", "options")):
        raise CrowdUIError(
            f"{name_of(table)} holds spans, boxes or typed text, and no choice. "
            "If the accept and reject buttons were the question, give `label_column='answer'`."
        )
    ids = (column(table, name) for name in ("task", "id", "_input_hash", "_task_hash"))
    task = next((cells for cells in ids if not blank(cells).any()), column(table, "text", "image"))
    if field == "answer" and len(tally(asked := column(table, "label"))) > 1:  # "is it this label?" for each label
        task = (task + ":" + asked).rename(f"{task.name} and label")
    worker = column(table, "_annotator_id", "_session_id")
    worker = otherwise(worker, column(table, "_session_id")) if tally(worker) else file_worker(table, options)
    why = {"skipped": button == "ignore", "answered with reject": (button == "reject") & (field != "answer")}
    meta = (
        [flatten(one, ".meta") for one in parsed(table, "meta", dict)]
        if options.task_column or options.worker_column
        else []
    )
    submitted = Forms(
        table,
        "Prodigy",
        inputs=columns_of(meta),
        fields={field: table[field]},
        unit=task,
        worker=worker,
        left_out=reasons({reason: np.asarray(rows) for reason, rows in why.items()}),
        one_item=True,
    )
    return read_forms(submitted, options)
