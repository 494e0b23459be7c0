"""Read files of answers, from any platform, into one frame."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from crowdui.answers import checks
from crowdui.answers.beliefs import NUMBERS, belief_columns
from crowdui.answers.by_question import only_wanted, tags_in, wanted_questions, with_questions
from crowdui.answers.omissions import Omissions, Repeats, find_repeats
from crowdui.answers.one_file import ALWAYS, file_names, read_one
from crowdui.answers.options import ReadOptions
from crowdui.answers.page_columns import page_columns
from crowdui.answers.rows import FILE_WORKER, READ_AS, REJECTED, for_each_question, no_worker, stacked
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath, as_path, is_path
from crowdui.base.labels import label_matcher
from crowdui.base.text import counted, in_words, listing
from crowdui.design.design import Design
from crowdui.study.checks import QUESTION
from crowdui.study.questions import tag_labels
from crowdui.tables.arrow import Frame, is_frame
from crowdui.tables.cells import blank, tally
from crowdui.tables.columns import column, name_of

Source: TypeAlias = StrPath | Frame
Sources: TypeAlias = Source | Iterable[Source]
Screens: TypeAlias = Mapping[str, Mapping[str, Design]]  # by question, which is "" if there is one, and then by arm

PAID_REPEATS = "crowdui_paid_repeats_left_out"  # in a frame's attrs: it lacks answers that earn a bonus
_LOG = logging.getLogger("crowdui")


def as_sources(source: Sources) -> list[Source]:
    """One source or several, as a list. A folder stands for the JSON files under it, as SageMaker leaves them."""
    if isinstance(source, np.ndarray) and source.ndim == 2:
        return [pd.DataFrame(source)]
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


class Reading:
    """Files of answers. They are opened at once, since only they may tell which questions there are."""

    def __init__(self, sources: Sequence[Source], screens: Screens, options: ReadOptions) -> None:
        designs = [design for arms in screens.values() for design in arms.values()]
        asked = [name for name in screens if name]
        tags = [name for name in asked if any(map(tag_labels, screens[name].values()))]
        self._sources = sources
        self._options = replace(options, is_choice=checks.choice_test(designs), asked=asked, tags=tags)
        self.questions: list[str] = []  # empty if the only one has no name
        self.tags: list[str] = tags  # the questions, wanted or not, that are answered by yes or no
        self._opened: tuple[list[pd.DataFrame], Omissions] | None = self._open()

    def _open(self) -> tuple[list[pd.DataFrame], Omissions]:
        options, omissions = self._options, Omissions()
        files = [
            read_one(source, replace(options, file_name=name))
            for source, name in zip(self._sources, file_names(self._sources), strict=True)
        ]
        tables = [file.answers for file in files]
        if not files:
            self.questions = wanted_questions([], options)
        elif options.several or any(QUESTION in table for table in tables):
            tables = with_questions(tables, options)
            self.questions = wanted_questions(tables, options)
            self.tags = self.tags if options.asked else tags_in(stacked(tables))
            tables = [
                only_wanted(table, self.questions, options) if self.questions else table.drop(columns=QUESTION)
                for table in tables
            ]
        return [replace(file, answers=t).checked(omissions) for file, t in zip(files, tables, strict=True)], omissions

    def answers(self, screens: Screens, *, arm: str | None, keep_repeats: bool) -> pd.DataFrame:
        """The answers, checked against their designs. With `arm`, they are that arm's alone."""
        (tables, omissions), self._opened = self._opened or self._open(), None  # or their memory would be held
        readings = [(name_of(table), table.attrs[READ_AS]) for table in tables if READ_AS in table.attrs]
        if len(alone := [name for name, read_as in readings if FILE_WORKER in read_as]) == 1:
            raise no_worker(alone[0])  # beside other people's answers, it is more likely the gold than one worker's
        names = ", ".join(map(name_of, tables[:3]))
        tables = [checks.with_rounds(table, [name for arms in screens.values() for name in arms]) for table in tables]
        tables = [
            for_each_question(table, lambda name, part: checks.check_answers(part, screens.get(name, {})))
            for table in (tables if arm is None else _one_arm(tables, arm))
        ]
        answers, repeats = _join(tables, omissions, keep_repeats)
        if not len(answers):
            why = "; ".join(filter(None, map(omissions.describe, omissions.rows)))
            raise CrowdUIError(f"There are no answers in {names}{why and ': left out ' + why}. Check the file.")
        omissions.announce()
        known = [n for n in (QUESTION, "assignment", "arm", "design") if n in answers and not blank(answers[n]).all()]
        stated = [*(name for name in NUMBERS if name in answers), *belief_columns(answers)]
        answers = answers.reset_index(drop=True)
        answers = answers[[*ALWAYS, *known, *stated]].assign(**page_columns(answers))
        answers.attrs = {READ_AS: readings[0][1]} | (
            {PAID_REPEATS: True} if repeats.asked.any() and not keep_repeats else {}
        )
        answers = for_each_question(answers, lambda name, part: part if screens.get(name) else _without_design(part))
        _say_read(readings, answers, repeats)
        return answers


def _say_read(readings: Sequence[tuple[str, str]], answers: pd.DataFrame, repeats: Repeats) -> None:
    """Log in one line what was read. The command line prints it."""
    if not _LOG.isEnabledFor(logging.INFO):
        return
    files: dict[str, list[str]] = {}
    for name, read_as in readings:
        files.setdefault(read_as, []).append(name)
    each = [
        f"{in_words(names) if len(names) < 4 else f'{names[0]} and {len(names) - 1:,} more'} as {read_as}"
        for read_as, names in files.items()
    ]
    labels = sorted(tally(answers["label"]).items(), key=lambda label: -label[1])
    sizes = (counted(repeats.tasks, "task"), counted(repeats.workers, "worker"))
    kinds = f"{counted(len(labels), 'label')} ({listing((label for label, _ in labels), most=6)})"
    if questions := tally(column(answers, QUESTION)):
        kinds = f"{counted(len(questions), 'question')} ({listing(questions, most=6)})"
    _LOG.info(
        f"Read {', '.join(each[:3])}{', and others' if each[3:] else ''}: {counted(len(answers), 'answer')}, "
        f"{', '.join(sizes)} and {kinds}."
    )


def _one_arm(tables: list[pd.DataFrame], arm: str) -> list[pd.DataFrame]:
    names = sorted({name for table in tables for name in tally(column(table, "arm"))})
    if (found := label_matcher(names)(str(arm))) is None:
        there = f"The arms are {listing(names)}" if names else "They have no arm column, so leave `arm` out"
        raise CrowdUIError(f"No answer belongs to the arm {arm!r}. {there}.")
    return [table[rows] for table in tables if (rows := np.asarray(column(table, "arm") == found)).any()]


def _join(tables: list[pd.DataFrame], omissions: Omissions, keep_repeats: bool) -> tuple[pd.DataFrame, Repeats]:
    """All the files' answers, less overlaps and repeats."""
    if len(tables) > 1 and omissions.rejected:
        for at, table in enumerate(tables):
            rejected = omissions.rejected_elsewhere(table)
            omissions.note(table, f"{REJECTED} in another file", rejected)
            tables[at] = table[~rejected]
    answers = stacked(tables)
    repeats = find_repeats(answers)
    repeated = repeats.repeated & ~repeats.asked if keep_repeats else repeats.repeated
    ends = np.cumsum([len(table) for table in tables])
    for table, part in zip(tables, np.split(repeated, ends[:-1]), strict=True):
        omissions.note(table, "repeated", part)
    return answers[~repeated], repeats


def _without_design(answers: pd.DataFrame) -> pd.DataFrame:
    if "design" in answers:
        if len(fingerprints := tally(answers["design"])) > max(len(tally(column(answers, "arm"))), 1):
            warn(
                f"These answers were given under different designs ({listing(fingerprints)}). Aggregate each by itself."
            )
        if not blank(answers["design"]).any():  # a page that crowdui built spells each choice in one way
            return answers
    return answers.assign(label=checks.one_spelling(answers["label"]))
