"""What the ledger holds. A `GoldAnswer` is stored as a list, so a new field goes last and has a default."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from crowdui.base.money import format_money
from crowdui.platforms.platform import Line


class GoldAnswer(NamedTuple):
    """An answer to a gold item, with the terms that pay it."""

    worker: str
    task: str
    assignment: str
    ours: bool  # it carried a fingerprint, so it was given on a page that crowdui built
    answer: str | tuple[float, ...]
    truth: str
    design: str  # a fingerprint
    scored_gold: int | None
    seed: int
    question: str = ""
    terms: str = ""  # what its sitting was promised, if that is known. Then `scored_gold` and `seed` play no part
    checked: bool = False  # under terms, whether it earns a bonus
    unanswered: int = 0  # under terms, what each of the sitting's checks with no answer earns


class Transfer(NamedTuple):
    """A list as it was sent to a platform."""

    study: str  # the platform's ids
    batch: str
    sent: str
    before: dict[str, tuple[str, list[int]]]  # each worker's submission, and the bonuses that it showed beforehand


@dataclass(frozen=True)
class BonusList:
    number: int
    currency: str
    written: str
    lines: list[Line]
    answers: list[GoldAnswer]
    transfer: Transfer | None

    def __str__(self) -> str:
        return f"List {self.number} ({format_money(total(self.lines), self.currency)}, written {self.written})"


def total(lines: Iterable[Line]) -> int:
    return sum(line.bonus_cents for line in lines)
