"""The designer's controls of the study: the arguments of `Study.create`, but for the design."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from inspect import signature
from typing import Any

from crowdui.answers.known import by_rows
from crowdui.base.errors import CrowdUIError
from crowdui.base.files import as_path, is_path, paths_in
from crowdui.base.numbers import whole
from crowdui.design.design import Design
from crowdui.study.items import CONTENT_COLUMNS, read_items
from crowdui.study.predictions import Predictions, read_predictions
from crowdui.study.settings import SETTINGS
from crowdui.study.study import Study
from crowdui.study.study_file import read_study_file, study_arguments
from crowdui.tables.arrow import is_frame
from crowdui.tables.columns import ITEM_NAMES, column_key
from crowdui.tables.read import read_table
from crowdui.widgets.items import NotebookItems, load_items
from crowdui.widgets.saving import typed_path

NAMES = (*SETTINGS, *(name for name in signature(Study.create).parameters if name not in ("design", "questions")))
FILES = ("items", "gold", "models", "guidelines", "practice", "blocked", "templates")
_OF_ITEMS = ("gold", "models", "practice", "fields", "pair")
_PLACEHOLDER = ["Your item appears here."]
_WHOLE = {"base_pay": ("The base pay, in cents,", 0, 10**6), "max_answers": ("The most answers", 1, 10**12)}
_USUAL_KINDS = {column_key(name): kind for kind, names in CONTENT_COLUMNS.items() for name in names}


@dataclass(frozen=True, eq=False)
class _ItemSource:
    """Items as they were given, read at most once."""

    source: Any = None
    fields: Mapping[str, str] | None = None
    task_column: str | None = None

    @cached_property
    def loaded(self) -> NotebookItems:
        if self.source is None:
            return load_items(_PLACEHOLDER)
        if self.fields or self.task_column:
            return load_items(read_items(self.source, None, self.task_column, self.fields))
        return load_items(self.source)

    @cached_property
    def columns(self) -> list[str]:
        """Those that could be shown, if the items are a table."""
        if is_frame(self.source) or is_path(self.source):
            with suppress(CrowdUIError):
                table = read_table(self.source, expect=ITEM_NAMES)
                ids = {column_key(name) for name in ("task", "id", self.task_column or "")}
                return [name for name in table.columns if column_key(name) not in ids]
        return []


@dataclass(frozen=True, eq=False)
class Arguments:
    """`given` has no None. Files are read when they are named, and not again with every drag."""

    given: Mapping[str, Any] = field(default_factory=dict)
    items: _ItemSource = field(default_factory=_ItemSource)
    models: Predictions | None = None

    def updated(self, **changes: Any) -> "Arguments":
        given = {name: value for name, value in {**self.given, **changes}.items() if value is not None}
        made = replace(self, given=given)
        if changes.keys() & {"items", "fields", "task_column"}:
            made = replace(made, items=_ItemSource(*map(given.get, ("items", "fields", "task_column"))))
        if "models" in changes:
            reading = map(given.get, ("encoding", "task_column", "label_column"))
            made = replace(made, models=read_predictions(given["models"], *reading) if "models" in given else None)
        return made

    @property
    def shown(self) -> dict[str, str]:
        """The columns that workers see, each with its kind."""
        usual = {name: kind for name in self.items.columns if (kind := _USUAL_KINDS.get(column_key(name)))}
        return dict(self.given.get("fields") or usual)

    @property
    def pair(self) -> Mapping[str, str]:
        """`{label: field}`, with only one of them while it is being chosen."""
        return self.given.get("pair") or {}

    def changed(self, name: str, value: str) -> "Arguments":
        kind, _, column = name.partition(":")
        text = str(value).strip()
        if kind == "field":
            chosen = self.shown | {column: text}
            return self._with_fields({one: kind for one, kind in chosen.items() if kind})
        if kind == "side":
            others = {label: one for label, one in self.pair.items() if one != column}
            return self.updated(fields=self.shown, pair=others | {text: column} if text else others or None)
        if name == "items":
            return self.updated(items=typed_path(text) if text else None)._with_fields(self.given.get("fields", {}))
        if name in FILES:
            return self.updated(**{name: typed_path(text) if text else None})
        return self.updated(**{name: whole(text, *_WHOLE[name]) if text and name in _WHOLE else text or None})

    def _with_fields(self, fields: Mapping[str, str]) -> "Arguments":
        """Those of the fields that the table has. A column that was just chosen goes where the table has it."""
        there = list(map(column_key, self.items.columns))
        names = [name for name in fields if column_key(name) in there]
        if set(names) - set(self.shown):
            names.sort(key=lambda name: there.index(column_key(name)))
        pair = {label: name for label, name in self.pair.items() if name in names}
        return self.updated(fields={name: fields[name] for name in names} or None, pair=pair or None)

    def defining(self, definitions: Mapping[str, Mapping[str, str]]) -> "Arguments":
        """With each question's definitions."""
        return self.updated(definitions=_nested(definitions))

    def study(self, designs: Mapping[str, Design]) -> Study:
        """Until there are items, it has one that stands for them."""
        given = {**self.given, "models": self.models, "pair": self.pair if len(self.pair) > 1 else None}
        unused = ("items", "fields", *(() if "items" in given else _OF_ITEMS))
        given = {name: value for name, value in given.items() if name not in unused}
        study = Study.create(
            designs.get(""), self.items.loaded.items, questions=None if "" in designs else designs, **given
        )
        study.gold_per_worker  # noqa: B018 (refuses gold that cannot be dealt, while the change can be undone)
        return replace(study, sources=(*study.sources, *paths_in([self.given.get("items"), self.given.get("models")])))


def of_study(study: Study, source: Any) -> dict[str, Any]:
    """A study's arguments: the files that it names if `source` is its own file, and otherwise what it holds."""
    if is_path(source):
        given = study_arguments(read_study_file(as_path(source), None), as_path(source).parent)
        return {name: value for name, value in given.items() if name not in ("design", "questions")}
    usual = Study.create(next(iter(study.parts.values())).design, study.items.only(study.items.tasks[:1]))
    gold, practice, definitions = (
        _nested({name: getattr(part, role) for name, part in study.parts.items()})
        for role in ("gold", "practice", "definitions")
    )
    settings = {name: value for name in SETTINGS if (value := getattr(study, name)) != getattr(usual, name)}
    return settings | {
        "base_pay": None if study.pay_is_default else study.base_pay,
        **({"stop_at": study.stop_at, "min_answers": study.min_answers} if study.models else {}),
        "items": study.items,
        "fields": study.items.named,
        "pair": study.pair and dict(zip(study.pair.labels, study.pair.fields, strict=True)),
        "guidelines": study.guidelines and study.guidelines.path,
        "models": study.models,
        "templates": study.templates,
        "blocked": sorted(study.blocked) or None,
        "definitions": definitions,
        "gold": gold and by_rows(gold),
        "practice": practice and by_rows(practice),
    }


def _nested(tables: Mapping[str, Mapping[str, str]]) -> dict[str, Any] | None:
    """A table for each question that has one, or the lone question's own."""
    filled: dict[str, Any] = {name: dict(table) for name, table in tables.items() if table}
    return filled.get("", filled) or None
