"""Google Forms: a time, then a column headed by each question's wording."""

import re

import pandas as pd

from crowdui.answers.evidence import repeats
from crowdui.answers.exports.surveys import read_survey
from crowdui.answers.options import ReadOptions
from crowdui.answers.rows import anonymous
from crowdui.tables.cells import mapped
from crowdui.tables.columns import (
    CONTENT_NAMES,
    LABEL_NAMES,
    TASK_NAMES,
    WORKER_NAMES,
    chosen,
    column,
    column_key,
    has,
    name_of,
)

COLUMNS = ("Timestamp", "Username", "Email Address")
_ASKS_WHO = re.compile(r"\b(prolific|worker|participant|mturk|connect) ?p?id\b|\byour (name|e-?mail)\b|^name$", re.I)
_DATE_AND_TIME = re.compile(r"\d+[/.-] ?\d+[/.-] ?\d+.*\d[:.]\d\d")


def matches(table: pd.DataFrame) -> bool:
    """A log starts with a time too, but it has a program's names, or an item and an answer, or workers who return."""
    first, who = table.columns[0], has(table, *WORKER_NAMES)
    if column_key(first) != "timestamp" and not _DATE_AND_TIME.match(table[first].iloc[0][:40]):  # in any language
        return False
    answer = has(table, *(name for name in LABEL_NAMES if name != "score"))  # a quiz has a score
    return not (
        all(re.fullmatch("[a-z_]+", name) for name in table.columns)
        or has(table, *TASK_NAMES)
        or (answer and has(table, *CONTENT_NAMES, "id"))
        or (has(table, "label") and len(table.columns) > 3)
        or (who and len(table) > 5 and repeats(table[who]))
    )


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    time, *rest = table.columns
    asks_who = [name for name in rest if _ASKS_WHO.search(name)]
    who = chosen(table, options.worker_column) if options.worker_column else has(table, *asks_who, *WORKER_NAMES)
    own = {who, *asks_who, *(has(table, name) for name in (*COLUMNS, "Score", "Total score"))}
    questions = [name for name in rest if name not in own and not name.endswith(("[Score]", "[Feedback]"))]
    # A respondent who gave no id goes by the time, which is the same in a later download.
    numbered = table[time] + " " + (table.groupby(time).cumcount() + 1).astype(str)
    stand_in = mapped(numbered, lambda text: re.sub(r"\W+", "-", text.strip()))
    workers = anonymous(name_of(table), column(table, who or ""), stand_in)
    return read_survey(table, "Google Forms", questions, options, {"worker": workers})
