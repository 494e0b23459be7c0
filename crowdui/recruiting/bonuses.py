"""Pay the bonuses that the ledger shows as due, once.

Each request is one list of the ledger. The list is on disk, marked as sent, before the request leaves. Only a clear
reply closes it. Until then nothing else is paid: see `settling`.
"""

import time
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from crowdui.answers.collected import collect
from crowdui.answers.options import ReadOptions
from crowdui.base.errors import CrowdUIError
from crowdui.base.money import format_money, whole_units
from crowdui.base.summary import Block
from crowdui.base.text import counted, listing
from crowdui.payment.accounts import accounts, currency_of, refuse_unsettled
from crowdui.payment.balances import Balance, balances
from crowdui.payment.ledger import Ledger, open_ledger
from crowdui.payment.records import GoldAnswer, total
from crowdui.payment.work import Work, read_work
from crowdui.platforms.platform import Line
from crowdui.platforms.prolific import MOST_LINES
from crowdui.recruiting import api
from crowdui.recruiting.connection import RefusedError, UnclearError
from crowdui.recruiting.notice import Notice, Yes, agreed
from crowdui.recruiting.recruitment import check_currency, check_funds, published
from crowdui.recruiting.settling import has_arrived, settle
from crowdui.store.snapshot import read_store

_WAITS = (0, 1, 2, 4, 8, 15, 30, 60, 60)  # seconds


@dataclass(frozen=True)
class _Payment:
    """All that is to be sent, as the user is shown it."""

    study: str
    ledger: Path
    work: Work
    known: list[GoldAnswer]
    currency: str
    before: dict[str, tuple[str, list[int]]]  # as in `Transfer`

    def prepare(self, lines: list[Line]) -> api.BonusBatch:
        batch = api.prepare_bonuses(self.study, {self.before[line.worker][0]: line.bonus_cents for line in lines})
        if batch.amount != total(lines):
            theirs, ours = (format_money(cents, self.currency) for cents in (batch.amount, total(lines)))
            raise CrowdUIError(
                f"Prolific reads these bonuses as {theirs}, but they come to {ours}. Nothing was paid. To pay them on "
                "the website, write a list with `crowdui.pay`."
            )
        return batch

    def send(self, lines: list[Line], batch: api.BonusBatch, lists: int) -> None:
        """`lists` is how many the ledger must hold, if no other run has used it meanwhile."""
        with open_ledger(self.ledger, create=True) as book:
            _check_undisturbed(book.count() == lists)
            book.add(self.currency, lines, self.known, self.work.designs)
            book.mark_sent(self.study, batch.id, {line.worker: self.before[line.worker] for line in lines})
        with open_ledger(self.ledger) as book:
            _check_undisturbed(book.count() == lists + 1 and (sent := book.latest("open")) is not None)
            try:
                api.pay_bonuses(batch.id)
            except UnclearError as error:
                raise CrowdUIError(
                    f"{error} {sent} may or may not have been paid. The ledger says so, and crowdui will not send it "
                    "again by itself. Wait some minutes, then use `Prolific.settle`."
                ) from None
            except RefusedError as error:
                book.close_list("discarded")
                refusal = f"{error} {sent} was not paid, and stays owed."
            else:
                book.close_list("paid")
                return
        raise CrowdUIError(refusal)


def _check_undisturbed(holds: bool) -> None:
    if not holds:
        raise CrowdUIError(
            "Another run has just used the ledger, so this one stopped. Run it again to see what is due."
        )


def pay_bonuses(db: Path, ledger: Path, yes: Yes, on_top: bool) -> Notice:
    recruitment, _ = published(db)
    earlier = settle(ledger, None, False)
    submissions = api.submissions(recruitment.study)
    at_work, ids = {one.participant_id for one in submissions if one.status in api.LIVE}, defaultdict(list)
    for one in submissions:
        if one.participant_id not in at_work:
            ids[one.participant_id].append(one)
    here = balances(stored := read_store(db, gold_only=True), ledger=ledger)
    owed = {worker: one.owed for worker, one in here.items()}
    work = _work_of(db, set(ids)) if any(owed.get(worker) for worker in ids) else None
    with open_ledger(ledger, write=False) as book:
        _refuse_open_list(book)
        lists, sent = book.count(), book.sent_cents(recruitment.study)
        currency = currency_of(work, book, ledger) if work else stored.currency
        lines, known = accounts(book, work, currency) if work else ([], [])
    elsewhere = {worker: cents for worker, cents in owed.items() if cents and worker not in ids}
    notes = [*(() if earlier.table.empty else earlier.blocks), *_left_out(elsewhere, at_work, currency)]
    notes += _never_arrived(here, ids, sent, currency)
    if not (work and (lines := [line for line in lines if line.bonus_cents])):
        return Notice(["No bonus is due on Prolific.", *notes])
    funds, money = check_currency(recruitment, currency), partial(format_money, currency=currency)
    payment = _Payment(recruitment.study, ledger, work, known, currency, _before(lines, here, ids, sent, on_top))
    parts = [lines[start : start + MOST_LINES] for start in range(0, len(lines), MOST_LINES)]
    batches = [payment.prepare(part) for part in parts]
    check_funds(funds, charge := sum(batch.total_amount for batch in batches))
    table = pd.DataFrame(lines).drop(columns="assignment")
    what = f"{money(total(lines))} ({currency}) in bonuses to {counted(len(lines), 'worker')}"
    question = (
        f"Pay {what}? With fees and VAT that costs {money(charge)}. The largest is "
        f"{money(max(line.bonus_cents for line in lines))}, and Prolific's total equals ours. It cannot be undone."
    )
    if not agreed(yes, proposal := Notice([question, *notes], total(lines), True, table)):
        return proposal
    for at, (part, batch) in enumerate(zip(parts, batches, strict=True)):
        try:
            if at:
                _wait_for(parts[at - 1][-1], payment)
            payment.send(part, batch, lists + at)
        except CrowdUIError as error:
            so_far = f" Before that, {money(sum(map(total, parts[:at])))} was paid and recorded." if at else ""
            raise CrowdUIError(f"{error}{so_far}") from None
    done = f"Paid {what}. Prolific passes them on within minutes.\nLedger: {ledger}"
    return Notice([done, *notes], total(lines), table=table)


def _work_of(db: Path, workers: set[str]) -> Work:
    work = read_work(collect(db, None, None, ReadOptions()))
    answers = [answer for answer in work.answers if answer.worker in workers]
    return replace(work, answers=answers, assignments={w: a for w, a in work.assignments.items() if w in workers})


def _refuse_open_list(book: Ledger) -> None:
    refuse_unsettled(waiting := book.latest("open"))
    if waiting:
        raise CrowdUIError(
            f"{waiting} was written to be paid by hand, and is not yet marked paid. Use `crowdui.pay` to mark it paid "
            "or, if you will never pay it, to discard it."
        )


def _before(
    lines: list[Line],
    here: dict[str, Balance],
    submissions: dict[str, list[api.Submission]],
    sent: dict[str, list[int]],
    on_top: bool,
) -> dict[str, tuple[str, list[int]]]:
    """The submission to pay each worker on, and its bonuses so far, with any `sent` and still on the way."""
    before, strange = {}, []
    for line in lines:
        shown = {one.id: api.bonuses_of(one.id) for one in submissions[line.worker]}
        kept = [one.id for one in submissions[line.worker] if one.status not in api.GONE]
        chosen = (kept or list(shown))[-1]
        elsewhere = Counter(cents for key, own in shown.items() if key != chosen for cents in own)
        expected = Counter(shown[chosen]) | (Counter(sent.get(line.worker, ())) - elsewhere)
        before[line.worker] = (chosen, list(expected.elements()))
        # What the ledger shows for another round does not account for a bonus in this study.
        recorded = max(here[line.worker].paid if line.worker in here else 0, sum(sent.get(line.worker, ())))
        if sum(map(sum, shown.values())) > recorded:
            strange.append(line.worker)
    if strange and not on_top:
        raise CrowdUIError(
            f"Prolific shows bonuses to {listing(strange, most=3)} that the ledger does not, so they could be paid "
            "twice. Nothing was paid. If the ledger is elsewhere, name it with `ledger`. If you paid what was due by "
            "hand, record that with `crowdui.pay`. If those bonuses were for something else, add `on_top=True`."
        )
    return before


def _never_arrived(
    here: dict[str, Balance], submissions: dict[str, list[api.Submission]], sent: dict[str, list[int]], currency: str
) -> list[Block]:
    """Bonuses on a list that was marked paid, and perhaps never pasted into Prolific's form."""
    missing = {}
    for worker in sorted(here.keys() & submissions.keys()):
        if (paid := here[worker].paid) > (through_api := sum(sent.get(worker, ()))):
            shown = sum(sum(api.bonuses_of(one.id)) for one in submissions[worker])
            if shown < paid:
                missing[worker] = paid - max(shown, through_api)
    if not missing:
        return []
    return [
        f"A list that you marked paid has {format_money(sum(missing.values()), currency)} for "
        f"{counted(len(missing), 'worker')}, which Prolific does not show. A payment can take some minutes to show. "
        "If you never made it, paste these lines into Prolific's bulk bonus form, since crowdui will not send them:",
        "\n".join(f"{worker},{whole_units(cents)}" for worker, cents in missing.items()),
    ]


def _wait_for(line: Line, payment: _Payment) -> None:
    """Prolific may turn a payment away while another is under way, and its outcome would then be unknown."""
    for seconds in _WAITS:
        time.sleep(seconds)
        if has_arrived(line, *payment.before[line.worker]):
            return


def _left_out(owed: dict[str, int], at_work: set[str], currency: str) -> list[Block]:
    notes: list[Block] = []
    if later := at_work.intersection(owed):
        notes.append(f"Left for a later payment: {counted(len(later), 'worker')} still at work.")
    if others := sorted(owed.keys() - at_work):
        amount = format_money(sum(owed[worker] for worker in others), currency)
        notes.append(
            f"{amount} stays owed to {listing(others, most=3)}, whom Prolific does not list for this study. "
            "`crowdui.pay` writes a list for them."
        )
    return notes
