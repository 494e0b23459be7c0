"""JSON and JSON lines as records."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, TextIO

from crowdui.base.errors import CrowdUIError
from crowdui.tables.delimited import Known
from crowdui.tables.text import cut_short

_SPLITS = {"train", "dev", "val", "valid", "validation", "test"}
_FEW = 10  # more keys than this, and than each holds values, name rows and not columns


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


def _unwrap(document: Any, known: Known) -> Iterable[Any]:
    """The records of a list, or of an object that holds one list, or a column or a row under each of its keys."""
    if not isinstance(document, dict):
        return list(document) if isinstance(document, list) else [document]
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [dict(zip(document["columns"], row, strict=False)) for row in document["data"] if isinstance(row, list)]
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    own = sum(known(key) for key, value in document.items() if not isinstance(value, list))  # a lone record has these
    is_one_task = "annotations" in document and (own or not {"data", "id"}.isdisjoint(document))
    if len(lists) == 1 and not is_one_task and own <= max(1, sum(map(known, lists[0][0]))):
        return lists[0]
    if lists and set(document) <= _SPLITS:
        return chain.from_iterable(lists)
    is_named = any(map(known, document))
    if values and all(isinstance(value, dict) for value in values):
        rows = dict.fromkeys(chain.from_iterable(values))
        is_numbered = all(map(str.isdigit, rows))  # as pandas writes a frame
        if not (is_named and not any(map(known, rows))) and not (is_numbered and len(values) <= max(len(rows), _FEW)):
            return [{"id": key} | record for key, record in document.items()]
        has_ids = is_numbered and len(values) > 1
        return (({} if has_ids else {"id": row}) | {key: one.get(row) for key, one in document.items()} for row in rows)
    if values and all(isinstance(value, list) for value in values):
        if len(set(map(len, values))) == 1 and (is_named or (not lists and len(values) <= max(len(values[0]), _FEW))):
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
        if not is_named:
            return [{"id": key, "list": value} for key, value in document.items()]
    return [document]
