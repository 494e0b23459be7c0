"""Google Forms: a time, then a column headed by each question's wording."""

import re

import pandas as pd

from crowdui.answers.exports.rows import anonymous
from crowdui.answers.exports.wide import read_survey
from crowdui.answers.options import ReadOptions
from crowdui.tables.cells import mapped
from crowdui.tables.columns import TASK_NAMES, WORKER_NAMES, column, column_key, find, name_of, require

COLUMNS = ("Timestamp", "Username", "Email Address")
_ASKS_WHO = re.compile(r"\b(prolific|worker|participant|mturk|connect) ?p?id\b|\byour (name|e-?mail)\b|^name$", re.I)
_DATE_AND_TIME = re.compile(r"\d+[/.-] ?\d+[/.-] ?\d+.*\d[:.]\d\d")


def matches(table: pd.DataFrame) -> bool:
    first = table.columns[0]
    if find(table, *TASK_NAMES) or (find(table, "label") and len(table.columns) > 3):
        return False
    holds_times = len(table) > 0 and _DATE_AND_TIME.match(table[first].iloc[0])  # the header is in any language
    return column_key(first) == "timestamp" or bool(holds_times)


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    time, *rest = table.columns
    asks_who = [name for name in rest if _ASKS_WHO.search(name)]
    who = require(table, options.worker_column) if options.worker_column else find(table, *asks_who, *WORKER_NAMES)
    own = {who, *asks_who, *(find(table, name) for name in (*COLUMNS, "Score", "Total score"))}
    questions = [name for name in rest if name not in own and not name.endswith(("[Score]", "[Feedback]"))]
    # A respondent who gave no id goes by the time, which is the same in a later download.
    numbered = table[time] + " " + (table.groupby(time).cumcount() + 1).astype(str)
    stand_in = mapped(numbered, lambda text: re.sub(r"\W+", "-", text.strip()))
    workers = anonymous(name_of(table), column(table, who or ""), stand_in)
    return read_survey(table, questions, options, {"worker": workers})
