"""Read files of answers, from any platform, into one frame."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from crowdui.answers import checks
from crowdui.answers.beliefs import NUMBERS, belief_columns, read_numbers
from crowdui.answers.exports import googleforms, labelstudio, mturk, plain, qualtrics, sagemaker, toloka
from crowdui.answers.exports.rows import REJECTED, stacked
from crowdui.answers.omissions import Omissions, find_repeats
from crowdui.answers.options import ReadOptions
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath, as_path, is_database, is_path
from crowdui.base.labels import label_matcher
from crowdui.base.text import listing
from crowdui.design.design import Design
from crowdui.store.snapshot import read_store
from crowdui.tables.arrow import Frame, is_frame
from crowdui.tables.cells import blank, tally
from crowdui.tables.columns import column, name_of, with_columns
from crowdui.tables.read import read_table

Source: TypeAlias = StrPath | Frame
Sources: TypeAlias = Source | Iterable[Source]

PAID_REPEATS = "crowdui_paid_repeats_left_out"  # in a frame's attrs: it lacks answers that earn a bonus
_EXPORTS = (mturk, toloka, sagemaker, labelstudio, qualtrics, googleforms)
_ALWAYS = ("task", "worker", "label")


def as_sources(source: Sources) -> list[Source]:
    """One source or several, as a list. A folder stands for the JSON files under it, as SageMaker leaves them."""
    several = isinstance(source, Iterable) and not isinstance(source, str | Mapping) and not is_frame(source)
    sources: list[Source] = []
    for one in source if several and isinstance(source, Iterable) else [source]:
        if is_frame(one):
            sources.append(one)
        elif not is_path(one):
            raise CrowdUIError(f"Give answers as a file, several files or a DataFrame, not {type(one).__name__}.")
        elif not (path := as_path(one)).is_dir():
            sources.append(path)
        elif responses := [file for file in sorted(path.rglob("*.json")) if file.parent.name.isdigit()]:
            sources += responses
        else:
            raise CrowdUIError(f"{one} is a folder. Name the files in it, as in {path / '*.csv'}.")
    if not sources:
        raise CrowdUIError("No file of answers was given. Name at least one.")
    return sources


def read_sources(
    sources: Sequence[Source], arms: Mapping[str, Design], options: ReadOptions, *, arm: str | None, keep_repeats: bool
) -> pd.DataFrame:
    """The answers, checked against their designs. With `arm`, they are that arm's alone."""
    options, omissions = replace(options, is_choice=checks.choice_test(arms)), Omissions()
    tables = [_read_one(source, options, omissions) for source in sources]
    names = ", ".join(map(name_of, tables[:3]))
    tables = [checks.check_answers(table, arms) for table in (tables if arm is None else _one_arm(tables, arm))]
    answers, lacks_paid_repeats = _join(tables, omissions, keep_repeats)
    if not len(answers):
        why = "; ".join(filter(None, map(omissions.describe, omissions.rows)))
        raise CrowdUIError(f"There are no answers in {names}{why and ': left out ' + why}. Check the file.")
    omissions.announce()
    known = [name for name in ("assignment", "arm", "design") if name in answers and not blank(answers[name]).all()]
    stated = [*(name for name in NUMBERS if name in answers), *belief_columns(answers)]
    answers = answers[[*_ALWAYS, *known, *stated]].reset_index(drop=True)
    answers.attrs = {PAID_REPEATS: True} if lacks_paid_repeats else {}
    return answers if arms else _without_design(answers)


def _read_one(source: Source, options: ReadOptions, omissions: Omissions) -> pd.DataFrame:
    if is_database(source):
        answers = _read_shape(read_table(read_store(source).answers, name=str(source)), ReadOptions())
    else:
        named = filter(None, (options.task_column, options.worker_column, options.label_column))
        expect = [*named, *(name for shape in (*_EXPORTS, plain) for name in shape.COLUMNS)]
        answers = _read_shape(read_table(source, expect=expect, name="the frame", encoding=options.encoding), options)
    checks.check_ending(answers)
    return read_numbers(checks.with_fingerprints(omissions.sift(answers)))


def _one_arm(tables: list[pd.DataFrame], arm: str) -> list[pd.DataFrame]:
    names = sorted({name for table in tables for name in tally(column(table, "arm"))})
    if (found := label_matcher(names)(str(arm))) is None:
        there = f"The arms are {listing(names)}" if names else "They have no arm column, so leave `arm` out"
        raise CrowdUIError(f"No answer belongs to the arm {arm!r}. {there}.")
    return [table[rows] for table in tables if (rows := np.asarray(column(table, "arm") == found)).any()]


def _read_shape(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    if not len(table):
        return with_columns(table, {name: column(table, "") for name in _ALWAYS})
    export = table.drop(columns=list(plain.ROW_NUMBERS), errors="ignore")
    is_plain = options.rows or export.empty or set(export) >= set(_ALWAYS)
    reader = plain if is_plain else next((one for one in _EXPORTS if one.matches(export)), plain)
    answers: pd.DataFrame = reader.read(table if reader is plain else export, options)
    return answers


def _join(tables: list[pd.DataFrame], omissions: Omissions, keep_repeats: bool) -> tuple[pd.DataFrame, bool]:
    """All the files' answers, less overlaps and repeats, and whether any that were dropped would earn a bonus."""
    if len(tables) > 1 and omissions.rejected:
        for at, table in enumerate(tables):
            rejected = omissions.rejected_elsewhere(table)
            omissions.note(table, f"{REJECTED} in another file", rejected)
            tables[at] = table[~rejected]
    answers = stacked(tables)
    repeated, asked = find_repeats(answers)
    if keep_repeats:
        repeated &= ~asked
    ends = np.cumsum([len(table) for table in tables])
    for table, part in zip(tables, np.split(repeated, ends[:-1]), strict=True):
        omissions.note(table, "repeated", part)
    return answers[~repeated], bool((repeated & asked).any())


def _without_design(answers: pd.DataFrame) -> pd.DataFrame:
    if "design" in answers:
        if len(fingerprints := tally(answers["design"])) > max(len(tally(column(answers, "arm"))), 1):
            warn(
                f"These answers were given under different designs ({listing(fingerprints)}). Aggregate each by itself."
            )
        if not blank(answers["design"]).any():  # a page that crowdui built spells each choice in one way
            return answers
    return answers.assign(label=checks.one_spelling(answers["label"]))
