"""Potato: a row for each worker and item, with a column or a key for each option of each question."""

import re

import pandas as pd

from crowdui.answers.exports.forms import Fields, Forms, columns_of, parsed, read_forms, texts_of, ticked_names
from crowdui.answers.options import ReadOptions
from crowdui.answers.rows import file_worker
from crowdui.tables.cells import mapped, tally
from crowdui.tables.columns import column, has

COLUMNS = ("instance_id", "displayed_text")
_TYPED = ("text_box", "slider", "number", "")  # these hold a value, where an option is only ticked


def matches(table: pd.DataFrame) -> bool:
    return bool(_nested(table) or _separator(table))


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    table = table[~column(table, "instance_id", "id").str.endswith(".html")]  # the pages of a survey round the items
    if nested := _nested(table):
        records = [
            {
                f"{question}:::{option}": value
                for question, each in one.items()
                if isinstance(each, dict)
                for option, value in each.items()
            }
            for one in parsed(table, nested, dict)
        ]
        columns, separator = columns_of(list(map(texts_of, records))), ":::"
    else:
        separator = _separator(table) or ""
        columns = {name: table[name] for name in table.columns if separator in name}
    questions: dict[str, Fields] = {}
    for name, cells in columns.items():
        question, _, option = name.partition(separator)
        if not option.startswith("_") and option != "free_response":
            questions.setdefault(question, {})[option] = mapped(
                cells, lambda text: "" if text.lower() == "false" else text
            )
    fields: Fields = {}
    for question, boxes in questions.items():
        if any(option in _TYPED or len(tally(cells.str.lower())) > 1 for option, cells in boxes.items()):
            fields |= {
                question if len(boxes) == 1 else f"{question}.{option}": cells for option, cells in boxes.items()
            }
        else:
            fields[question] = ticked_names(
                {re.sub(r"^scale_(?=\d)", "", o): cells != "" for o, cells in boxes.items()}
            )
    worker = table[who] if (who := has(table, "user_id", "user")) else file_worker(table, options)
    submitted = Forms(
        table, "Potato", {}, fields, unit=column(table, "instance_id", "id"), worker=worker, one_item=True
    )
    return read_forms(submitted, options)


def _nested(table: pd.DataFrame) -> str | None:
    if {"instance_id", "user_id", "labels", "spans"} <= set(table):
        return "labels"
    return (
        "label_annotations"
        if "label_annotations" in table and has(table, "displayed_text", "span_annotations")
        else None
    )


def _separator(table: pd.DataFrame) -> str | None:
    """Between a question and an option, in the headers: `:::` in version 1, and a dot since."""
    if has(table, "instance_id") and any(":::" in name for name in table.columns):
        return ":::"
    is_later = list(table.columns[:2]) == ["instance_id", "user_id"] and any("." in name for name in table.columns)
    return "." if is_later and not has(table, "label") else None
