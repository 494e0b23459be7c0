"""Bonus lists as each platform takes them, and each worker's statement."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

import pandas as pd

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import listing
from crowdui.base.money import format_money, whole_units
from crowdui.payment.ledger import Line
from crowdui.payment.scoring import Sitting
from crowdui.tables.read import csv_text

PLATFORMS = {"prolific": ("GBP", "USD"), "mturk": ("USD",), "plain": ()}  # and the currencies that each pays in
_PROLIFIC_LINES = 200
_NEEDS = {
    "prolific": "Prolific takes participant ids of 24 hex digits",
    "mturk": "MTurk takes a worker id of capitals and digits that starts with A, and an assignment id",
}


def statement(sittings: Sequence[Sitting], paid_before: int, currency: str) -> str:
    """How a worker's bonus came about. It names no item, so that it gives no gold away."""
    checked, earned = sum(len(s.scored) for s in sittings), sum(s.cents for s in sittings)
    if not checked:
        return "None of your answers was to an item that we check, so there is no bonus."
    parts = [f"We checked {checked:,} of your answers."]
    for design in {sitting.design.fingerprint: sitting.design for sitting in sittings}.values():
        parts += _workings([s for s in sittings if s.design.fingerprint == design.fingerprint], currency)
    parts.append(f"Your bonus is {format_money(earned, currency)}.")
    if paid_before:
        due = f"{format_money(earned - paid_before, currency)} is" if earned > paid_before else "nothing more is"
        parts.append(f"You were paid {format_money(paid_before, currency)} before, so {due} due now.")
    return " ".join(parts)


def _workings(sittings: Sequence[Sitting], currency: str) -> list[str]:
    design = sittings[0].design
    if design.kind == "slider":
        top = format_money(design.max_bonus, currency)
        return [f"Each earned up to {top}, by the chance that you gave the true label."]
    pays = [Counter(design.pay_for(answer.answer, answer.truth) for answer in sitting.scored) for sitting in sittings]
    if design.rule == "table":
        amounts = sorted(sum(pays, Counter[float | Fraction]()).items(), reverse=True)
        return [
            ", ".join(f"{n:,} earned {format_money(float(pay), currency)}" + " each" * (n > 1) for pay, n in amounts)
            + "."
        ]
    if len(sittings) > 10:
        return [f"Each of your {len(sittings):,} sittings was scored by itself, by the shares in the table."]
    return [
        f"From a start of {format_money(design.max_bonus * len(sitting.scored), currency)}, "
        + ", ".join(f"{n} kept {_share(share)}" for share, n in sorted(shares.items(), reverse=True))
        + f", which left {format_money(sitting.cents, currency)}."
        for sitting, shares in zip(sittings, pays, strict=True)
    ]


def _share(share: float | Fraction) -> str:
    return "all" if share == 1 else "nothing" if share == 0 else str(share)


def check_currency_for(platform: str, currency: str) -> None:
    if PLATFORMS[platform] and currency not in PLATFORMS[platform]:
        raise CrowdUIError(
            f"This study pays in {currency}, and {platform} only in {' or '.join(PLATFORMS[platform])}. "
            "Use --platform plain."
        )


def refused(lines: Sequence[Line], platform: str) -> list[str]:
    """The workers with a bonus due whose ids would make the platform refuse the whole list."""
    due = [line for line in lines if line.bonus_cents]
    if platform == "mturk":
        fits = re.compile(r"A[A-Z0-9]{1,63} [A-Z0-9]{1,64}").fullmatch
        return [line.worker for line in due if not fits(f"{line.worker} {line.assignment}")]
    if platform == "prolific":
        # The form of Prolific's ids is known only from examples. If no id has it, the list is still written.
        usual = any(re.fullmatch("[0-9a-f]{24}", line.worker) for line in lines)
        return [line.worker for line in due if not re.fullmatch("[0-9a-f]{24}" if usual else r"\w[\w-]*", line.worker)]
    return []


def without_refused(lines: Sequence[Line], platform: str, currency: str) -> list[Line]:
    """The lines that the platform would take. The other workers stay owed."""
    workers = set(refused(lines, platform))
    if workers:
        owed = format_money(sum(line.bonus_cents for line in lines if line.worker in workers), currency)
        problem = f"{_NEEDS[platform]}, and would refuse {listing(sorted(workers))}"
        if all(line.worker in workers for line in lines if line.bonus_cents):
            raise CrowdUIError(f"{problem}. Nobody else is owed. To pay them their {owed}, use --platform plain.")
        warn(f"{problem}. They are left off and stay owed {owed}: once this list is paid, use --platform plain.")
    return [line for line in lines if line.worker not in workers]


def warn_of_platform_limits(lines: Sequence[Line], platform: str) -> None:
    due = [line.worker for line in lines if line.bonus_cents]
    if platform == "prolific" and due and not re.fullmatch("[0-9a-f]{24}", due[0]):
        warn(f"{_NEEDS[platform]}, so expect it to refuse {listing(due, most=3)}. Check --worker-column.")
    if platform == "prolific" and len(due) > _PROLIFIC_LINES:
        warn(f"Prolific may take only {_PROLIFIC_LINES} lines at a time. If so, paste these {len(due):,} in parts.")


def list_text(lines: Sequence[Line], platform: str, currency: str) -> str:
    """The list to pay from: a line for each worker with a bonus due, in whole units."""
    due = [line for line in lines if line.bonus_cents]
    workers, amounts = [line.worker for line in due], [whole_units(line.bonus_cents) for line in due]
    statements = [line.statement for line in due]
    if platform == "prolific":
        return csv_text(pd.DataFrame({"id": workers, "amount": amounts}), header=False)
    if platform == "plain":
        return csv_text(
            pd.DataFrame({"worker": workers, "bonus": amounts, "currency": currency, "statement": statements})
        )
    fields = {
        "WorkerId": workers,
        "AssignmentId": [line.assignment for line in due],
        "BonusAmount": amounts,
        "Reason": statements,
        "UniqueRequestToken": list(map(_token, due)),
    }
    return csv_text(pd.DataFrame(fields))


def _token(line: Line) -> str:
    """The same for the same payment, even from a new ledger, so that MTurk too stops a second one."""
    payment = f"{line.worker} {line.assignment} {line.paid_before_cents} {line.bonus_cents}"
    return "crowdui-" + hashlib.sha256(payment.encode()).hexdigest()[:40]


def statements_text(lines: Sequence[Line], currency: str) -> str:
    """Every worker's account, those with nothing due included."""
    rows = [
        (
            *(line.worker, whole_units(line.bonus_cents), currency, line.checked),
            *(whole_units(line.earned_cents), whole_units(line.paid_before_cents), line.statement),
        )
        for line in lines
    ]
    names = ["worker", "bonus", "currency", "checked", "earned", "paid_before", "statement"]
    return csv_text(pd.DataFrame(rows, columns=names))
