"""What every kind of question must provide."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from crowdui.base.arrays import Floats
from crowdui.base.errors import CrowdUIError
from crowdui.base.language import Language
from crowdui.base.summary import Rows
from crowdui.base.text import listing
from crowdui.design.base_design import Answer, BaseDesign
from crowdui.design.names import MANY_LABELS

BROKEN = "!broken"  # what a page sends in place of an answer, for "did not load"


@dataclass(frozen=True)
class Check:
    """A question that tests whether a worker understood the bonus."""

    question: str
    options: tuple[str, ...]
    answer: int  # the position of the right option
    why: str


class Kind(ABC):
    """One design, seen as its kind."""

    rules: tuple[str, ...]  # the pay rules that it allows
    stated = False  # an answer states a chance for each label, and is no choice
    ordered = False  # the labels are a scale
    searched = False  # its choices can be searched for
    layout = ""  # of its controls on the page, unless that depends on the choices
    note = ""  # what its predictions leave out

    def __init__(self, design: BaseDesign, language: Language, asked: int) -> None:
        self.design, self.language, self._asked = design, language, asked

    @property
    @abstractmethod
    def votes(self) -> dict[str, str | None]:
        """Each value that an answer's `label` can have, with the label that it counts for in a vote."""

    @abstractmethod
    def parse(self, text: str) -> Answer:
        """The answer that a page posted as `text`, not yet checked."""

    def posted(self, answer: Answer) -> str:
        """The reverse: what a page posts for an answer."""
        return answer if isinstance(answer, str) else "/".join(map(str, answer))

    @abstractmethod
    def stored(self, answer: Answer) -> tuple[str, list[int] | None]:
        """An answer's `label` and any percents, or a refusal if the page does not offer it."""

    @abstractmethod
    def in_words(self, answer: Answer) -> str: ...

    @abstractmethod
    def honest(self, percents: tuple[int, ...]) -> list[Answer]:
        """The answers that pay best for this belief."""

    @abstractmethod
    def changed(self, beliefs: Floats, others: Floats) -> Floats:
        """For each row, the chance that the honest answer differs between the two beliefs."""

    @abstractmethod
    def evidence(self, answers: Sequence[Answer]) -> Floats:
        """[answer, label]: what each adds to the log posterior."""

    @abstractmethod
    def pay(self, answer: Answer, truth: int) -> float | Fraction:
        """What an answer earns if the label in this position is the true one."""

    @abstractmethod
    def best_pay(self, beliefs: Floats) -> Floats:
        """The cents that the honest answer is expected to earn, for each belief."""

    @abstractmethod
    def bonus_table(self, currency: str) -> Rows:
        """The table that a worker is shown."""

    @abstractmethod
    def example(self, currency: str) -> str: ...

    @abstractmethod
    def lessons(self) -> list[int]:
        """The beliefs to teach with, the easiest first. Each is the percent for the first label of `pair`."""

    @abstractmethod
    def feedback(self, answer: Answer, percent: int, currency: str | None) -> list[str]:
        """A verdict on an answer given with such a belief, and the reasons. With no currency, no pay is named."""

    def rule(self, answer: Answer) -> str:
        """A sentence on when this is the answer to give, or nothing."""
        return ""

    @abstractmethod
    def check(self, currency: str) -> Check: ...

    def pay_lines(self, currency: str) -> tuple[str, ...]:
        """A short line for each choice, such as "8¢ if granite, otherwise 0¢"."""
        return ()

    @property
    def pair(self) -> tuple[str, str]:
        """The two labels that examples use: the one that is asked about, and the commonest of the rest."""
        if self.design.pair:
            return self.design.pair[0], self.design.pair[1]
        others = np.where(np.arange(len(self.design.labels)) == self._asked, -1, self.design.prior)
        return self.design.labels[self._asked], self.design.labels[int(others.argmax())]

    def supposing(self, percent: int) -> str:
        (label, other), percents = self.pair, self.language.percent
        say = self.language.say
        parts = {"chance": percents(percent), "label": label, "rest": percents(100 - percent), "other": other}
        if self.design.pair or self.design.tag:
            return say(
                "Say you think the right answer is {chance} likely to be “{label}” and {rest} “{other}”.", **parts
            )
        return say("Say you think an item is {chance} likely to be {label} and {rest} {other}.", **parts)

    def _percents(self, percent: int) -> tuple[int, ...]:
        shares = dict(zip(self.pair, (percent, 100 - percent), strict=True))
        return tuple(shares.get(label, 0) for label in self.design.labels)

    def _belief(self, percent: int) -> Floats:
        return np.asarray(np.divide(self._percents(percent), 100))

    def _header(self, labels: Sequence[str]) -> tuple[str, ...]:
        say = self.language.say
        return say("Your answer"), *(say("If it is {label}", label=label) for label in labels)


def position(names: Sequence[str], name: object, what: str) -> int:
    if str(name) not in names:  # labels may be given as numbers, here as in the prior
        raise CrowdUIError(f"{name!r} is no {what} of this design. It has: {listing(names, most=MANY_LABELS)}.")
    return names.index(str(name))
