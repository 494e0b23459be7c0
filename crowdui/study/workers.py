"""Lists of workers, such as those who are blocked or left out."""

from collections.abc import Iterable
from typing import TypeAlias

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, is_path, read_bytes
from crowdui.base.text import listing
from crowdui.tables.arrow import Frame, is_frame
from crowdui.tables.cells import cell_text
from crowdui.tables.columns import WORKER_NAMES, find, name_of
from crowdui.tables.read import read_table

WorkerSource: TypeAlias = StrPath | Frame | Iterable[object]


def read_workers(source: WorkerSource, encoding: str | None = None) -> frozenset[str]:
    """Workers' ids from a list, a table with a `worker` column, or a file with an id on each line."""
    if not (is_path(source) or is_frame(source)):
        if not isinstance(source, Iterable):
            raise CrowdUIError(f"Give workers as a list of ids or a file, not {type(source).__name__}.")
        return frozenset(filter(None, map(cell_text, source)))
    if is_path(source) and not read_bytes(source).strip():  # nobody has been listed yet
        return frozenset()
    table = read_table(source, expect=[*WORKER_NAMES, "id"], name="the workers", encoding=encoding)
    if header := find(table, *WORKER_NAMES, "id"):
        return frozenset(filter(None, table[header].tolist()))
    if len(table.columns) > 1:
        raise CrowdUIError(
            f"{name_of(table)} has no column 'worker'. Its columns are {listing(table.columns, most=12)}. Rename the "
            "one with the ids, or give one id on each line."
        )
    first = table.columns.tolist() if is_path(source) else []  # a bare list has no header
    return frozenset(filter(None, [*first, *table.iloc[:, 0].tolist()]))
