"""CSV that is safe to open in a spreadsheet."""

import re
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdui.base.arrays import chunks
from crowdui.base.progress import progress
from crowdui.tables.cells import as_cells, mapped

FORMULA = re.compile(r"['\s]*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')  # where ; separates cells, an unquoted one could start a formula
_RISKY = r"""^[^A-Za-z0-9]|[",;\t\r\n]"""  # a quick look for either, over a whole column


def csv_text(frame: pd.DataFrame, *, header: bool = True, decimals: int | None = None) -> str:
    """A frame as CSV, without its index. No cell becomes a formula, and `read_table` gives the text back."""
    parts = [",".join(_safe(str(title)) for title in frame.columns) + "\n"] if header else []
    for rows in progress(chunks(len(frame), 10 * frame.shape[1]), "Writing"):
        part = frame.iloc[rows] if decimals is None else frame.iloc[rows].round(decimals)
        cells = [_texts(values) for _, values in part.items()]
        parts.append("\n".join(pc.binary_join_element_wise(*cells, ",").to_pylist()) + "\n")
    return "".join(parts)


def _texts(values: "pd.Series[Any]") -> Any:
    if values.dtype.kind not in "iuf" and (values := as_cells(values)).str.contains(_RISKY).any():
        values = mapped(values, _safe)
    return pa.array(values).cast(pa.string()).fill_null("")


def _safe(text: str) -> str:
    if FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
