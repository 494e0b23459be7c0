"""Platforms where a worker fills in a form: find the question among its fields, and the item of each answer."""

import html
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from crowdui.answers.exports.questions import Hints, anonymous, by_row, choose_question, named, several_questions
from crowdui.base.errors import CrowdUIError
from crowdui.base.labels import listing
from crowdui.tables.columns import Column, cell_text
from crowdui.tables.read import Table, column_key

_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)")
_TICKS = {"true": True, "false": False, "": False}
Fields = dict[str, Column]


@dataclass(frozen=True)
class Forms:
    """Submitted forms, one to each row of `table`."""

    table: Table
    inputs: Fields  # what the worker was shown
    fields: Fields  # what she filled in
    unit: Column  # the platform's id for the task
    worker: Column
    assignment: Column
    seconds: Column
    left_out: Column


def read_forms(forms: Forms, hints: Hints) -> Table:
    table = forms.table
    inputs = Table(table.name, forms.inputs, table.rows)
    slots = _question(forms, _join_options(forms.fields), hints)
    tasks = _tasks(forms, list(slots), hints)
    shown = np.maximum(sum(~task.equals("") for task in tasks), 1)
    worker = forms.worker
    if hints.worker_column:
        worker = _pick({**table.columns, **forms.inputs, **forms.fields}, hints.worker_column, table.name)
    numbers = Column.of(map(str, range(1, len(table) + 1)))
    counted = forms.left_out.equals("")
    anonymous_id = forms.assignment.otherwise(numbers)
    common = {
        "worker": anonymous(table.name, worker.otherwise(Column(counted.astype(np.int32), ["?", ""])), anonymous_id),
        "assignment": forms.assignment,
        "seconds": Column.of(map(_seconds_each, forms.seconds.tolist(), np.broadcast_to(shown, len(table)))),
        "left_out": forms.left_out,
        **{name: inputs.get(name) for name in ("arm", "design", "labels")},
    }
    ours = inputs.find("design") is not None and inputs.find("task_1") is not None  # its input file is HTML-escaped
    parts = []
    for task, label in zip(tasks, slots.values(), strict=True):
        columns = {"task": task, "label": label, **common}
        if ours:
            columns |= {name: columns[name].map(html.unescape) for name in ("task", "arm", "labels")}
        unused = task.equals("") & (label.equals("") | ours) & (len(slots) > 1)
        parts.append(Table(table.name, columns, table.rows).take(~unused))
    answers = by_row(parts)
    _refuse_several_values(answers, hints)
    return answers


def prefixed(table: Table, prefix: str) -> Fields:
    """The columns whose names start with a prefix such as "Input.", by the rest of their names."""
    return {
        name[len(prefix) :].strip(): column
        for name, column in table.columns.items()
        if name.lower().startswith(prefix.lower())
    }


def parsed(table: Table, name: str, kind: type) -> Iterator[Any]:
    """Each cell of a column as the JSON list or object that it must hold. An empty cell is an empty one."""
    for position, text in enumerate(table.get(name).tolist()):
        try:
            value = json.loads(text, parse_int=str, parse_float=str) if text else kind()
        except ValueError:
            value = None
        value = [value] if kind is list and isinstance(value, dict) else value
        parts = value if isinstance(value, list) else [value]
        if not isinstance(value, kind) or not all(isinstance(part, dict) for part in parts):
            raise CrowdUIError(f"{table.where(position)}: {name} is damaged or cut short. Export the file again.")
        yield value


def flatten(value: Any, path: str = "") -> dict[str, str]:
    """A form's nested JSON as fields with dotted names."""
    if isinstance(value, dict):
        return {k: v for key, part in value.items() for k, v in flatten(part, f"{path}.{key}").items()}
    parts = value if isinstance(value, list) else [value]
    return {path[1:]: "|".join(cell_text(part).strip() for part in parts)}


def columns_of(records: list[dict[str, str]]) -> Fields:
    names = dict.fromkeys(name for record in records for name in record)
    return {name: Column.of(record.get(name, "") for record in records) for name in names}


def merge(fields: Fields, name: str, column: Column) -> None:
    """Add a field. One batch can hold it in two shapes, each filled in its own rows."""
    fields[name] = fields[name].otherwise(column) if name in fields else column


def _join_options(fields: Fields) -> Fields:
    """One field for each question, where a form gives `name.label`, or true or false for each option."""
    fields = {name: column.map(lambda text: "" if text == "{}" else text) for name, column in fields.items()}
    ticks = {
        name: column
        for name, column in fields.items()
        if not name.endswith(".label") and (used := column.counts()) and all(text.lower() in _TICKS for text in used)
    }
    joined: Fields = {}
    for name in fields:
        if name not in ticks:
            merge(joined, name.removesuffix(".label"), fields[name])
    lone: Fields = {}
    for name, options in _group(ticks):
        if len(options) > 1 or not set(options) <= {"", "on", name}:
            merge(joined, name, _ticked(options))
        elif "" in options and _NUMBERED.fullmatch(name):  # one of several items, whose labels are true and false
            merge(joined, name, options[""])
        else:
            lone[name] = next(iter(options.values()))
    for name, column in _join_radios(lone).items():
        merge(joined, name, column)
    return joined


def _join_radios(lone: Fields) -> Fields:
    """Radio buttons that each have a name of their own are one question: nearly every row ticks one, and none two."""
    ticked = _ticked(lone)
    counts = ticked.counts()
    if len(lone) > 1 and counts.keys() <= lone.keys() and sum(counts.values()) >= 0.75 * len(ticked):
        return {"/".join(lone): ticked}
    return lone


def _group(ticks: Fields, path: str = "") -> Iterator[tuple[str, Fields]]:
    """Options by question. Both names can hold dots, so a question ends where its options exclude each other."""
    groups: dict[str, Fields] = {}
    for name, column in ticks.items():
        head, _, rest = name.partition(".")
        groups.setdefault(head, {})[rest] = column
    for head, options in groups.items():
        next_parts = {option.partition(".")[0] for option in options}
        exclusive = all(text in options for text in _ticked(options).counts())
        shared = len(next_parts) == 1 and not next_parts.pop().isdigit()
        if all("." in option for option in options) and (shared or not exclusive):
            yield from _group(options, f"{path}{head}.")
        else:
            yield path + head, options


def _ticked(options: Fields) -> Column:
    ticks = zip(*(column.where(lambda text: _TICKS.get(text.lower())) for column in options.values()), strict=True)
    return Column.of("|".join(name for name, ticked in zip(options, row, strict=True) if ticked) for row in ticks)


def _families(fields: Mapping[str, Column]) -> dict[str, dict[str, Column]]:
    """Numbered fields by pattern, in order: `answer_*` is {"1": answer_1, "2": answer_2}."""
    families: dict[str, Fields] = {}
    for name, column in fields.items():
        if match := _NUMBERED.fullmatch(name):
            families.setdefault(f"{match[1]}*{match[3]}", {})[str(int(match[2]))] = column
    return {name: dict(sorted(slots.items(), key=lambda slot: int(slot[0]))) for name, slots in families.items()}


def _question(forms: Forms, fields: Fields, hints: Hints) -> Fields:
    """The answers' columns by slot, where a form with one item has the one slot ""."""
    source, shown = forms.table.name, _families(forms.inputs)
    families = _families(fields)
    questions = {name: {"": column} for name, column in fields.items()}
    if hints.label_column:
        wanted = re.sub(r"^(answer\.|output:)|\.label$", "", hints.label_column, flags=re.IGNORECASE)
        everything = {**questions, **families}
        found = [name for name in everything if column_key(name) == column_key(wanted)]
        found = found or named(families, wanted + "*") or named(fields, wanted)
        if len(found) == 1:
            return everything[found[0]]
        if found:
            raise several_questions(source, found)
        raise CrowdUIError(
            f"{source} has no answer field {wanted!r}. Give --label-column one of {listing(everything)}."
        )
    has_ids = any(column_key(name) == "task*" for name in shown)
    for name, slots in families.items():
        as_many_items = len(slots) > 1 and (not forms.inputs or len(slots) in map(len, shown.values()))
        if has_ids or as_many_items:
            questions = {key: q for key, q in questions.items() if q.get("") not in slots.values()} | {name: slots}
    if has_ids and "answer_*" in questions and "design" in forms.inputs:
        return questions["answer_*"]
    return questions[choose_question(source, {name: list(q.values()) for name, q in questions.items()}, hints)]


def _tasks(forms: Forms, slots: list[str], hints: Hints) -> list[Column]:
    """The item in each slot: the input named `task`, or else the platform's id."""
    wanted = re.sub(r"^input[.:]", "", hints.task_column or "task", flags=re.IGNORECASE)
    for name, ids in _families(forms.inputs).items():
        if slots != [""] and column_key(name).replace("*", "") == column_key(wanted).replace("*", ""):
            if set(slots) <= set(ids):
                return [ids[slot] for slot in slots]
            if len(ids) == len(slots):  # one is numbered from 0 and the other from 1
                return list(ids.values())
            raise CrowdUIError(f"{forms.table.name}: the answers' numbers do not match {name!r}. Export it again.")
    if hints.task_column or named(forms.inputs, wanted):
        task = _pick({**forms.table.columns, **forms.inputs}, wanted, forms.table.name)
    elif forms.unit.counts():
        task = forms.unit
    elif forms.inputs:
        task = Column.of(map(" | ".join, zip(*(column.tolist() for column in forms.inputs.values()), strict=True)))
    else:
        raise CrowdUIError(f"{forms.table.name} does not say which item each answer is to. Give --task-column.")
    return [task.map(f"{{}}-{slot}".format) if slot else task for slot in slots]


def _pick(columns: Fields, wanted: str, source: str) -> Column:
    found = named(columns, wanted)
    if not found:
        raise CrowdUIError(f"{source} has no column {wanted!r}. Choose from {listing(reversed(columns), most=12)}.")
    return columns[found[0]]


def _seconds_each(total: str, items: int) -> str:
    try:
        return str(round(float(total.replace(",", ".")) / int(items), 3))
    except ValueError:
        return ""


def _refuse_several_values(answers: Table, hints: Hints) -> None:
    if hints.is_choice or answers["design"].counts():  # the design decides, and may have a choice spelt so
        return
    several = answers["label"].where(re.compile(r"\S\|\S|^\['.*', '.*'\]$").search) & answers["left_out"].equals("")
    if several.any():
        at = int(several.argmax())
        raise CrowdUIError(
            f"{answers.where(at)}: {answers['label'][at]!r} is several answers in one, and crowdui takes one for each "
            "item. Mend the row, or choose another question with --label-column."
        )
