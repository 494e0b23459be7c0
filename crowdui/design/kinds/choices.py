"""Multiple choice, and ratings. An answer is a choice's id, and a table pays it."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from crowdui.base.arrays import Floats
from crowdui.base.errors import CrowdUIError
from crowdui.base.summary import Rows
from crowdui.base.text import listing
from crowdui.design.base_design import Answer
from crowdui.design.choice_rules import choice_rule
from crowdui.design.kinds.base import Check, Kind, position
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
        if self._only_bonus:
            return np.asarray(self._only_bonus * beliefs.max(axis=1))
        unit = 1 if self.design.rule == "table" else self.design.max_bonus / top_pay(self.design.table)
        return np.asarray(unit * (beliefs @ np.transpose(self.design.table)).max(axis=1))

    def bonus_table(self, currency: str) -> Rows:
        if cents := self._only_bonus:
            say, right, wrong = self.language.say, self._amount(cents, currency), self._amount(0, currency)
            return [(say("Your answer"), say("Bonus")), (say("The true label"), right), (say("Any other label"), wrong)]
        rows = zip(self.design.choices, self._pays, strict=True)
        body = [(choice.text, *(self._amount(value, currency) for value in row)) for choice, row in rows]
        return [self._header(self.design.labels), *body]

    def pay_lines(self, currency: str) -> tuple[str, ...]:
        if self._only_bonus:
            return ("",) * len(self.design.choices)
        return tuple(self._pay_line(row[1:]) for row in self.bonus_table(currency)[1:])

    def lessons(self) -> list[int]:
        """A clear case, and where there is one, a case with another answer. Best of all, it is not the likeliest."""
        surest = self._ranked(100)[0]
        easy = next(p for p in (90, 95, 99, 100) if p == 100 or (self._ranked(p)[0] == surest and self._is_clear(p)))
        others = [p for p in (70, 60, 30, 40, 80, 20, 10) if self._is_clear(p) and self._ranked(p)[0] != surest]

        def surprises(percent: int) -> bool:
            return self.design.choices[self._ranked(percent)[0]].label != self.pair[percent < 50]

        if self.design.family in ("plain", "rating") or not others:
            return [easy]
        return [easy, max(others, key=surprises)]

    def example(self, currency: str) -> str:
        cases = []
        for percent in self.lessons():
            best, second = self._ranked(percent)[:2]
            choose = self.language.say("Then choose “{answer}”.", answer=self.design.choices[best].text)
            cases += [self.supposing(percent), choose]
        return " ".join([*cases, self._comparison(best, second, percent, currency)])

    def feedback(self, answer: Answer, percent: int, currency: str | None) -> list[str]:
        say, best = self.language.say, self.honest(self._percents(percent))
        if answer in best:
            right = say("With that belief, “{answer}” is the answer to give.", answer=self.in_words(answer))
            return [say("That is right."), right]
        given, better = self._row(answer), self._row(best[0])
        lines = [
            say("Not quite."),
            self.rule(answer) or say("You answered “{answer}”.", answer=self.in_words(answer)),
            self._chance_here(given, percent),
            say("With that belief, the best answer is “{answer}”.", answer=self.in_words(best[0])),
            self.rule(best[0]),
        ]
        return list(filter(None, [*lines, currency and self._comparison(better, given, percent, currency)]))

    def rule(self, answer: Answer) -> str:
        row, text = self._row(answer), self.in_words(answer)
        if self.design.family in ("plain", "rating"):
            return self.language.say("“{answer}” is for when you think that it is the likeliest.", answer=text)
        if self.design.thresholds and "%" in text:  # it is its own rule
            return ""
        when = choice_rule(self.design, row, self.language, self._about(row))
        return self.language.say("“{answer}”: {when}.", answer=text, when=when)

    def check(self, currency: str) -> Check:
        say, choice, label = self.language.say, self.design.choices[1], self.design.labels[1]
        right = self.pay(choice.id, 1)
        spare = [Fraction(1, 2), Fraction(1, 4)] if self.design.factors else [right + 1, right + 5]
        entries = [0] if self._only_bonus else [value for row in self._pays for value in row]
        values = sorted(list(dict.fromkeys([right, *entries, *spare]))[:4])
        case = say(
            "You answer “{answer}” on an item that we check, and it really is {label}.", answer=choice.text, label=label
        )
        keeps, earns = say("What share of your bonus do you keep?"), say("What bonus does that answer earn?")
        row, column = choice.text, self._header([label])[1]
        if self._only_bonus:
            (_, column), (row, _), _ = self.bonus_table(currency)
        return Check(
            f"{case} {keeps if self.design.factors else earns}",
            tuple(self._amount(value, currency) for value in values),
            values.index(right),
            say("In the table, find the row “{row}” and the column “{column}”.", row=row, column=column),
        )

    def _about(self, row: int) -> str | None:
        """The label whose chance decides whether a choice fits."""
        return self.pair[0] if self.design.family == "threshold" else self.design.choices[row].label

    def _chance_here(self, row: int, percent: int) -> str:
        label = self._about(row) or self.pair[percent < 50]
        chance = self.language.percent(self._percents(percent)[self.design.labels.index(label)])
        return self.language.say("Here, the chance of {label} is {chance}.", label=label, chance=chance)

    def _expected(self, percent: int) -> Floats:
        belief = self._belief(percent)
        return np.asarray(self._only_bonus * belief if self._only_bonus else np.array(self._pays, float) @ belief)

    def _ranked(self, percent: int) -> list[int]:
        return list(map(int, np.argsort(-self._expected(percent), kind="stable")))

    def _is_clear(self, percent: int) -> bool:
        second, best = np.sort(self._expected(percent))[-2:]
        return bool(best - second >= 0.01 * float(self._only_bonus or max(map(max, self._pays))))

    def _comparison(self, best: int, other: int, percent: int, currency: str) -> str:
        language, (more, less) = self.language, self._expected(percent)[[best, other]].tolist()
        names = {"answer": self.design.choices[best].text, "other": self.design.choices[other].text}
        if self.design.rule == "multiplicative":
            return language.say(
                "On average “{answer}” keeps {more}, while “{other}” keeps {less}.",
                more=rough_chance(more, language),
                less=rough_chance(less, language),
                **names,
            )
        return language.say(
            "On average “{answer}” earns {more}, while “{other}” earns {less}.",
            more=language.money(more, currency),
            less=language.money(less, currency),
            **names,
        )

    def _pay_line(self, amounts: tuple[str, ...]) -> str:
        say, usual = self.language.say, max(amounts, key=amounts.count)
        named = [
            say("{amount} if {label}", amount=amount, label=label)
            for amount, label in zip(amounts, self.design.labels, strict=True)
            if amount != usual or amounts.count(usual) == 1
        ]
        if not named:
            line = say("{amount} whatever it is", amount=usual)
        else:
            rest = [say("otherwise {amount}", amount=usual)] if len(named) < len(amounts) else []
            line = self.language.series([*named, *rest])
        return say("keeps {shares}", shares=line) if self.design.rule == "multiplicative" else line

    def _amount(self, value: float | Fraction, currency: str) -> str:
        if self.design.rule != "multiplicative":
            return self.language.money(float(value), currency)
        return self.language.percent(round(value * 100)) if is_percent(Fraction(value)) else str(value)

    @property
    def _only_bonus(self) -> int:
        """The one number that stands for the whole table of a plain question with many labels, and else 0."""
        return (self.design.flat_bonus or 0) if self.design.many_labels else 0

    @property
    def _pays(self) -> Sequence[Sequence[float | Fraction]]:
        return self.design.factors or self.design.table

    def _row(self, answer: Answer) -> int:
        return position(list(self.votes), answer, "choice")


class Rating(Choices):
    """The plain question about labels that run from lowest to highest."""

    ordered, searched, layout = True, False, "scale"
    note = "These predictions take no account of the order of the labels."
