"""The one writer of tables. Its CSV is safe to open in a spreadsheet."""

import gzip
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdui.base.arrays import chunks
from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath
from crowdui.base.progress import progress
from crowdui.tables.cells import as_cells, cell_text, mapped

Decimals = int | dict[str, int] | None  # to round to: for every column, or for those named

FORMULA = re.compile(r"['\s]*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')  # where ; separates cells, an unquoted one could start a formula
_RISKY = r"""^[^A-Za-z0-9]|[",;\t\r\n]"""  # a quick look for either, over a whole column
_FORMATS = {
    ".csv": "csv",
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    ".json": "json",
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}
_NOT_WRITTEN = (
    *(".xlsx", ".xls", ".xlsm", ".ods", ".feather", ".arrow", ".ipc", ".orc", ".avro", ".pkl", ".pickle", ".h5"),
    *(".hdf5", ".npy", ".npz", ".rds", ".rdata", ".dta", ".sav", ".zip", ".bz2", ".xz", ".zst"),
)


def table_format(path: StrPath | None) -> str | None:
    """The format that a file's name promises, if it promises one. One that crowdui does not write is refused."""
    suffix = Path(str(path or "").lower().removesuffix(".gz")).suffix
    if suffix in _NOT_WRITTEN:
        raise CrowdUIError(
            f"Cannot write {path}: crowdui writes no {suffix} files. Name a .csv, .tsv, .jsonl or .parquet file."
        )
    return _FORMATS.get(suffix)


def table_bytes(frame: pd.DataFrame, path: StrPath | None, *, decimals: Decimals = None) -> bytes:
    """A frame, without its index, in the format that the path's suffix promises, or else as CSV."""
    kind = table_format(path)
    if kind in (None, "csv", "tsv"):
        buffer = io.BytesIO()  # which holds a large table once, where joining and encoding would hold it twice
        buffer.writelines(part.encode() for part in _csv_parts(frame, True, decimals, "\t" if kind == "tsv" else ","))
        data = buffer.getvalue()
    else:
        frame = frame.copy(deep=False) if decimals is None else frame.round(decimals)
        frame.attrs = {}
        if kind == "parquet":
            data = frame.to_parquet(index=False)
        else:
            data = (
                pd.DataFrame({name: _for_json(values) for name, values in frame.items()})
                .to_json(orient="records", lines=kind == "jsonl", force_ascii=False, double_precision=15)
                .encode()
            )
    return gzip.compress(data, mtime=0) if str(path).lower().endswith(".gz") else data


def _for_json(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """Dates, bytes and whatever else JSON has no form for become the text that CSV would hold."""
    if values.dtype.kind in "iufb" or isinstance(values.dtype, pd.StringDtype):
        return values
    return pd.Series([json.loads(cell_text([value]))[0] for value in values], values.index, object).mask(values.isna())


def csv_text(frame: pd.DataFrame, *, header: bool = True) -> str:
    """A frame as CSV, without its index. No cell becomes a formula, and `read_table` gives the text back."""
    return "".join(_csv_parts(frame, header, None, ","))


def _csv_parts(frame: pd.DataFrame, header: bool, decimals: Decimals, separator: str) -> Iterator[str]:
    if header:
        yield separator.join(_safe(str(title)) for title in frame.columns) + "\n"
    for rows in progress(chunks(len(frame), min(10 * frame.shape[1], 500)), "Writing"):  # each column has overhead
        part = frame.iloc[rows] if decimals is None else frame.iloc[rows].round(decimals)
        cells = [_texts(values) for _, values in part.items()]
        yield "\n".join(pc.binary_join_element_wise(*cells, separator).to_pylist()) + "\n"


def _texts(values: "pd.Series[Any]") -> Any:
    if values.dtype.kind not in "iuf" and (values := as_cells(values)).str.contains(_RISKY).any():
        values = mapped(values, _safe)
    return pa.array(values).cast(pa.string()).fill_null("")


def _safe(text: str) -> str:
    if FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
