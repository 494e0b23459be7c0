"""When to stop asking about an item: once it is certain enough, or once more answers will not make it so."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crowdui.base.arrays import Floats, Ints, Mask
from crowdui.stopping.assessment import Assessment
from crowdui.study.settings import STOP_AT, Settings

HOPELESS = 0.05  # the chance of settling below which an item is given up
TOLD_SHARE = 0.75  # but only once its answers are worth this share of what any number of them could be
FEWEST_TO_GIVE_UP = 9  # with fewer, the labels of real crowds were still getting better


class Verdicts(NamedTuple):
    """For each item."""

    certainty: Floats
    settled: Mask
    given_up: Mask


@dataclass(frozen=True)
class Rule:
    """The certainty that settles an item, and the fewest and the most answers that it may get."""

    stop_at: float
    least: int
    cap: int

    @classmethod
    def of(cls, settings: Settings) -> "Rule":
        return cls(settings.stop_at or STOP_AT, settings.min_answers, settings.answers_per_item)

    def judge(self, assessment: Assessment, posterior: Floats, answers: Ints, vouched: Mask | bool = False) -> Verdicts:
        """An item that is unsettled at the cap is neither settled nor given up. A `vouched` one needs no answer."""
        sure = assessment.certainty(posterior)
        # The order in which evidence was added up must not decide.
        fewest = np.maximum(self.least, np.where(vouched, 0, assessment.fewest_answers))
        settled = (answers >= fewest) & (sure >= self.stop_at - 1e-9)
        # With a correlation of r, n answers are worth n / (1 + r (n − 1)) independent ones, and any number 1 / r.
        repeated = assessment.correlation * answers
        told = repeated / (1 + repeated - assessment.correlation + 1e-12)
        tried = (answers >= max(self.least, FEWEST_TO_GIVE_UP)) & (told >= TOLD_SHARE - 1e-9)
        given_up = ~settled & tried & (answers < self.cap)
        if len(rows := np.flatnonzero(given_up)):
            chance = assessment.chance_to_settle(posterior[rows], answers[rows], self.cap - answers[rows], self.stop_at)
            given_up[rows] = chance < HOPELESS
        return Verdicts(sure, settled, given_up)
