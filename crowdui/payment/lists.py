"""Bonus lists as each platform takes them."""

from collections.abc import Sequence

import pandas as pd

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.money import format_money, whole_units
from crowdui.base.text import counted, listing
from crowdui.platforms.platform import BonusFormat, Line
from crowdui.store.notes import PROLIFIC, read_note
from crowdui.store.snapshot import StoredStudy
from crowdui.tables.write import csv_text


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


def warn_if_from_prolific(lines: Sequence[Line], stores: Sequence[StoredStudy]) -> None:
    """A list that is meant for colleagues has everyone who is owed, and marking it paid would close every account."""
    linked = (store.workers for store in stores if read_note(store.path, PROLIFIC))
    recruited = {worker for table in linked for worker in table["worker"][table["source"] == "prolific"]}
    if count := sum(line.worker in recruited for line in lines if line.bonus_cents):
        warn(
            f"This list includes {counted(count, 'worker')} from Prolific. Once it is marked paid, `Prolific.pay` will "
            "not pay them. For a list of only the others, run again with `discard=True` and without `out`, then use "
            "`Prolific.pay`, and then write the list."
        )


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
