"""What a page says and offers, ready for the templates. The bundles, the server and the annotator all use it."""

import base64
import mimetypes
import re
import string
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np

from crowdui.base.arrays import whole_shares
from crowdui.base.files import read_bytes
from crowdui.base.language import ENGLISH, Language
from crowdui.design.base_design import Answer
from crowdui.design.design import Design
from crowdui.design.explain import Explanation, explain, rules
from crowdui.design.kinds import kind_of
from crowdui.design.kinds.base import Kind
from crowdui.design.translation import asked_label, translated
from crowdui.study.items import Item
from crowdui.study.settings import Settings
from crowdui.study.study import Study

_KEYS = "1234567890" + string.ascii_lowercase
_NUMBER = re.compile(r"\+?([-−]?[0-9]+(?:[.,][0-9]+)?)(?![.,]?\w|\s?%)")
_FEW = 6  # choices that fit in one column beside the item


@dataclass(frozen=True)
class Option:
    """A choice as its button shows it."""

    id: str
    text: str
    pay: str
    key: str
    rule: str = ""  # when to choose it, if its text does not say

    @property
    def is_own_key(self) -> bool:
        return self.key == _number(self.text)


@dataclass(frozen=True)
class Page:
    """The wording of one design's page. `scored` answers earn a bonus `where`; with 0, no bonus is mentioned."""

    design: Design
    title: str = Settings.title
    instructions: str = ""
    consent: str = ""
    currency: str = Settings.currency
    scored: int = 0
    where: str = "on this page"
    at_most: bool = False  # the worker may be given fewer gold items than `scored`
    language: Language = ENGLISH
    points = ()  # released templates ask for it. With no bonus, no table is shown

    @classmethod
    def of(
        cls,
        study: Study,
        arm: str,
        *,
        where: str = "on this page",
        scored: int | None = None,
        language: Language | None = None,
    ) -> "Page":
        """The page of one arm. By default it promises the study's number of scored answers, in its first language."""
        scored, language = study.scored_per_worker if scored is None else scored, language or study.languages[0]
        words = study.title_in(language), language.own(study.instructions), language.own(study.consent)
        return cls(study.arms[arm], *words, study.currency, scored, where, language=language)

    @cached_property
    def shown(self) -> Design:
        """The design with its question, labels and choices in the page's language."""
        return translated(self.design, self.language)

    @cached_property
    def asked(self) -> int:
        """The position of the label that the question is about."""
        return asked_label(self.design)

    @cached_property
    def teacher(self) -> Kind:
        """Puts answers into words, and explains them."""
        return kind_of(self.shown, self.language, self.asked)

    @cached_property
    def explanation(self) -> Explanation:
        return explain(self.design, self.currency, self.language)

    @property
    def promise(self) -> str:
        """How many answers earn a bonus, and per what."""
        say, count = self.language.say, self.language.number(self.scored)
        if not self.scored:
            return ""
        if self.at_most:
            return say("We check up to {count} of your answers in this project.", count=count)
        return {
            "on this page": say("We check {count} of your answers on this page.", count=count),
            "in this session": say("We check {count} of your answers in this session.", count=count),
        }.get(self.where, say("We check {count} of your answers in this study.", count=count))

    @property
    def terms(self) -> str:
        """How those answers are paid."""
        return " ".join([*self.explanation.bonus, self.language.say("An item that did not load is not checked.")])

    @property
    def instruction(self) -> str:
        """How to choose."""
        return self.explanation.instruction

    def caption(self, label: str) -> str:
        """For an item whose label is given."""
        return self.language.say("This one is {label}.", label=self.language.own(label))

    def answered(self, number: int, answer: Answer | None) -> str:
        """What the worker answered to an item. None is "did not load"."""
        words = self.language.say("Did not load") if answer is None else self.teacher.in_words(answer)
        return self.language.say("Item {number}: you answered “{answer}”.", number=number, answer=words)

    @cached_property
    def options(self) -> list[Option]:
        choices = self.shown.choices
        shows_pay = self.scored and not kind_of(self.design).layout
        pays = self.explanation.pay if shows_pay else [""] * len(choices)
        parts = zip(choices, pays, _keys([c.text for c in choices]), rules(self.design, self.language), strict=False)
        return [Option(choice.id, choice.text, pay, key, rule) for choice, pay, key, rule in parts]

    @cached_property
    def rows(self) -> list[list[Option]]:
        """The options in rows: one for each label where a label has several choices, or else a single row."""
        if self.layout != "rows":
            return [self.options]
        pairs = zip(self.design.choices, self.options, strict=True)
        return [[option for _, option in row] for _, row in groupby(pairs, key=lambda pair: pair[0].label)]

    @property
    def layout(self) -> str:
        """How the controls are set out: slider, scale, rows, grid or list."""
        if fixed := kind_of(self.design).layout:
            return fixed
        if self.design.family == "sure-or-not" or (self.design.family == "confidence" and self.dense):
            return "rows"
        return "grid" if self.dense else "list"

    @property
    def dense(self) -> bool:
        """Whether there are so many choices that they go under the item."""
        return not kind_of(self.design).layout and len(self.design.choices) > _FEW

    @property
    def short(self) -> bool:
        """Whether the choices are so short that a scale of them fits across a phone."""
        return all(len(option.text) <= 3 for option in self.options)

    @property
    def folded(self) -> bool:
        """Whether the bonus table starts closed, because it would push the first item out of sight."""
        return self.dense or self.layout == "slider"

    @cached_property
    def percents(self) -> list[int]:
        """The prior in whole percents that sum to 100: where the sliders start."""
        return list(map(int, whole_shares(np.array(self.design.prior), 100)))


def _number(text: str) -> str:
    """The number that a text starts with, as it is typed, or nothing."""
    found = _NUMBER.match(text.lstrip("\u200f\u2068"))
    return found[1].replace("−", "-").replace(",", ".") if found else ""


def _keys(texts: list[str]) -> list[str]:
    """A choice that is a number is its own key. Beside such choices, any other has a letter, and never a digit."""
    numbers = list(map(_number, texts))
    spare = iter(string.ascii_lowercase if any(numbers) else _KEYS)
    return [number if number and numbers.count(number) == 1 else next(spare, "") for number in numbers]


def data_address(path: Path) -> str:
    """A local file as an address that holds it, for a page that must stand alone."""
    kind = mimetypes.guess_type(path.name)[0] or "application/octet-stream"
    return f"data:{kind};base64,{base64.b64encode(read_bytes(path)).decode()}"


def shown(item: Item, address: Callable[[Path], str] = data_address) -> dict[str, str]:
    """What the browser gets of an item: `text`, `image_url` and so on, and never its task.

    `address` turns a local file into its address.
    """
    media = {f"{kind}_url": address(place) if isinstance(place, Path) else place for kind, place in item.media.items()}
    return {"text": item.text, **media} if item.text else media
