"""Platforms where a worker fills in a form: find the question among its fields, and the item of each answer."""

import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from crowdui.answers.options import ReadOptions
from crowdui.answers.questions import as_questions, choose_questions, several_questions
from crowdui.answers.rows import NONE_IF_BLANK, anonymous, by_row, described
from crowdui.base.errors import CrowdUIError
from crowdui.base.text import listing
from crowdui.tables.cells import Cells, blank, cell_text, cells_of, mapped, numbers, otherwise, passing, tally
from crowdui.tables.columns import column, column_key, has, name_of, named, row_of, with_columns

_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)")
_TICKS = {"true": True, "false": False, "": False}
Fields = dict[str, Cells]


@dataclass(frozen=True)
class Forms:
    """Submitted forms, one to each row of `table`."""

    table: pd.DataFrame
    platform: str
    inputs: Fields  # what the worker was shown
    fields: Fields  # what the worker filled in
    unit: Cells  # the platform's id for the task
    worker: Cells
    assignment: "Cells | None" = None
    seconds: "Cells | None" = None
    left_out: "Cells | None" = None
    shows_all: bool = True  # so a field of ticks that is blank was seen, and nothing was ticked
    one_item: bool = False  # each field is already a whole question, about the row's one item


def read_forms(forms: Forms, options: ReadOptions) -> pd.DataFrame:
    """A form with several questions is refused, unless the options allow for them."""
    questions = _questions(forms, forms.fields if forms.one_item else _join_options(forms.fields), options)
    table, inputs = forms.table, with_columns(forms.table, forms.inputs)
    assignment, seconds, left_out = (
        cells_of("", table.index) if cells is None else cells
        for cells in (forms.assignment, forms.seconds, forms.left_out)
    )
    found = {name: _tasks(forms, list(slots), options) for name, slots in questions.items()}
    task_name, most = max(found.values(), key=lambda tasks: len(tasks[1]))
    shown = np.maximum(sum(~blank(task) for task in most), 1)
    worker = _pick(table, forms.inputs | forms.fields, options.worker_column) if options.worker_column else forms.worker
    worker = worker.mask(blank(worker) & ~blank(left_out), "?")
    stand_in = otherwise(assignment, cells_of(map(str, range(1, len(table) + 1))))
    common = {
        "worker": anonymous(name_of(table), worker, stand_in),
        "assignment": assignment,
        "seconds": cells_of(cell_text(round(each, 3)) for each in (numbers(seconds) / shown).tolist()),
        "left_out": left_out,
        **{name: column(inputs, name) for name in ("arm", "design", "labels")},
        **({NONE_IF_BLANK: cells_of("yes", table.index)} if options.several and forms.shows_all else {}),
    }
    ours = bool(has(inputs, "design") and has(inputs, "task_1"))  # its input file is HTML-escaped

    def answers_in(slots: Fields, tasks: list[Cells]) -> pd.DataFrame:
        parts = []
        for task, label in zip(tasks, slots.values(), strict=True):
            columns = {"task": task, "label": label, **common}
            if ours:
                columns |= {name: mapped(columns[name], html.unescape) for name in ("task", "arm", "labels")}
            unused = blank(task) & (blank(label) | ours) & (len(slots) > 1)
            parts.append(with_columns(table, columns)[~unused])
        return by_row(parts)

    each = {_plain(name): answers_in(slots, found[name][1]) for name, slots in questions.items()}
    is_named = len(each) > 1 or any(map(options.names, each))
    answers = as_questions(each) if is_named else next(iter(each.values()))
    who, fields = options.worker_column or common["worker"].name, list(questions)
    return described(answers, f"an export of {forms.platform}", task_name, who, fields if fields[1:] else fields[0])


def prefixed(table: pd.DataFrame, prefix: str) -> Fields:
    """The columns whose names start with a prefix such as "Input.", by the rest of their names."""
    return {
        name[len(prefix) :].strip(): table[name] for name in table.columns if name.lower().startswith(prefix.lower())
    }


def parsed(table: pd.DataFrame, name: str, kind: type) -> Iterator[Any]:
    """Each cell of a column as the JSON list or object that it must hold. An empty cell is an empty one."""
    for position, text in enumerate(column(table, name).tolist()):
        try:
            value = json.loads(text, parse_int=str, parse_float=str) if text else kind()
        except ValueError:
            value = None
        value = [value] if kind is list and isinstance(value, dict) else value
        parts = value if isinstance(value, list) else [value]
        if not isinstance(value, kind) or not all(isinstance(part, dict) for part in parts):
            raise CrowdUIError(f"{row_of(table, position)}: {name} is damaged or cut short. Export the file again.")
        yield value


def flatten(value: Any, path: str = "") -> dict[str, str]:
    """A form's nested JSON as fields with dotted names."""
    if isinstance(value, dict):
        return {k: v for key, part in value.items() for k, v in flatten(part, f"{path}.{key}").items()}
    parts = value if isinstance(value, list) else [value]
    return {path[1:]: "|".join(cell_text(part).strip() for part in parts)}


def texts_of(record: object) -> dict[str, str]:
    """A JSON object's values as cells."""
    return {key: cell_text(value).strip() for key, value in record.items()} if isinstance(record, dict) else {}


def columns_of(records: list[dict[str, str]]) -> Fields:
    names = dict.fromkeys(name for record in records for name in record)
    return {name: cells_of(record.get(name, "") for record in records) for name in names}


def merge(fields: Fields, name: str, cells: Cells) -> None:
    """Add a field. One batch can hold it in two shapes, each filled in its own rows."""
    fields[name] = otherwise(fields[name], cells) if name in fields else cells


def _join_options(fields: Fields) -> Fields:
    """One field for each question, where a form gives `name.label`, or true or false for each option."""
    fields = {name: cells.replace("{}", "") for name, cells in fields.items()}
    ticks = {
        name: cells
        for name, cells in fields.items()
        if not name.endswith(".label") and (used := tally(cells)) and all(text.lower() in _TICKS for text in used)
    }
    joined: Fields = {}
    for name in fields:
        if name not in ticks:
            merge(joined, name.removesuffix(".label"), fields[name])
    lone: Fields = {}
    for name, boxes in _group(ticks):
        if len(boxes) > 1 or not set(boxes) <= {"", "on", name}:
            merge(joined, name, _ticked(boxes))
        elif "" in boxes and _NUMBERED.fullmatch(name):  # one of several items, whose labels are true and false
            merge(joined, name, boxes[""])
        else:
            lone[name] = next(iter(boxes.values()))
    for name, cells in _join_radios(lone).items():
        merge(joined, name, cells)
    return joined


def _join_radios(lone: Fields) -> Fields:
    """Radio buttons that each have a name of their own are one question: nearly every row ticks one, and none two."""
    ticked = _ticked(lone)
    counts = tally(ticked)
    if len(lone) > 1 and counts.keys() <= lone.keys() and sum(counts.values()) >= 0.75 * len(ticked):
        return {"/".join(lone): ticked}
    return lone


def _group(ticks: Fields, path: str = "") -> Iterator[tuple[str, Fields]]:
    """Options by question. Both names can hold dots, so a question ends where its options exclude each other."""
    groups: dict[str, Fields] = {}
    for name, cells in ticks.items():
        head, _, rest = name.partition(".")
        groups.setdefault(head, {})[rest] = cells
    for head, boxes in groups.items():
        next_parts = {option.partition(".")[0] for option in boxes}
        exclusive = all(text in boxes for text in tally(_ticked(boxes)))
        shared = len(next_parts) == 1 and not next_parts.pop().isdigit()
        if all("." in option for option in boxes) and (shared or not exclusive):
            yield from _group(boxes, f"{path}{head}.")
        else:
            yield path + head, boxes


def _ticked(boxes: Fields) -> Cells:
    return ticked_names({name: passing(cells, lambda text: _TICKS.get(text.lower())) for name, cells in boxes.items()})


def ticked_names(boxes: Mapping[str, Iterable[object]]) -> Cells:
    """For each row, the names of the options that it ticks."""
    return cells_of("|".join(compress(boxes, row)) for row in zip(*boxes.values(), strict=True))


def _families(fields: Mapping[str, Cells]) -> dict[str, dict[str, Cells]]:
    """Numbered fields by pattern, in order: `answer_*` is {"1": answer_1, "2": answer_2}."""
    families: dict[str, Fields] = {}
    for name, cells in fields.items():
        if match := _NUMBERED.fullmatch(name):
            families.setdefault(f"{match[1]}*{match[3]}", {})[str(int(match[2]))] = cells
    return {name: dict(sorted(slots.items(), key=lambda slot: int(slot[0]))) for name, slots in families.items()}


def _questions(forms: Forms, fields: Fields, options: ReadOptions) -> dict[str, Fields]:
    """By each question's name, its columns by slot, where a form with one item has the one slot ""."""
    source, shown = name_of(forms.table), _families(forms.inputs)
    families = {} if forms.one_item else _families(fields)
    questions = {name: {"": cells} for name, cells in fields.items()}
    if options.label_column:
        wanted = re.sub(r"^(answer\.|output:)|\.label$", "", options.label_column, flags=re.IGNORECASE)
        everything = {**questions, **families}
        found = [name for name in everything if column_key(name) == column_key(wanted)]
        found = found or named(families, wanted + "*") or named(fields, wanted)
        if len(found) == 1 or (found and options.several):
            return {name: everything[name] for name in found}
        if found:
            raise several_questions(source, found)
        if own := has(forms.table, options.label_column):  # such as a column that the user added
            return {own: {"": forms.table[own]}}
        raise CrowdUIError(
            f"{source} has no answer field {wanted!r}. Give `label_column` one of {listing(everything)}."
        )
    has_ids = any(column_key(name) == "task*" for name in shown)
    for name, slots in families.items():
        as_many_items = len(slots) > 1 and (not forms.inputs or len(slots) in map(len, shown.values()))
        if has_ids or as_many_items:
            members = set(map(id, slots.values()))
            questions = {key: q for key, q in questions.items() if id(q.get("")) not in members} | {name: slots}
    if has_ids and "answer_*" in questions and "design" in forms.inputs:
        return {"answer_*": questions["answer_*"]}
    patterns = {_plain(name) if options.several else name: name for name in questions}
    names = choose_questions(source, {name: list(questions[of].values()) for name, of in patterns.items()}, options)
    return {patterns[name]: questions[patterns[name]] for name in names}


def _plain(pattern: str) -> str:
    """A question's name without the place of its item's number: `topic_*` is `topic`."""
    return re.sub(r"^\*[\W_]?|[\W_]?\*", "", pattern) or pattern


def _tasks(forms: Forms, slots: list[str], options: ReadOptions) -> tuple[object, list[Cells]]:
    """Where the items' ids are, and the item in each slot: the input named `task`, or else the platform's id."""
    wanted = re.sub(r"^input[.:]", "", options.task_column or "task", flags=re.IGNORECASE)
    for name, ids in _families(forms.inputs).items():
        if slots != [""] and column_key(name).replace("*", "") == column_key(wanted).replace("*", ""):
            if set(slots) <= set(ids):
                return name, [ids[slot] for slot in slots]
            if len(ids) == len(slots):  # one is numbered from 0 and the other from 1
                return name, list(ids.values())
            raise CrowdUIError(f"{name_of(forms.table)}: the answers' numbers do not match {name!r}. Export it again.")
    if options.task_column or named(forms.inputs, wanted):
        task = _pick(forms.table, forms.inputs, wanted).rename(wanted)
    elif tally(forms.unit):
        task = forms.unit
    elif forms.inputs:
        task = cells_of(map(" | ".join, zip(*(cells.tolist() for cells in forms.inputs.values()), strict=True)))
    else:
        raise CrowdUIError(f"{name_of(forms.table)} does not say which item each answer is to. Give `task_column`.")
    return task.name or "all the inputs", [task + f"-{slot}" if slot else task for slot in slots]


def _pick(table: pd.DataFrame, fields: Fields, wanted: str) -> Cells:
    columns = prefixed(table, "") | fields
    if not (found := named(columns, wanted)):
        choices = listing(reversed(columns), most=12)
        raise CrowdUIError(f"{name_of(table)} has no column {wanted!r}. Choose from {choices}.")
    return columns[wanted if wanted in found else found[0]]
