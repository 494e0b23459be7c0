"""The columns that crowdui's own pages add to an answer: whether a pair was swapped, and what the answer earns."""

import re
from typing import Any

import numpy as np
import pandas as pd

from crowdui.base.errors import CrowdUIError
from crowdui.study.checks import CHECKED, SWAPPED, TERMS
from crowdui.tables.cells import blank, passing, tally
from crowdui.tables.columns import has, row_of

_TRUE, _FALSE = ("true", "1", "1.0", "yes"), ("false", "0", "0.0", "no")
_TERMS = re.compile(r"[A-Za-z]{3}:\d+(:\w+)?")


def page_headers(table: pd.DataFrame) -> dict[str, str]:
    """Those that a plain table has. A column of the user's that only shares a name is not one."""
    found = {name: header for name in (SWAPPED, CHECKED, TERMS) if (header := has(table, name))}
    kept = {}
    if SWAPPED in found and any(text.lower() in (*_TRUE, *_FALSE) for text in tally(table[found[SWAPPED]])):
        kept[SWAPPED] = found[SWAPPED]
    if TERMS in found and (has(table, "design") or any(map(_TERMS.fullmatch, tally(table[found[TERMS]])))):
        kept |= {name: found[name] for name in (CHECKED, TERMS) if name in found}
    return kept


def check_flags(answers: pd.DataFrame) -> None:
    for name in answers.filter([SWAPPED, CHECKED]).columns:
        for at in np.flatnonzero(~passing(answers[name], lambda text: text.lower() in ("", *_TRUE, *_FALSE))):
            raise CrowdUIError(f"{row_of(answers, at)}: {name} is {answers[name].iloc[at]!r}. Give true or false.")


def page_columns(answers: pd.DataFrame) -> dict[str, "pd.Series[Any]"]:
    """Each that any answer has, with true and false as such. An answer that does not say has NA."""
    columns: dict[str, pd.Series[Any]] = {}
    for name in (SWAPPED, CHECKED):
        if name in answers and not (unknown := blank(answers[name])).all():
            flags = pd.Series(passing(answers[name], lambda text: text.lower() in _TRUE), answers.index)
            columns[name] = flags.astype("boolean").mask(unknown) if unknown.any() else flags
    if TERMS in answers and not blank(answers[TERMS]).all():
        columns[TERMS] = answers[TERMS]
    return columns
