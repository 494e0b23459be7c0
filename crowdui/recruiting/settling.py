"""Settle a payment whose outcome is unknown. Nothing here sends money."""

from collections import Counter
from pathlib import Path

import pandas as pd

from crowdui.base.errors import CrowdUIError
from crowdui.base.money import format_money
from crowdui.base.text import counted
from crowdui.payment.ledger import open_ledger
from crowdui.payment.records import total
from crowdui.platforms.platform import Line
from crowdui.recruiting import api
from crowdui.recruiting.notice import Notice, Yes, agreed


def has_arrived(line: Line, submission: str, before: list[int]) -> bool:
    """Prolific gives a submission's bonuses as bare amounts, so a new one of the right size is all that shows."""
    return line.bonus_cents in Counter(api.bonuses_of(submission)) - Counter(before)


def settle(ledger: Path, paid: bool | None, yes: Yes) -> Notice:
    """Those whose bonus Prolific shows were paid. Of the others only the user can say, since it may be on its way."""
    if not (paid is None or isinstance(paid, bool)):
        raise CrowdUIError(f"`paid` must be True or False, not {paid!r}.")
    with open_ledger(ledger) as book:  # a run that is paying holds it until it has its reply
        sent = book.latest("open")
    if not (sent and sent.transfer):
        return Notice(["No payment is in doubt."])
    shown = [has_arrived(line, *sent.transfer.before[line.worker]) for line in sent.lines]
    table = pd.DataFrame(sent.lines)[["worker", "bonus_cents"]].assign(shown=shown)
    missing = [line for line, there in zip(sent.lines, shown, strict=True) if not there]
    rest = f"{format_money(total(missing), sent.currency)} to {counted(len(missing), 'worker')}"
    if missing:
        facts = (
            f"{sent} went to Prolific at {sent.transfer.sent}, with no clear reply. Prolific shows "
            f"{sum(shown):,} of its bonuses, and not {rest}. A payment can take some minutes to show."
        )
        if paid is None:
            advice = (
                "Try again later. If they still do not show, look at the workspace's transactions on Prolific, or ask "
                f"its support about the bulk bonus {sent.transfer.batch}. Then add `paid=True` or `paid=False`."
            )
            return Notice([facts, advice], total(missing), table=table)
        question = (
            "Record them as paid? If they were not, these workers never get their bonus."
            if paid
            else "Record them as not paid, and so owed again? If they are on their way, they could be paid twice."
        )
        if not agreed(yes, proposal := Notice([facts, question], total(missing), True, table)):
            return proposal
    unpaid = [] if paid else [line.worker for line in missing]
    with open_ledger(ledger) as book:
        if book.latest("open") != sent:
            raise CrowdUIError("Another run has just settled that payment. Nothing was changed.")
        if len(unpaid) == len(sent.lines):
            book.close_list("discarded")
        else:
            book.close_list("paid", without=unpaid)
    if unpaid:
        return Notice([f"Recorded. {rest} is owed again: send it with `Prolific.pay`."], total(missing), table=table)
    return Notice([f"{sent} is recorded as paid{'' if missing else ': Prolific shows every bonus'}."], table=table)
