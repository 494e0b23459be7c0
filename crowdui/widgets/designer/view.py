"""The designer: move the prior and the workers, and see the best question, its pay, its error and its cost."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import traitlets

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import as_path, is_path, protect_inputs
from crowdui.base.money import CURRENCIES, format_money
from crowdui.base.text import in_words
from crowdui.bundles.build import build
from crowdui.design.design import Design
from crowdui.design.design_file import to_json
from crowdui.design.explain import explain
from crowdui.design.names import MAX_TABLE_LABELS
from crowdui.design.summary import hard_items_in_words
from crowdui.platforms import BUNDLES, PLATFORMS
from crowdui.platforms.wages import wage_shortfall
from crowdui.study.gold import LabelSource
from crowdui.study.items import FIELD_KINDS
from crowdui.study.sources import is_study
from crowdui.study.study import Study
from crowdui.study.study_file import read_study_file, study_arguments
from crowdui.widgets.designer import figures
from crowdui.widgets.designer.arguments import FILES
from crowdui.widgets.designer.preview import Preview
from crowdui.widgets.designer.state import Draft, Form
from crowdui.widgets.designer.study_file import files_of
from crowdui.widgets.saving import typed_path
from crowdui.widgets.view import Action, View, joined

_CLOSED = ("mturk",)  # these come last, so that the menu starts on a platform that can be used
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


class Designer(View):
    """Made by `designer`. `design` is always the one on show, and `study` is what the buttons would write."""

    _name = "designer"
    _esm = joined("widgets/view.js", "widgets/designer.js")
    _controls: ClassVar[Mapping[str, str]] = {
        "media_url": "Media address",
        "max_bonus": "Top bonus",
        "workers": "Workers for each item",
        "worker_accuracy": "One worker is right",
        "hard_items": "Hard items",
        "recall": "Find at least",
        "choices": "Most choices",
        "gold": "Gold",
        "models": "Models",
        "base_pay": "Base pay",
        "budget": "Budget",
        "crowdui.plan": "Plan",
    }
    # The page names its media by token, so that pictures cross to the browser once and not with every drag.
    _media = traitlets.Dict().tag(sync=True)

    def __init__(self, start: Any, options: Mapping[str, Any]) -> None:
        super().__init__()
        self._preview, self._in_hand = Preview(), 0
        with self._noting_warnings():
            self._form = Form(Draft.of(start, **options))
        self._study_file, self._homes = _files_behind(start)
        self._redraw()

    @property
    def design(self) -> Design:
        return self._form.draft.design

    @property
    def study(self) -> Study | None:
        draft = self._form.ready()
        return draft.study if draft.has_items else None

    def __repr__(self) -> str:
        return f"<Designer: {self.design.question} Workers for each item: {self.design.workers}>"

    def _actions(self) -> Mapping[str, Action]:
        return {
            "set": self._set,
            "restore": self._form.refused.clear,
            "add": self._add,
            "remove": self._remove,
            "tell": self._tell,
            "plan": self._plan,
            "save": self._save,
            "study": self._save_study,
            "build": self._build,
        }

    def _set(self, name: str, value: Any) -> None:
        if name == "in_hand":
            self._in_hand = int(value)
        else:
            self._form.change(name, value)

    def _add(self, names: str, kind: str) -> None:
        draft = self._form.ready()
        self._form.draft = draft.with_questions(draft.questions.added(names, kind))

    def _remove(self) -> None:
        draft = self._form.ready()
        self._form.draft = draft.with_questions(draft.questions.without_shown())

    def _tell(self) -> None:
        self._form.draft = self._form.ready().with_true_prior()

    def _plan(self, budget: str) -> str:
        self._form.draft, plan = self._form.ready().planned(budget)
        return " ".join(plan.summary().partition("\n\n")[0].split())

    def _save(self, path: str) -> str:
        draft, target = self._form.ready(), typed_path(path)
        protect_inputs([target], [*draft.study.sources, self._study_file])
        self._overwrites.write({target: to_json(draft.design)})
        return f"Saved the design as {target}."

    def _save_study(self, path: str) -> str:
        draft, target = self._with_files(), typed_path(path)
        own = self._study_file is None or self._study_file.resolve() == target.resolve()
        files = files_of(draft.study, draft.arguments.given, target, self._homes if own else {})
        protect_inputs(files, draft.study.sources)
        self._overwrites.write(files)
        return f"Saved {in_words(list(map(str, files)))}. To host it, run `crowdui.live({str(target)!r})` in a cell."

    def _build(self, out: str, platform: str) -> str:
        study, folder = self._with_files().study, typed_path(out)
        protect_inputs([folder / "design.json"], self._homes.values())
        self._overwrites.confirm_folder(folder)
        return build(study, out=folder, platform=platform).summary()

    def _with_files(self) -> Draft:
        draft = self._form.ready()
        if not draft.has_items:
            raise CrowdUIError("A study needs items. Type the name of their file or folder in the box “Items”.")
        if draft.arguments.items.loaded.in_memory:
            raise CrowdUIError("These items exist only in this notebook. Save them as files, and name their folder.")
        return draft

    def _redraw(self, reply_to: str | None = None) -> None:
        said = " ".join(text for _, text in self._notices)
        self._notices += [("error", why) for _, why in self._form.refused.values() if why not in said]
        if shortfall := wage_shortfall(self._form.draft.study):
            self._notices.append(("warning", shortfall))
        super()._redraw(reply_to)

    def _static_context(self) -> dict[str, Any]:
        draft, design = self._form.draft, self.design
        return {
            "draft": draft,
            "design": design,
            "explanation": explain(design, draft.study.currency),
            "shares": (design.likelihood() @ design.prior).tolist()
            if design.choices and not design.many_labels
            else [],
            "partition": figures.partition(design),
            "plot": None if design.many_labels else figures.plot(design),
            "crowd": hard_items_in_words(design),
            "edges": (figures.LEFT, figures.RIGHT, figures.TOP, figures.BOTTOM),
            "money": partial(format_money, currency=draft.study.currency),
        }

    def _context(self) -> dict[str, Any]:
        form, given, shown = self._form, self._form.draft.arguments.given, self._form.draft.questions.shown
        page = self._preview.page(form.draft)
        self._media = self._preview.media
        return self._static_context() | {
            "arguments": form.arguments,
            "refused": {name: value for name, (value, _) in form.refused.items()},
            "in_hand": min(self._in_hand, len(self.design.labels) - 1),
            "families": _FAMILIES,
            "has_goals": len(self.design.labels) <= MAX_TABLE_LABELS,
            "kinds": FIELD_KINDS,
            "currencies": {code: code for code in CURRENCIES},
            "notes": self._worded(" ".join(self.design.notes)),
            "platforms": {name: PLATFORMS[name].title for name in sorted(BUNDLES, key=lambda name: name in _CLOSED)},
            "files": {name: os.fspath(given[name]) if is_path(given.get(name)) else "" for name in FILES},
            "study_file": str(self._study_file or "study.toml"),
            "design_file": str(self._homes.get(shown) or f"{shown or 'design'}.json"),
            "page": page,
        }


def _files_behind(start: Any) -> tuple[Path | None, Mapping[str, Path]]:
    """The study's file and each question's that the designer started from, and by default saves to."""
    if not is_path(start):
        return None, {}
    if not is_study(start):
        return None, {"": as_path(start)}
    given = study_arguments(read_study_file(as_path(start), None), as_path(start).parent)
    design = given.get("design")
    return as_path(start), given.get("questions") or {
        "": next(iter(design.values())) if isinstance(design, dict) else design
    }


def designer(start: Any = None, items: Any = None, *, gold: "LabelSource | None" = None, **options: Any) -> Designer:
    """Design a question by eye. The result is on `.design` and `.study`, and a click saves it or builds the task.

    Args:
        start: A prior such as `{"carpet": 0.8, "granite": 0.2}`, a list of labels, a design, a study, or the file
            of either.
        items: Whatever `annotate` takes. They appear on the worker's page, and set the cost.
        gold: Known labels, which the bonus is paid on.
        options: Those of `optimize`, such as `worker_accuracy=0.8` or `recall={"defect": 0.9}`, and those of
            `Study.create`, such as `models`, `fields`, `pair`, `guidelines`, `media_url` and `currency`. For several
            questions or tags, give `questions` in place of `start`.

    Returns:
        A widget to display.

    >>> crowdui.designer({"ok": 0.9, "defect": 0.1}, worker_accuracy=0.8).design.labels
    ('ok', 'defect')
    """
    return Designer(start, {"items": items, "gold": gold, **options})
