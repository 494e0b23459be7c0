"""Prolific."""

import re
from collections.abc import Iterator, Sequence

from crowdui.base.text import listing
from crowdui.platforms.platform import BonusFormat, Fees, Line, Link, Platform

PARTICIPANT_ID = "[0-9a-f]{24}"
MOST_LINES = 200
_QUERY = "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"


class _BulkBonus(BonusFormat):
    columns, has_header, currencies = ("id", "amount"), False, ("GBP", "USD")
    id_rule = "Prolific takes participant ids of 24 hex digits"

    def row(self, line: Line, amount: str, currency: str) -> tuple[str, ...]:
        return line.worker, amount

    def refused(self, lines: Sequence[Line]) -> list[Line]:
        # The form of Prolific's ids is known only from examples. If no id has it, the list is still written.
        form = PARTICIPANT_ID if any(re.fullmatch(PARTICIPANT_ID, line.worker) for line in lines) else r"\w[\w-]*"
        return [line for line in lines if not re.fullmatch(form, line.worker)]

    def cautions(self, due: Sequence[str]) -> Iterator[str]:
        if due and not re.fullmatch(PARTICIPANT_ID, due[0]):
            yield f"{self.id_rule}, so expect it to refuse {listing(due, most=3)}. Check `worker_column`."
        if len(due) > MOST_LINES:
            yield f"Prolific may take only {MOST_LINES} lines at a time. If so, paste these {len(due):,} in parts."


PROLIFIC = Platform(
    "Prolific",
    link=Link("prolific_pid", "session_id", "Study URL", _QUERY),
    fees=Fees(0.428, 0.333, {"USD": 8.0, "GBP": 6.0}),
    bonus_list=_BulkBonus(),
)
