"""What a worker is told about the prior and the bonus. Every number comes from the rule that pays."""

from dataclasses import dataclass
from fractions import Fraction

from crowdui.base.labels import fold
from crowdui.base.language import ENGLISH, Language
from crowdui.design.base_design import BaseDesign
from crowdui.design.choice_rules import choice_rule
from crowdui.design.kinds import kind_of
from crowdui.design.kinds.base import Check
from crowdui.design.names import YES
from crowdui.design.told_prior import commonest
from crowdui.design.translation import asked_label, stated_rules, translated
from crowdui.design.wording import FINEST, exact_chance, is_percent, rough_chance


@dataclass(frozen=True)
class Explanation:
    """Plain text, to be escaped by whatever shows it."""

    prior: str
    instruction: str
    bonus: tuple[str, ...]
    example: str
    pay: tuple[str, ...]  # a short line for each choice, or "" for each of many that all pay alike
    header: tuple[str, ...]  # of the bonus table
    rows: tuple[tuple[str, ...], ...]
    check: Check


def explain(design: BaseDesign, currency: str | None = None, language: Language = ENGLISH) -> Explanation:
    currency = currency or design.currency or "USD"
    shown = translated(design, language)
    kind = kind_of(shown, language, asked_label(design))
    header, *rows = kind.bonus_table(currency)
    return Explanation(
        prior=_prior(design, language),
        instruction=_instruction(design.family, language),
        bonus=_bonus_lines(design, currency, language),
        example=kind.example(currency),
        pay=kind.pay_lines(currency),
        header=header,
        rows=tuple(rows),
        check=kind.check(currency),
    )


def rules(design: BaseDesign, language: Language = ENGLISH) -> tuple[str, ...]:
    """For each choice, when to give it. It is empty where the choice's own text or the instruction says so."""
    if (stated := stated_rules(design, language)) is not None:
        return stated
    shown = translated(design, language)
    return tuple(choice_rule(shown, row, language) for row in range(len(design.choices)))


def tick_rule(design: BaseDesign, language: Language = ENGLISH) -> str:
    """When to tick, for a question with one choice for yes and one for no: "tick if more than 10% likely"."""
    yes = [fold(label) for label in design.labels].index(YES)
    row = [choice.label for choice in design.choices].index(design.labels[yes])
    ticked, blank = design.table[row], design.table[1 - row]
    gain, loss = ticked[yes] - blank[yes], blank[1 - yes] - ticked[1 - yes]
    if min(gain, loss) <= 0:  # a table of the user's own, in which one answer always pays best
        return ""
    cut, at_least = Fraction(loss, gain + loss), design.choices[row].rank > design.choices[1 - row].rank
    chance = exact_chance(cut, language)
    if at_least:
        return language.say("tick if the chance is at least {chance}", chance=chance)
    if is_percent(cut, FINEST):
        return language.say("tick if more than {chance} likely", chance=chance)
    return language.say("tick if the chance is more than {chance}", chance=chance)


def _prior(design: BaseDesign, language: Language) -> str:
    say = language.say
    named = commonest(design) if design.family == "plain" else range(len(design.labels))
    shares = [(language.own(design.labels[at]), rough_chance(design.prior[at], language)) for at in named]
    if design.tag:
        return say("“{tag}” applies to about {share} of the items.", tag=language.own(design.tag), share=shares[0][1])
    if design.pair and len(design.labels) == 2:
        return say("Each side is the better one about equally often.")
    if max(design.prior) - min(design.prior) < 1e-9:
        return say("All labels are about equally common.")
    parts = language.all_of([say("{share} are {label}", share=share, label=label) for label, share in shares])
    told = say("Of all the items, about {shares}.", shares=parts)
    return told if len(shares) == len(design.labels) else " ".join([told, say("No other label is more common.")])


def _instruction(family: str, language: Language) -> str:
    """How to choose. It names no pay, since a study may have no gold."""
    say = language.say
    if family in ("pay-if-right", "cant-tell", "sure-or-not"):
        return say(
            "Judge the chance of each label. Each answer says when it fits. If several fit, choose the one whose "
            "chance is the most times its lowest number: 40% against 20% beats 60% against 50%."
        )
    return {
        "plain": say("Choose the label that you think is most likely."),
        "rating": say("Choose the level that you think is most likely to be right."),
        "threshold": say("Start from those odds, look at the item, and choose the range that holds your own estimate."),
        "shadow": say("Judge the chance of each label. Choose the one whose chance is furthest above its own mark."),
        "skip": say("Choose the likeliest label if you are sure enough of it. Otherwise skip."),
        "confidence": say("Choose the likeliest label, and say how sure you are. If you are not sure enough, skip."),
        "full": say("Start from those odds, look at the item, and set the chances to what you really think."),
    }.get(family, say("Judge the chance of each label. Each answer says when it fits: choose the one that fits best."))


def _bonus_lines(design: BaseDesign, currency: str, language: Language) -> tuple[str, ...]:
    say, top = language.say, language.money(design.max_bonus, currency)
    known = say("We know the true label of some items, and you cannot tell which.")
    rounded = say("Your total is rounded to the nearest {amount}.", amount=language.money(1, currency))
    honest = say("On average, honest answers earn the most.")
    if design.rule == "table":
        return known, say("Each one that we check earns the bonus in the table."), honest
    if design.rule == "multiplicative":
        start = say("Your bonus starts at {amount} for each one that we check.", amount=top)
        keeps = say(
            "Each checked answer then keeps only the share of the whole bonus that the table shows: 0% loses it all."
        )
        return known, start, keeps, rounded, honest
    earns = say(
        "Each one that we check earns up to {amount}: the more chance you gave the true label, the more it earns.",
        amount=top,
    )
    return known, earns, rounded, honest
