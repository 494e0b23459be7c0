"""The sheet that an auditor fills in. It shows the items, and nothing that hints at their labels."""

from collections.abc import Mapping, Sequence

import pandas as pd

from crowdui.aggregation.audit.labelled import Labelled
from crowdui.aggregation.audit.pick import pick
from crowdui.aggregation.audit.sample import holds_labels
from crowdui.aggregation.items import OWN_PREFIX, Groups, ItemColumns, rows_of
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.numbers import as_seed, whole
from crowdui.base.text import counted, listing
from crowdui.tables.cells import as_cells, cells_of

MOST_AUDITED = 10_000_000
_OF_LABELS = ("label", "confidence", "annotations", "predictions", "drafts", "responses", "suggestions")


def audit_sheet(
    table: pd.DataFrame, labelled: Labelled, groups: Groups, items: ItemColumns, size: int, seed: int
) -> pd.DataFrame:
    """`task, weight` and the items' columns. `table` is the result's."""
    size = whole(size, "The audit's `size`", 1, MOST_AUDITED)
    if (labelled.gold >= 0).all():
        raise CrowdUIError("Every task is gold, so there is nothing to audit.")
    rows, weights = pick(labelled, size, as_seed(seed), groups.codes if groups.column else None)
    if len(rows) < size:
        warn(f"There are only {counted(len(rows), 'task')} to audit, so all are picked.")
    content = items.content(labelled.tasks[rows])
    if hints := [name for name in content.columns if name != groups.column and _hints(content[name], labelled.labels)]:
        warn(f"The sheet leaves out the items' {listing(hints)}: an auditor who sees a label tends to agree with it.")
    own = pd.DataFrame({"task": table["task"].iloc[rows].array, "weight": weights})
    return pd.concat([own, content.drop(columns=hints).rename(columns={"weight": f"{OWN_PREFIX}weight"})], axis=1)


def with_earlier_labels(sheet: pd.DataFrame, known: Mapping[str, str]) -> pd.DataFrame:
    """The sheet with a `label` column, filled in as far as an earlier audit goes."""
    rows = rows_of(cells_of(known), pd.Index(as_cells(sheet["task"])))
    if (rows < 0).any():
        warn(
            f"{(rows < 0).sum():,} of the earlier audit's {len(rows):,} tasks are not in this sample, which is normal "
            "if the answers, the options or the seed have changed. Their labels are not carried over."
        )
    labels = pd.Series(list(known.values()), rows, dtype=str)[rows >= 0]
    sheet.insert(2, "label", labels[~labels.index.duplicated()].reindex(sheet.index))
    return sheet


def _hints(column: "pd.Series[str]", labels: Sequence[str]) -> bool:
    """Whether a column of the items holds someone's labels, or their chances."""
    name = str(column.name).removeprefix(OWN_PREFIX)
    named = (*_OF_LABELS, *(f"p_{one}" for one in labels))
    return name in named or holds_labels(as_cells(column), labels)
