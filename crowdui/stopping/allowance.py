"""How many items a batch can hold within a budget of answers and a sum of money, and what it then costs."""

import math
from dataclasses import dataclass, replace

from crowdui.base.errors import CrowdUIError
from crowdui.base.numbers import number, within
from crowdui.study.cost import Cost
from crowdui.study.study import Study

MOST_MONEY = 10**9


@dataclass(frozen=True)
class Allowance:
    """Answers come in sittings of `size`, of which `gold` go to gold. With no study, a sitting is one answer."""

    size: int
    gold: int
    answers: int | None  # what is left of the budget
    money: float | None  # cents
    price: float | None  # cents for an answer
    by_sitting: bool  # a short sitting costs as much as a full one
    at_once: float = math.inf  # the most answers in one batch

    @classmethod
    def of(cls, study: Study | None, answers: int | None, spend: float | None, price: float | None) -> "Allowance":
        """`spend` and `price` are in whole units. A study's own price is its base pay and the most bonus."""
        size, gold = (study.items_per_worker, study.gold_per_worker) if study else (1, 0)
        money = None if spend is None else 100 * within(spend, "The money to spend", 0, MOST_MONEY)
        if price is not None:
            if (cents := 100 * number(price, "The price of an answer")) <= 0:
                raise CrowdUIError(f"The price of an answer must be above 0, like 0.05, but got {price}.")
            return cls(size, gold, answers, money, cents, by_sitting=False)
        sitting = Cost.of(study, next(iter(study.arms))).worst if study else 0
        if money is not None and not sitting:
            raise CrowdUIError("`spend` needs to know what one answer costs. Give `price`, such as 0.05.")
        return cls(size, gold, answers, money, sitting / size or None, by_sitting=True)

    def in_parts(self, answers: int) -> "Allowance":
        """With batches of about so many answers, in whole sittings."""
        return replace(self, at_once=max(math.ceil(answers / self.size), 1) * self.size)

    def items(self, step: int) -> float:
        """The most items that can each get `step` answers."""
        answers = math.inf if self.answers is None else min(max(self.answers, 0), self.at_once) // step
        if self.money is not None and self.price:
            bought = int(self.money / self.price + 1e-6) // step
            answers = min(answers, bought - bought % self.size if self.by_sitting else bought)
        if answers == math.inf:
            return answers
        sittings, rest = divmod(answers, self.size)
        return sittings * (self.size - self.gold) + max(rest - self.gold, 0)

    def cost(self, items: int, step: int) -> float | None:
        """In cents, if there is a price."""
        if self.price is None:
            return None
        sittings = math.ceil(items / max(self.size - self.gold, 1))
        return step * self.price * (sittings * self.size if self.by_sitting else items + sittings * self.gold)
