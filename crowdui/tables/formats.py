"""Turn a file into rows of text: delimited text, Excel, JSON or JSON lines."""

import codecs
import csv
import gzip
import io
import json
import re
import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from statistics import median_low
from typing import IO, Any, TextIO, cast

from crowdui.base.errors import CrowdUIError, warn
from crowdui.tables.columns import cell_text

Row = list[str]
Known = Callable[[str], bool]  # whether a cell is a column name that the caller expects
SAMPLE_ROWS = 60  # the header must be among this many rows at the top
NO_SEPARATOR = "\x1f"  # for a table of one column, whose lines may hold any punctuation
_BOMS = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


class BadQuotes(CrowdUIError):
    """A quotation mark out of place, which a more lenient reading may get past."""


def cut_short(name: str, how: str) -> CrowdUIError:
    return CrowdUIError(
        f"{name} seems to be cut short: {how}. Download or copy it again "
        "(from Turkle, use the admin page's download: its API cuts files off)."
    )


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A file or a pipe as bytes that can be read more than once, unpacked if it is gzipped."""
    try:
        with path.open("rb") as file:
            stream = file if file.seekable() else io.BytesIO(file.read())
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if starts(stream, b"\x1f\x8b") else stream
    except EOFError as error:
        raise cut_short(str(path), "it ends before its packed data does") from error
    except (OSError, zlib.error) as error:
        raise CrowdUIError(f"Cannot read {path}: {getattr(error, 'strerror', '') or error}. Check the path.") from error


def starts(stream: IO[bytes], signature: bytes) -> bool:
    head = stream.read(len(signature))
    stream.seek(0)
    return head == signature


def open_text(stream: IO[bytes], name: str) -> TextIO:
    encoding = next((code for bom, code in _BOMS.items() if starts(stream, bom)), None) or _encoding(stream, name)
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding=encoding, newline="")


def _encoding(stream: IO[bytes], name: str) -> str:
    decoder = codecs.getincrementaldecoder("utf-8")()
    while block := stream.read(1 << 20):
        try:
            if decoder.decode(block).count("\0") * 10 < len(block):  # UTF-16 with no mark is full of them
                continue
        except UnicodeDecodeError:
            pass
        return _guess_encoding(block, name)
    return "utf-8-sig"


def _guess_encoding(sample: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    if b"\0" not in sample:  # the lines of plain ASCII say nothing, and drown the ones that do
        sample = b"\n".join(line for line in sample.splitlines() if not line.isascii())
    guess = from_bytes(sample).best()
    western = sample.decode("cp1252", errors="replace")
    if not re.search(r"[\0\ufffd]|[^\0-\x7f]{4}", western):  # accents come singly; other scripts come in runs
        encoding = "cp1252"
    elif guess is not None and "\0" not in str(guess):
        encoding = guess.encoding
    else:
        raise CrowdUIError(f"{name} is not a table that crowdui can read. Save it as CSV (UTF-8) or .xlsx.")
    warn(f"{name} is not UTF-8, so it was read as {encoding}. If letters look wrong, save it as CSV (UTF-8).")
    return encoding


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


def find_separator(text: TextIO, known: Known) -> str:
    """The separator that a `sep=` line declares, or else the one that gives the most regular table."""
    lines = list(islice(text, 20 * SAMPLE_ROWS))
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*\s*', lines[0], re.IGNORECASE)):
        return declared[1]

    def merit(separator: str) -> tuple[int, bool, float]:
        rows = list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), SAMPLE_ROWS))
        header = find_header(rows, known)
        if header is None:
            return 0, False, 0
        widths = Counter(len(row) for row in rows[header + 1 :] if row) or Counter([len(rows[header])])
        width, times = widths.most_common(1)[0]
        regular = times / widths.total() * (1 < width <= len(rows[header]) + 1)
        return sum(map(known, rows[header])), len(rows[header]) > 1, regular

    csv.field_size_limit(2**31 - 1)  # a cell may hold a whole image
    tabbed = any("\t" in line for line in lines[:SAMPLE_ROWS])
    merits = {separator: merit(separator) for separator in ("\t,;|" if tabbed else ",;|")}
    best = max(merits, key=merits.__getitem__)
    return best if merits[best][1] else NO_SEPARATOR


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


def excel_sheets(stream: IO[bytes], name: str) -> dict[str, list[Row]]:
    """The rows of each visible sheet."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and other things that hold no data
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                cast(Any, sheet).reset_dimensions()  # some programs record a wrong size
            return {sheet.title: [list(map(_excel_text, row)) for row in sheet.iter_rows()] for sheet in sheets}
    except Exception as error:  # a damaged workbook fails in zipfile, in the XML parser or in openpyxl
        raise CrowdUIError(
            f"{name} is cut short, damaged or not an .xlsx workbook. Unpack it if it is a zip, or save it again."
        ) from error


def _excel_text(cell: Any) -> str:
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(cell.value).zfill(len(cell.number_format))
    return cell_text(cell.value)


def json_records(text: TextIO, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """The numbered records of a JSON or JSON lines file. Numbers keep their spelling."""
    decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None).decode
    lines = ((number, line) for number, line in enumerate(text, 1) if line.strip())
    top = list(islice(lines, 2))
    number, source = 0, ""
    try:
        records: Iterable[tuple[int, Any]]
        if len(top) == 2 and all(line.lstrip().startswith("{") for _, line in top):
            records = ((number := at, decode(source := line)) for at, line in chain(top, lines))
        else:
            text.seek(0)
            records = enumerate(_unwrap(decode(source := text.read())), 1)
        for at, record in records:
            if not isinstance(record, dict):
                raise CrowdUIError(f"{name}, row {at}: expected a JSON object with named fields, such as task.")
            yield at, record
    except RecursionError as error:
        raise CrowdUIError(f"{name} is nested too deeply to be a table. Give a list of records.") from error
    except json.JSONDecodeError as error:
        where = f"line {number or error.lineno}"
        if not next(lines, None) and not source.rstrip().endswith("}" if number else ("}", "]")):
            raise cut_short(name, f"its JSON stops unfinished in {where}") from error
        raise CrowdUIError(
            f"{name}, {where}: the JSON is broken or cut short ({error.msg}). Export it again."
        ) from error


def _unwrap(document: Any) -> list[Any]:
    """The records of a list, of an object that holds one list, or of a frame that pandas wrote by columns."""
    if not isinstance(document, dict):
        return list(document) if isinstance(document, list) else [document]
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [dict(zip(document["columns"], row, strict=False)) for row in document["data"] if isinstance(row, list)]
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(lists) == 1 and not document.keys() & {"annotations"}:
        return lists[0]
    if values and all(isinstance(value, dict) for value in values):
        rows = dict.fromkeys(chain.from_iterable(values))
        return [{name: column.get(row) for name, column in document.items()} for row in rows]
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return [document]
