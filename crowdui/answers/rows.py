"""The table that every reader returns: a row for each answer, with the columns `task`, `worker` and `label`.

A reader may add `assignment`, `arm`, `design`, `seconds`, `probability`, `confidence`, `p_<label>`, a slider's
`labels` (a JSON list), `left_out` (the reason why a row does not count), and the columns of `study/checks.py`. All are
text.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from crowdui.answers.options import ReadOptions
from crowdui.base.arrays import Mask
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.text import listing
from crowdui.study.checks import QUESTION
from crowdui.tables.cells import Cells, blank, cells_of, distinct, mapped, otherwise
from crowdui.tables.columns import name_of, with_columns

REJECTED = "rejected"
READ_AS = "crowdui_read_as"  # in a frame's attrs: the shape and the columns that its answers came from
FILE_WORKER = "the file's name"
FIELD = "\0field"  # a column: the field of ticks that a tag's answer came from
NONE_IF_BLANK = "\0submitted"  # a column, not empty where a blank field of ticks means that nothing was ticked
_SUMMARY = r"(grand )?totals?:?|sum|mean|average|majority( vote)?"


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
    return otherwise(worker, "anonymous-" + stand_in).rename(str(worker.name or "not given"))


def stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One table under another. A column of text that some lack is empty there."""
    if len(tables) == 1:
        return tables[0]
    whole = pd.concat(tables)
    return whole.fillna(dict.fromkeys(whole.select_dtypes(exclude="number"), ""))


def by_row(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Answers taken from several parts of one file, in the file's order."""
    return stacked(parts).sort_index(kind="stable")


def for_each_question(answers: pd.DataFrame, change: Callable[[str, pd.DataFrame], pd.DataFrame]) -> pd.DataFrame:
    """The answers after a change that keeps their rows, and that must see one question at a time."""
    if QUESTION not in answers or not len(answers):
        return change("", answers)
    codes, names = distinct(answers[QUESTION])
    parts = [change(name, answers[codes == at]) for at, name in enumerate(names)]
    whole = stacked(parts).iloc[np.argsort(np.argsort(codes, kind="stable"))]
    whole.attrs = answers.attrs
    return whole


def melt(table: pd.DataFrame, names: Sequence[str], across: str, each_row: Mapping[str, Cells]) -> pd.DataFrame:
    """A row for each cell of the named columns, whose headers become the column `across`."""
    row, place = np.divmod(np.arange(len(table) * len(names)), len(names))
    columns = {
        across: cells_of(names).take(place),
        "label": cells_of(table[list(names)].to_numpy().ravel()),
        **{name: cells.take(row) for name, cells in each_row.items()},
    }
    return with_columns(table.iloc[row, :0], columns)


def summary_row(ids: Cells) -> Cells:
    """The reason to leave out a last row that sums up the others."""
    is_last = np.arange(len(ids)) == len(ids) - 1
    return reasons({"in a row of totals": is_last & ids.str.fullmatch(_SUMMARY, case=False).to_numpy(bool)})


def file_worker(table: pd.DataFrame, options: ReadOptions) -> Cells:
    """The worker of a file that names none. Among several files it is the file's name."""
    if not options.file_name and not options.worker_column:
        raise no_worker(name_of(table))
    return cells_of(options.file_name or "", table.index).rename(FILE_WORKER)


def no_worker(source: str) -> CrowdUIError:
    return CrowdUIError(
        f"{source} has no worker column that crowdui knows. Name one with `worker_column`, "
        "or give a file for each worker."
    )


def described(answers: pd.DataFrame, shape: str, task: object, worker: object, label: object = None) -> pd.DataFrame:
    """Note how the answers were read: the shape, and the column or the list of headers that gave each part."""
    parts = {"task": task, "worker": worker, "label": label}
    said = [
        f"{part}s: {listing(where, most=4)}" if isinstance(where, list) else f"{part}: {where}"
        for part, where in parts.items()
        if where
    ]
    answers.attrs[READ_AS] = f"{shape} ({'; '.join(said)})"
    return answers
