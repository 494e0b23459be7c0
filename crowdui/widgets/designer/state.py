"""The designer's state: the settings, and the design and the study that they give. It knows nothing of widgets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import is_path, paths_in
from crowdui.base.numbers import number, whole
from crowdui.base.text import split_list
from crowdui.bundles.build import Bundle, build
from crowdui.design.checks import check_labels
from crowdui.design.design import Design
from crowdui.design.optimize import optimize
from crowdui.design.recall import named_goals
from crowdui.study.cost import Cost, gold_count, scored_count, sitting_count
from crowdui.study.settings import SETTINGS
from crowdui.study.sources import as_design, as_study, is_study
from crowdui.study.study import MAIN_ARM, Study
from crowdui.widgets.items import NotebookItems, load_items
from crowdui.widgets.saving import Overwrites, typed_path

EXAMPLE = {"carpet": 0.8, "granite": 0.2}
SIZED = ("best", "threshold", "confidence")  # the families that leave the number of choices open
_PLACEHOLDER = ["Your item appears here."]
_OWN_QUESTION = ("thresholds", "at_least", "confidence", "shadow", "table", "wording")
_REPLACES = {
    "noise": ("worker_accuracy", "hard_items"),
    "worker_accuracy": ("noise", "hard_items"),
    "costs": ("recall",),
    "recall": ("costs",),
}
_KEPT_FAMILIES = ("plain", "skip", "confidence", "full")  # a search for the best would not give these back


class Draft:
    """`change` applies one control. A change that is refused leaves everything as it was."""

    study: Study
    loaded: NotebookItems

    def __init__(self, start: Any = None, items: Any = None, gold: Any = None, **options: Any) -> None:
        self.items, self.gold, self.fee, self.count = items, gold, 0.0, 1000
        self._overwrites = Overwrites()
        self._terms: dict[str, Any] = {}
        self._sources: tuple[Path, ...] = ()
        if is_study(start):
            start = self._take_study(as_study(start, items, gold))
        elif is_path(start):
            start = as_design(start)
        self._start = start if isinstance(start, Design) else None
        prior = EXAMPLE if start is None else start
        self._options: dict[str, Any] = _options_of(self._start) if self._start else {"prior": prior}
        self.design = self._start if self._start and not options else self._search(options)
        self._load_items()

    @property
    def family(self) -> str:
        return "rating" if self._options.get("ordered") else str(self._options.get("family", "best"))

    @property
    def choices(self) -> int:
        return int(self._options.get("choices") or len(self.design.choices))

    @property
    def question(self) -> str:
        """The user's own wording, if any was typed."""
        return self._options.get("question") or ""

    @property
    def gold_per_worker(self) -> int:
        """Until there are items, the page and the cost assume that gold will come with them."""
        study = self.study
        return gold_count(study.items_per_worker, study.gold_share) if self.items is None else study.gold_per_worker

    @property
    def scored(self) -> int:
        return scored_count(self.gold_per_worker, self.study.scored_gold)

    @property
    def cost(self) -> Cost:
        """The cost of the task that the Build button would write."""
        study, gold = self.study, self.gold_per_worker
        items, each = (self.count, study.items_per_worker - gold) if self.count else (len(study.gold), gold)
        sittings = sitting_count(items, each, self.design.workers)
        return Cost(self.design, sittings, study.base_pay, gold, self.scored, self.fee)

    def change(self, name: str, value: Any) -> None:
        """Apply a control's value, as text or as a number. Shares and the workers' accuracy are in percent."""
        before = dict(vars(self))
        try:
            self._apply(name, value)
        except BaseException:
            vars(self).update(before)
            raise

    def save(self, path: str) -> Path:
        with self._overwrites.writing([target := typed_path(path)]):
            return self.design.save(target)

    def build(self, out: str, platform: str) -> Bundle:
        if self.items is None:
            raise CrowdUIError("A task needs items. Type the name of their file or folder in the box “Items”.")
        if self.loaded.in_memory:
            raise CrowdUIError("These items exist only in this notebook. Save them as files, and name their folder.")
        with self._overwrites.writing([(folder := typed_path(out)) / "design.json"]):
            return build(self.study, out=folder, platform=platform)

    def _apply(self, name: str, value: Any) -> None:
        if name in ("items", "gold"):
            setattr(self, name, typed_path(value) if value.strip() else None)
            self._load_items()
        elif name == "count":
            self.count = whole(value, "The number of items", 1, 10**9)
        elif name == "fee":
            self.fee = number(value or 0, "The fee") / 100
            if not 0 <= self.fee <= 1:
                raise CrowdUIError(f"The fee must be from 0% to 100%, but got {value}.")
        elif name == "base_pay":
            self._terms = self._terms | {"base_pay": whole(value, "The base pay, in cents,", 0, 10**6)}
            self.study = replace(self.study, base_pay=self._terms["base_pay"])
        elif name == "question" and value.strip():
            self._options = self._options | {"question": value.strip()}
            self._adopt(self.design.reword(question=value.strip()))
        else:
            self._options = {key: kept for key, kept in self._options.items() if key not in _OWN_QUESTION}
            self._adopt(self._search(self._as_options(name, value)))

    def _as_options(self, name: str, value: Any) -> dict[str, Any]:
        design = self.design
        if name == "labels":
            check_labels(labels := split_list(value))
            if len(labels) == len(design.labels):
                return {"prior": dict(zip(labels, design.prior, strict=True)), **_goals_of(design, labels)}
            if design.costs or design.recall:
                warn("The costs of mistakes or the recall were for other labels, so every mistake now costs the same.")
            return {"prior": labels, "costs": None, "choices": None}
        if name.startswith("prior"):
            shares = _dragged(value) if name == "prior" else _with_share(design.prior, int(name[6:]), value)
            return {"prior": dict(zip(design.labels, shares, strict=True))}
        if name == "accuracy":
            typical = design.model.is_typical(len(design.labels))
            return {"worker_accuracy": f"{value}%", "hard_items": None if typical else design.model.hard_items}
        if name == "hard_items":
            accuracy = round(design.model.plain_accuracy(len(design.labels)), 3)
            return {"worker_accuracy": accuracy, "hard_items": f"{value}%"}
        if name == "family":
            ordered = value == "rating"
            return {"family": "best" if ordered else value, "ordered": ordered, "choices": None, "rule": None}
        return {name: value or None} if name == "question" else {name: value}

    def _search(self, changes: Mapping[str, Any]) -> Design:
        outdated = {other: None for name in changes for other in _REPLACES.get(name, ())}
        self._options = {**self._options, **outdated, **changes}
        design, start = optimize(**self._options), self._start
        if start is None or (start.family, start.labels) != (design.family, design.labels):
            return design
        # The starting design's wording is kept while its choices mean the same.
        same = [choice.id for choice in start.choices] == [choice.id for choice in design.choices]
        texts = [choice.text for choice in start.choices] if same and start.fingerprint == design.fingerprint else ()
        return design.reword(texts, question=self.question or start.question)

    def _adopt(self, design: Design) -> None:
        relabelled, self.design = design.labels != self.design.labels, design
        if relabelled and self.gold is not None and self.items is not None:
            try:
                self._make_study()
            except CrowdUIError as error:
                raise CrowdUIError(f"The gold does not fit these labels. Clear it first. {error}") from error
        else:
            self.study = replace(self.study, arms={MAIN_ARM: design}, answers_per_item=design.workers)

    def _load_items(self) -> None:
        self.loaded = load_items(_PLACEHOLDER if self.items is None else self.items)
        self._make_study()
        if self.items is not None:
            self.count = sum(1 for _ in self.study.work())

    def _make_study(self) -> None:
        known = {"gold": self.gold} if self.items is not None else {"practice": None}
        study = Study.create(self.design, self.loaded.items, **self._terms | known)
        self.study = replace(study, sources=(*study.sources, *self._sources, *paths_in(self.items)))
        self.study.gold_per_worker  # noqa: B018 (refuses gold that cannot be dealt, while the change can be undone)

    def _take_study(self, study: Study) -> Design:
        self.items, self.gold, self._sources = study.items, dict(study.gold) or None, study.sources
        self._terms = {
            name: getattr(study, name) for name in SETTINGS if name not in ("answers_per_item", "min_answers")
        }
        self._terms |= {"practice": dict(study.practice) or None, "templates": study.templates}
        return study.design


def _options_of(design: Design) -> dict[str, Any]:
    """The arguments of `optimize` that describe a design's items, workers and limits."""
    family = design.family if design.family in _KEPT_FAMILIES else "best"
    return {
        "prior": dict(zip(design.labels, design.prior, strict=True)),
        "noise": design.noise_range or design.model.noise,
        "samples": design.model.samples,
        "hard_items": design.model.hard_items,
        "workers": design.workers,
        "max_bonus": design.max_bonus,
        **_goals_of(design, design.labels),
        "family": family,
        "ordered": design.ordered,
        "choices": max(len(design.choices), len(design.labels)) if family in SIZED and not design.ordered else None,
        "rule": design.rule,
    }


def _goals_of(design: Design, labels: Sequence[str]) -> dict[str, Any]:
    return {"recall": named_goals(labels, design.recall)} if design.recall else {"costs": design.costs}


def _with_share(prior: Sequence[float], at: int, percent: Any) -> list[float]:
    """One label's share set, and the others in their old proportions: in whole percents, where those will do."""
    share = number(percent, "A label's share") / 100
    if not 0.0001 <= share <= 0.9999:
        raise CrowdUIError(f"A label's share must be from 0.01% to 99.99%, but got {percent}%.")
    others = np.delete(prior, at) * (1 - share) / (1 - prior[at])
    rounded = np.diff(np.rint(100 * others.cumsum()), prepend=0) / 100
    if rounded.min() > 0 and math.isclose(rounded.sum() + share, 1):
        others = rounded
    return [round(float(part), 9) for part in np.insert(others, at, share)]


def _dragged(point: Sequence[float]) -> list[float]:
    """A point on the line or the triangle as whole percents, none of them 0."""
    shares = np.maximum(point, 0)
    percents = np.maximum(np.rint(100 * shares / shares.sum()), 1)
    percents[percents.argmax()] += 100 - percents.sum()
    return [float(percent) / 100 for percent in percents]
