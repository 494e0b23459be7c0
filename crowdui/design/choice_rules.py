"""When each choice is the one to give, in plain words. The numbers are worked out from the table that pays."""

from functools import lru_cache

import numpy as np
from scipy.optimize import linprog

from crowdui.base.language import Language
from crowdui.design.base_design import BaseDesign
from crowdui.design.partition import BonusTable
from crowdui.design.wording import rough_chance


@lru_cache(maxsize=1024)
def span(table: BonusTable, row: int, label: int) -> tuple[float, float] | None:
    """The least and the greatest chance of a label at which a row can pay best, or None if it never does."""
    pay = np.array(table, float)
    chance, ones = np.eye(pay.shape[1])[label], np.ones((1, pay.shape[1]))
    ends = [linprog(sign * chance, pay - pay[row], np.zeros(len(pay)), ones, [1.0]) for sign in (1, -1)]
    if not all(end.success for end in ends):
        return None
    low, high = (round(float(chance @ np.asarray(end.x)), 6) + 0.0 for end in ends)
    return low, high


def choice_rule(design: BaseDesign, row: int, language: Language, about: str | None = None) -> str:
    """A line for under the choice. It speaks of the choice's own label, unless told `about` which."""
    label = about or design.choices[row].label
    if label is None:
        return language.say("when no other answer fits")
    if (found := span(design.table, row, design.labels.index(label))) is None:
        return language.say("never the best answer")
    low, high = (rough_chance(end, language) for end in found)
    if found[1] == 1:
        return language.say("when the chance of {label} is about {low} or more", label=label, low=low)
    if found[0] == 0:
        return language.say("when the chance of {label} is about {high} or less", label=label, high=high)
    return language.say("when the chance of {label} is about {low} to {high}", label=label, low=low, high=high)
