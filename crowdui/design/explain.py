"""What a worker is told about the prior and the bonus. Every number comes from the rule that pays her."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from crowdui.base.money import format_money
from crowdui.design.design import Design
from crowdui.design.numbers import Floats
from crowdui.design.wording import is_percent, listing, rough_chance

_INSTRUCTIONS = {
    "plain": "Choose the label that you think is most likely.",
    "rating": "Choose the level that you think is most likely to be right.",
    "threshold": "Start from those odds, look at the item, and choose the range that holds your own estimate.",
    "shadow": "Judge the chance of each label. Choose the one whose chance is furthest above its own mark.",
    "skip": "Choose the likeliest label if you are sure enough of it. Otherwise skip.",
    "confidence": "Choose the likeliest label, and say how sure you are. If you are not sure enough, skip.",
    "pay-if-right": "Some labels pay more than others, so one that is less likely can still be your best bet.",
    "cant-tell": "Some labels pay more than others. Choose your best bet, or say so if you can't tell.",
    "sure-or-not": "“Sure” pays more if you are right. “Not sure” pays less, but still pays if you are wrong.",
    "full": "Start from those odds, look at the item, and set the chances to what you really think.",
}


@dataclass(frozen=True)
class Check:
    """A question that tests whether she understood the bonus."""

    question: str
    options: tuple[str, ...]
    answer: int  # the position of the right option
    why: str


@dataclass(frozen=True)
class Explanation:
    """Plain text, to be escaped by whatever shows it."""

    prior: str
    instruction: str
    bonus: tuple[str, ...]
    example: str
    pay: tuple[str, ...]  # a short line for each choice
    header: tuple[str, ...]  # of the bonus table
    rows: tuple[tuple[str, ...], ...]
    check: Check


def explain(design: Design, currency: str = "USD") -> Explanation:
    slider = design.kind == "slider"
    shares = [f"{rough_chance(share)} are {label}" for label, share in zip(design.labels, design.prior, strict=True)]
    even = max(design.prior) - min(design.prior) < 1e-9
    rows = _slider_rows(design, currency) if slider else _choice_rows(design, currency)
    return Explanation(
        prior="All labels are about equally common." if even else f"Of all the items, about {listing(shares)}.",
        instruction=_INSTRUCTIONS.get(design.family, "Choose the answer that you expect to pay best."),
        bonus=_bonus_lines(design, currency),
        example=_slider_example(design, currency) if slider else _choice_example(design, currency),
        pay=() if slider else tuple(_pay_line(design, row[1:]) for row in rows),
        header=("Your answer", *(f"If it is {label}" for label in (_pair(design) if slider else design.labels))),
        rows=rows,
        check=_slider_check(design) if slider else _choice_check(design, currency),
    )


def _pays(design: Design) -> Sequence[Sequence[float | Fraction]]:
    return design.factors or design.table


def _amount(design: Design, value: float | Fraction, currency: str) -> str:
    if design.rule != "multiplicative":
        return format_money(float(value), currency)
    return f"{float(value):.0%}" if is_percent(Fraction(value)) else str(value)


def _bonus_lines(design: Design, currency: str) -> tuple[str, ...]:
    top = format_money(design.max_bonus, currency)
    known = "We know the true label of some items, and you cannot tell which. "
    rounded = "Your total is rounded to the nearest " + format_money(1, currency) + "."
    honest = "On average, honest answers earn the most."
    if design.rule == "table":
        return known + "Each one that we check earns the bonus in the table.", honest
    if design.rule == "multiplicative":
        start = f"Your bonus starts at {top} for each one that we check."
        keeps = (
            "Each checked answer then keeps only the share of the whole bonus that the table shows: 0% loses it all."
        )
        return known + start, keeps, rounded, honest
    earns = f"Each one that we check earns up to {top}: the more chance you gave the true label, the more it earns."
    return known + earns, rounded, honest


def _choice_rows(design: Design, currency: str) -> tuple[tuple[str, ...], ...]:
    return tuple(
        (choice.text, *(_amount(design, value, currency) for value in row))
        for choice, row in zip(design.choices, _pays(design), strict=True)
    )


def _pay_line(design: Design, amounts: tuple[str, ...]) -> str:
    """Such as "8¢ if granite, otherwise 0¢"."""
    verb = "keeps " if design.rule == "multiplicative" else ""
    if len(set(amounts)) == 1:
        return f"{verb}{amounts[0]} whatever it is"
    usual = max(amounts, key=amounts.count)
    named = [(amount, label) for amount, label in zip(amounts, design.labels, strict=True) if amount != usual]
    if amounts.count(usual) == 1:
        return verb + ", ".join(f"{amount} if {label}" for amount, label in zip(amounts, design.labels, strict=True))
    return verb + ", ".join(f"{amount} if {label}" for amount, label in named) + f", otherwise {usual}"


def _pair(design: Design) -> tuple[str, str]:
    """The two labels that examples use: the first, and the commonest of the rest."""
    return design.labels[0], design.labels[1 + int(np.argmax(design.prior[1:]))]


def _belief(design: Design, percent: int) -> Floats:
    shares = dict(zip(_pair(design), (percent / 100, 1 - percent / 100), strict=True))
    return np.array([shares.get(label, 0.0) for label in design.labels])


def _supposing(design: Design, percent: int) -> str:
    first, second = _pair(design)
    return f"Say you think an item is {percent}% likely to be {first} and {100 - percent}% {second}."


def _choice_example(design: Design, currency: str) -> str:
    """A clear case, and where there is one, a case in which naming the likeliest label is not the best answer."""
    pay = np.array(_pays(design), float)

    def ranked(percent: int) -> tuple[Floats, list[int]]:
        expected = pay @ _belief(design, percent)
        return expected, np.argsort(-expected, kind="stable")[:2].tolist()

    def merit(percent: int) -> tuple[bool, bool]:
        expected, (best, second) = ranked(percent)
        clear = expected[best] - expected[second] >= 0.01 * pay.max()
        return clear, design.choices[best].label != _pair(design)[percent < 50]

    percent = max((70, 60, 30, 40, 80, 20, 90, 10), key=merit)
    expected, order = ranked(percent)
    best, second = (design.choices[row].text for row in order)
    if design.rule == "multiplicative":
        verb, amounts = "keeps", [rough_chance(expected[row]) for row in order]
    else:
        verb, amounts = "earns", [format_money(expected[row], currency) for row in order]
    return (
        f"{_supposing(design, percent)} Then choose “{best}”: on average it {verb} {amounts[0]}, "
        f"while “{second}” {verb} {amounts[1]}."
    )


def _choice_check(design: Design, currency: str) -> Check:
    choice, label = design.choices[1], design.labels[1]
    right = design.pay_for(choice.id, label)
    spare = [Fraction(1, 2), Fraction(1, 4)] if design.factors else [right + 1, right + 5]
    entries = [value for row in _pays(design) for value in row]
    values = sorted(list(dict.fromkeys([right, *entries, *spare]))[:4])
    asked = "What share of your bonus do you keep?" if design.factors else "What bonus does that answer earn?"
    return Check(
        f"You answer “{choice.text}” on an item that we check, and it really is {label}. {asked}",
        tuple(_amount(design, value, currency) for value in values),
        values.index(right),
        f"In the table, find the row “{choice.text}” and the column “If it is {label}”.",
    )


def _slider_rows(design: Design, currency: str) -> tuple[tuple[str, ...], ...]:
    first, second = _pair(design)
    rows = []
    for percent in (100, 90, 70, 50, 30, 10, 0):
        pays = (design.pay_for(list(_belief(design, percent)), label) for label in (first, second))
        rows.append(
            (f"{percent}% {first}, {100 - percent}% {second}", *(_amount(design, pay, currency) for pay in pays))
        )
    return tuple(rows)


def _slider_example(design: Design, currency: str) -> str:
    def expected(percent: int) -> str:
        pays = [float(design.pay_for(list(_belief(design, percent)), label)) for label in design.labels]
        return format_money(float(_belief(design, 70) @ pays), currency)

    return (
        f"{_supposing(design, 70)} Then set it to 70%: on average that earns {expected(70)}, "
        f"while 100% earns {expected(100)} and 50% earns {expected(50)}."
    )


def _slider_check(design: Design) -> Check:
    return Check(
        f"{_supposing(design, 80)} Which setting for {design.labels[0]} earns the most on average?",
        ("20%", "50%", "80%", "100%"),
        2,
        "The chance that you really believe always earns the most on average.",
    )
