"""How long a sitting is predicted to take, and what pays fairly for it."""

import math
from dataclasses import dataclass
from statistics import fmean

from crowdui.design.design import Design
from crowdui.design.names import MANY_LABELS
from crowdui.study.items import MEDIA_KINDS, Items

# Whole units an hour. The first two are what Prolific advises, and the third is about the same.
FAIR_WAGE = {"USD": 12.0, "GBP": 9.0, "EUR": 11.0}
ITEM_SECONDS = 9.0  # at the plain question
READING_SECONDS = 60.0  # for the instructions
EXTRA_TIME = 0.15
WORDS_A_SECOND = 4.0  # silent reading, from Brysbaert (2019): 238 words a minute
_FURTHER_QUESTION = 1 / 3  # of an item's time, since the item has been read already
_TIMED_ITEMS = 1000  # whose words stand for all
_SLIDER_CHOICES = 4  # for each label: a slider is taken to be as slow as this many


def slower(design: Design, extra_time: float = EXTRA_TIME) -> float:
    """Against a short plain question: a step for weighing a belief, and one each time choices double (Hick's law)."""
    if design.ordered:
        return 1.0
    if design.family == "plain":
        return 1 + extra_time * math.log2(max(len(design.labels) / MANY_LABELS, 1))
    per_label = len(design.choices) / len(design.labels) or _SLIDER_CHOICES
    return 1 + extra_time * (1 + math.log2(max(per_label, 1)))


@dataclass(frozen=True)
class Times:
    """Seconds at the plain question: for an item, and for the instructions with any practice."""

    item: float = ITEM_SECONDS
    reading: float = READING_SECONDS

    def sitting(self, items: int, pace: float) -> float:
        """For so many items, at a question that is `pace` times as slow."""
        return (items * self.item + self.reading) * pace


def predicted_times(items: Items, questions: int, guide: str, practice: int) -> Times:
    """Text takes the time to read it. The length of a sound or a film is not known, so time those yourself."""
    step = math.ceil(len(items) / _TIMED_ITEMS)
    texts = [cells[::step] for name, cells in items.content.items() if items.kinds[name] not in MEDIA_KINDS]
    words = sum(fmean(len(text.split()) for text in cells) for cells in texts)
    item = max(ITEM_SECONDS, words / WORDS_A_SECOND) + (questions - 1) * _FURTHER_QUESTION * ITEM_SECONDS
    return Times(item, READING_SECONDS + len(guide.split()) / WORDS_A_SECOND + practice * item)


def pay_for(seconds: float, wage: float) -> int:
    """The whole cents that pay at least `wage`, in whole units an hour."""
    return math.ceil(round(100 * wage * seconds / 3600, 6))
