"""Limits that keep a small file from costing much time or memory."""

from crowdui.base.errors import CrowdUIError

MAX_COLUMNS = 20_000
MAX_SHEET_ROWS = 1_048_576  # Excel's own limit
MAX_GROWTH = 200  # cells or unpacked bytes for each byte of a file. Repetitive exports pack about 50 to 1
ALWAYS_ALLOWED = 10_000_000


def allowance(size: int) -> int:
    """How many cells, or unpacked bytes, a file of this size may hold."""
    return max(ALWAYS_ALLOWED, MAX_GROWTH * size)


def check_unpacked(name: str, size: int, unpacked: int) -> None:
    if unpacked > allowance(size):
        raise CrowdUIError(
            f"{name} unpacks to more than {MAX_GROWTH} times its size, which is the limit. "
            "If it is a real table, give it as a plain CSV file."
        )


def check_cells(name: str, size: int, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise CrowdUIError(
            f"{name} has more than {MAX_COLUMNS:,} columns, which is the limit. Give a row for each answer instead."
        )
    if rows * columns > allowance(size):
        raise CrowdUIError(
            f"{name} spans {columns:,} columns and at least {rows:,} rows, but a file of its size may span only "
            f"{allowance(size):,} cells. Remove its empty rows and columns, or save it as CSV."
        )


def too_deep(name: str) -> CrowdUIError:
    return CrowdUIError(f"{name} is nested too deeply to be read. Export it again, or give a flat table.")
