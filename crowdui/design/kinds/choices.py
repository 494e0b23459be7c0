"""Multiple choice, and ratings. An answer is a choice's id, and a table pays it."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from crowdui.base.arrays import Floats
from crowdui.base.errors import CrowdUIError
from crowdui.base.money import format_money
from crowdui.base.summary import Rows
from crowdui.base.text import listing
from crowdui.design.base_design import Answer
from crowdui.design.kinds.base import Check, Kind, position, table_header
from crowdui.design.names import TABLE_RULES
from crowdui.design.partition import top_pay
from crowdui.design.wording import is_percent, rough_chance


class Choices(Kind):
    rules = TABLE_RULES
    searched = True

    @property
    def votes(self) -> dict[str, str | None]:
        return {choice.id: choice.label for choice in self.design.choices}

    def parse(self, text: str) -> Answer:
        return text

    def stored(self, answer: Answer) -> tuple[str, None]:
        if not isinstance(answer, str) or answer not in self.votes:
            raise CrowdUIError(f"{listing([answer])} is no choice of this design. Use one of {listing(self.votes)}.")
        return answer, None

    def in_words(self, answer: Answer) -> str:
        return self.design.choices[self._row(answer)].text

    def honest(self, percents: tuple[int, ...]) -> list[Answer]:
        return [self.design.choices[at].id for at in np.flatnonzero(self.design.respond(np.array(percents) / 100)[0])]

    def changed(self, beliefs: Floats, others: Floats) -> Floats:
        return np.asarray(np.abs(self.design.respond(others) - self.design.respond(beliefs)).sum(axis=1) / 2)

    def evidence(self, answers: Sequence[Answer]) -> Floats:
        return self.design.evidence()[list(map(self._row, answers))]

    def pay(self, answer: Answer, truth: int) -> float | Fraction:
        return self._pays[self._row(answer)][truth]

    def best_pay(self, beliefs: Floats) -> Floats:
        unit = 1 if self.design.rule == "table" else self.design.max_bonus / top_pay(self.design.table)
        return np.asarray(unit * (beliefs @ np.transpose(self.design.table)).max(axis=1))

    def bonus_table(self, currency: str) -> Rows:
        rows = zip(self.design.choices, self._pays, strict=True)
        body = [(choice.text, *(self._amount(value, currency) for value in row)) for choice, row in rows]
        return [table_header(self.design.labels), *body]

    def pay_lines(self, currency: str) -> tuple[str, ...]:
        return tuple(self._pay_line(row[1:]) for row in self.bonus_table(currency)[1:])

    def example(self, currency: str) -> str:
        """A clear case, and where there is one, a case in which naming the likeliest label is not the best answer."""
        pay = np.array(self._pays, float)

        def ranked(percent: int) -> tuple[Floats, list[int]]:
            expected = pay @ self._belief(percent)
            return expected, np.argsort(-expected, kind="stable")[:2].tolist()

        def merit(percent: int) -> tuple[bool, bool]:
            expected, (best, second) = ranked(percent)
            clear = expected[best] - expected[second] >= 0.01 * pay.max()
            return clear, self.design.choices[best].label != self._pair[percent < 50]

        percent = max((70, 60, 30, 40, 80, 20, 90, 10), key=merit)
        expected, order = ranked(percent)
        best, second = (self.design.choices[row].text for row in order)
        if self.design.rule == "multiplicative":
            verb, amounts = "keeps", [rough_chance(expected[row]) for row in order]
        else:
            verb, amounts = "earns", [format_money(expected[row], currency) for row in order]
        return (
            f"{self._supposing(percent)} Then choose “{best}”: on average it {verb} {amounts[0]}, "
            f"while “{second}” {verb} {amounts[1]}."
        )

    def check(self, currency: str) -> Check:
        choice, label = self.design.choices[1], self.design.labels[1]
        right = self.pay(choice.id, 1)
        spare = [Fraction(1, 2), Fraction(1, 4)] if self.design.factors else [right + 1, right + 5]
        entries = [value for row in self._pays for value in row]
        values = sorted(list(dict.fromkeys([right, *entries, *spare]))[:4])
        asked = "What share of your bonus do you keep?" if self.design.factors else "What bonus does that answer earn?"
        return Check(
            f"You answer “{choice.text}” on an item that we check, and it really is {label}. {asked}",
            tuple(self._amount(value, currency) for value in values),
            values.index(right),
            f"In the table, find the row “{choice.text}” and the column “If it is {label}”.",
        )

    def _pay_line(self, amounts: tuple[str, ...]) -> str:
        verb = "keeps " if self.design.rule == "multiplicative" else ""
        if len(set(amounts)) == 1:
            return f"{verb}{amounts[0]} whatever it is"
        usual = max(amounts, key=amounts.count)
        named = [(amount, label) for amount, label in zip(amounts, self.design.labels, strict=True) if amount != usual]
        if amounts.count(usual) == 1:
            return verb + ", ".join(
                f"{amount} if {label}" for amount, label in zip(amounts, self.design.labels, strict=True)
            )
        return verb + ", ".join(f"{amount} if {label}" for amount, label in named) + f", otherwise {usual}"

    def _amount(self, value: float | Fraction, currency: str) -> str:
        if self.design.rule != "multiplicative":
            return format_money(float(value), currency)
        return f"{float(value):.0%}" if is_percent(Fraction(value)) else str(value)

    @property
    def _pays(self) -> Sequence[Sequence[float | Fraction]]:
        return self.design.factors or self.design.table

    def _row(self, answer: Answer) -> int:
        return position(list(self.votes), answer, "choice")


class Rating(Choices):
    """The plain question about labels that run from lowest to highest."""

    ordered, searched, layout = True, False, "scale"
    note = "These predictions take no account of the order of the labels."
