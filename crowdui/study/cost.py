"""What a worker is promised for one sitting, how many sittings a study takes, and what they cost. All in cents."""

import math
from dataclasses import dataclass

from crowdui.base.numbers import exact
from crowdui.design.design import Design


def gold_count(items_per_worker: int, gold_share: float) -> int:
    """The gold items wanted in one sitting: at least one, and never all."""
    return min(max(1, round(gold_share * items_per_worker)), items_per_worker - 1)


def scored_count(gold: int, scored_gold: int | None) -> int:
    """How many of the gold items that a worker was dealt earn a bonus."""
    return min(gold, scored_gold or gold)


def top_bonus(design: Design, gold: int, scored: int) -> int:
    """The most that one sitting can earn. Each label is dealt its share of the gold, rounded down or up."""
    if design.rule != "table":
        return scored * design.max_bonus
    shares = [(max(pay), gold * exact(p)) for pay, p in zip(zip(*design.table, strict=True), design.prior, strict=True)]
    dealt = [top for top, count in shares for _ in range(math.floor(count))]
    dealt += sorted((top for top, count in shares if count % 1), reverse=True)[: gold - len(dealt)]
    return sum(sorted(dealt, reverse=True)[:scored])


def sitting_count(items: int, each: int, answers: int, *, fixed: bool = True) -> int:
    """The sittings that give each item its answers, when one holds `each` of them.

    HITs are `fixed` sets of items. The server mixes the items afresh for each worker, and so can need fewer.
    """
    return math.ceil(items / each) * answers if fixed else math.ceil(items * answers / each)


@dataclass(frozen=True)
class Cost:
    """The cost of some sittings, each with `gold` gold items of which `scored` earn a bonus."""

    design: Design
    sittings: int
    base_pay: int  # for one sitting
    gold: int
    scored: int
    fee_share: float = 0.0

    @property
    def base(self) -> int:
        return self.sittings * self.base_pay

    @property
    def bonus(self) -> float:
        """As expected of honest workers."""
        return self.sittings * self.design.forecast.expected_total(self.scored)

    @property
    def worst_bonus(self) -> int:
        """If every sitting is dealt the best-paying gold possible, and every answer to it earns the most."""
        return self.sittings * top_bonus(self.design, self.gold, self.scored)

    @property
    def fee(self) -> float:
        return (self.base + self.bonus) * self.fee_share

    @property
    def expected(self) -> float:
        return self.base + self.bonus + self.fee

    @property
    def worst(self) -> float:
        return (self.base + self.worst_bonus) * (1 + self.fee_share)
