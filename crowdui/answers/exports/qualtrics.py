"""Qualtrics: a row for each person, under three header rows, or two in the legacy form."""

import re

import numpy as np

from crowdui.answers.exports.questions import Hints, reasons
from crowdui.answers.exports.wide import read_survey
from crowdui.tables.read import Table, column_key

COLUMNS = ("StartDate", "EndDate", "ResponseId", "V1", "V2", "V3", "V4", "V5")
_PANEL_IDS = ("PROLIFIC_PID", "participantId", "workerId")
_NOT_A_QUESTION = re.compile(
    r"(start|end|recorded)date|status|ipaddress|progress|duration.*|finished|response(id|set)|recipient.*"
    r"|external(data)?reference|location(latitude|longitude|accuracy)|distributionchannel|userlanguage"
    r"|prolificpid|(study|session|participant|worker|assignment|project|hit)id|sc\d+|qrecaptchascore|qtotalduration"
    r"|.*(firstclick|lastclick|pagesubmit|clickcount)"
)
_OLDEST = {"V1": "ResponseId", "V7": "Status", "V8": "StartDate"}  # its first ten columns are only numbered


def matches(table: Table) -> bool:
    if table.find("V1"):
        return len(table) > 0 and column_key(table["V1"][0]) == "responseid"
    return bool(table.find("ResponseId") and table.find("StartDate", "RecordedDate")) or _import_row(table) is not None


def read(table: Table, hints: Hints) -> Table:
    if table.find("V1"):
        kept = {_OLDEST.get(n, n): c for n, c in table.columns.items() if n in _OLDEST or not re.fullmatch(r"V\d+", n)}
        table = Table(table.name, kept, table.rows, table.unfinished)
    import_row = _import_row(table)
    questions = [
        name
        for name, column in table.columns.items()
        if not _NOT_A_QUESTION.fullmatch(column_key(name))
        and not re.search(r"_TEXT$|_DO(_|$)|^DO-", name)
        and (import_row is None or re.search(r"QID(?!.*(_TEXT|_DO))", column[import_row]))
    ]
    has_wording = len(table) > 0 and not re.search(r"\d", table.get("StartDate", "RecordedDate")[0])
    table = table.take(np.arange(len(table)) > (has_wording - 1 if import_row is None else import_row))
    status = table.get("Status").map(str.lower)
    trial = status.where({"1", "2", "9", "17", "survey preview", "survey test", "preview spam"}.__contains__)
    why = {
        "previewed": trial | table.get("DistributionChannel").where({"preview", "test"}.__contains__),
        "marked as spam": status.where({"8", "12", "spam", "imported spam"}.__contains__),
    }
    worker = table[hints.worker_column] if hints.worker_column else table.get(*_PANEL_IDS)
    worker = worker.map(lambda text: "" if text.startswith("{{%") else text)  # the link's placeholder, not filled in
    each_row = {"worker": worker.otherwise(table.get("ResponseId")), "left_out": reasons(len(table), why)}
    return read_survey(table, questions, hints, each_row)


def _import_row(table: Table) -> int | None:
    first = next(iter(table.columns.values()))
    return next((at for at in range(min(2, len(table))) if re.match(r"\{\s*['\"]ImportId", first[at])), None)
