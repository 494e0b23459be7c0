"""The designer: move the prior and the workers, and see the best question, its pay, its error and its cost."""

import os
import secrets
from collections.abc import Mapping
from functools import partial
from itertools import islice
from typing import Any

import traitlets

from crowdui.base.files import is_path
from crowdui.base.money import format_money
from crowdui.design.design import Design
from crowdui.design.explain import explain
from crowdui.design.summary import hard_items_in_words, real_range_in_words
from crowdui.pages.page import Page
from crowdui.pages.render import hit_page
from crowdui.platforms import BUNDLES, PLATFORMS
from crowdui.study.gold import LabelSource
from crowdui.study.study import MAIN_ARM, Study
from crowdui.widgets.designer import figures
from crowdui.widgets.designer.state import Draft
from crowdui.widgets.view import Action, View, joined

_FAMILIES = {
    "best": "The most accurate",
    "plain": "Plain: which label is it?",
    "threshold": "Thresholds",
    "skip": "Answer or skip",
    "confidence": "Confidence levels",
    "shadow": "Shadow point",
    "pay-if-right": "Pay if right",
    "cant-tell": "With a “can't tell”",
    "sure-or-not": "Sure or not",
    "full": "Slider of chances",
    "rating": "Rating on a scale",
}
_PREVIEW_ITEMS = 2


class Designer(View):
    """Made by `designer`. `design` is always the one on show, and `study` is what Build would write."""

    _name = "designer"
    _esm = joined("widgets/view.js", "widgets/designer.js")
    # The page names its media by token, so that pictures cross to the browser once and not with every drag.
    _media = traitlets.Dict().tag(sync=True)

    def __init__(self, start: Any, items: Any, gold: Any, options: Mapping[str, Any]) -> None:
        super().__init__()
        self._previewed: object = None
        with self._noting_warnings():
            self._draft = Draft(start, items, gold, **options)
        self._redraw()

    @property
    def design(self) -> Design:
        return self._draft.design

    @property
    def study(self) -> Study | None:
        return None if self._draft.items is None else self._draft.study

    def __repr__(self) -> str:
        design = self.design
        return f"<Designer: {design.question} Predicted error {1 - design.accuracy:.1%} with {design.workers} workers>"

    def _actions(self) -> Mapping[str, Action]:
        return {
            "set": self._draft.change,
            "save": lambda path: f"Saved the design as {self._draft.save(path)}.",
            "build": lambda out, platform: self._draft.build(out, platform).summary(),
        }

    def _static_context(self) -> dict[str, Any]:
        draft, design = self._draft, self.design
        return {
            "draft": draft,
            "design": design,
            "explanation": explain(design, draft.study.currency),
            "shares": (design.likelihood() @ design.prior).tolist() if design.choices else [],
            "partition": figures.partition(design),
            "plot": figures.plot(design),
            "crowd": f"{hard_items_in_words(design)} {real_range_in_words(design)}",
            "edges": (figures.LEFT, figures.RIGHT, figures.TOP, figures.BOTTOM),
            "money": partial(format_money, currency=draft.study.currency),
        }

    def _context(self) -> dict[str, Any]:
        draft = self._draft
        files = {name: os.fspath(value) if is_path(value := getattr(draft, name)) else "" for name in ("items", "gold")}
        return self._static_context() | {
            "families": _FAMILIES,
            "platforms": {name: PLATFORMS[name].title for name in BUNDLES},
            "files": files,
            "page": self._page(),
        }

    def _page(self) -> str:
        draft, study = self._draft, self._draft.study
        if self._previewed is not study.items:
            media: dict[str, str] = {}
            tasks = list(islice(study.work(), _PREVIEW_ITEMS)) or study.items.tasks[:_PREVIEW_ITEMS]
            self._slots = [self._slot(task, media) for task in tasks]
            self._examples = [(self._slot(task, media), label) for task, label in study.practice.items()]
            self._media, self._previewed = media, study.items
        page = Page.of(study, MAIN_ARM, scored=draft.scored)
        return hit_page(page, self._slots, examples=self._examples, templates=study.templates)

    def _slot(self, task: str, media: dict[str, str]) -> dict[str, str]:
        content = self._draft.loaded.show(self._draft.study.items[task])
        slot = dict(content.parts) or {"text": content.problem or "Only the annotator can show this item."}
        for name, address in slot.items():
            if name != "text" and address.startswith("data:"):
                slot[name] = secrets.token_hex()
                media[slot[name]] = address
        return slot


def designer(start: Any = None, items: Any = None, *, gold: "LabelSource | None" = None, **options: Any) -> Designer:
    """Design a question by eye. The result is on `.design`, and a click saves it or builds the task.

    Args:
        start: A prior such as `{"carpet": 0.8, "granite": 0.2}`, a list of labels, a design, a study, or the file
            of either.
        items: Whatever `annotate` takes. They appear on the worker's page, and set the cost.
        gold: Known labels, which the bonus is paid on.
        options: Those of `optimize`, such as `worker_accuracy=0.8` or `costs={"defect": 10}`.

    Returns:
        A widget to display.

    >>> crowdui.designer({"ok": 0.9, "defect": 0.1}, worker_accuracy=0.8).design.labels
    ('ok', 'defect')
    """
    return Designer(start, items, gold, options)
