"""What a worker is told about the prior and the bonus. Every number comes from the rule that pays."""

from dataclasses import dataclass

from crowdui.base.money import format_money
from crowdui.base.text import in_words
from crowdui.design.base_design import BaseDesign
from crowdui.design.kinds import kind_of
from crowdui.design.kinds.base import Check
from crowdui.design.wording import rough_chance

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


def explain(design: BaseDesign, currency: str = "USD") -> Explanation:
    shares = [f"{rough_chance(share)} are {label}" for label, share in zip(design.labels, design.prior, strict=True)]
    even, kind = max(design.prior) - min(design.prior) < 1e-9, kind_of(design)
    header, *rows = kind.bonus_table(currency)
    return Explanation(
        prior="All labels are about equally common." if even else f"Of all the items, about {in_words(shares)}.",
        instruction=_INSTRUCTIONS.get(design.family, "Choose the answer that you expect to pay best."),
        bonus=_bonus_lines(design, currency),
        example=kind.example(currency),
        pay=kind.pay_lines(currency),
        header=header,
        rows=tuple(rows),
        check=kind.check(currency),
    )


def _bonus_lines(design: BaseDesign, currency: str) -> tuple[str, ...]:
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
