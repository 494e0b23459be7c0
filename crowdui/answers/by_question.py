"""Give each answer the name of its question, and keep the questions that are wanted."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from crowdui.answers.options import ReadOptions
from crowdui.answers.rows import FIELD
from crowdui.answers.ticks import with_tags
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import fold, label_matcher
from crowdui.base.text import listing
from crowdui.design.names import NO, YES
from crowdui.study.checks import QUESTION
from crowdui.tables.cells import blank, mapped, otherwise, tally
from crowdui.tables.columns import column, name_of, row_of

_BOXES = {"true": YES, "1": YES, "on": YES, "false": NO, "0": NO}


def with_questions(tables: Sequence[pd.DataFrame], options: ReadOptions) -> list[pd.DataFrame]:
    """Every table with a `question` column: ticks are tags, and names are spelt as the study spells them."""
    match, usual = label_matcher(options.asked), _usual_spellings(tables)
    tables = [
        table.assign(**{QUESTION: mapped(column(table, QUESTION), lambda n: usual.get(n, n))}) for table in tables
    ]
    tables = with_tags(tables, options) if options.several else tables
    named = []
    for table in tables:
        question = mapped(table[QUESTION], lambda name: match(name) or name)
        as_box = mapped(table["label"], lambda text: _BOXES.get(fold(text), text))
        named.append(table.assign(question=question, label=as_box.where(question.isin(options.tags), table["label"])))
    return named


def _usual_spellings(tables: Sequence[pd.DataFrame]) -> dict[str, str]:
    """Names that differ only in case or spaces are one question's, which takes the commonest."""
    counts = sum((Counter(tally(column(table, QUESTION))) for table in tables), Counter[str]())
    commonest = {fold(name): name for name, _ in reversed(counts.most_common())}
    return {name: commonest[fold(name)] for name in counts}


def wanted_questions(tables: Sequence[pd.DataFrame], options: ReadOptions) -> list[str]:
    """The questions to read, in the study's order or else the files'. With none named, there is one with no name."""
    fields: dict[str, str] = {}  # of each question: the field of ticks that it came from
    for table in tables:
        pairs = pd.DataFrame({name: column(table, name) for name in (QUESTION, FIELD)}).drop_duplicates()
        fields |= {name: field for name, field in pairs.itertuples(index=False) if name}
    if options.asked and (strange := [name for name in fields if name not in options.asked]):
        warn(f"Left out the answers to {listing(strange)}: the questions are {listing(options.asked, most=12)}.")
    names = list(options.asked or fields)
    for wanted in options.picks:
        if not any(options.means(wanted, name) or options.means(wanted, fields.get(name, "")) for name in names):
            there = f"Choose from {listing(names, most=20)}" if names else "There is only one, so leave `question` out"
            raise CrowdUIError(f"There is no question {wanted!r}. {there}.")
    if not options.picks:
        return names
    return [name for name in names if options.is_picked(name) or options.is_picked(fields.get(name, ""))]


def only_wanted(table: pd.DataFrame, wanted: Sequence[str], options: ReadOptions) -> pd.DataFrame:
    """A file that names no question can only be taken for the one that was picked."""
    question = column(table, QUESTION)
    if len(wanted) == 1 and options.picks and blank(question).all():
        question = otherwise(question, mapped(question, lambda _: wanted[0]))
    for at in np.flatnonzero(blank(question) & ~blank(table["label"]) & blank(column(table, "left_out"))):
        if blank(question).all():
            raise CrowdUIError(
                f"{name_of(table)} does not say which question each answer is to ({listing(wanted)}). Give it a "
                "column called question, or name the one that it answers with `question`."
            )
        raise CrowdUIError(f"{row_of(table, at)}: the question is empty. Use one of {listing(wanted)}.")
    return table.assign(**{QUESTION: question})[question.isin(wanted).to_numpy()]


def tags_in(answers: pd.DataFrame) -> list[str]:
    """The questions that are answered only by yes and no."""
    return [
        str(name)
        for name, cells in answers.groupby(QUESTION, sort=False)["label"]
        if set(map(fold, tally(cells))) <= {YES, NO}
    ]
