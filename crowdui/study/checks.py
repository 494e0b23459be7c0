"""The answers of a sitting that earn a bonus. They are chosen when it is dealt, so nothing a worker does moves them."""

import math
import random
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from crowdui.study.dealing import GoldDealer, seeded

# Columns of answers that were given on crowdui's own pages. Released pages and databases lack the last three.
QUESTION = "question"  # its name, if the study has several
SWAPPED = "swapped"  # True if a pair was shown with its sides swapped. The answer itself is never swapped
CHECKED = "checked"  # True if this answer earns a bonus
TERMS = "terms"  # what its sitting was promised, as `Terms.text`

_AT_MOST = ":max"


class Check(NamedTuple):
    """One answer that earns a bonus. `question` is empty if the study has only one."""

    task: str
    question: str


class Deal(NamedTuple):
    """The gold of one HIT or sitting: its distinct tasks, and the answers to them that are checked."""

    tasks: tuple[str, ...]
    checks: tuple[Check, ...]


class Terms(NamedTuple):
    """What one HIT or sitting was promised: a bonus in this currency, on this many answers."""

    currency: str
    checks: int
    at_most: bool = False  # workers share the items, as in Label Studio, so a check with no answer earns nothing

    @property
    def text(self) -> str:
        return f"{self.currency}:{self.checks}{_AT_MOST * self.at_most}"

    @classmethod
    def parse(cls, text: str) -> "Terms":
        """The reverse of `text`. Anything else raises ValueError."""
        currency, checks = text.removesuffix(_AT_MOST).split(":")
        return cls(currency.upper(), int(checks), text.endswith(_AT_MOST))


def deal(dealers: Mapping[str, GoldDealer], count: int, scored: int, key: str, seen: Collection[str] = ()) -> Deal:
    """Deal up to `count` gold items that are not among `seen`, and check up to `scored` of them.

    `dealers` has one for each question. Each item is dealt for one of them, in the proportions of that question's
    prior. So every question's bonus table holds as it is shown.
    """

    def draw(name: str) -> list[str]:
        dealer = dealers[name].without(seen)
        return dealer.deal(min(for_each(count, len(dealers)), dealer.capacity), f"{key}/{name}")

    return take_turns(dealers, draw, count, scored, seeded("checks", key))


def for_each(count: int, questions: int) -> int:
    """The most of `count` gold items that are dealt for one question."""
    return math.ceil(count / questions)


def take_turns(
    questions: Collection[str], draw: Callable[[str], list[str]], count: int, scored: int, rng: random.Random
) -> Deal:
    """The questions share `count` in turns, from a random start. `draw` gives the gold `for_each`, shuffled."""
    names = rng.sample(list(questions), len(questions))
    turns = {name: len(range(turn, count, len(names))) for turn, name in enumerate(names[:count])}
    dealt = [Check(task, name) for name, wanted in turns.items() for task in draw(name)[:wanted]]
    return Deal(tuple(dict.fromkeys(check.task for check in dealt)), tuple(rng.sample(dealt, min(scored, len(dealt)))))
