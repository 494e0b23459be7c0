"""JSON and JSON lines as records."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, TextIO

from crowdui.base.errors import CrowdUIError
from crowdui.tables.delimited import Known
from crowdui.tables.text import cut_short


def json_records(text: TextIO, name: str, known: Known) -> Iterator[tuple[int, dict[str, Any]]]:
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
            records = enumerate(_unwrap(decode(source := text.read()), known), 1)
        for at, record in records:
            if not isinstance(record, dict):
                raise CrowdUIError(f"{name}, row {at}: expected a JSON object with named fields, such as task.")
            yield at, record
    except json.JSONDecodeError as error:
        where = f"line {number or error.lineno}"
        if not next(lines, None) and not source.rstrip().endswith("}" if number else ("}", "]")):
            raise cut_short(name, f"its JSON stops unfinished in {where}") from error
        raise CrowdUIError(
            f"{name}, {where}: the JSON is broken or cut short ({error.msg}). Export it again."
        ) from error


def _unwrap(document: Any, known: Known) -> list[Any]:
    """The records of a list, of an object that holds one list, or of a frame that pandas wrote by columns."""
    if not isinstance(document, dict):
        return list(document) if isinstance(document, list) else [document]
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [dict(zip(document["columns"], row, strict=False)) for row in document["data"] if isinstance(row, list)]
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    own = sum(known(key) for key, value in document.items() if not isinstance(value, list))  # a lone record has these
    if len(lists) == 1 and "annotations" not in document and own <= max(1, sum(map(known, lists[0][0]))):
        return lists[0]
    if values and all(isinstance(value, dict) for value in values):
        rows = dict.fromkeys(chain.from_iterable(values))
        return [{name: column.get(row) for name, column in document.items()} for row in rows]
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return [document]
