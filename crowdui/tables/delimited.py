"""CSV and its relatives: the separator, the header and the rows."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from statistics import median_low

import pyarrow as pa
from pyarrow import csv as arrow_csv

from crowdui.base.errors import CrowdUIError
from crowdui.tables.cells import Cells
from crowdui.tables.text import cut_short

Row = list[str]
Known = Callable[[str], bool]  # whether a cell is a column name that the caller expects

SAMPLE_ROWS = 60  # the header must be among this many rows at the top
NO_SEPARATOR = "\x1f"  # for a table of one column, whose lines may hold any punctuation
_SEPARATORS = "\t;|,"


class BadQuotes(CrowdUIError):
    """A quotation mark out of place, which a more lenient reading may get past."""


class Irregular(Exception):
    """The table must be read row by row."""


def find_header(rows: Sequence[Row], known: Known) -> int | None:
    """The position of the header among a table's first rows, below any titles, notes and empty rows."""
    filled = {i: [j for j, cell in enumerate(row) if cell.strip()] for i, row in enumerate(rows)}
    filled = {i: cells for i, cells in filled.items() if cells}
    if not filled:
        return None
    hits = {i: sum(map(known, rows[i])) for i in filled}
    best = max(hits, key=hits.__getitem__)
    if hits[best] >= 2:  # unless those are labels that look like names, under a header as wide as they are
        return next(i for i in filled if i == best or (hits[i] and len(filled[i]) >= max(len(filled[best]), 3)))
    usual = median_low([len(cells) for cells in filled.values()][len(filled) // 2 :])
    wide = [i for i, cells in filled.items() if len(cells) + (cells[0] > 0) >= usual]
    first = next((i for i in wide if not rows[i][0].startswith("# ")), wide[0])
    if hits[best] and best < first and len({len(rows[i]) for i in filled if i > best}) > 1:
        return best  # one column of sentences, some with commas in them
    return best if hits[best] and usual == 1 else first


def find_separator(text: Iterable[str], known: Known) -> str:
    """The separator that a `sep=` line declares, or that stands beside the most known column names.

    With no such name, the standard library's sniffer judges the later lines of the sample, below any title.
    """
    lines = [line for line in islice(text, SAMPLE_ROWS) if line.strip()]
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*\s*', lines[0], re.IGNORECASE)):
        return declared[1]
    csv.field_size_limit(2**31 - 1)  # a cell may hold a whole image
    readings = (
        ((sum(map(known, row)), len(row) > 1), separator)
        for separator in NO_SEPARATOR + _SEPARATORS
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)
    )
    (names, _), separator = max(readings, key=lambda reading: reading[0], default=((0, False), ""))
    if names:
        return separator
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)  # beside a tab or a semicolon, a comma is a decimal comma
    try:
        return sniffer.sniff("".join(lines[len(lines) // 2 :])[:10_000], _SEPARATORS).delimiter
    except csv.Error:
        return NO_SEPARATOR


def delimited_rows(lines: Iterable[str], separator: str, name: str, *, quoted: bool = True) -> Iterator[Row]:
    """Each record, empty ones too, so that positions are a spreadsheet's row numbers."""
    number, quote = 0, '"' if quoted else None
    try:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True, quotechar=quote)
        for number, row in enumerate(reader, 1):
            yield [] if number == 1 and row and re.fullmatch("sep=.?", row[0], re.IGNORECASE) else row
    except csv.Error as error:
        if "end of data" in str(error):
            raise cut_short(name, f"a quotation mark in row {number + 1} is never closed") from error
        raise BadQuotes(
            f"{name}, row {number + 1}: a quotation mark is out of place. "
            'Put the whole cell in quotes and double those inside it ("say ""yes""").'
        ) from error


def regular_batches(data: bytes, encoding: str, separator: str, width: int) -> Iterator[list[Cells]]:
    """The columns, some rows at a time, read by Arrow: several times faster than row by row, but less forgiving.

    It raises `Irregular` unless every row has this many cells, and quotation marks stand only round whole cells.
    """
    names = list(map(str, range(width)))
    try:
        for batch in arrow_csv.open_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, encoding=encoding, block_size=2**22),
            arrow_csv.ParseOptions(delimiter=separator, quote_char=False, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ):
            yield [_unquoted(cells.to_pandas().astype(str)) for cells in batch.columns]
    except pa.ArrowInvalid as error:
        raise Irregular from error


def _unquoted(cells: Cells) -> Cells:
    if not cells.str.contains('"', regex=False).any():
        return cells
    if not cells.str.fullmatch('"[^"]*"|[^"]*').all():
        raise Irregular
    return cells.str.strip('"')
