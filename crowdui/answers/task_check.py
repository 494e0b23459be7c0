"""Check a task column that crowdui chose: a worker answers an item about once."""

import pandas as pd

from crowdui.answers.evidence import SAMPLE, repeats
from crowdui.answers.roles import Roles
from crowdui.base.errors import CrowdUIError
from crowdui.base.text import listing
from crowdui.study.checks import QUESTION
from crowdui.tables.cells import blank
from crowdui.tables.columns import column, has, name_of

_TASK, _WHO = "the task", "the worker"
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
    key = list(sample.filter(["task", "worker", QUESTION]).columns)
    repeated = sample.duplicated(key)
    if not repeated.any():
        return
    start = f"{name_of(table)}: {repeated.mean():.0%} of the answers repeat a worker's answer to a task"
    if repeated.mean() >= 0.1 and any(all(has(table, name) for name in names) for names in _REGIONS):
        raise CrowdUIError(
            f"{start}, and its columns give boxes or spans. crowdui takes one choice for each item. "
            "To count only the first answer, name the `task_column`."
        )
    if repeated.mean() < 0.3 or sample.duplicated([*key, "label"]).sum() == repeated.sum():
        return  # downloads that overlap agree with each other
    start += f", such as {listing(sample['task'][repeated.to_numpy()].iloc[:1])}, so that may not name the item"
    rows = table.loc[sample.index].reset_index(drop=True)
    names = [name for name in rows.columns if not rows[name].equals(sample["label"].reset_index(drop=True))]
    roles = Roles(rows.assign(**{_TASK: sample["task"].array, _WHO: sample["worker"].array}))
    if item := roles.item(_WHO, names):
        raise CrowdUIError(f"{start}. Give `task_column={','.join(item)!r}`, or name the column that does.")
    fields = [name for name in roles.fields(_WHO, names) if repeats(rows[name])]
    if repeated.mean() >= 0.7 or any(roles.repeated(_TASK, _WHO, name) < 0.7 * repeated.mean() for name in fields):
        raise CrowdUIError(
            f"{start}. Give `task_column` the column that does, or several joined by commas, out of "
            f"{listing(table.columns, most=12)}. Of a worker's answers to one task, the first counts."
        )
