"""The table that every reader returns: a row for each answer, with the columns `task`, `worker` and `label`.

A reader may add `assignment`, `arm`, `design`, `seconds`, `probability`, `confidence`, `p_<label>`, a slider's
`labels` (a JSON list), and `left_out`, the reason why a row does not count.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from crowdui.base.arrays import Mask
from crowdui.base.errors import warn
from crowdui.tables.cells import Cells, blank, mapped, otherwise

REJECTED = "rejected"


def reasons(why: Mapping[str, Mask]) -> Cells:
    """For each row, the first of these reasons to leave it out that applies, or nothing."""
    codes = np.select(list(why.values()), list(np.arange(1, len(why) + 1, dtype=np.int8)), np.int8(0))
    return pd.Series(pd.Index(["", *why]).array.take(codes))


def bad_status(status: Cells) -> Cells:
    """The reason to leave out each row that a platform's status column gives."""
    return mapped(status, lambda text: text.lower() if text.lower() in (REJECTED, "expired", "skipped") else "")


def anonymous(source: str, worker: Cells, stand_in: Cells) -> Cells:
    """Workers, where those with no id are told apart by something else, such as their assignment."""
    if missing := blank(worker).sum():
        warn(f"{source}: no worker id in {missing:,} of {len(worker):,} rows, so each counts as a worker of its own.")
    return otherwise(worker, "anonymous-" + stand_in)


def stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One table under another. A column of text that some lack is empty there."""
    if len(tables) == 1:
        return tables[0]
    whole = pd.concat(tables)
    return whole.fillna(dict.fromkeys(whole.select_dtypes(exclude="number"), ""))


def by_row(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Answers taken from several parts of one file, in the file's order."""
    return stacked(parts).sort_index(kind="stable")
