"""The slider. An answer is a chance for each label, and a proper scoring rule pays it."""

import math
import re
from collections.abc import Sequence

import numpy as np

from crowdui.base.arrays import Floats
from crowdui.base.errors import CrowdUIError
from crowdui.base.summary import Rows
from crowdui.base.text import listing
from crowdui.design.base_design import Answer
from crowdui.design.kinds.base import Check, Kind
from crowdui.design.names import SLIDER_RULES
from crowdui.design.pay_rules import slider_shares

NEAR_ENOUGH = 5  # percentage points, in practice: a finger cannot hit one in a hundred


def is_percents(text: str) -> bool:
    """Whether a cell of an export is a slider's answer, such as 70/30."""
    return re.fullmatch(r"\d+(\.\d+)?( ?/ ?\d+(\.\d+)?)+", text) is not None


class Slider(Kind):
    rules = SLIDER_RULES
    stated, layout = True, "slider"
    note = "The slider moves in whole percents, and the prediction is for exact reports."

    @property
    def votes(self) -> dict[str, str | None]:
        return {label: label for label in self.design.labels}

    def parse(self, text: str) -> Answer:
        return tuple(map(int, text.split("/"))) if re.fullmatch(r"[0-9]{1,3}(/[0-9]{1,3})+", text) else text

    def stored(self, answer: Answer) -> tuple[str, list[int]]:
        labels, shares = self.design.labels, [] if isinstance(answer, str) else list(answer)
        if len(shares) != len(labels) or any(share not in range(101) for share in shares) or sum(shares) != 100:
            raise CrowdUIError(f"Give a whole percent for each of {listing(labels)}, adding up to 100.")
        return labels[shares.index(max(shares))], list(map(int, shares))

    def in_words(self, answer: Answer) -> str:
        shares = zip(map(float, answer), self.design.labels, strict=True)
        return self.language.series([self._share(share, label) for share, label in shares if share])

    def honest(self, percents: tuple[int, ...]) -> list[Answer]:
        return [percents]

    def changed(self, beliefs: Floats, others: Floats) -> Floats:
        return np.asarray(np.abs(others - beliefs).max(axis=1) >= 0.01, float)  # one step of the slider

    def evidence(self, answers: Sequence[Answer]) -> Floats:
        beliefs = np.array(answers, float)
        return self.design.belief_evidence(beliefs / beliefs.sum(axis=1, keepdims=True))

    def pay(self, answer: Answer, truth: int) -> float:
        labels, chances = self.design.labels, np.asarray([] if isinstance(answer, str) else answer, float)
        if chances.shape != (len(labels),) or not (chances >= 0).all() or not 0 < chances.sum() < math.inf:
            raise CrowdUIError(f"A slider's answer is a chance for each of {', '.join(labels)}, not {answer!r}.")
        return float(self._pays(chances / chances.sum())[truth])

    def best_pay(self, beliefs: Floats) -> Floats:
        return np.asarray((self._pays(beliefs) * beliefs).sum(axis=1))

    def bonus_table(self, currency: str) -> Rows:
        (first, second), rows = self.pair, [self._header(self.pair)]
        for percent in (100, 90, 70, 50, 30, 10, 0):
            pays = self._pays(self._belief(percent))[list(map(self.design.labels.index, self.pair))].tolist()
            name = self.language.series([self._share(percent, first), self._share(100 - percent, second)])
            rows.append((name, *(self.language.money(pay, currency) for pay in pays)))
        return rows

    def lessons(self) -> list[int]:
        return [70]

    def example(self, currency: str) -> str:
        honest, sure, even = (
            self.language.money(float(self._belief(70) @ self._pays(self._belief(p))), currency) for p in (70, 100, 50)
        )
        advice = self.language.say(
            "Then set it to 70%: on average that earns {honest}, while 100% earns {sure} and 50% earns {even}.",
            honest=honest,
            sure=sure,
            even=even,
        )
        return f"{self.supposing(70)} {advice}"

    def feedback(self, answer: Answer, percent: int, currency: str | None) -> list[str]:
        say, best = self.language.say, self._percents(percent)
        given = say("You answered “{answer}”.", answer=self.in_words(answer))
        if np.abs(np.subtract(np.array(answer, float), best)).max() <= NEAR_ENOUGH:
            return [say("That is right."), given, say("Set what you really think. It need not be exact.")]
        advice = say("With that belief, the best answer is “{answer}”.", answer=self.in_words(best))
        return [say("Not quite."), given, advice, say("Set what you really think. It need not be exact.")]

    def check(self, currency: str) -> Check:
        asked = self.language.say("Which setting for {label} earns the most on average?", label=self.pair[0])
        return Check(
            f"{self.supposing(80)} {asked}",
            tuple(map(self.language.percent, (20, 50, 80, 100))),
            2,
            self.language.say("The chance that you really believe always earns the most on average."),
        )

    def _share(self, percent: float, label: str) -> str:
        return self.language.say("{chance} {label}", chance=self.language.percent(percent), label=label)

    def _pays(self, beliefs: Floats) -> Floats:
        return self.design.max_bonus * slider_shares(self.design.rule, beliefs)
