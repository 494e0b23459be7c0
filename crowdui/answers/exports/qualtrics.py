"""Qualtrics: a row for each person, under three header rows, or two in the legacy form."""

import re

import pandas as pd

from crowdui.answers.exports.surveys import read_survey
from crowdui.answers.options import ReadOptions
from crowdui.answers.rows import reasons
from crowdui.tables.cells import otherwise
from crowdui.tables.columns import chosen, column, column_key, first_name, has

COLUMNS = ("StartDate", "EndDate", "ResponseId", "V1", "V2", "V3", "V4", "V5")
_PANEL_IDS = ("PROLIFIC_PID", "participantId", "workerId")
_NOT_A_QUESTION = re.compile(
    r"(start|end|recorded)date|status|ipaddress|progress|duration.*|finished|response(id|set)|recipient.*"
    r"|external(data)?reference|location(latitude|longitude|accuracy)|distributionchannel|userlanguage"
    r"|prolificpid|(study|session|participant|worker|assignment|project|hit)id|sc\d+|qrecaptchascore|qtotalduration"
    r"|.*(firstclick|lastclick|pagesubmit|clickcount)"
)
_OLDEST = {"V1": "ResponseId", "V7": "Status", "V8": "StartDate"}  # its first ten columns are only numbered


def matches(table: pd.DataFrame) -> bool:
    if has(table, "V1"):
        return len(table) > 0 and column_key(column(table, "V1").iloc[0]) == "responseid"
    return bool(has(table, "ResponseId") and has(table, "StartDate", "RecordedDate")) or _import_row(table) is not None


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    if has(table, "V1"):
        kept = [name for name in table.columns if name in _OLDEST or not re.fullmatch(r"V\d+", name)]
        table = table[kept].rename(columns=_OLDEST)
    import_row = _import_row(table)
    questions = [
        name
        for name in table.columns
        if not _NOT_A_QUESTION.fullmatch(column_key(first_name(table, name)))
        and not re.search(r"_TEXT$|_DO(_|$)|^DO-", name)
        and (import_row is None or re.search(r"QID(?!.*(_TEXT|_DO))", table[name].iloc[import_row]))
    ]
    has_wording = len(table) > 0 and not re.search(r"\d", column(table, "StartDate", "RecordedDate").iloc[0])
    table = table.iloc[int(has_wording) if import_row is None else import_row + 1 :]
    status = column(table, "Status").str.lower()
    trial = status.isin({"1", "2", "9", "17", "survey preview", "survey test", "preview spam"})
    why = {
        "previewed": (trial | column(table, "DistributionChannel").isin({"preview", "test"})).to_numpy(),
        "marked as spam": status.isin({"8", "12", "spam", "imported spam"}).to_numpy(),
    }
    worker = table[chosen(table, options.worker_column)] if options.worker_column else column(table, *_PANEL_IDS)
    worker = worker.mask(worker.str.startswith("{{%"), "")  # the link's placeholder, not filled in
    worker = otherwise(worker, column(table, "ResponseId")).rename(str(worker.name or "ResponseId"))
    each_row = {"worker": worker, "left_out": reasons(why)}
    return read_survey(table, "Qualtrics", questions, options, each_row)


def _import_row(table: pd.DataFrame) -> int | None:
    return next((at for at, text in enumerate(table.iloc[:2, 0]) if re.match(r"\{\s*['\"]ImportId", text)), None)
