"""What a worker is promised for one sitting, how many sittings a study takes, and what they cost. All in cents."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Protocol

from crowdui.base.numbers import exact
from crowdui.design.design import Design
from crowdui.study.checks import for_each


def gold_count(items_per_worker: int, gold_share: float) -> int:
    """The gold items wanted in one sitting: at least one, and never all."""
    return min(max(1, round(gold_share * items_per_worker)), items_per_worker - 1)


def scored_count(gold: int, scored_gold: int | None) -> int:
    """How many of the gold items that a worker was dealt earn a bonus."""
    return min(gold, scored_gold or gold)


def top_bonus(design: Design | Collection[Design], gold: int, scored: int) -> int:
    """The most that one sitting can earn. Several designs are the questions that take turns with its gold."""
    designs = _listed(design)
    if not gold:
        return 0
    tops = [_top_pay(one, for_each(gold, len(designs))) for one in designs]
    dealt = [top for own in tops for top in own[:-1]]
    dealt += sorted((own[-1] for own in tops), reverse=True)[: gold - len(dealt)]  # not all get a last turn
    return sum(sorted(dealt, reverse=True)[:scored])


def _top_pay(design: Design, gold: int) -> list[int]:
    """What each item of the best deal can earn, highest first. Each label is dealt its share, rounded down or up."""
    if design.rule != "table":
        return [design.max_bonus] * gold
    shares = [(max(pay), gold * exact(p)) for pay, p in zip(zip(*design.table, strict=True), design.prior, strict=True)]
    dealt = [top for top, count in shares for _ in range(math.floor(count))]
    dealt += sorted((top for top, count in shares if count % 1), reverse=True)[: gold - len(dealt)]
    return sorted(dealt, reverse=True)


def _listed(design: Design | Collection[Design]) -> list[Design]:
    return [design] if isinstance(design, Design) else list(design)


def sitting_count(items: int, each: int, answers: int, *, fixed: bool = True) -> int:
    """The sittings that give each item its answers, when one holds `each` of them.

    HITs are `fixed` sets of items. The server mixes the items afresh for each worker, and so can need fewer.
    """
    return math.ceil(items / each) * answers if fixed else math.ceil(items * answers / each)


class _Priced(Protocol):
    """What `Cost.of` reads of a `Study`, which imports this module."""

    @property
    def base_pay(self) -> int: ...
    @property
    def gold_per_worker(self) -> int: ...
    @property
    def scored_per_worker(self) -> int: ...
    @property
    def parts(self) -> Mapping[str, Any]: ...


@dataclass(frozen=True)
class Cost:
    """The cost of some sittings, each with `gold` gold items of which `scored` earn a bonus."""

    design: Design | Collection[Design]  # or those of the questions that have gold
    sittings: int
    base_pay: int  # for one sitting
    gold: int
    scored: int
    fee_share: float = 0.0

    @classmethod
    def of(cls, study: _Priced, arm: str, sittings: int = 1, fee_share: float = 0.0) -> "Cost":
        """The cost of some sittings of one arm of a study."""
        designs = [part.arms[arm] for part in study.parts.values() if part.gold]
        return cls(designs, sittings, study.base_pay, study.gold_per_worker, study.scored_per_worker, fee_share)

    @property
    def base(self) -> int:
        return self.sittings * self.base_pay

    @property
    def bonus(self) -> float:
        """As expected of honest workers. A check is as likely to be of one question as of another."""
        if not self.scored:
            return 0.0
        return self.sittings * fmean(one.forecast.expected_total(self.scored) for one in _listed(self.design))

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
