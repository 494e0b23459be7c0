"""The full report of Figure Eight, also called CrowdFlower and Appen: its own columns, the answers, then the item's."""

import re

import pandas as pd

from crowdui.answers.evidence import varies_within
from crowdui.answers.exports.forms import Forms, read_forms
from crowdui.answers.options import ReadOptions
from crowdui.answers.rows import reasons
from crowdui.base.errors import CrowdUIError
from crowdui.tables.cells import passing
from crowdui.tables.columns import column, name_of

COLUMNS = ("_unit_id", "_worker_id", "_tainted", "_trust")


def matches(table: pd.DataFrame) -> bool:
    return "_unit_id" in table and any(name in table for name in ("_worker_id", "_trusted_judgments"))


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    if "_worker_id" not in table:
        raise CrowdUIError(
            f"{name_of(table)} is an aggregated report, with no worker's answers. Download the full report."
        )
    rest = [name for name in table.columns if not re.match(r"_|orig_|.*_gold(_reason)?$", name)]
    answers = [name for name in rest if f"{name}_gold" in table or varies_within(table["_unit_id"], table[name])]
    submitted = Forms(
        table,
        "Figure Eight",
        inputs={name: table[name] for name in rest if name not in answers},
        fields={name: table[name] for name in answers or rest},
        unit=table["_unit_id"],
        worker=table["_worker_id"],
        left_out=reasons({"tainted": passing(column(table, "_tainted").str.lower(), "true".__eq__)}),
        one_item=True,
    )
    return read_forms(submitted, options)
