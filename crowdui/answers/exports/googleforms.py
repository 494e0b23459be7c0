"""Google Forms: a time, then a column headed by each question's wording."""

import re

from crowdui.answers.exports.questions import TASK_NAMES, WORKER_NAMES, Hints
from crowdui.answers.exports.wide import read_survey, respondents
from crowdui.tables.read import Table, column_key

COLUMNS = ("Timestamp", "Username", "Email Address")
_ASKS_WHO = re.compile(r"\b(prolific|worker|participant|mturk|connect) ?p?id\b|\byour (name|e-?mail)\b|^name$", re.I)
_DATE_AND_TIME = re.compile(r"\d+[/.-] ?\d+[/.-] ?\d+.*\d[:.]\d\d")


def matches(table: Table) -> bool:
    first, times = next(iter(table.columns.items()))
    if table.find(*TASK_NAMES) or (table.find("label") and len(table.columns) > 3):
        return False
    return column_key(first) == "timestamp" or bool(len(table) and _DATE_AND_TIME.match(times[0]))  # in any language


def read(table: Table, hints: Hints) -> Table:
    time, *rest = table.columns
    asks_who = [name for name in rest if _ASKS_WHO.search(name)]
    who = table.require(hints.worker_column) if hints.worker_column else table.find(*asks_who, *WORKER_NAMES)
    own = {who, *asks_who, *map(table.find, (*COLUMNS, "Score", "Total score"))}
    questions = [name for name in rest if name not in own and not name.endswith(("[Score]", "[Feedback]"))]
    workers = respondents(table, table.get(who or ""), table.columns[time])
    return read_survey(table, questions, hints, {"worker": workers})
