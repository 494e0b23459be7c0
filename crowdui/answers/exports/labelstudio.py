"""Label Studio's exports: the full JSON, and the flat JSON-MIN, CSV and TSV."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from crowdui.answers.evidence import varies_within
from crowdui.answers.exports.forms import Fields, Forms, columns_of, flatten, parsed, read_forms, texts_of
from crowdui.answers.exports.own_bundles import FORMAT_COLUMN
from crowdui.answers.exports.own_projects import own_answer, own_controls, read_project
from crowdui.answers.options import ReadOptions
from crowdui.answers.rows import reasons
from crowdui.tables.cells import blank, cell_text, cells_of, mapped, passing
from crowdui.tables.columns import (
    CONTENT_NAMES,
    column,
    has,
    named,
)

COLUMNS = ("annotator", "annotation_id", "lead_time")
_OWN = {*COLUMNS, "id", "created_at", "updated_at", "agreement", "was_cancelled"}
_VALUES = ("choices", "number", "rating", "taxonomy", "text")
_REGION = ("x", "points", "start", "rle")


def matches(table: pd.DataFrame) -> bool:
    flat = has(table, "annotator") and has(table, "id") and has(table, "annotation_id", "lead_time")
    return bool(flat or (has(table, "annotations") and has(table, "data")))


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    forms = _full(table) if has(table, "annotations") and has(table, "data") else _flat(table, options)
    if "design" in forms.inputs and "bundle" in forms.inputs:  # a project that crowdui built is one sitting
        forms = replace(forms, assignment=forms.inputs["bundle"])
        if (options.label_column or "choice") == "choice" and own_controls(forms.fields):
            return read_project(forms, options)
        renamed = named(forms.fields, options.label_column) if options.label_column else list(forms.fields)
        if FORMAT_COLUMN in forms.inputs and len(renamed) == 1 and not own_controls(forms.fields):
            return read_project(replace(forms, fields={"choice": forms.fields[renamed[0]]}), options)
    if "design" in forms.inputs and not options.label_column and (own := own_answer(forms.fields, "")) is not None:
        forms = replace(forms, fields={"choice": own})
    return read_forms(forms, options)


def _full(tasks: pd.DataFrame) -> Forms:
    found = [(at, one) for at, each in enumerate(parsed(tasks, "annotations", list)) for one in each]
    table = tasks.iloc[[at for at, _ in found]]
    about = [flatten({key: value for key, value in one.items() if key != "result"}) for _, one in found]
    skipped = np.array([one.get("was_cancelled", "").lower() == "true" for one in about], bool)
    who = ("completed_by.email", "completed_by.id", "completed_by")
    return Forms(
        table,
        "Label Studio",
        inputs=columns_of([texts_of(data) for data in parsed(table, "data", dict)]),
        fields=columns_of([_results(one.get("result")) for _, one in found]),
        unit=column(table, "id"),
        worker=cells_of(next(filter(None, map(one.get, who)), "") for one in about).rename("completed_by"),
        seconds=cells_of(one.get("lead_time", "") for one in about),
        left_out=reasons({"skipped": skipped}),
    )


def _results(results: Any) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    for result in results if isinstance(results, list) else []:
        if isinstance(result, dict) and result.get("type") != "textarea":
            values.setdefault(str(result.get("from_name")), []).append(_value(result.get("value")))
    return {name: "|".join(filter(None, texts)) for name, texts in values.items()}


def _value(value: Any) -> str:
    if isinstance(value, dict):
        if not value.keys().isdisjoint(_REGION):  # a box or a span, even with a choice of its own, is no answer
            return ""
        return next((_value(value[key]) for key in _VALUES if key in value), "")
    return "|".join(filter(None, map(_value, value))) if isinstance(value, list) else cell_text(value).strip()


def _flat_value(text: str) -> str:
    try:
        return _value(json.loads(text)) if text.startswith(("[{", "{")) else text
    except ValueError:
        return text


def _flat(table: pd.DataFrame, options: ReadOptions) -> Forms:
    table = table[~blank(column(table, "annotator")) | ~blank(column(table, "annotation_id"))]  # not yet labelled
    own = {has(table, name) for name in _OWN}
    rest = {name: table[name] for name in table.columns if name not in own}
    answers = list(rest) if options.label_column else _answer_fields(table, rest)
    return Forms(
        table,
        "Label Studio",
        inputs={name: cells for name, cells in rest.items() if options.label_column or name not in answers},
        fields={name: mapped(rest[name], _flat_value) for name in answers},
        unit=column(table, "id"),
        worker=column(table, "annotator"),
        seconds=column(table, "lead_time"),
        left_out=reasons({"skipped": passing(column(table, "was_cancelled").str.lower(), "true".__eq__)}),
    )


def _answer_fields(table: pd.DataFrame, fields: Fields) -> list[str]:
    """Nothing marks the answers among a task's data, but only they can differ between two annotations of it."""
    if "design" in fields:
        return own_controls(fields) or list(fields)
    ids, names = column(table, "id"), list(table.columns)
    shown = named(fields, ",".join(("task", "task_id", "id", *CONTENT_NAMES, "*url")))
    rest = [name for name in fields if name not in shown]
    differ = [name for name in rest if varies_within(ids, fields[name])]
    placed = names[names.index(has(table, "id") or "") + 1 : names.index(has(table, "annotator") or "")]  # in JSON-MIN
    return [name for name in rest if name in differ or name in placed] or rest
