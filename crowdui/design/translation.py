"""A design in a worker's language. The wording that crowdui wrote is written again, and the requester's own stays."""

from dataclasses import replace
from fractions import Fraction

from crowdui.base.language import ENGLISH, Language
from crowdui.base.numbers import exact
from crowdui.design import wording
from crowdui.design.base_design import BaseDesign, Choice, D
from crowdui.design.wording import Wording


def translated(design: D, language: Language) -> D:
    """The design as it is shown. Its labels may be translated too, so never store it or score with it."""
    if language is ENGLISH:
        return design
    labels = {label: language.own(label) for label in design.labels}
    questions: dict[str, str] = {}
    texts: dict[str, str] = {}
    for english, local in zip(_wordings(design, ENGLISH), _wordings(design, language), strict=True):
        questions[english.question] = local.question
        texts |= zip(english.choices, local.choices, strict=True)
    choices = tuple(
        replace(one, text=_text(one.text, texts, language), label=one.label and labels[one.label])
        for one in design.choices
    )
    question = _text(design.question, questions, language)
    pair = tuple(labels[side] for side in design.pair)
    return replace(design, labels=tuple(labels.values()), question=question, choices=choices, pair=pair)


def stated_rules(design: BaseDesign, language: Language) -> tuple[str, ...] | None:
    """Where the usual wording is itself the rule: that wording for each choice that was reworded, and else nothing."""
    english, local = _wordings(design, ENGLISH), _wordings(design, language)[0]
    if design.family in ("plain", "rating", "full"):
        return ("",) * len(design.choices)
    if not (design.thresholds or design.shadow) or len(local.choices) != len(design.choices):
        return None
    usual = {text for one in english for text in one.choices}
    return tuple("" if one.text in usual else text for one, text in zip(design.choices, local.choices, strict=True))


def asked_label(design: BaseDesign) -> int:
    """The position of the label whose chance a threshold or a slider asks for."""
    if design.pair:
        return design.labels.index(design.pair[0])
    if design.tag or wording.rare_label(design.prior) != 1 or design.family not in ("threshold", "full"):
        return 0
    turned, older = _wordings(design, ENGLISH)
    return int(design.choices[0].text != older.choices[0] if design.choices else design.question == turned.question)


def _text(text: str, usual: dict[str, str], language: Language) -> str:
    own = language.own(text)
    return own if own != text else usual.get(text, text)


def _wordings(design: BaseDesign, language: Language) -> list[Wording]:
    """Each wording that crowdui may have given the design, today's first. Older designs name no rare label."""
    labels, levels = [language.own(label) for label in design.labels], [exact(level) for level in design.thresholds]
    if design.tag:
        at_least = design.choices[0].rank > design.choices[1].rank
        return [wording.tag_wording(language.own(design.tag), next(iter(levels), None), language, at_least=at_least)]
    usual = _usual_wordings(design, labels, levels, language)
    if not design.pair:
        return usual
    asked = wording.pair_question(design.family, list(map(language.own, design.pair)), len(labels), language)
    sided = design.family == "threshold" and len(labels) == 2
    return [Wording(asked, wording.two_sides(labels, levels, language) if sided else usual[0].choices)]


def _usual_wordings(design: BaseDesign, labels: list[str], levels: list[Fraction], language: Language) -> list[Wording]:
    rare = wording.rare_label(design.prior)
    if design.family == "full":
        return [Wording(wording.slider_question(labels, at, language)) for at in (rare, None)]
    if design.family == "threshold":
        at_least = design.choices[0].id.startswith("from-")
        shared = exact(0.5) in levels[:-1] and len({choice.rank for choice in design.choices}) < len(design.choices)
        return [
            wording.bands(labels, levels, language, at_least=at_least, rare=at, shared_half=shared)
            for at in (rare, None)
        ]
    if levels:
        question, (*named, skip) = wording.confidence_levels(labels, levels, language)
        return [Wording(question, (*named, _apart(design.choices[-1], skip, language)))]
    if design.shadow:
        return [wording.marks(labels, [exact(mark) for mark in design.shadow], language)]
    texts = tuple(_priced_text(choice, language) for choice in design.choices)
    return [Wording(wording.question_text(design.family, language), texts)]


def _apart(choice: Choice, text: str, language: Language) -> str:
    """The text of a choice that counts for no label, and may have given way to a label of the same name."""
    return wording.of_this_item(text, language) if choice.id.endswith("-item") else text


def _priced_text(choice: Choice, language: Language) -> str:
    if choice.label is None:
        return _apart(choice, wording.cant_tell(language), language)
    label = language.own(choice.label)
    ids = (f"{choice.label}-sure", f"{choice.label}-unsure")
    return dict(zip(ids, wording.sure_and_not(label, language), strict=True)).get(choice.id, label)
