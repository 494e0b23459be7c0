"""One question of a page: its choices, how they are set out, and its bonus in words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

import numpy as np

from crowdui.base.arrays import whole_shares
from crowdui.base.language import ENGLISH, Language
from crowdui.design.design import Design
from crowdui.design.explain import Explanation, explain, rules
from crowdui.design.kinds import kind_of
from crowdui.design.kinds.base import Kind
from crowdui.design.translation import asked_label, translated
from crowdui.pages.content import spoken
from crowdui.pages.options import KEYS, Option, keys_for
from crowdui.pages.tags import Tag
from crowdui.study.pair import Pair
from crowdui.study.questions import tag_labels
from crowdui.study.settings import Settings

_FEW = 6  # choices that fit in one column beside the item


@dataclass(frozen=True, eq=False)
class QuestionPage:
    """`scored` answers of the whole page earn a bonus. With 0, no bonus is mentioned."""

    design: Design
    title: str = Settings.title
    instructions: str = ""
    consent: str = ""
    currency: str = Settings.currency
    scored: int = 0
    language: Language = ENGLISH
    name: str = ""  # of the question, if it is one of several
    definitions: Mapping[str, str] = field(default_factory=dict)  # by label, both as they are shown
    pair: Pair | None = None
    can_search: bool = True  # a user's own templates may be older than the search
    points = ()  # released templates ask for it. With no bonus, no table is shown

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
    def instruction(self) -> str:
        """How to choose."""
        return self.explanation.instruction

    @property
    def heading(self) -> str:
        return spoken(self.name, self.language)

    @cached_property
    def tag(self) -> Tag | None:
        """The question as a tick, if it is one of several and is answered by yes or no."""
        labels = tag_labels(self.design) if self.name else None
        if labels is None:
            return None
        meaning = self.definitions.get(self.language.own(labels[0]), "")
        return Tag(self.heading, meaning, self.design, labels, self.language, self.currency if self.scored else None)

    @property
    def compares(self) -> bool:
        return self.pair is not None and self.pair.compares(self.design)

    @cached_property
    def options(self) -> list[Option]:
        choices, order = self.shown.choices, self._order()
        blank = [""] * len(choices)
        pays = self.explanation.pay if self.scored and not kind_of(self.design).layout else blank
        keys = blank if self.layout == "search" else keys_for([choices[at].text for at in order])
        whens, defined = rules(self.design, self.language), {} if self.glossary else self.definitions
        return [
            Option(choices[at].id, choices[at].text, pays[at], key, whens[at], defined.get(choices[at].label or "", ""))
            for at, key in zip(order, keys, strict=True)
        ]

    def _order(self) -> list[int]:
        """Each side of a pair has its choice on its own side, and a tie goes between them."""
        places = range(len(self.design.choices))
        if self.pair is None or not self.compares or self.layout != "list":
            return list(places)
        sides: dict[str | None, int] = dict(zip(self.pair.labels, (-1, 1), strict=True))
        if sorted(filter(None, (sides.get(choice.label) for choice in self.design.choices))) != [-1, 1]:
            return list(places)
        return sorted(places, key=lambda at: sides.get(self.design.choices[at].label, 0))

    @cached_property
    def glossary(self) -> dict[str, str]:
        """The definitions, unless each goes on the one choice that names its label."""
        named = sorted(choice.label for choice in self.shown.choices if choice.label) == sorted(self.shown.labels)
        if self.layout == "search" or (self.layout == "list" and named):
            return {}
        return {label: self.definitions[label] for label in self.shown.labels if label in self.definitions}

    @cached_property
    def rows(self) -> list[list[Option]]:
        """The options in rows: one for each label where a label has several choices, or else a single row."""
        if self.layout != "rows":
            return [self.options]
        pairs = zip(self.design.choices, self.options, strict=True)
        return [[option for _, option in row] for _, row in groupby(pairs, key=lambda pair: pair[0].label)]

    @cached_property
    def layout(self) -> str:
        """How the controls are set out: slider, scale, rows, grid, list, or search once the keys would run out."""
        if fixed := kind_of(self.design).layout:
            return fixed
        if self.can_search and len(self.design.labels) > len(KEYS):
            return "search"
        many = len(self.design.choices) > _FEW
        if self.design.family == "sure-or-not" or (self.design.family == "confidence" and many):
            return "rows"
        return "grid" if many else "list"

    @property
    def dense(self) -> bool:
        """Whether there are so many choices that they go under the item."""
        return self.layout in ("rows", "grid") and len(self.design.choices) > _FEW

    @property
    def short(self) -> bool:
        """Whether the choices are so short that a scale of them fits across a phone."""
        return all(len(option.text) <= 3 for option in self.options)

    @property
    def folded(self) -> bool:
        """Whether the bonus table starts closed, because it would push the first item out of sight."""
        return self.layout == "slider" or (self.layout != "scale" and len(self.explanation.rows) > _FEW)

    @cached_property
    def percents(self) -> list[int]:
        """The prior in whole percents that sum to 100: where the sliders start."""
        return list(map(int, whole_shares(np.array(self.design.prior), 100)))
