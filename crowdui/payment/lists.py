"""Bonus lists as each platform takes them, and each worker's statement."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

import pandas as pd

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.money import format_money, whole_units
from crowdui.base.text import listing
from crowdui.design.kinds import kind_of
from crowdui.payment.scoring import ScoredSitting
from crowdui.platforms.platform import BonusFormat, Line
from crowdui.tables.write import csv_text


def statement(sittings: Sequence[ScoredSitting], paid_before: int, currency: str) -> str:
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


def _workings(sittings: Sequence[ScoredSitting], currency: str) -> list[str]:
    design = sittings[0].design
    if kind_of(design).stated:
        top = format_money(design.max_bonus, currency)
        return [f"Each earned up to {top}, by the chance that you gave the true label."]
    pays = [Counter(design.pay_for(answer.answer, answer.truth) for answer in sitting.scored) for sitting in sittings]
    if design.rule == "table":
        amounts = sorted(sum(pays, Counter[float | Fraction]()).items(), reverse=True)
        earned = ((n, format_money(float(pay), currency)) for pay, n in amounts)
        return [", ".join(f"1 earned {pay}" if n == 1 else f"{n:,} earned {pay} each" for n, pay in earned) + "."]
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


def refused(lines: Sequence[Line], form: BonusFormat) -> list[Line]:
    return [line for line in form.refused(lines) if line.bonus_cents]


def without_refused(lines: Sequence[Line], form: BonusFormat, currency: str) -> list[Line]:
    """The lines that the platform would take. The other workers stay owed."""
    left_off = set(refused(lines, form))
    if left_off:
        owed = format_money(sum(line.bonus_cents for line in left_off), currency)
        problem = f"{form.id_rule}, and would refuse {listing(sorted(line.worker for line in left_off))}"
        if all(line in left_off for line in lines if line.bonus_cents):
            raise CrowdUIError(f"{problem}. Nobody else is owed. To pay them their {owed}, use `platform='plain'`.")
        warn(f"{problem}. They are left off and stay owed {owed}: once this list is paid, use `platform='plain'`.")
    return [line for line in lines if line not in left_off]


def list_text(lines: Sequence[Line], form: BonusFormat, currency: str) -> str:
    """The list to pay from: a line for each worker with a bonus due, in whole units."""
    rows = [form.row(line, whole_units(line.bonus_cents), currency) for line in lines if line.bonus_cents]
    return csv_text(pd.DataFrame(rows, columns=list(form.columns)), header=form.has_header)


def statements_text(lines: Sequence[Line], currency: str) -> str:
    """Every worker's account, those with nothing due included."""
    accounts = pd.DataFrame(lines, columns=list(Line._fields)).assign(currency=currency)
    for name in ("bonus", "earned", "paid_before"):
        accounts[name] = accounts[f"{name}_cents"].map(whole_units)
    return csv_text(accounts[["worker", "bonus", "currency", "checked", "earned", "paid_before", "statement"]])
