"""Check a task column that crowdui chose: a worker answers an item about once."""

import pandas as pd

from crowdui.answers.evidence import SAMPLE
from crowdui.base.errors import CrowdUIError
from crowdui.base.text import listing
from crowdui.tables.cells import blank
from crowdui.tables.columns import CONTENT_NAMES, TASK_NAMES, column, has, name_of

_ITEM_IDS = (*TASK_NAMES, "HITId", "ASSIGNMENT:task_id", "_unit_id", "_task_hash", "id", *CONTENT_NAMES)
_REGIONS = (
    ("xmin",),
    ("x1", "y1"),
    ("x", "y"),
    ("left", "top"),
    ("bbox",),
    ("start_offset",),
    ("start", "end", "span"),
)


def check_tasks(answers: pd.DataFrame, table: pd.DataFrame) -> None:
    """Refuse answers that would mostly be dropped as repeats, because their task is a phase or holds many boxes."""
    if len(table.columns) < 4:
        return
    sample = answers.head(SAMPLE)
    is_whole = (sample[["task", "worker", "label"]] != "").all(axis=1).to_numpy()
    sample = sample[is_whole & blank(column(sample, "left_out")) & blank(column(sample, "design"))]
    repeated = sample.duplicated(["task", "worker"])
    if not repeated.any():
        return
    rows = table.loc[sample.index]
    start = f"{name_of(table)}: {repeated.mean():.0%} of the answers repeat a worker's answer to a task"
    if repeated.mean() >= 0.1 and any(all(has(table, name) for name in names) for names in _REGIONS):
        raise CrowdUIError(
            f"{start}, and its columns give boxes or spans. crowdui takes one choice for each item. "
            "To count only the first answer, name the `task_column`."
        )
    if repeated.mean() < 0.3 or sample.duplicated(["task", "worker", "label"]).sum() == repeated.sum():
        return  # downloads that overlap agree with each other
    start += f", such as {listing(sample['task'][repeated.to_numpy()].iloc[:1])}, so that may not name the item"
    for name in filter(None, (has(table, name) for name in _ITEM_IDS)):
        other = sample.assign(other=rows[name].array)
        shared = other["other"].duplicated().any() or repeated.mean() >= 0.7  # a row's own id is no item
        if shared and 2 * other.duplicated(["other", "worker"]).sum() < repeated.sum():
            raise CrowdUIError(f"{start}. Give `task_column={name!r}`, or name the column that does.")
        if shared and 2 * other.duplicated(["task", "other", "worker"]).sum() < repeated.sum():
            raise CrowdUIError(
                f"{start}: {name!r} tells them apart. Read the rows of one {name!r} at a time, or join the two "
                "columns into one. To count only the first answer, name the `task_column`."
            )
    if repeated.mean() >= 0.7:
        raise CrowdUIError(
            f"{start}. Name the column that does with `task_column`, out of {listing(table.columns, most=12)}."
        )
