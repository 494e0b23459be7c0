"""The results of HITs that crowdui built. Their terms are in columns of `input.csv` that no page shows."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count, takewhile

import numpy as np
import pandas as pd

from crowdui.answers.exports.forms import Forms, read_forms
from crowdui.answers.exports.own_bundles import (
    CHECKS,
    FORMAT_COLUMN,
    QUESTIONS,
    SWAPS,
    Asked,
    Screens,
    damaged,
    screens_asked,
    terms_of,
)
from crowdui.answers.options import ReadOptions
from crowdui.base.arrays import Mask
from crowdui.base.errors import CrowdUIError
from crowdui.base.labels import label_matcher
from crowdui.design.kinds.base import BROKEN
from crowdui.study.checks import CHECKED, SWAPPED, TERMS
from crowdui.tables.cells import Cells, blank, tally
from crowdui.tables.columns import column, has, row_of, with_columns

_ANSWER_FIELDS = re.compile(r"(answer\.)?answer(_.*|\*)?", re.IGNORECASE)


def read_hits(forms: Forms, options: ReadOptions) -> pd.DataFrame:
    """Any HITs' answers: unswapped and with their terms, if they have them."""
    inputs = with_columns(forms.table, forms.inputs)
    fields = {name.lower().replace(" ", "_"): cells for name, cells in forms.fields.items()}  # as the page spelt them
    is_own = SWAPS in fields or tally(column(inputs, FORMAT_COLUMN))
    if not is_own or not _ANSWER_FIELDS.fullmatch(options.label_column or "answer"):
        return read_forms(forms, options)
    forms, slots = replace(forms, fields=fields), list(takewhile(lambda n: has(inputs, f"task_{n}"), count(1)))
    if not slots:
        raise damaged(inputs, 0, "Input.task_1")
    screens, empty = Screens.of(forms, [f"answer_{n}" for n in slots], options), column(inputs, "")

    def posted(suffix: str) -> np.ndarray:
        return screens.pick([fields.get(f"answer_{n}{suffix}", empty) for n in slots])

    checks, places = _checks_of_hits(inputs), list(zip(screens.row.tolist(), screens.slot.tolist(), strict=True))
    terms, broken, parts = column(inputs, TERMS).to_numpy(object)[screens.row], posted("") == BROKEN, []
    for screen, rows in screens_asked(inputs):
        swaps = _swaps(inputs, fields.get(SWAPS, empty), screen, rows, screens)
        for asked in screen:
            suffix = asked.suffix if asked else ""
            checked = _flags([f"answer_{slot + 1}{suffix}" in checks[row] for row, slot in places])
            columns = {"label": np.where(broken, BROKEN, posted(suffix)), CHECKED: checked, TERMS: terms}
            if asked and swaps is not None:
                columns |= {"label": _unswapped(columns["label"], swaps, asked, screens), SWAPPED: _flags(swaps)}
            parts.append(screens.answers(asked, columns)[rows[screens.row]])
    return screens.joined(parts)


def _checks_of_hits(inputs: pd.DataFrame) -> list[set[str]]:
    checks = [set(text.split()) for text in column(inputs, CHECKS).tolist()]
    for at, terms in enumerate(terms_of(inputs)):
        if len(checks[at]) != (terms.checks if terms else 0):
            raise damaged(inputs, at, f"Input.{CHECKS}")
    return checks


def _swaps(
    inputs: pd.DataFrame, posted: Cells, screen: Sequence[Asked | None], rows: Mask, screens: Screens
) -> Mask | None:
    """Whether each item was shown swapped, or None if these rows have no pair."""
    built, drawn = column(inputs, SWAPS).tolist(), posted.tolist()
    if not any(asked and asked.mirror for asked in screen):
        for at in (at for at in np.flatnonzero(rows).tolist() if built[at] or drawn[at]):
            raise damaged(inputs, at, f"Input.{QUESTIONS}")
        return None
    sizes = np.bincount(screens.row, minlength=len(rows))
    rows = rows & np.isin(np.arange(len(rows)), screens.row[blank(screens.table["left_out"])])  # not rejected
    for at in np.flatnonzero(rows).tolist():
        if len(built[at]) != sizes[at] or built[at].strip("yn"):
            raise damaged(inputs, at, f"Input.{SWAPS}")
        if len(drawn[at]) != sizes[at] or drawn[at].strip("yn"):
            raise CrowdUIError(
                f"{row_of(inputs, at)}: Answer.{SWAPS} has been changed or removed, so the sides that this worker saw "
                "are unknown. Give the platform's own download. If this is it, reject the work or remove the row."
            )
    places = zip(screens.row.tolist(), screens.slot.tolist(), strict=True)
    return np.array([rows[row] and built[row][slot] != drawn[row][slot] for row, slot in places], bool)


def _unswapped(labels: np.ndarray, swaps: Mask, asked: Asked, screens: Screens) -> np.ndarray:
    if not (mirror := asked.mirror):
        return labels
    match, stored = label_matcher(mirror if isinstance(mirror, dict) else ()), labels.copy()
    for at in np.flatnonzero(swaps & (labels != "") & (labels != BROKEN)):
        if isinstance(mirror, list) and len(percents := labels[at].split("/")) == len(mirror):
            stored[at] = "/".join(percents[place] for place in mirror)
        elif isinstance(mirror, dict) and (choice := match(labels[at])):
            stored[at] = mirror[choice]
        else:
            raise CrowdUIError(
                f"{row_of(screens.table, at)}: the page offers no answer {labels[at]!r}. Give the platform's own "
                "download, or remove the row."
            )
    return stored


def _flags(values: Collection[bool] | Mask) -> np.ndarray:
    return np.where(np.asarray(values, bool), "true", "false").astype(object)
