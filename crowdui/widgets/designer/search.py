"""The designer's controls of the question, and the design that `optimize` gives for them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from crowdui.base.money import check_currency
from crowdui.base.text import split_list
from crowdui.design.checks import check_labels
from crowdui.design.design import Design
from crowdui.design.names import MANY_LABELS
from crowdui.design.optimize import optimize
from crowdui.design.recall import named_goals
from crowdui.tables.label_list import read_label_list
from crowdui.widgets.designer import shares
from crowdui.widgets.saving import typed_path

_SIZED = ("best", "threshold", "confidence")  # the families that leave the number of choices open
_OWN_QUESTION = ("thresholds", "at_least", "confidence", "shadow", "table", "wording")
_REPLACES = {
    "noise": ("worker_accuracy", "hard_items"),
    "worker_accuracy": ("noise", "hard_items"),
    "costs": ("recall",),
    "recall": ("costs",),
}
_KEPT_FAMILIES = ("plain", "skip", "confidence", "full")  # a search for the best would not give these back


@dataclass(frozen=True, eq=False)
class Search:
    """The arguments of `optimize`, and their design. One that was given stays as it is until a control moves."""

    options: Mapping[str, Any]
    design: Design
    start: Design | None = None
    typed: tuple[int, ...] = ()  # the labels whose shares were set, oldest first

    @classmethod
    def of(cls, start: Any, options: Mapping[str, Any]) -> "Search":
        """From a design or a prior."""
        if not isinstance(start, Design):
            return cls({"prior": start, **options}, optimize(start, **options))
        given = cls(_options_of(start), start, start)
        return given.with_options(options) if options else given

    @property
    def family(self) -> str:
        return "rating" if self.options.get("ordered") else str(self.options.get("family", "best"))

    @property
    def choices(self) -> int:
        return int(self.options.get("choices") or len(self.design.choices))

    @property
    def wording(self) -> str:
        """The user's own question, if one was typed."""
        return self.options.get("question") or ""

    def changed(self, name: str, value: Any) -> "Search":
        """With a control's value, as text or as a number. Shares, goals and the workers' accuracy are in percent."""
        if name == "question" and (text := value.strip()):
            return replace(self, options={**self.options, "question": text}, design=self.design.reword(question=text))
        if name == "currency":
            design = replace(self.design, currency=check_currency(value))
            return replace(self, options={**self.options, "currency": design.currency}, design=design)
        typed = () if name in ("labels", "prior") else self.typed
        if name.startswith("prior:"):
            places = shares.twins(self.design, int(name[6:]))
            typed = (*(at for at in typed if at not in places), *places)
        options = {key: kept for key, kept in self.options.items() if key not in _OWN_QUESTION}
        return replace(self, options=options, typed=typed).with_options(self._as_options(name, value))

    def with_options(self, changes: Mapping[str, Any]) -> "Search":
        outdated = {other: None for name in changes for other in _REPLACES.get(name, ())}
        options = {**self.options, **outdated, **changes}
        design, start = optimize(**options), self.start
        if start and all(getattr(start, name) == getattr(design, name) for name in ("family", "labels", "pair", "tag")):
            # The starting design's wording is kept while its choices mean the same.
            same = [choice.id for choice in start.choices] == [choice.id for choice in design.choices]
            texts = (
                [choice.text for choice in start.choices] if same and start.fingerprint == design.fingerprint else ()
            )
            design = design.reword(texts, question=options.get("question") or start.question)
        return replace(self, options=options, design=design)

    def adopting(self, design: Design) -> "Search":
        """With a design from elsewhere, in the user's own wording."""
        search = Search.of(design.reword(question=self.wording) if self.wording else design, {})
        return replace(search, options={**search.options, "question": self.wording or None})

    def _relabelled(self, text: str) -> dict[str, Any]:
        """For the labels that were typed, or those of the file that was."""
        typed = split_list(text)
        listed = read_label_list(typed_path(text)) if len(typed) == 1 and Path(typed[0]).suffix else typed
        check_labels(labels := list(listed))
        options = shares.relabelled(self.design, labels, listed if isinstance(listed, dict) else None)
        if len(labels) != len(self.design.labels):
            options |= {"choices": None} | ({"samples": None} if len(labels) > MANY_LABELS else {})
        return options

    def _as_options(self, name: str, value: Any) -> dict[str, Any]:
        design = self.design
        if name == "labels":
            return self._relabelled(value)
        if name.startswith("prior"):
            at = name[6:]
            prior = shares.with_share(design, int(at), value, self.typed) if at else shares.dragged(value)
            return {"prior": dict(zip(design.labels, prior, strict=True))}
        if name.startswith("recall:"):
            named = [design.labels[at] for at in shares.twins(design, int(name[7:]))]
            goals = {one: goal for one, goal in named_goals(design.labels, design.recall).items() if one not in named}
            return {"recall": goals | dict.fromkeys(named, f"{value}%") if str(value).strip() else goals or None}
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
        **({"recall": named_goals(design.labels, design.recall)} if design.recall else {"costs": design.costs}),
        "family": family,
        "ordered": design.ordered,
        "choices": max(len(design.choices), len(design.labels)) if family in _SIZED and not design.ordered else None,
        "rule": design.rule,
        "pair": design.pair or None,
        "tag": design.tag or None,
        "currency": design.currency,
    }
