"""Label Studio's exports: the full JSON, and the flat JSON-MIN, CSV and TSV."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from crowdui.answers.exports.forms import Fields, Forms, columns_of, flatten, parsed, read_forms
from crowdui.answers.exports.questions import CONTENT_NAMES, Hints, named, reasons
from crowdui.tables.columns import Column, cell_text
from crowdui.tables.read import Table, column_key

COLUMNS = ("annotator", "annotation_id", "lead_time")
_OWN = {*COLUMNS, "id", "created_at", "updated_at", "agreement", "was_cancelled"}
_VALUES = ("choices", "number", "rating", "taxonomy", "text")


def matches(table: Table) -> bool:
    flat = table.find("annotator") and table.find("id") and table.find("annotation_id", "lead_time")
    return bool(flat or (table.find("annotations") and table.find("data")))


def read(table: Table, hints: Hints) -> Table:
    forms = _full(table) if table.find("annotations") and table.find("data") else _flat(table, hints)
    if "design" in forms.inputs and not hints.label_column:
        forms = replace(forms, fields=_own_question(forms.fields))
    if "design" in forms.inputs and "bundle" in forms.inputs:  # a project that crowdui built is one sitting
        forms = replace(forms, assignment=forms.inputs["bundle"])
    return read_forms(forms, hints)


def _full(tasks: Table) -> Forms:
    found = [(at, one) for at, each in enumerate(parsed(tasks, "annotations", list)) for one in each]
    table = tasks.take(np.array([at for at, _ in found], int))
    about = [flatten({key: value for key, value in one.items() if key != "result"}) for _, one in found]
    skipped = np.array([one.get("was_cancelled", "").lower() == "true" for one in about], bool)
    who = ("completed_by.email", "completed_by.id", "completed_by")
    return Forms(
        table,
        inputs=columns_of([{k: cell_text(v).strip() for k, v in data.items()} for data in parsed(table, "data", dict)]),
        fields=columns_of([_results(one.get("result")) for _, one in found]),
        unit=table.get("id"),
        worker=Column.of(next(filter(None, map(one.get, who)), "") for one in about),
        assignment=Column.filled("", len(table)),
        seconds=Column.of(one.get("lead_time", "") for one in about),
        left_out=reasons(len(table), {"skipped": skipped}),
    )


def _results(results: Any) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    for result in results if isinstance(results, list) else []:
        if isinstance(result, dict) and result.get("type") != "textarea":
            values.setdefault(str(result.get("from_name")), []).append(_value(result.get("value")))
    return {name: "|".join(texts) for name, texts in values.items()}


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return next((_value(value[key]) for key in _VALUES if key in value), "")
    return "|".join(map(_value, value)) if isinstance(value, list) else cell_text(value).strip()


def _flat_value(text: str) -> str:
    try:
        return _value(json.loads(text)) if text.startswith(("[{", "{")) else text
    except ValueError:
        return text


def _flat(table: Table, hints: Hints) -> Forms:
    table = table.take(~table["annotator"].equals("") | ~table.get("annotation_id").equals(""))  # not yet labelled
    own = set(map(column_key, _OWN))
    rest = {name: column for name, column in table.columns.items() if column_key(name) not in own}
    answers = list(rest) if hints.label_column else _answer_fields(table, rest)
    return Forms(
        table,
        inputs={name: column for name, column in rest.items() if hints.label_column or name not in answers},
        fields={name: rest[name].map(_flat_value) for name in answers},
        unit=table["id"],
        worker=table["annotator"],
        assignment=Column.filled("", len(table)),
        seconds=table.get("lead_time"),
        left_out=reasons(len(table), {"skipped": table.get("was_cancelled").map(str.lower).equals("true")}),
    )


def _answer_fields(table: Table, fields: Fields) -> list[str]:
    """Nothing marks the answers among a task's data, but only they can differ between two annotations of it."""
    if "design" in fields:
        return list(_own_question(fields, joined=False))
    ids, names = table["id"].tolist(), list(table.columns)
    shown = named(fields, ",".join(("task", "task_id", *CONTENT_NAMES, "*url")))
    rest = {name: column.tolist() for name, column in fields.items() if name not in shown}
    differ = [name for name, cells in rest.items() if len(set(zip(ids, cells, strict=True))) > len(set(ids))]
    placed = names[names.index(table.require("id")) + 1 : names.index(table.require("annotator"))]  # in JSON-MIN
    return [name for name in rest if name in differ or name in placed] or list(rest)


def _own_question(fields: Fields, *, joined: bool = True) -> Fields:
    """The controls of a project that crowdui built: `choice`, or a slider's `p_1`, `p_2`, ... joined as "70/30"."""
    numbers = {name: fields[name] for n in range(1, len(fields) + 1) if (name := f"p_{n}") in fields}
    if numbers and joined:
        rows = zip(*(column.tolist() for column in numbers.values()), strict=True)
        return {"choice": Column.of("/".join(cell or "0" for cell in row) if any(row) else "" for row in rows)}
    return numbers or ({"choice": fields["choice"]} if "choice" in fields else fields)
