"""A column of text that holds each distinct value once, so that ten million ids stay small and quick."""

import datetime
import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Mask = NDArray[np.bool_]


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
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


class Coder:
    """Numbers distinct texts in the order met."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = defaultdict(count().__next__)

    def encode(self, texts: Iterable[str]) -> NDArray[np.int32]:
        return np.fromiter(map(self._codes.__getitem__, texts), np.int32)

    def column(self, codes: Sequence[NDArray[np.int32]]) -> "Column":
        return Column(np.concatenate([np.empty(0, np.int32), *codes]), list(self._codes))


@dataclass(frozen=True, eq=False)
class Column:
    """Row i holds `values[codes[i]]`. The values are distinct, and some may be in no row."""

    codes: NDArray[np.int32]
    values: list[str]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Column":
        coder = Coder()
        return coder.column([coder.encode(texts)])

    @classmethod
    def filled(cls, text: str, length: int) -> Self:
        return cls(np.zeros(length, np.int32), [text])

    @classmethod
    def from_series(cls, series: "pd.Series[Any]") -> "Column":
        if series.dtype == object and pd.api.types.infer_dtype(series) != "string":
            return cls.of(map(cell_text, series))  # factorize takes True for 1, and fails on a list
        # Arrow text is factorized as it is, which spares making a Python string of every cell.
        in_python = pd.api.types.is_string_dtype(series.dtype) and not isinstance(
            series.array, pd.arrays.ArrowStringArray
        )
        codes, values = pd.factorize(np.asarray(series) if in_python else series)
        texts = list(map(cell_text, values.tolist()))
        return cls._merged(codes, [*texts, ""])  # a missing value has the code -1

    @classmethod
    def joined(cls, columns: Sequence["Column"]) -> "Column":
        if len(columns) == 1:
            return columns[0]
        coder = Coder()
        return coder.column([coder.encode(column.values)[column.codes] for column in columns])

    @classmethod
    def _merged(cls, codes: NDArray[Any], values: Iterable[str]) -> "Column":
        coder = Coder()
        return coder.column([coder.encode(values)[codes]])

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, position: int) -> str:
        return self.values[int(self.codes[position])]

    def take(self, rows: NDArray[Any]) -> "Column":
        """The rows that a mask or an array of positions picks."""
        return Column(self.codes[rows], self.values)

    def map(self, change: Callable[[str], str]) -> "Column":
        """Change every cell, with one call for each distinct value."""
        values = list(map(change, self.values))
        return self if values == self.values else self._merged(self.codes, values)

    def where(self, test: Callable[[str], object]) -> Mask:
        """Which rows pass a test, with one call for each distinct value."""
        return np.fromiter(map(test, self.values), bool, len(self.values))[self.codes]

    def equals(self, text: str) -> Mask:
        """Which rows hold this text."""
        return np.equal(self.codes, self.values.index(text) if text in self.values else -1)

    def counts(self) -> dict[str, int]:
        """How many rows hold each value, leaving out empty cells."""
        counts = np.bincount(self.codes, minlength=len(self.values)).tolist()
        return {value: n for value, n in zip(self.values, counts, strict=True) if n and value}

    def otherwise(self, fallback: "Column") -> "Column":
        """This column, with its empty cells filled from another."""
        return Column.joined([self, fallback]).take(np.arange(len(self)) + len(self) * self.equals(""))

    def array(self) -> NDArray[np.object_]:
        return np.array(self.values, dtype=object)[self.codes]

    def tolist(self) -> list[str]:
        return list(map(self.values.__getitem__, self.codes.tolist()))

    def series(self) -> "pd.Series[str]":
        return pd.Series(pd.Series(self.values, dtype=str).array.take(self.codes), copy=False)
