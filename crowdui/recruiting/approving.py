"""Approve the submissions of those who finished. Every other one is left to the user."""

import time
from functools import partial
from pathlib import Path

import pandas as pd

from crowdui.base.errors import CrowdUIError
from crowdui.base.money import format_money
from crowdui.base.summary import Block
from crowdui.base.text import counted
from crowdui.recruiting import api
from crowdui.recruiting.notice import Notice, Yes, agreed
from crowdui.recruiting.recruitment import check_currency, published
from crowdui.store.snapshot import read_store

_WAITS = (0, 1, 2, 4, 8, 15)  # seconds
_MOST_SHOWN = 30
_NONE = "no sitting"  # the worker declined, was turned away, never came, or was erased


def submissions_table(db: Path, submissions: list[api.Submission]) -> pd.DataFrame:
    """`worker, submission, status, asked_to_return` from Prolific, with the `ending` and `answers` of each sitting."""
    sittings = read_store(db, gold_only=True).sittings
    ours = {(row["worker"], row["assignment"]): (row["ending"], row["answers"]) for row in sittings.to_dict("records")}
    rows = [
        (s.participant_id, s.id, s.status, bool(s.return_requested), *ours.get((s.participant_id, s.id), (_NONE, 0)))
        for s in submissions
    ]
    return pd.DataFrame(rows, columns=["worker", "submission", "status", "asked_to_return", "ending", "answers"])


def to_approve(table: pd.DataFrame) -> pd.DataFrame:
    """The database says who finished. A code does not, since it can be passed on, or mistyped."""
    return table[(table["status"] == api.WAITING) & (table["ending"] == "completed")]


def for_the_user(table: pd.DataFrame, page: str) -> list[Block]:
    """Those who wait without having finished, and those who finished but whom Prolific will not pay."""
    finished, unpaid = table["ending"] == "completed", table["status"].isin(("RETURNED", "TIMED-OUT"))
    odd = table[((table["status"] == api.WAITING) & ~finished) | (unpaid & finished)]
    if odd.empty:
        return []
    rows = [
        (
            row["worker"],
            "asked to return" if row["asked_to_return"] and row["status"] == api.WAITING else row["status"].lower(),
            row["ending"].replace("_", " ") or "did not finish",
            str(row["answers"]),
        )
        for row in odd.head(_MOST_SHOWN).to_dict("records")
    ]
    return [
        f"For you to decide, at {page}\n{counted(len(odd), 'submission')} that crowdui neither approves nor rejects:",
        [("Worker", "On Prolific", "Here", "Answers"), *rows],
    ]


def approve(db: Path, yes: Yes) -> Notice:
    (recruitment, listing), ours = published(db), read_store(db, gold_only=True)
    check_currency(recruitment, ours.currency)
    money = partial(format_money, currency=ours.currency)
    if listing.reward != ours.base_pay:
        raise CrowdUIError(
            f"Prolific's reward is {money(listing.reward)}, but the study's base_pay is {money(ours.base_pay)}. Nobody "
            f"was approved. If Prolific's is right, approve them at {recruitment.page}"
        )
    table = submissions_table(db, api.submissions(listing.id))
    ids, others = to_approve(table)["submission"].tolist(), for_the_user(table, recruitment.page)
    if not ids:
        return Notice(["Nobody who finished is waiting for approval.", *others], table=table)
    what = f"{counted(len(ids), 'submission')} at {money(listing.reward)}, or {money(len(ids) * listing.reward)} in all"
    question = f"Approve {what}? Each worker finished. The money was set aside when the places were offered."
    if blocked := ours.blocked.intersection(to_approve(table)["worker"]):
        others.append(
            f"You have blocked {counted(len(blocked), 'worker')} among them: {', '.join(sorted(blocked))}. An approval "
            "cannot be undone, so first make any other decision about them on Prolific's website."
        )
    if not agreed(yes, proposal := Notice([question, *others], len(ids) * listing.reward, True, table)):
        return proposal
    api.approve(ids)
    for seconds in _WAITS:
        time.sleep(seconds)
        table = submissions_table(db, api.submissions(listing.id))
        if not (pending := int(to_approve(table)["submission"].isin(ids).sum())):
            return Notice([f"Approved {what}. Next, the bonuses: `Prolific.pay`."], proposal.total_cents, table=table)
    unfinished = f"Prolific was asked to approve {what}, and has not yet done {pending:,}. It is safe to ask again."
    return Notice([unfinished], proposal.total_cents, table=table)
