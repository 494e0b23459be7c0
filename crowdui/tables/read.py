"""The one reader of users' tables, as people really save them."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any, TextIO

import numpy as np
import pandas as pd

from crowdui.base.arrays import Ints
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath
from crowdui.base.progress import progress
from crowdui.base.text import listing
from crowdui.tables.arrow import Frame, as_pandas, parquet_frame
from crowdui.tables.cells import Cells, as_cells, blank, cell_text, cells_of, mapped
from crowdui.tables.columns import column_key
from crowdui.tables.delimited import (
    NO_SEPARATOR,
    SAMPLE_ROWS,
    BadQuotes,
    Irregular,
    Known,
    Row,
    delimited_rows,
    find_header,
    find_separator,
    regular_batches,
)
from crowdui.tables.limits import check_cells, too_deep
from crowdui.tables.records import json_records
from crowdui.tables.text import cut_short, open_text, read_unpacked
from crowdui.tables.workbooks import excel_sheets
from crowdui.tables.write import FORMULA

UNFINISHED = "unfinished"  # in a table's attrs: its last cell, which may be cut, since no line end follows it
FIRST_ROW = "first_row"  # in a table's attrs: the number of the row under the header, even if that one is empty
_BATCH = 10_000  # rows at a time


def read_table(
    source: StrPath | Frame, *, expect: Iterable[str] = (), name: str = "the table", encoding: str | None = None
) -> pd.DataFrame:
    """Read CSV, TSV, Excel, JSON, JSON lines, Parquet or a frame, telling the format from the content.

    The cells are text with no spaces around them, and no row is wholly empty. `expect` lists column names that the
    file may have, which helps to find the header under a title, and the right sheet. `name` is what messages call a
    frame.
    """
    try:
        if isinstance(source, str | os.PathLike):
            return _from_bytes(read_unpacked(source), name := str(source), expect, encoding)
        return _from_frame(as_pandas(source), name)
    except RecursionError:
        raise too_deep(name) from None


def _from_bytes(data: bytes, name: str, expect: Iterable[str], encoding: str | None) -> pd.DataFrame:
    keys = set(map(column_key, expect))

    def known(cell: str) -> bool:
        return len(cell) < 100 and column_key(cell) in keys

    if data.startswith(b"PAR1\x15"):
        return _from_frame(parquet_frame(data, name), name)
    if data.startswith(b"PK\x03\x04"):
        return _from_excel(data, name, known)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise CrowdUIError(f"{name} is an old or locked Excel workbook. Save it as .xlsx or CSV, with no password.")
    with open_text(data, name, encoding) as text:
        is_json = re.match(r'\s*(\{\s*["}]|\[\s*([\[\]{]|$))', text.read(4096))
        text.seek(0)
        if is_json:
            return _from_records(json_records(text, name, known), name, len(data))
        separator = find_separator(text, known)
        try:
            return _from_regular(data, text, separator, name, known)
        except (Irregular, BadQuotes):
            return _from_delimited(text, separator, name, known, len(data))


def _from_regular(data: bytes, text: TextIO, separator: str, name: str, known: Known) -> pd.DataFrame:
    """The usual large file: a header in its first row, and a line end after its last."""
    text.seek(0)
    top = list(islice(delimited_rows(text, separator, name), SAMPLE_ROWS))
    if len(top) < SAMPLE_ROWS or find_header(top, known) != 0 or not data.endswith(b"\n"):
        raise Irregular
    check_cells(name, len(data), 1, len(top[0]))
    batches = progress(regular_batches(data, text.encoding, separator, len(top[0])), f"Reading {name}")
    parts = zip(*([_clean(cells) for cells in batch] for batch in batches), strict=True)
    columns = [pd.concat(column).iloc[1:] for column in parts]
    return _tidy(name, top[0], columns, pd.RangeIndex(2, 2 + len(columns[0])))


def _from_delimited(text: TextIO, separator: str, name: str, known: Known, size: int) -> pd.DataFrame:
    def read(*, spaced: bool = False, quoted: bool = True) -> pd.DataFrame:
        text.seek(0)
        last = ""
        lines: Iterable[str] = (last := line for line in text)
        if spaced:
            lines = (re.sub(rf'" +(?={re.escape(separator)}|\r?$)', '"', line) for line in lines)
        rows = delimited_rows(lines, separator, name, quoted=quoted)
        table, widths = _from_rows(rows, name, known, size, strict=True)
        if last.endswith(("\n", "\r")) or not last.strip(separator + " \x1a"):
            return table
        all_quoted = last.startswith('"') and last.endswith(f'"{separator}') and separator * 2 not in last
        if len(table) > 1 and (widths[-1] < widths[:-1].min() or all_quoted):
            raise cut_short(name, f"its last row ({table.index[-1]}) stops part way")
        if len(table) and not last.endswith('"'):
            table.attrs[UNFINISHED] = table.iloc[-1, -1]
        return table

    try:
        return read()
    except BadQuotes:
        try:
            return read(spaced=True)
        except BadQuotes:
            if separator not in ("\t", NO_SEPARATOR):
                raise
            return read(quoted=False)  # such files often do not quote at all


def _from_rows(
    rows: Iterator[Row], name: str, known: Known, size: int, *, strict: bool = False
) -> tuple[pd.DataFrame, Ints]:
    """The table under the header, and how many cells each row came with. `strict` refuses more than it names."""
    top = list(islice(rows, SAMPLE_ROWS))
    if (at := find_header(top, known)) is None:
        raise CrowdUIError(f"{name} is empty. It needs a header row, and rows under it.")
    header, rows = top[at], chain(top[at + 1 :], rows)
    parts: list[pd.DataFrame] = []
    widths, first = [], at + 2
    check_cells(name, size, 1, len(header))
    for batch in _batches(rows, name):
        check_cells(name, size, len(parts) * _BATCH + len(batch), len(header))
        widths.append(np.fromiter(map(len, batch), np.int32))
        for long in np.flatnonzero(widths[-1] > len(header)) if strict else ():
            if "".join(batch[long][len(header) :]).strip():
                raise CrowdUIError(
                    f"{name}, row {first + len(parts) * _BATCH + long}: {len(batch[long])} cells, but the header has "
                    f"{len(header)}. Put quotes round a cell that holds the separator, or name the extra column."
                )
        columns = islice(zip_longest(*batch, fillvalue=""), len(header))
        # Cleaned a batch at a time, since each step makes a copy.
        cleaned = {str(n): _clean(cells_of(cells)) for n, cells in enumerate(columns)}
        parts.append(pd.DataFrame(cleaned, pd.RangeIndex(len(batch))))
    cells = pd.concat(parts) if parts else pd.DataFrame()
    parts.clear()
    cells.index = pd.RangeIndex(first, first + len(cells))
    filled = [cells[n].fillna("") if n in cells else cells_of("", cells.index) for n in map(str, range(len(header)))]
    table = _tidy(name, header, filled, cells.index)
    return table, np.concatenate([np.empty(0, np.int32), *widths])[table.index - first]


def _batches(rows: Iterator[Any], name: str) -> Iterable[list[Any]]:
    return progress(iter(lambda: list(islice(rows, _BATCH)), []), f"Reading {name}, {_BATCH:,} rows at a time")


def _from_excel(data: bytes, name: str, known: Known) -> pd.DataFrame:
    tables = {
        title: _from_rows(iter(rows), name, known, len(data))[0]
        for title, rows in excel_sheets(data, name).items()
        if find_header(rows[:SAMPLE_ROWS], known) is not None
    }
    if not tables:
        raise CrowdUIError(f"{name} is empty. It needs a header row, and rows under it.")
    best = max(tables, key=lambda title: (sum(map(known, tables[title].columns)), len(tables[title].columns) > 1))
    if len(tables) > 1:
        others = listing(title for title in tables if title != best)
        warn(f"{name}: read the sheet {best!r} and not {others}. Save a sheet as a file of its own to use it.")
    return tables[best]


def _from_records(records: Iterator[tuple[int, dict[str, Any]]], name: str, size: int) -> pd.DataFrame:
    texts = ((number, {field: cell_text(value) for field, value in record.items()}) for number, record in records)
    parts: list[pd.DataFrame] = []
    fields: set[str] = set()
    for batch in _batches(texts, name):
        fields.update(*(record for _, record in batch))
        check_cells(name, size, len(parts) * _BATCH + len(batch), len(fields))
        parts.append(pd.DataFrame([record for _, record in batch], [number for number, _ in batch], dtype=str))
    cells = pd.concat(parts or [pd.DataFrame()])
    if cells.columns.empty:
        raise CrowdUIError(f"{name} is empty. It needs a record for each row.")
    return _tidy(name, list(cells.columns), [_stripped(values) for _, values in cells.items()], cells.index)


def _from_frame(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [_stripped(values) for _, values in frame.items()]
    return _tidy(name, list(map(cell_text, frame.columns)), columns, pd.RangeIndex(1, len(frame) + 1))


def _tidy(name: str, header: Sequence[str], columns: Sequence[Cells], rows: "pd.Index[int]") -> pd.DataFrame:
    """Name every column once, and drop empty rows, unnamed empty columns and repeats of the header."""
    named, seen = {}, Counter[str]()
    empty, repeat = np.ones(len(rows), bool), np.full(len(rows), len(columns) > 1)
    for number, (title, cells) in enumerate(zip(_clean(cells_of(header)), columns, strict=True), 1):
        empty &= empty.any() and blank(cells)
        repeat &= repeat.any() and np.asarray(cells == title)
        if title or not blank(cells).all():
            title = title or f"column {number}"
            seen[title] += 1
            named[title if seen[title] == 1 else f"{title} ({seen[title]})"] = cells.array
    table = pd.DataFrame(named, rows, copy=False)
    table.attrs = {"name": name, FIRST_ROW: int(rows[0]) if len(rows) else 0}
    return table.loc[np.asarray(~(empty | repeat), np.bool_)]


def _stripped(values: "pd.Series[Any]") -> Cells:
    cells = as_cells(values)
    stripped = cells.str.strip()
    return cells if stripped.equals(cells) else stripped  # a large frame is then not held twice


def _clean(cells: Cells) -> Cells:
    """Drop stray spaces and invisible marks, and the apostrophe that `csv_text` puts before a formula."""
    cells = cells.str.strip().str.strip("\ufeff\u200b\x1a\0")
    if cells.str.startswith("'").any():
        return mapped(cells, lambda text: text[1:].strip() if text[:1] == "'" and FORMULA.match(text) else text)
    return cells
