"""A file that lists a question's labels, perhaps with their shares."""

import math

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, as_path
from crowdui.base.labels import fold
from crowdui.base.numbers import number
from crowdui.base.text import listing
from crowdui.tables.columns import column_key, find, row_of
from crowdui.tables.read import read_table
from crowdui.tables.text import read_text

LABELS = ("label", "labels", "class", "category", "name")
SHARES = ("share", "prior", "proportion", "percent")
COUNTS = ("count", "n", "frequency")


def read_label_list(path: StrPath, encoding: str | None = None) -> list[str] | dict[str, float]:
    """From a .txt file with a label on each line, or a table with a `label` column and perhaps a `share` or `count`."""
    if as_path(path).suffix.lower() == ".txt":
        lines = enumerate(read_text(path, encoding).split("\n"), 1)
        places = {f"{path}, line {at}": line.strip() for at, line in lines if line.strip()}
        if not places or column_key(next(iter(places.values())).replace("\t", ",").split(",")[0]) != LABELS[0]:
            return _distinct(places, path)
    table = read_table(path, expect=[*LABELS, *SHARES, *COUNTS], encoding=encoding)
    if (header := find(table, *LABELS)) is None:
        raise CrowdUIError(
            f"{path} has no column 'label'. Its columns are {listing(table.columns)}. Start it with the header "
            "label,share, or list the labels alone in a .txt file."
        )
    rows = [row_of(table, at) for at in range(len(table))]
    labels = _distinct(dict(zip(rows, table[header].tolist(), strict=True)), path)
    if (amounts := find(table, *SHARES, *COUNTS)) is None:
        return labels
    counted, cells = column_key(amounts) in COUNTS, table[amounts].tolist()
    cells = cells if counted else [cell.replace(",", ".") for cell in cells]  # a count's comma may be for thousands
    values = [_amount(cell, f"{row}: the {amounts}") for row, cell in zip(rows, cells, strict=True)]
    if {*fold(labels[-1]).split()} & {"total", "sum", "all"} and math.isclose(values[-1], sum(values[:-1])):
        raise CrowdUIError(f"{rows[-1]}: {labels[-1]!r} is the sum of the other rows, and not a label. Delete the row.")
    total = sum(values) if counted else 1
    return {label: value / total for label, value in zip(labels, values, strict=True)}


def _distinct(places: dict[str, str], path: StrPath) -> list[str]:
    if not places:
        raise CrowdUIError(f"{path} has no labels. Give one on each line.")
    seen = set()
    for place, label in places.items():
        if not label or fold(label) in seen:
            fault = f"{label!r} is listed twice" if label else "there is no label"
            raise CrowdUIError(f"{place}: {fault}. List each label once, with no empty cells.")
        seen.add(fold(label))
    return list(places.values())


def _amount(cell: str, what: str) -> float:
    if (value := number(cell, what)) <= 0:
        raise CrowdUIError(f"{what} must be above 0. Give a rare label a small one, or drop the label.")
    return value
