"""The one reader of messy tables, and the writer of CSV that is safe to open in a spreadsheet."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import IO, Any, TextIO, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath
from crowdui.base.labels import listing
from crowdui.base.progress import progress
from crowdui.tables import formats as formats
from crowdui.tables.columns import Coder, Column, cell_text
from crowdui.tables.formats import Known, Row

T = TypeVar("T")
_BATCH = 1000  # rows at a time: more would keep the garbage collector busy
_FORMULA = re.compile(r"['\s]*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')  # where ; separates cells, an unquoted one could start a formula


def column_key(name: str) -> str:
    """A column's name without case, spaces, hyphens or underscores: `Worker ID` is `worker_id`."""
    return re.sub(r"[\s_\-\ufeff\u200b]|^#\s*(?=\w)", "", name).casefold()


@dataclass(frozen=True, eq=False)
class Table:
    """Cells of text with no spaces around them, where an empty cell is "". No row is wholly empty."""

    name: str
    columns: dict[str, Column]
    rows: NDArray[np.int64]  # each row's number in the file, as a spreadsheet shows it
    unfinished: bool = False  # the last line has no line end, so its last cell may have been cut

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> Column:
        return self.columns[self.require(name)]

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.columns:
            names.setdefault(column_key(name), []).append(name)
            if (twin := re.fullmatch(r"(.*) \(\d+\)", name)) and twin[1] in self.columns:
                names.setdefault(column_key(twin[1]), []).append(name)
        return names

    def find(self, *names: str) -> str | None:
        """The header of the first of these columns that the table has, whatever its case or spacing."""
        for name in names:
            if found := self._names.get(column_key(name)):
                if any(self.columns[other].tolist() != self.columns[found[0]].tolist() for other in found[1:]):
                    raise CrowdUIError(f"{self.name} has more than one column named {name!r}. Rename or remove one.")
                return found[0]
        return None

    def require(self, *names: str) -> str:
        """Like `find`, but refuses a table that has none of them."""
        found = self.find(*names)
        if found is None:
            raise CrowdUIError(
                f"{self.name} has no column {names[0]!r}. Its columns are {listing(self.columns, most=12)}. "
                "Check the name, and that the file starts with a header row."
            )
        return found

    def get(self, *names: str) -> Column:
        """The first of these columns that the table has, or else a column of empty cells."""
        found = self.find(*names)
        return Column.filled("", len(self)) if found is None else self.columns[found]

    def where(self, position: int) -> str:
        """A row's place, to start a message with: "gold.csv, row 7"."""
        return f"{self.name}, row {self.rows[position]}"

    def take(self, rows: NDArray[Any]) -> "Table":
        """The rows that a mask or an array of positions picks."""
        if rows.dtype == bool and rows.all():
            return self
        return replace(self, columns={name: c.take(rows) for name, c in self.columns.items()}, rows=self.rows[rows])

    @cached_property
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame({name: column.series() for name, column in self.columns.items()}, copy=False)


def read_table(source: StrPath | pd.DataFrame, *, expect: Iterable[str] = (), name: str = "the table") -> Table:
    """Read CSV, TSV, Excel, JSON, JSON lines or a frame, telling the format from the content.

    `expect` lists column names that the file may have, which helps to find the header under a title, and the
    right sheet. `name` is what messages call a frame.
    """
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, name)
    name = str(source)
    keys = set(map(column_key, expect))

    def known(cell: str) -> bool:
        return len(cell) < 100 and column_key(cell) in keys

    with formats.open_bytes(Path(source)) as stream:
        if formats.starts(stream, b"PK\x03\x04"):
            return _from_excel(stream, name, known)
        if formats.starts(stream, b"\xd0\xcf\x11\xe0"):
            raise CrowdUIError(f"{name} is an old or locked Excel workbook. Save it as .xlsx or CSV, with no password.")
        try:
            with formats.open_text(stream, name) as text:
                return _from_text(text, name, known)
        except UnicodeError as error:
            if re.search("end of data|truncated", str(error)):
                raise formats.cut_short(name, "it ends in the middle of a character") from error
            raise CrowdUIError(f"{name} mixes text encodings. Save it again as CSV (UTF-8).") from error


def _from_text(text: TextIO, name: str, known: Known) -> Table:
    is_json = re.match(r'\s*(\{\s*["}]|\[\s*([\[\]{]|$))', text.read(4096))
    text.seek(0)
    if is_json:
        return _from_records(formats.json_records(text, name), name)
    separator = formats.find_separator(text, known)

    def read(*, spaced: bool = False, quoted: bool = True) -> Table:
        text.seek(0)
        last = ""
        lines: Iterable[str] = (last := line for line in text)
        if spaced:
            lines = (re.sub(rf'" +(?={re.escape(separator)}|\r?$)', '"', line) for line in lines)
        rows = formats.delimited_rows(lines, separator, name, quoted=quoted)
        table, widths = _from_rows(rows, name, known, strict=True)
        if last.endswith(("\n", "\r")) or not last.strip(separator + " \x1a"):
            return table
        all_quoted = last.startswith('"') and last.endswith(f'"{separator}') and separator * 2 not in last
        if len(table) > 1 and (widths[-1] < min(widths[:-1]) or all_quoted):
            raise formats.cut_short(name, f"its last row ({table.rows[-1]}) stops part way")
        return replace(table, unfinished=not last.endswith('"'))

    try:
        return read()
    except formats.BadQuotes:
        try:
            return read(spaced=True)
        except formats.BadQuotes:
            if separator not in ("\t", formats.NO_SEPARATOR):
                raise
            return read(quoted=False)  # such files often do not quote at all


def _from_rows(rows: Iterator[Row], name: str, known: Known, *, strict: bool = False) -> tuple[Table, NDArray[Any]]:
    """The table under the header, and how many cells each row came with. `strict` refuses more than it names."""
    top = list(islice(rows, formats.SAMPLE_ROWS))
    at = formats.find_header(top, known)
    if at is None:
        raise CrowdUIError(f"{name} is empty. It needs a header row, and rows under it.")
    header, rows = top[at], chain(top[at + 1 :], rows)
    coders = [Coder() for _ in header]
    codes: list[list[NDArray[np.int32]]] = [[] for _ in header]
    widths = [np.empty(0, np.int32)]
    for done, batch in enumerate(_batches(rows, name)):
        widths.append(np.fromiter(map(len, batch), np.int32))
        cells = list(zip_longest(*batch, fillvalue=""))
        if len(cells) > len(header) and strict:
            _refuse_long_rows(batch, len(header), name, at + 2 + done * _BATCH)
        cells += [("",) * len(batch)] * (len(header) - len(cells))
        for coder, chunks, column in zip(coders, codes, cells, strict=False):
            chunks.append(coder.encode(column))
    columns = [coders.pop(0).column(codes.pop(0)).map(_clean) for _ in header]
    table = _tidy(name, header, columns, np.arange(len(columns[0])) + at + 2)
    return table, np.concatenate(widths)[table.rows - at - 2]


def _batches(rows: Iterator[T], name: str) -> Iterable[list[T]]:
    return progress(iter(lambda: list(islice(rows, _BATCH)), []), f"Reading {name}, in thousands of rows")


def _refuse_long_rows(rows: list[Row], width: int, name: str, first: int) -> None:
    for number, row in enumerate(rows, first):
        if "".join(row[width:]).strip():
            raise CrowdUIError(
                f"{name}, row {number}: {len(row)} cells, but the header has {width}. "
                "Put quotes round a cell that holds the separator, or name the extra column."
            )


def _from_excel(stream: IO[bytes], name: str, known: Known) -> Table:
    sheets = formats.excel_sheets(stream, name)
    tables = {
        title: _from_rows(iter(rows), name, known)[0]
        for title, rows in sheets.items()
        if formats.find_header(rows[: formats.SAMPLE_ROWS], known) is not None
    }
    if not tables:
        raise CrowdUIError(f"{name} is empty. It needs a header row, and rows under it.")
    best = max(tables, key=lambda title: (sum(map(known, tables[title].columns)), len(tables[title].columns) > 1))
    if len(tables) > 1:
        others = listing(title for title in tables if title != best)
        warn(f"{name}: read the sheet {best!r} and not {others}. Save a sheet as a file of its own to use it.")
    return tables[best]


def _from_records(records: Iterator[tuple[int, dict[str, Any]]], name: str) -> Table:
    numbers: list[NDArray[np.int64]] = []
    fields: dict[str, tuple[Coder, list[NDArray[np.int32]]]] = {}
    for batch in _batches(records, name):
        for field in dict.fromkeys(chain.from_iterable(record for _, record in batch)):
            if field not in fields:
                fields[field] = (coder := Coder(), [coder.encode([""] * sum(map(len, numbers)))])
        for field, (coder, chunks) in fields.items():
            chunks.append(coder.encode(cell_text(record.get(field)) for _, record in batch))
        numbers.append(np.array([number for number, _ in batch]))
    if not fields:
        raise CrowdUIError(f"{name} is empty. It needs a record for each row.")
    columns = [coder.column(chunks).map(str.strip) for coder, chunks in fields.values()]
    return _tidy(name, list(fields), columns, np.concatenate(numbers))


def _from_frame(frame: pd.DataFrame, name: str) -> Table:
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [Column.from_series(series).map(str.strip) for _, series in frame.items()]
    return _tidy(name, [cell_text(title) for title in frame.columns], columns, np.arange(1, len(frame) + 1))


def _tidy(name: str, header: Sequence[str], columns: Sequence[Column], rows: NDArray[np.int64]) -> Table:
    """Name every column once, and drop empty rows, unnamed empty columns and repeats of the header."""
    named: dict[str, Column] = {}
    seen: Counter[str] = Counter()
    empty, repeat = np.ones(len(rows), bool), np.full(len(rows), len(columns) > 1)
    for number, (title, column) in enumerate(zip(map(_clean, header), columns, strict=True), 1):
        if empty.any():
            empty &= column.equals("")
        if repeat.any():
            repeat &= column.equals(title)
        if title or column.counts():
            title = title or f"column {number}"
            seen[title] += 1
            named[title if seen[title] == 1 else f"{title} ({seen[title]})"] = column
    return Table(name, named, rows).take(~(empty | repeat))


def _clean(cell: str) -> str:
    """Drop stray spaces and invisible marks, and the apostrophe that `csv_text` puts before a formula."""
    cell = cell.strip().strip("\ufeff\u200b\x1a\0")
    return cell[1:].strip() if cell[:1] == "'" and _FORMULA.match(cell) else cell


def spreadsheet_safe(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. Numbers stay as they are."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def csv_text(frame: pd.DataFrame, *, header: bool = True) -> str:
    """A frame as CSV, without its index. No cell becomes a formula, and `read_table` gives the text back."""
    columns = [_csv_cells(series) for _, series in frame.items()]
    top = [[_csv_cell(str(title)) for title in frame.columns]] if header else []
    return "\n".join(chain(map(",".join, chain(top, zip(*columns, strict=True))), [""]))


def _csv_cells(series: "pd.Series[Any]") -> list[str]:
    if pd.api.types.is_numeric_dtype(series):
        return list(map(cell_text, series.tolist()))
    return Column.from_series(series).map(_csv_cell).tolist()


def _csv_cell(text: str) -> str:
    text = spreadsheet_safe(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
