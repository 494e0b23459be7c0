"""Columns of text, where an empty cell is "". A function is called once for each distinct value, not for each row."""

import datetime
import json
import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from crowdui.base.arrays import Floats, Ints, Mask

Cells: TypeAlias = "pd.Series[str]"

_LIST_ITEM = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?[\d.]++|True|False|None|nan|NA"""
_WRITTEN_LIST = re.compile(rf"(?:\[|c\()\s*+((?:(?:{_LIST_ITEM})[,\s]*+)*+)[\])]")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,. \xa0\u202f'’])\d{3}(\1\d{3})*+([.,]\d+)?")


def cell_text(value: object) -> str:
    """A value from JSON, Excel or a frame, as a CSV file would hold it. A missing one is empty."""
    if isinstance(value, str):
        return value
    if isinstance(value, (float, np.floating)):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, bool | np.bool_):
        return str(bool(value))
    if isinstance(value, dict | list | tuple | np.ndarray):
        return json.dumps(value, ensure_ascii=False, default=_plain)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else cell_text(value)


def as_cells(values: "pd.Series[Any]") -> Cells:
    """Any column as text."""
    if isinstance(values.dtype, pd.ArrowDtype) and values.dtype.type in (list, dict):
        return cells_of(map(cell_text, values.tolist()), values.index)
    if pd.api.types.is_string_dtype(values) and values.dtype != "category":
        return values.fillna("").astype(str)
    if values.dtype == object:  # factorize takes True for 1, and fails on a list
        return cells_of(map(cell_text, values), values.index)
    return mapped(values, cell_text)


def cells_of(texts: Iterable[str] | str, index: "pd.Index[Any] | None" = None) -> Cells:
    """A column of these texts, or of one text in every row."""
    return pd.Series(texts if isinstance(texts, str) else list(texts), index, dtype=str)


def distinct(cells: "pd.Series[Any]") -> tuple[Ints, "pd.Index[Any]"]:
    """Each row's place among the distinct values, and those values in the order met."""
    codes, values = cells.factorize(use_na_sentinel=False)
    return codes, pd.Index(values)


def mapped(cells: "pd.Series[Any]", change: Callable[[Any], str]) -> Cells:
    codes, values = distinct(cells)
    return pd.Series(cells_of(map(change, values.tolist())).array.take(codes), cells.index, copy=False)


def passing(cells: Cells, test: Callable[[str], object]) -> Mask:
    codes, values = distinct(cells)
    return np.fromiter(map(test, values.tolist()), np.bool_)[codes]


def blank(cells: Cells) -> Mask:
    return np.asarray(cells == "")


def otherwise(cells: Cells, fallback: Cells) -> Cells:
    """The column, with its empty cells filled from another."""
    return cells.mask(blank(cells), fallback.set_axis(cells.index))


def tally(cells: Cells) -> dict[str, int]:
    """How many rows hold each text, in the order met, leaving out empty cells."""
    counts = cells.value_counts(sort=False)
    return {text: count for text, count in zip(counts.index.tolist(), counts.tolist(), strict=True) if text}


def cell_list(text: str) -> list[Any] | None:
    """The list in a cell, as JSON, Python, numpy or R writes one. Numbers keep their spelling."""
    if not text.startswith(("[", "c(")):
        return None
    try:
        return list(json.loads(text, parse_int=str, parse_float=str, parse_constant=lambda _: None))
    except ValueError:
        if not (written := _WRITTEN_LIST.fullmatch(text)):
            return None
    parts = re.findall(_LIST_ITEM, written[1])
    return [
        re.sub(r"\\(.)", r"\1", p[1:-1]) if p[0] in "'\"" else None if p in ("None", "nan", "NA") else p for p in parts
    ]


def cell_parts(text: str, joiners: str) -> list[str]:
    """The texts of the list in a cell, or else the cell cut at each of the joiners."""
    return re.split(f"[{joiners}]", text) if (listed := cell_list(text)) is None else list(map(cell_text, listed))


def only_item(text: str) -> str:
    """What a list of one holds, nothing for an empty list, and any other text as it is."""
    parts = cell_list(text)
    return (
        text
        if parts is None or len(parts) > 1 or any(isinstance(part, list | dict) for part in parts)
        else "".join(map(cell_text, parts)).strip()
    )


def cell_number(text: str) -> float:
    """A cell as a number, which may be written 0,8 or 80% or 1,200.5. Anything else is NaN."""
    if (grouped := _GROUPED.fullmatch(text)) and (grouped[1] not in ".," or sum(map(text.count, ".,")) > 1):
        text = text.replace(grouped[1], "")
    try:
        value = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan


def numbers(cells: Cells) -> Floats:
    with suppress(pa.ArrowInvalid):  # a column of plain numbers needs no look at each
        plain = np.asarray(pa.array(cells.mask(blank(cells))).cast(pa.float64()))
        return np.where(np.isfinite(plain), plain, np.nan)
    codes, values = distinct(cells)
    return np.fromiter(map(cell_number, values.tolist()), np.float64)[codes]
