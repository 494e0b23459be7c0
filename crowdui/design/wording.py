"""Chances, questions and choices in a worker's words. A design stores them in English."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from crowdui.base.language import ENGLISH, Language
from crowdui.design.names import TAG_LABELS

FINEST = 0.01  # the smallest step, in percent, of a chance that is written as a percentage
RARE_UNDER = 0.2  # a label with a smaller share of the items is asked about by its own name


class Wording(NamedTuple):
    """A question, and the text of each of its choices."""

    question: str
    choices: tuple[str, ...] = ()


def is_percent(value: Fraction, step: float = 1) -> bool:
    """Whether it is a whole number of steps, each of `step` percent."""
    return (value * 100 / Fraction(str(step))).denominator == 1


def exact_chance(value: Fraction, language: Language = ENGLISH) -> str:
    """A threshold, never rounded: 80%, 87.5%, or 11 in 12 (about 92%)."""
    if is_percent(value, FINEST):
        return language.percent(float(value * 100))
    rough = rough_chance(float(value), language)
    return language.say(
        "{part} in {whole} (about {chance})", part=value.numerator, whole=value.denominator, chance=rough
    )


def rough_chance(value: float, language: Language = ENGLISH) -> str:
    """A share in whole percents, with more digits where those would hide it or what is left."""
    if 0.02 <= value <= 0.98:
        return language.percent(round(value * 100))
    small = float(f"{min(value, 1 - value) * 100:.2g}")
    return language.percent(small if value < 0.5 else 100 - small)


def id_part(value: Fraction) -> str:
    """A threshold inside a choice's id: 80, or 11in12."""
    return f"{float(value * 100):g}" if is_percent(value, FINEST) else f"{value.numerator}in{value.denominator}"


def rare_label(prior: Sequence[float]) -> int | None:
    """The position of a rare label that a question about the first label can be turned to."""
    return next((at for at in range(2 if len(prior) == 2 else 1) if round(prior[at], 9) < RARE_UNDER), None)


def question_text(family: str, language: Language = ENGLISH) -> str:
    """The question of a family whose question names no label."""
    if family in ("skip", "confidence", "sure-or-not"):
        return language.say("Which is it, and how sure are you?")
    return {
        "plain": language.say("Which is it?"),
        "rating": language.say("How would you rate it?"),
        "shadow": language.say("Which one's chance is furthest above its mark?"),
    }.get(family, language.say("Which is your best bet?"))


def pair_question(family: str, sides: Sequence[str], labels: int, language: Language = ENGLISH) -> str:
    """The question of any family, when it compares two sides."""
    if family in ("threshold", "skip", "confidence", "sure-or-not"):
        return language.say("Which is better, and how sure are you?")
    if family == "full" and labels == 2:
        return language.say("What is the chance that {label} is better?", label=sides[0])
    better = language.say("Which is better?")
    if family in ("plain", "rating"):
        return better
    usual = language.say("How likely is each?") if family == "full" else question_text(family, language)
    return f"{better} {usual}"


def two_sides(labels: Sequence[str], cuts: Sequence[Fraction], language: Language = ENGLISH) -> tuple[str, ...]:
    """The bands between rising `cuts` that mirror each other, each told from the side that it favours."""
    levels = [cut for cut in cuts if 2 * cut >= 1]
    first, second = (confidence_levels([label], levels, language).choices[:-1] for label in labels)
    neither = language.say("less than {low} sure of either", low=exact_chance(levels[0], language))
    return (*first, *[neither] * (2 * levels[0] > 1), *reversed(second))


def tag_wording(tag: str, cut: Fraction | None, language: Language = ENGLISH, *, at_least: bool = False) -> Wording:
    """Whether a tag applies: as a plain yes or no, or with a `cut` on its chance."""
    asked, labels = language.say("Does “{tag}” apply?", tag=tag), [language.own(label) for label in TAG_LABELS]
    if cut is None:
        return Wording(asked, tuple(labels))
    chance = exact_chance(cut, language)
    ranges = _range(chance, "", at_least, language), _range("", chance, at_least, language)
    texts = (
        language.say("{label}: the chance is {range}", label=label, range=band)
        for label, band in zip(labels, ranges, strict=True)
    )
    return Wording(asked, tuple(texts))


def slider_question(labels: Sequence[str], rare: int | None, language: Language = ENGLISH) -> str:
    if len(labels) > 2:
        return language.say("How likely is each?")
    return language.say("What is the chance that this is {label}?", label=labels[rare or 0])


def bands(
    labels: Sequence[str],
    cuts: Sequence[Fraction],
    language: Language = ENGLISH,
    *,
    at_least: bool = False,
    rare: int | None = None,
    shared_half: bool = False,
) -> Wording:
    """The bands between rising `cuts` on the first label, the highest first.

    When the `rare` label is the second, the same bands are told from its side: "no more than 95% ok" is "at least a 5%
    chance that it is toxic". With `shared_half`, both bands beside 50% hold it.
    """
    edges: list[Fraction | None] = [None, *reversed(cuts), None]
    limits = list(zip(edges[1:], edges, strict=False))
    if rare == 1:
        limits = [(None if high is None else 1 - high, None if low is None else 1 - low) for low, high in limits]
        labels, at_least = labels[::-1], not at_least
    texts = []
    for low, high in limits:
        low_text, high_text = ("" if cut is None else exact_chance(cut, language) for cut in (low, high))
        if shared_half and low == Fraction(1, 2):
            band = language.say("from {low} up to {high}", low=low_text, high=high_text)
        else:
            band = _range(low_text, high_text, at_least, language)
        if rare is not None:
            texts.append(language.say("{range} chance that it is {label}", range=_with_a(band), label=labels[0]))
        elif all(is_percent(cut, FINEST) for cut in cuts):
            texts.append(language.say("{range} {label}", range=band, label=labels[0]))
        else:
            texts.append(language.say("{label}: {range}", range=band, label=labels[0]))
    if len(labels) > 2 or rare is not None:
        return Wording(language.say("What is the chance that this is {label}?", label=labels[0]), tuple(texts))
    asked = language.say(
        "What is the chance that this is {label} rather than {other}?", label=labels[0], other=labels[1]
    )
    return Wording(asked, tuple(texts))


def _range(low: str, high: str, at_least: bool, language: Language) -> str:
    if low and high and at_least:
        return language.say("at least {low}, but under {high}", low=low, high=high)
    if low and high:
        return language.say("more than {low}, up to {high}", low=low, high=high)
    if at_least:
        return language.say("at least {low}", low=low) if low else language.say("less than {high}", high=high)
    return language.say("more than {low}", low=low) if low else language.say("no more than {high}", high=high)


def _with_a(band: str) -> str:
    """English alone says "a 5% chance" and "an 8% chance"."""
    band = re.sub(r"\b(than|least|under|up to) (?=\d)", r"\1 a ", band)
    return re.sub(r"\ba (?=8|1[18]\D)", "an ", band)


def confidence_levels(labels: Sequence[str], levels: Sequence[Fraction], language: Language = ENGLISH) -> Wording:
    """Each label at each of the rising `levels`, the surest first, and then the skip."""
    chances = [exact_chance(level, language) for level in levels]
    texts = [
        language.say("{label}, at least {low} but under {high} sure", label=label, low=low, high=high)
        if high
        else language.say("{label}, at least {low} sure", label=label, low=low)
        for label in labels
        for low, high in reversed(list(zip(chances, [*chances[1:], ""], strict=True)))
    ]
    skip = language.say("skip: less than {low} sure of any", low=chances[0])
    return Wording(question_text("confidence", language), (*texts, skip))


def marks(labels: Sequence[str], point: Sequence[Fraction], language: Language = ENGLISH) -> Wording:
    texts = (
        language.say("{label}: mark {chance}", label=label, chance=exact_chance(mark, language))
        for label, mark in zip(labels, point, strict=True)
    )
    return Wording(question_text("shadow", language), tuple(texts))


def sure_and_not(label: str, language: Language = ENGLISH) -> tuple[str, str]:
    return language.say("{label}, sure", label=label), language.say("{label}, not sure", label=label)


def cant_tell(language: Language = ENGLISH) -> str:
    return language.say("can't tell")


def of_this_item(text: str, language: Language = ENGLISH) -> str:
    """Sets a choice apart from a label of the same name."""
    return language.say("{answer} (this item)", answer=text)
