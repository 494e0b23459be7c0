"""A yes-or-no question as one tick in a list: when to tick it, and what that earns. It all comes from its table."""

from dataclasses import dataclass
from functools import cached_property

from crowdui.base.language import Language
from crowdui.design.base_design import Answer
from crowdui.design.design import Design
from crowdui.design.explain import tick_rule
from crowdui.design.kinds import kind_of
from crowdui.design.kinds.base import Check
from crowdui.design.wording import rough_chance


@dataclass(frozen=True, eq=False)
class Tag:
    """`labels` are its design's yes and no. With no `currency`, no pay is named."""

    title: str
    meaning: str
    design: Design
    labels: tuple[str, str]
    language: Language
    currency: str | None

    @cached_property
    def choices(self) -> tuple[str, str]:
        """The answers for ticked and for blank."""
        ids = {choice.label: choice.id for choice in self.design.choices}
        return ids[self.labels[0]], ids[self.labels[1]]

    def is_ticked(self, answer: Answer) -> bool:
        return answer == self.choices[0]

    def cents(self, *, ticked: bool, applies: bool) -> int:
        return int(self.design.pay_for(self.choices[not ticked], self.labels[not applies]))

    @property
    def prior(self) -> float:
        return self.design.prior[self.design.labels.index(self.labels[0])]

    @property
    def rule(self) -> str:
        return tick_rule(self.design, self.language)

    def is_due(self, percent: int) -> bool:
        """Whether a tick is the best answer for someone who gives the tag this chance."""
        belief = tuple(percent if label == self.labels[0] else 100 - percent for label in self.design.labels)
        return kind_of(self.design).honest(belief) == [self.choices[0]]

    @property
    def advice(self) -> list[str]:
        """Its row in the instructions."""
        return [self.title, rough_chance(self.prior, self.language), self.rule]

    @property
    def pay(self) -> list[str]:
        """Its row in the bonus table: a right tick, a wrong tick, a right blank and a wrong blank."""
        cases = [(True, True), (True, False), (False, False), (False, True)]
        return [self.title, *(self._money(self.cents(ticked=ticked, applies=applies)) for ticked, applies in cases)]

    @property
    def check(self) -> Check:
        say, right = self.language.say, self.cents(ticked=True, applies=True)
        values = sorted(list(dict.fromkeys([right, *sum(self.design.table, ()), right + 1, right + 5]))[:4])
        case = say("You tick “{tag}” on an item where we check that tag, and it does apply.", tag=self.title)
        return Check(
            " ".join([case, say("What bonus does that answer earn?")]),
            tuple(map(self._money, values)),
            values.index(right),
            say(
                "In the table, find the row “{row}” and the column “{column}”.",
                row=self.title,
                column=say("Ticked, right"),
            ),
        )

    def _money(self, cents: int) -> str:
        return self.language.money(cents, self.currency) if self.currency else ""
