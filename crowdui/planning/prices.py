"""What a question costs to ask: time, base pay, bonus and the platform's fee."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from operator import sub
from statistics import fmean

from crowdui.base.errors import CrowdUIError
from crowdui.base.money import check_currency
from crowdui.base.numbers import chance, whole, within
from crowdui.design.design import Design
from crowdui.platforms import FEES, of_platform
from crowdui.study.cost import gold_count, scored_count, top_bonus
from crowdui.study.settings import MAX_ITEMS_PER_WORKER
from crowdui.study.wage import FAIR_WAGE, pay_for, slower

INCENTIVE = 0.1  # of the base pay: what looking should earn over guessing
_MOST_GOLD = 0.25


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
    scored: int  # of its gold items
    checked: tuple[Design, ...] = ()  # with several questions, those that take turns with the gold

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
    scored_gold: int | None = None

    def sitting(self, design: Design, gold: int | None = None) -> Sitting:
        """A question that takes longer gets more base pay, so that its hourly rate is the plain question's."""
        return self._sitting([design], slower(design, self.extra_time), gold)

    def screen(self, designs: Collection[Design], checked: Sequence[Design]) -> Sitting:
        """A sitting at several questions, which goes at the pace of the slowest. Those `checked` have gold."""
        pace = max(slower(design, self.extra_time) for design in designs)
        return replace(self._sitting(checked, pace), checked=tuple(checked))

    def _sitting(self, checked: Sequence[Design], pace: float, gold: int | None = None) -> Sitting:
        base_pay = math.ceil(round(self.base_pay * pace, 6))
        gold = self._gold(checked, base_pay) if gold is None else gold
        scored = scored_count(gold, self.scored_gold)
        bonuses = (*_bonuses(checked, scored), top_bonus(checked, gold, scored))
        return Sitting(self.items_per_worker, gold, self.seconds * pace, base_pay, *bonuses, scored)

    def _gold(self, checked: Sequence[Design], base_pay: int) -> int:
        """The least gold that makes looking worth while, since only gold earns a bonus."""
        if self.gold_share is not None:
            return gold_count(self.items_per_worker, self.gold_share)
        most = scored_count(max(1, int(_MOST_GOLD * self.items_per_worker)), self.scored_gold)
        return next((n for n in range(1, most) if sub(*_bonuses(checked, n)) >= INCENTIVE * base_pay), most)


def _bonuses(checked: Sequence[Design], scored: int) -> tuple[float, float]:
    """What honest answers are expected to earn, and guesses. A check is as likely of one question as of another."""
    honest, guessing = (
        fmean(design.forecast.expected_total(scored, guessing=guess) for design in checked) for guess in (False, True)
    )
    return honest, guessing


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
    scored_gold: int | None,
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
        base_pay = pay_for(time, wage / 100 if min_wage is not None and wage else FAIR_WAGE[currency])
    return Prices(
        currency=currency,
        fee=within(usual_fee if fee is None else fee, "The fee, a share like 0.2 or 20%,", 0, 1),
        min_wage=wage,
        base_pay=whole(base_pay, f"The base pay, in cents for a sitting of {size} items,", 0, 1_000_000),
        items_per_worker=size,
        gold_share=None if gold_share is None else chance(gold_share, "The share of gold"),
        seconds=time,
        extra_time=within(extra_time, "The extra time, a share like 0.15 or 15%,", 0, 5),
        scored_gold=scored_gold,
    )
