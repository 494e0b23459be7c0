"""What a question costs to ask: time, base pay, bonus and the platform's fee."""

import math
from dataclasses import dataclass

from crowdui.base.errors import CrowdUIError
from crowdui.base.money import check_currency
from crowdui.base.numbers import chance, whole, within
from crowdui.design.design import Design
from crowdui.platforms import FEES, of_platform
from crowdui.study.cost import gold_count, top_bonus
from crowdui.study.settings import BASE_CENTS_PER_ITEM, MAX_ITEMS_PER_WORKER

INCENTIVE = 0.1  # of the base pay: what looking should earn over guessing
_MOST_GOLD = 0.25
_SLIDER_CHOICES = 4  # for each label: a slider is taken to be as slow as this many


@dataclass(frozen=True)
class Sitting:
    """One worker's turn at one question, with amounts in cents before the fee."""

    items: int
    gold: int
    seconds: float
    base_pay: int
    expected_bonus: float
    guess_bonus: float
    top_bonus: int

    @property
    def base_wage(self) -> float:
        return self.base_pay * 3600 / self.seconds

    @property
    def wage(self) -> float:
        """Cents an hour, with the expected bonus."""
        return (self.base_pay + self.expected_bonus) * 3600 / self.seconds


@dataclass(frozen=True)
class Prices:
    """The terms of a study. Amounts are in cents; `base_pay` and `seconds` are for a sitting at the plain question."""

    currency: str
    fee: float
    min_wage: float
    base_pay: int
    items_per_worker: int
    gold_share: float | None
    seconds: float
    extra_time: float

    def sitting(self, design: Design, gold: int | None = None) -> Sitting:
        """A question that takes longer gets more base pay, so that its hourly rate is the plain question's."""
        slower = self._slower(design)
        base_pay = math.ceil(round(self.base_pay * slower, 6))
        gold = self._gold(design, base_pay) if gold is None else gold
        honest, guessing = (design.forecast.expected_total(gold, guessing=guess) for guess in (False, True))
        return Sitting(
            self.items_per_worker,
            gold,
            self.seconds * slower,
            base_pay,
            honest,
            guessing,
            top_bonus(design, gold, gold),
        )

    def _slower(self, design: Design) -> float:
        """One step for weighing a belief at all, and one more each time the choices double (Hick's law)."""
        if design.family == "plain" or design.ordered:
            return 1.0
        per_label = len(design.choices) / len(design.labels) or _SLIDER_CHOICES
        return 1 + self.extra_time * (1 + math.log2(max(per_label, 1)))

    def _gold(self, design: Design, base_pay: int) -> int:
        """The least gold that makes looking worth while, since only gold earns a bonus."""
        if self.gold_share is not None:
            return gold_count(self.items_per_worker, self.gold_share)
        most, total = max(1, int(_MOST_GOLD * self.items_per_worker)), design.forecast.expected_total
        enough = (n for n in range(1, most) if total(n) - total(n, guessing=True) >= INCENTIVE * base_pay)
        return next(enough, most)


def read_prices(
    *,
    platform: str,
    academic: bool,
    currency: str,
    fee: float | None,
    min_wage: float | None,
    base_pay: int | None,
    items_per_worker: int,
    gold_share: float | None,
    seconds: float,
    reading_seconds: float,
    extra_time: float,
) -> Prices:
    """Check the user's terms, and fill in the rest from the platform's."""
    terms, currency = of_platform(FEES, platform, "fee on record"), check_currency(currency)
    if min_wage is None and terms.min_wage and currency not in terms.min_wage:
        raise CrowdUIError(
            f"{platform} pays in {' or '.join(terms.min_wage)}. Use that, or give `min_wage` in {currency}."
        )
    wage = 100 * within(terms.min_wage.get(currency, 0) if min_wage is None else min_wage, "The minimum wage", 0, 1000)
    usual_fee = terms.academic_fee if academic else terms.fee
    size = whole(items_per_worker, "The number of items for each worker", 2, MAX_ITEMS_PER_WORKER)
    time = size * within(seconds, "The seconds for an item", 0.1, 3600)
    time += within(reading_seconds, "The seconds for the instructions", 0, 3600)
    if base_pay is None:
        base_pay = math.ceil(round(wage * time / 3600, 6)) or BASE_CENTS_PER_ITEM * size
    return Prices(
        currency=currency,
        fee=within(usual_fee if fee is None else fee, "The fee, a share like 0.2 or 20%,", 0, 1),
        min_wage=wage,
        base_pay=whole(base_pay, f"The base pay, in cents for a sitting of {size} items,", 0, 1_000_000),
        items_per_worker=size,
        gold_share=None if gold_share is None else chance(gold_share, "The share of gold"),
        seconds=time,
        extra_time=within(extra_time, "The extra time, a share like 0.15 or 15%,", 0, 5),
    )
