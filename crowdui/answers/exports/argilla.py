"""Argilla's records: nested as `to_json` writes them, flat as `to_datasets` does, or as version 1 exported them."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from crowdui.answers.exports.forms import Forms, columns_of, parsed, read_forms, texts_of
from crowdui.answers.options import ReadOptions
from crowdui.base.errors import CrowdUIError
from crowdui.tables.cells import cell_list, cell_text, cells_of
from crowdui.tables.columns import column, row_of

COLUMNS = ("_server_id",)
_LEFT_OUT = {"discarded": "discarded", "draft": "left as a draft"}
Response = tuple[int, str, dict[str, Any]]  # the record's position, the question, and {user_id, value, status}


def matches(table: pd.DataFrame) -> bool:
    return {"fields", "responses"} <= set(table) or bool(_questions(table, ".responses.users") or _first_version(table))


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    forms: dict[tuple[int, str, str], dict[str, str]] = {}
    for at, question, one in _responses(table):
        who = (at, cell_text(one.get("user_id")), _LEFT_OUT.get(cell_text(one.get("status")), ""))
        forms.setdefault(who, {})[question] = cell_text(one.get("value")).strip()
    ids = column(table, "id", "external_id")
    ids = ids if (ids != "").any() else cells_of(map(str, range(len(table))), table.index).rename("the row's position")
    records = table.iloc[rows := [at for at, _, _ in forms]]
    shown = zip(parsed(records, "fields", dict), parsed(records, "metadata", dict), strict=True)
    submitted = Forms(
        records,
        "Argilla",
        inputs=columns_of([texts_of(fields | about) for fields, about in shown]),
        fields=columns_of(list(forms.values())),
        unit=ids.take(rows),
        worker=cells_of(worker for _, worker, _ in forms).rename("user_id"),
        left_out=cells_of(why for _, _, why in forms),
        one_item=True,
    )
    return read_forms(submitted, options)


def _questions(table: pd.DataFrame, suffix: str) -> list[str]:
    return [name.removesuffix(suffix) for name in table.columns if name.endswith(suffix)]


def _first_version(table: pd.DataFrame) -> list[str]:
    return [name for name in _questions(table, "-suggestion-metadata") if name in table]


def _responses(table: pd.DataFrame) -> Iterator[Response]:
    if {"fields", "responses"} <= set(table):
        for at, questions in enumerate(parsed(table, "responses", dict)):
            for question, each in questions.items():
                yield from (
                    (at, question, one) for one in (each if isinstance(each, list) else []) if isinstance(one, dict)
                )
    for question in _first_version(table):
        yield from ((at, question, one) for at, each in enumerate(parsed(table, question, list)) for one in each)
    for question in _questions(table, ".responses.users"):
        columns = (column(table, f"{question}.responses{part}").tolist() for part in ("", ".users", ".status"))
        for at, cells in enumerate(zip(*columns, strict=True)):
            values, users, status = (cell_list(cell) or [] for cell in cells)
            if (
                len(values) != len(users)
                or len(status) not in (0, len(users))
                or (cells[1] not in ("", "[]") and not users)
            ):
                raise CrowdUIError(f"{row_of(table, at)}: the responses do not match their users. Export it again.")
            for value, user, state in zip(values, users, status or [""] * len(users), strict=True):
                yield at, question, {"value": value, "user_id": user, "status": state}
