"""What a page says and offers, ready for the templates. The bundles, the server and the annotator all use it."""

import base64
import mimetypes
import string
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np

from crowdui.base.arrays import whole_shares
from crowdui.base.files import read_bytes
from crowdui.design.design import Design
from crowdui.design.explain import Explanation, explain
from crowdui.design.kinds import kind_of
from crowdui.study.items import Item
from crowdui.study.settings import Settings
from crowdui.study.study import Study

_KEYS = "1234567890" + string.ascii_lowercase
_PRICED = ("pay-if-right", "cant-tell", "sure-or-not", "table")  # questions that only their table defines
_FEW = 6  # choices that fit in one column beside the item


@dataclass(frozen=True)
class Option:
    """A choice as its button shows it."""

    id: str
    text: str
    pay: str
    key: str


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

    @classmethod
    def of(cls, study: Study, arm: str, *, where: str = "on this page", scored: int | None = None) -> "Page":
        """The page of one arm. It promises the study's number of scored answers, unless told another."""
        scored = study.scored_per_worker if scored is None else scored
        return cls(study.arms[arm], study.title, study.instructions, study.consent, study.currency, scored, where)

    @cached_property
    def explanation(self) -> Explanation:
        return explain(self.design, self.currency)

    @property
    def promise(self) -> str:
        """How many answers earn a bonus, and per what."""
        count = f"up to {self.scored:,}" if self.at_most else f"{self.scored:,}"
        return f"We check {count} of your answers {self.where}." if self.scored else ""

    @property
    def terms(self) -> str:
        """How those answers are paid."""
        return " ".join([*self.explanation.bonus, "An item that did not load is not checked."])

    @property
    def points(self) -> list[list[str]]:
        """With no bonus, the table in points, for a question that has no meaning without one."""
        if self.scored or self.design.family not in _PRICED:
            return []
        return [[c.text, *map(str, row)] for c, row in zip(self.design.choices, self.design.table, strict=True)]

    @property
    def instruction(self) -> str:
        """How to choose."""
        if self.points:
            return "Choose the answer that you expect to score the most points. Points are a guide, and are not paid."
        return self.explanation.instruction

    @cached_property
    def options(self) -> list[Option]:
        choices = self.design.choices
        shows_pay = self.scored and not kind_of(self.design).layout
        pays = self.explanation.pay if shows_pay else [""] * len(choices)
        texts = [choice.text for choice in choices]
        # On a scale of 0 to 4, the key for "0" must be 0.
        keys = texts if all(text in tuple(string.digits) for text in texts) else [*_KEYS, *[""] * len(choices)]
        return [Option(c.id, c.text, pay, key) for c, pay, key in zip(choices, pays, keys, strict=False)]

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
    def folded(self) -> bool:
        """Whether the bonus table starts closed, because it would push the first item out of sight."""
        return self.dense or self.layout == "slider"

    @cached_property
    def percents(self) -> list[int]:
        """The prior in whole percents that sum to 100: where the sliders start."""
        return list(map(int, whole_shares(np.array(self.design.prior), 100)))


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
