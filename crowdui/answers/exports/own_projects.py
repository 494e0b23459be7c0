"""The results of a Label Studio project that crowdui built.

Annotators can see all of a task's data, so the project's checks are in a file of the bundle, which its tasks name.
"""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd

from crowdui.answers.exports.forms import Fields, Forms
from crowdui.answers.exports.own_bundles import (
    CHECKS,
    CHECKS_FILE,
    Asked,
    Screens,
    is_known_format,
    newer_format,
    screens_asked,
    terms_of,
)
from crowdui.answers.options import ReadOptions
from crowdui.base.errors import CrowdUIError
from crowdui.base.files import read_bytes
from crowdui.design.kinds.base import BROKEN
from crowdui.study.checks import CHECKED, TERMS
from crowdui.tables.cells import Cells, cells_of, mapped
from crowdui.tables.columns import column, name_of, with_columns

_TAGS = "choice_tags"  # one list of ticks, whose aliases are the suffixes of their questions
_FOLDERS_DEEP = 2  # how far under a folder to look for a project's checks


def own_controls(fields: Fields) -> list[str]:
    """`choice`, or a slider's `p_1`, `p_2`, ... With several questions they end in `_q1`, `_q2`, ..."""
    return [name for name in fields if name == _TAGS or re.fullmatch(r"(choice|p_\d+)(_q\d+)?", name)]


def own_answer(fields: Fields, suffix: str) -> "Cells | None":
    """The choice, or a slider's numbers joined as "70/30"."""
    numbers = [fields[name] for n in range(1, len(fields) + 1) if (name := f"p_{n}{suffix}") in fields]
    if not numbers:
        return fields.get(f"choice{suffix}")
    rows = zip(*(cells.tolist() for cells in numbers), strict=True)
    return cells_of("/".join(cell or "0" for cell in row) if any(row) else "" for row in rows)


def _answer(fields: Fields, asked: Asked | None, empty: Cells) -> Cells:
    if not (asked and asked.ticks):
        found = own_answer(fields, asked.suffix if asked else "")
        return empty if found is None else found
    yes, no = asked.ticks

    def tick(text: str) -> str:
        ticked = text.split("|")
        return text and (BROKEN if BROKEN in ticked else yes if asked.suffix in ticked else no)

    return mapped(fields.get(_TAGS, empty), tick)


def read_project(forms: Forms, options: ReadOptions) -> pd.DataFrame:
    """The answers, with their terms. Which of them are checked is left empty if the project's file is not found."""
    screens, inputs = Screens.of(forms, ["choice"], options), with_columns(forms.table, forms.inputs)
    projects, tasks = (column(inputs, name).to_numpy(object)[screens.row] for name in ("bundle", "task"))
    terms = np.array([one.text if one else "" for one in terms_of(inputs)], object)[screens.row]
    checks = {project: _checks_of_project(project, name_of(inputs)) for project in set(projects[terms != ""])}
    parts = []
    for screen, rows in screens_asked(inputs):
        for asked in screen:
            name, found = asked.name if asked else "", zip(tasks, map(checks.get, projects), strict=True)
            checked = ["" if own is None else str((task, name) in own).lower() for task, own in found]
            label = screens.pick([_answer(forms.fields, asked, column(inputs, ""))])
            parts.append(screens.answers(asked, {"label": label, CHECKED: checked, TERMS: terms})[rows[screens.row]])
    return screens.joined(parts)


def _checks_of_project(project: str, source: str) -> set[tuple[str, ...]] | None:
    """From the project's file, if that is near the results or the working folder."""
    name, tops = CHECKS_FILE.format(project=project), (Path(source).parent, Path())
    near = (path for deep in range(_FOLDERS_DEEP + 1) for top in tops for path in top.glob("*/" * deep + name))
    if not project.isalnum() or (path := next(near, None)) is None:
        return None
    text = read_bytes(path)
    try:
        found = json.loads(text)
        version, checks = found["format"], set(map(tuple, found[CHECKS]))
    except (ValueError, TypeError, KeyError):
        raise CrowdUIError(f"{path} is damaged. Build the study again as it was, which makes the same file.") from None
    if not is_known_format(version):
        raise newer_format(version, path)
    return checks
