"""Read answers from any platform into one frame."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from crowdui.answers import checks
from crowdui.answers.beliefs import NUMBERS, check_numbers, numbers
from crowdui.answers.exports import googleforms, labelstudio, mturk, plain, qualtrics, sagemaker, toloka
from crowdui.answers.exports.questions import REJECTED, Hints, stacked
from crowdui.answers.omissions import Omissions, find_repeats
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath
from crowdui.base.labels import label_matcher, listing
from crowdui.design.design import Design, as_design
from crowdui.store.database import is_store
from crowdui.store.store import read_store
from crowdui.tables.columns import Column
from crowdui.tables.read import Table, read_table

Source: TypeAlias = StrPath | pd.DataFrame
Designs: TypeAlias = Design | StrPath | Mapping[str, Design | StrPath] | None
PAID_REPEATS = "crowdui_paid_repeats_left_out"  # in a frame's attrs: it lacks answers that earn a bonus

_PLATFORMS = (mturk, toloka, sagemaker, labelstudio, qualtrics, googleforms)
_TEXTS = ("task", "worker", "label", "assignment", "arm", "design")


def read_answers(
    source: Source | Iterable[Source],
    design: Designs = None,
    *,
    task_column: str | None = None,
    worker_column: str | None = None,
    label_column: str | None = None,
    rows: str | None = None,
    keep_repeats: bool = False,
) -> pd.DataFrame:
    """Answers from files, a study's database or frames, as one frame that starts `task, worker, label`.

    The shape and the usual column names are recognised. Name other columns with the options, and say with `rows`
    whether a plain table has a row for each of the "answers", "workers" or "tasks". With a `design`, or one for
    each arm, every answer must be one of its choices. A warning says what was left out and why.

    A worker's first answer to an item counts. `keep_repeats` also keeps those that she gave when another HIT built
    by crowdui showed her the item again, which are owed their bonus.
    """
    hints = Hints(task_column, worker_column, label_column, rows)
    answers, lacks_paid_repeats = _read_all(as_sources(source), as_arms(design), hints, keep_repeats)
    frame = _as_frame(answers)
    if lacks_paid_repeats:
        frame.attrs[PAID_REPEATS] = True
    return frame


def read_answer_table(
    source: Source | Iterable[Source], design: Designs = None, *, arm: str | None = None, **reading: Any
) -> Table:
    """The same answers with their ids still numbered, which spares a caller the time of numbering them again.

    With `arm`, they are that arm's alone, and the other arms need no design.
    """
    return _read_all(as_sources(source), as_arms(design), Hints(**reading), False, arm)[0]


def _read_all(
    sources: list[Source], arms: dict[str, Design], hints: Hints, keep_repeats: bool, arm: str | None = None
) -> tuple[Table, bool]:
    hints, omissions = replace(hints, is_choice=checks.choice_test(arms)), Omissions()
    tables = [_read_one(source, hints, omissions) for source in sources]
    if arm is not None:
        tables = _one_arm(tables, arm)
    tables = [checks.check_answers(table, arms) for table in tables]
    answers, lacks_paid_repeats = _join(tables, omissions, keep_repeats)
    if not len(answers):
        why = "; ".join(filter(None, map(omissions.describe, omissions.rows)))
        names = ", ".join(table.name for table in tables[:3])
        raise CrowdUIError(f"There are no answers in {names}{why and ': left out ' + why}. Check the file.")
    omissions.announce()
    if not arms:
        _warn_of_mixed_designs(answers)
    if not arms and answers.get("design").equals("").any():  # a page of ours spells each choice in one way
        answers = replace(answers, columns=answers.columns | {"label": checks.one_spelling(answers["label"])})
    return answers, lacks_paid_repeats


def as_arms(design: Designs) -> dict[str, Design]:
    if design is None:
        return {}
    return {arm: as_design(one) for arm, one in (design if isinstance(design, Mapping) else {"main": design}).items()}


def as_sources(source: Source | Iterable[Source]) -> list[Source]:
    """One source or several, as a list. A folder stands for the JSON files under it, as SageMaker leaves them."""
    several = isinstance(source, Iterable) and not isinstance(source, str | pd.DataFrame | Mapping)
    sources: list[Source] = []
    for one in source if several and isinstance(source, Iterable) else [source]:
        if not isinstance(one, str | os.PathLike | pd.DataFrame):
            raise CrowdUIError(f"Give answers as a file, several files or a DataFrame, not {type(one).__name__}.")
        if isinstance(one, pd.DataFrame) or not Path(one).is_dir():
            sources.append(one)
        elif responses := [path for path in sorted(Path(one).rglob("*.json")) if path.parent.name.isdigit()]:
            sources += responses
        else:
            raise CrowdUIError(f"{one} is a folder. Name the files in it, as in {Path(one) / '*.csv'}.")
    if not sources:
        raise CrowdUIError("No file of answers was given. Name at least one.")
    return sources


def _read_one(source: Source, hints: Hints, omissions: Omissions) -> Table:
    if not isinstance(source, pd.DataFrame) and is_store(source):
        answers = _read_shape(read_table(read_store(source).answers, name=str(source)), Hints())
    else:
        named = filter(None, (hints.task_column, hints.worker_column, hints.label_column))
        expect = [*named, *(name for shape in (*_PLATFORMS, plain) for name in shape.COLUMNS)]
        answers = _read_shape(read_table(source, expect=expect, name="the frame"), hints)
    checks.check_ending(answers)
    return check_numbers(checks.with_fingerprints(omissions.sift(answers)))


def _one_arm(tables: list[Table], arm: str) -> list[Table]:
    names = sorted({name for table in tables for name in table.get("arm").counts()})
    found = label_matcher(names)(str(arm))
    if found is None:
        there = f"The arms are {listing(names)}" if names else "They have no arm column, so leave --arm out"
        raise CrowdUIError(f"No answer belongs to the arm {arm!r}. {there}.")
    return [table.take(rows) for table in tables if (rows := table.get("arm").equals(found)).any()]


def _read_shape(table: Table, hints: Hints) -> Table:
    if not len(table):
        return Table(table.name, {name: Column.of([]) for name in _TEXTS[:3]}, table.rows)
    columns = {name: column for name, column in table.columns.items() if name not in plain.ROW_NUMBERS}
    export = replace(table, columns=columns)
    is_plain = hints.rows or not columns or columns.keys() >= set(_TEXTS[:3])
    for platform in () if is_plain else _PLATFORMS:
        if platform.matches(export):
            answers: Table = platform.read(export, hints)
            return answers
    return plain.read(table, hints)


def _join(tables: list[Table], omissions: Omissions, keep_repeats: bool) -> tuple[Table, bool]:
    """All the files' answers, less overlaps and repeats, and whether any that were dropped would earn a bonus."""
    if len(tables) > 1 and omissions.rejected:
        for at, table in enumerate(tables):
            rejected = omissions.rejected_elsewhere(table)
            omissions.note(table.name, f"{REJECTED} in another file", table.rows[rejected])
            tables[at] = table.take(~rejected)
    answers = stacked(tables)
    repeated, asked = find_repeats(answers)
    if keep_repeats:
        repeated &= ~asked
    ends = np.cumsum([len(table) for table in tables])
    for table, part in zip(tables, np.split(repeated, ends[:-1]), strict=True):
        omissions.note(table.name, "repeated", table.rows[part])
    return answers.take(~repeated), bool((repeated & asked).any())


def _warn_of_mixed_designs(answers: Table) -> None:
    prints = answers.get("design").counts()
    if len(prints) > max(len(answers.get("arm").counts()), 1):
        warn(f"These answers were given under different designs ({listing(prints)}). Aggregate each by itself.")


def _as_frame(answers: Table) -> pd.DataFrame:
    columns = answers.columns
    texts = [name for name in _TEXTS if name in _TEXTS[:3] or (name in columns and columns[name].counts())]
    stated = [*(name for name in NUMBERS if name in columns), *(name for name in columns if name.startswith("p_"))]
    data = {name: columns[name].series() for name in texts} | {name: numbers(columns[name]) for name in stated}
    return pd.DataFrame(data, copy=False)
