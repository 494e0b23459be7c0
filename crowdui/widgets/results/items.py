"""Where the results widget finds what an item shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from crowdui.base.errors import CrowdUIError
from crowdui.base.text import counted, listing
from crowdui.design.design import Design
from crowdui.pages.page import Page
from crowdui.study.items import CONTENT_COLUMNS, Item, Items, read_items
from crowdui.study.study import Study
from crowdui.widgets import content
from crowdui.widgets.annotator.view import Annotator, annotate
from crowdui.widgets.items import Display, NotebookItems, load_items


@dataclass(frozen=True, eq=False)
class ShownItems:
    """The items that were given, or else the study's, or else what the answers carry along."""

    source: Any = None
    display: Display | None = None
    fields: Mapping[str, str] | None = None
    study: Study | None = None
    loaded: NotebookItems | None = None
    page: Page | None = None  # for the captions of a pair
    exported: Mapping[str, Item] = field(default_factory=dict)

    def with_source(self, source: Any, study: Study | None) -> "ShownItems":
        items, fields = source, self.fields or (study and study.items.named)
        if source is None:
            items = study and study.items
        elif fields and not self.display:
            items = read_items(source, fields=fields)
        loaded = None if items is None else load_items(items, self.display)
        page = Page.of(study, next(iter(study.arms)), scored=0, address=str) if study and study.pair else None
        return replace(self, source=source, study=study, loaded=loaded, page=page)

    def content(self, task: str) -> content.Content:
        if self.loaded is not None and task in self.loaded.items:
            return self.loaded.show(self.loaded.items[task], self.page)
        if task in self.exported:
            return content.of_item(self.exported[task])
        if self.display is not None and self.loaded is None:
            return NotebookItems(Items([task], {}), lambda _: task, self.display).show(Item(task))
        return content.Content()

    def annotator(self, design: Design, tasks: Sequence[str], db: Path, question: str) -> Annotator:
        """One that asks about these tasks in their order, with the study's guidelines."""
        loaded, ask = self.loaded, partial(annotate, db=db, worker="auditor", display=self.display)
        if self.display and not loaded:
            return ask(design, {task: task for task in tasks})
        known = loaded.items if loaded else self.exported
        if lacking := [task for task in tasks if task not in known]:
            raise CrowdUIError(
                f"There is nothing to show for {counted(len(lacking), 'task')} of the audit: "
                f"{listing(lacking, most=3)}. Add the items first."
            )
        if loaded and (loaded.display or loaded.in_memory):
            values = {task: loaded.values(loaded.items.position(task)) for task in tasks}
            return ask(design, values)
        study = Study.create(
            design, loaded.items.only(tasks) if loaded else _as_items([self.exported[t] for t in tasks])
        )
        if self.study:
            part = self.study.parts.get(question, self.study)
            told = {name: getattr(part, name) for name in ("pair", "guidelines", "definitions", "instructions")}
            study = replace(study, **told)
        return ask(study)


def _as_items(items: Sequence[Item]) -> Items:
    cells = {kind: [str(item.media.get(kind, "")) for item in items] for kind in CONTENT_COLUMNS}
    return Items([item.task for item in items], cells | {"text": [item.text for item in items]})
