"""Read one file or frame of answers: pick its reader, and check what that gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import ModuleType

import pandas as pd

from crowdui.answers import checks
from crowdui.answers.beliefs import read_numbers
from crowdui.answers.exports import (
    argilla,
    figureeight,
    googleforms,
    jspsych,
    labelstudio,
    mturk,
    potato,
    prodigy,
    qualtrics,
    sagemaker,
    toloka,
    zooniverse,
)
from crowdui.answers.labels import check_ending, single_labels
from crowdui.answers.omissions import Omissions
from crowdui.answers.options import ReadOptions
from crowdui.answers.page_columns import check_flags
from crowdui.answers.plain import shapes
from crowdui.answers.plain.ids import ROW_NUMBERS
from crowdui.answers.rows import READ_AS, for_each_question
from crowdui.answers.task_check import check_tasks
from crowdui.base.files import StrPath, as_path, is_database, is_path
from crowdui.store.snapshot import read_store
from crowdui.tables.arrow import Frame, is_frame
from crowdui.tables.columns import column, name_of, with_columns, with_joined
from crowdui.tables.limits import too_deep
from crowdui.tables.markers import NOT_APPLICABLE
from crowdui.tables.read import UNFINISHED, read_table

ALWAYS = ("task", "worker", "label")
_SURVEYS = (qualtrics, googleforms)
_EXPORTS = (
    mturk,
    toloka,
    sagemaker,
    prodigy,
    argilla,
    potato,
    zooniverse,
    figureeight,
    jspsych,
    labelstudio,
    *_SURVEYS,
)


def file_names(sources: Sequence[StrPath | Frame]) -> list[str | None]:
    """What tells each of several files from the others: its name, or else its folder's, or else its path."""
    paths = [as_path(source).resolve() if is_path(source) else None for source in sources]
    files = {path for path in paths if path}
    if len(files) < 2:
        return [None] * len(paths)
    stems = {path: Path(path.name.removesuffix(".gz")).stem for path in files}
    choices = (
        stems,
        {path: path.parent.name for path in files},
        {path: f"{path.parent.name}/{stems[path]}" for path in files},
    )
    names = next((names for names in choices if len(set(names.values())) == len(files)), {p: str(p) for p in files})
    return [names[path] if path else None for path in paths]


@dataclass(frozen=True, eq=False)
class Unchecked:
    """What a file's reader gave, and the table that it was given."""

    answers: pd.DataFrame
    table: pd.DataFrame
    options: ReadOptions
    read_as: str | None = None  # None if the file has no rows
    has_markers: bool = False
    guessed_tasks: bool = False

    def checked(self, omissions: Omissions) -> pd.DataFrame:
        """One answer in each row, less what the file shows to be none."""
        if self.read_as is None:
            return self.answers
        try:
            one_each = partial(single_labels, options=self.options, has_markers=self.has_markers)
            answers = for_each_question(self.answers, lambda _, part: one_each(part))
        except RecursionError:
            raise too_deep(name_of(self.table)) from None
        if self.guessed_tasks:
            check_tasks(answers, self.table)
        check_ending(answers, self.table.attrs.get(UNFINISHED))
        answers = read_numbers(omissions.sift(answers))
        check_flags(answers)
        answers.attrs[READ_AS] = self.read_as
        return answers


def read_one(source: StrPath | Frame, options: ReadOptions) -> Unchecked:
    was_read = isinstance(source, pd.DataFrame) and READ_AS in source.attrs
    if stored := is_database(source):
        table, options = read_table(read_store(source).answers, name=str(source)), ReadOptions()
    else:
        named = filter(None, (options.task_column, options.worker_column, options.label_column))
        expect = [
            *named,
            *(options.task_column or "").split(",")[:-1],
            *(name for shape in (*_EXPORTS, shapes) for name in shape.COLUMNS),
        ]
        table = read_table(source, expect=expect, name="the frame", encoding=options.encoding)
    if not len(table):
        return Unchecked(with_columns(table, {name: column(table, "") for name in ALWAYS}), table, options)
    if is_frame(source):
        index = source.index if isinstance(source, pd.DataFrame) else pd.RangeIndex(table.index[-1])
        options = replace(options, row_names=index)
    export = table.drop(columns=list(ROW_NUMBERS), errors="ignore")
    reader = _reader(export, options)
    if reader in _SURVEYS:
        options = replace(options, labels=(*options.labels, *NOT_APPLICABLE))
    try:
        answers = reader.read(with_joined(table if reader is shapes else export, options.task_column), options)
    except RecursionError:
        raise too_deep(name_of(table)) from None
    return Unchecked(
        checks.with_fingerprints(answers),
        table,
        options,
        read_as="a study's database" if stored else answers.attrs[READ_AS],
        # A marker such as NA is a missing value in a plain table, but on a platform it is a choice that someone made.
        has_markers=reader in (shapes, *_SURVEYS) and not was_read,
        guessed_tasks=not (options.task_column or options.rows or reader in _SURVEYS),
    )


def _reader(table: pd.DataFrame, options: ReadOptions) -> ModuleType:
    """The platform whose signature the table has, unless the user has said that its rows are something else."""
    if table.empty or set(table) >= set(ALWAYS):
        return shapes
    readers = _EXPORTS if options.rows is None else _SURVEYS if options.rows == "workers" else ()
    return next((one for one in readers if one.matches(table)), shapes)
