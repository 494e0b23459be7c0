"""Mechanical Turk, whose formats outlive it."""

import hashlib
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from crowdui.base.errors import warn
from crowdui.base.money import whole_units
from crowdui.platforms.platform import BonusFormat, BundleFormat, Line, Platform

if TYPE_CHECKING:
    from crowdui.study.study import Study

_DAY = 24 * 60 * 60
_STEPS = (
    "Create a project with the values in settings.json, and paste template.html in as its layout.",
    "Publish a batch from input.csv, and download its results when the work is done.",
)


def _settings(study: "Study") -> dict[str, Any]:
    if study.currency != "USD":
        warn(f"Mechanical Turk's formats are in US dollars, but this study's amounts are in {study.currency}.")
    language, count = study.languages[0], study.items_per_worker
    return {
        "Title": study.title_in(language)[:128],
        "Description": language.say("Answer a few questions about each of up to {count} items.", count=count)
        if study.questions
        else language.say("Answer one question about each of up to {count} items.", count=count),
        "Keywords": "labelling, classification" + (", bonus" if study.gold else ""),
        "Reward": whole_units(study.base_pay),
        "MaxAssignments": study.answers_per_item,
        "AssignmentDurationInSeconds": max(30, round(study.hold_minutes * 60)),
        "LifetimeInSeconds": 7 * _DAY,
        "AutoApprovalDelayInSeconds": 3 * _DAY,
    }


class _SendBonus(BonusFormat):
    columns, currencies = ("WorkerId", "AssignmentId", "BonusAmount", "Reason", "UniqueRequestToken"), ("USD",)
    id_rule = "MTurk takes a worker id of capitals and digits that starts with A, and an assignment id"

    def row(self, line: Line, amount: str, currency: str) -> tuple[str, ...]:
        # The token is the same for the same payment, even from a new ledger, so that MTurk too stops a second one.
        payment = f"{line.worker} {line.assignment} {line.paid_before_cents} {line.bonus_cents}"
        token = "crowdui-" + hashlib.sha256(payment.encode()).hexdigest()[:40]
        return line.worker, line.assignment, amount, line.statement, token

    def refused(self, lines: Sequence[Line]) -> list[Line]:
        fits = re.compile(r"A[A-Z0-9]{1,63} [A-Z0-9]{1,64}").fullmatch
        return [line for line in lines if not fits(f"{line.worker} {line.assignment}")]


MTURK = Platform("Mechanical Turk", bundle=BundleFormat(True, _settings, _STEPS), bonus_list=_SendBonus())
