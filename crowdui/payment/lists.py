"""Bonus lists as each platform takes them, and each worker's statement."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import partial

import pandas as pd

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.language import ENGLISH, Language
from crowdui.base.money import format_money, whole_units
from crowdui.base.text import listing
from crowdui.design.kinds import kind_of
from crowdui.payment.scoring import ScoredSitting
from crowdui.platforms.platform import BonusFormat, Line
from crowdui.tables.write import csv_text


def statement(sittings: Sequence[ScoredSitting], paid_before: int, currency: str, language: Language = ENGLISH) -> str:
    """How a worker's bonus came about. It names no item, so that it gives no gold away."""
    checked, earned = sum(len(s.scored) for s in sittings), sum(s.cents for s in sittings)
    say, money = language.say, partial(language.money, currency=currency)
    if not checked:
        return say("None of your answers was to an item that we check, so there is no bonus.")
    parts = [say("We checked {count} of your answers.", count=language.number(checked))]
    for design in {sitting.design.fingerprint: sitting.design for sitting in sittings}.values():
        parts += _workings([s for s in sittings if s.design.fingerprint == design.fingerprint], currency, language)
    parts.append(say("Your bonus is {amount}.", amount=money(earned)))
    paid, due = money(paid_before), money(earned - paid_before)
    if earned > paid_before > 0:
        parts.append(say("You were paid {paid} before, so {amount} is due now.", paid=paid, amount=due))
    elif paid_before:
        parts.append(say("You were paid {paid} before, so nothing more is due now.", paid=paid))
    return " ".join(parts)


def _workings(sittings: Sequence[ScoredSitting], currency: str, language: Language) -> list[str]:
    design, say, money = sittings[0].design, language.say, partial(language.money, currency=currency)
    if kind_of(design).stated:
        top = money(design.max_bonus)
        return [say("Each earned up to {amount}, by the chance that you gave the true label.", amount=top)]
    pays = [Counter(design.pay_for(answer.answer, answer.truth) for answer in sitting.scored) for sitting in sittings]
    if design.rule == "table":
        earned = [
            language.say_count("{count} earned {amount}", "{count} earned {amount} each", n, amount=money(float(pay)))
            for pay, n in sorted(sum(pays, Counter[float | Fraction]()).items(), reverse=True)
        ]
        return [say("{earnings}.", earnings=language.series(earned))]
    if len(sittings) > 10:
        count = language.number(len(sittings))
        return [say("Each of your {count} sittings was scored by itself, by the shares in the table.", count=count)]
    return [
        say(
            "From a start of {start}, {shares}, which left {amount}.",
            start=money(design.max_bonus * len(sitting.scored)),
            shares=language.series([_kept(n, share, language) for share, n in sorted(shares.items(), reverse=True)]),
            amount=money(sitting.cents),
        )
        for sitting, shares in zip(sittings, pays, strict=True)
    ]


def _kept(count: int, share: float | Fraction, language: Language) -> str:
    kept = language.say("all") if share == 1 else language.say("nothing") if share == 0 else str(share)
    return language.say_count("{count} kept {share}", "{count} kept {share}", count, share=kept)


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
