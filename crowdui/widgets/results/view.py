"""The results widget: from an export or a database to labels that you have reviewed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from crowdui.aggregation.methods.registry import METHODS, method_name
from crowdui.aggregation.result import UNSURE, Result
from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Sources, as_sources
from crowdui.base.text import split_list
from crowdui.design.mistake_costs import Costs
from crowdui.study.gold import LabelSource
from crowdui.study.items import Item, Items
from crowdui.study.sources import DesignSource, resolved
from crowdui.study.study import Study
from crowdui.widgets import content
from crowdui.widgets.items import Display, NotebookItems, load_items
from crowdui.widgets.results.state import Review, source_name
from crowdui.widgets.results.uploads import MAX_UPLOAD_BYTES, Uploads
from crowdui.widgets.saving import typed_path
from crowdui.widgets.view import Action, View, joined

_PAGE_SIZES = {"review": 4, "labels": 12, "workers": 12, "corrected": 4}
_METHOD_NOTES = {
    "auto": "pick for me",
    "map": "by the design's model",
    "heuristic": "by each choice's typical evidence",
    "full": "add up the stated chances",
    "calibrated": "stated chances, checked on gold",
    "majority": "count the votes",
    "skill": "learn each worker",
    "blend": "several models of ratings",
    "ordinal": "learn each worker's scale",
    "ordinal-no-lambda": "the same, all equally steady",
    "olympic": "mean without the extremes",
}


class Results(View):
    """Made by `results`. `result` is the one on show, or None, and `corrections` maps a task to your label."""

    _name = "results"
    _esm = joined("widgets/view.js", "widgets/results.js")

    def __init__(self, answers: Any, items: Any, display: Display | None, **inputs: Any) -> None:
        super().__init__()
        self._review, self._uploads, self._display = Review(), Uploads(), display
        self._tab, self._page, self._search = "review", 0, ""
        self._warned_of: Result | None = None
        self._result_warnings: list[tuple[str, str]] = []
        with self._noting_warnings():
            design = inputs["design"] = resolved(inputs["design"], inputs["reading"].encoding)
            self._load_items(design.items if items is None and isinstance(design, Study) else items)
        with self._guarded():
            self._review.open(() if answers is None else tuple(as_sources(answers)), **inputs)
        self._redraw()

    @property
    def result(self) -> Result | None:
        return self._review.result

    @property
    def corrections(self) -> dict[str, str]:
        return dict(self._review.corrections)

    def __repr__(self) -> str:
        return "<Results: no labels yet>" if self.result is None else repr(self.result)

    def _actions(self) -> Mapping[str, Action]:
        return {
            "piece": lambda piece=b"", **where: self._uploads.add(piece=piece, **where),
            "uploaded": lambda role: self._use(role, self._uploads.take()),
            "open": lambda path: self._use("answers", [typed_path(path)]),
            "remove": lambda role: self._use(role, []),
            "reload": self._change,
            "set": self._set,
            "browse": self._browse,
            "correct": lambda task, label="": self._review.correct(task, label or None),
            "export": self._export,
        }

    def _use(self, role: str, files: list[Path]) -> None:
        file = files[0] if files else None
        if role == "answers":
            self._page = 0
            self._review.open(tuple(files), writable=not self._uploads.holds(file))
        elif role == "items":
            self._load_items(file)
        else:
            self._change(**{role: file})

    def _load_items(self, items: Any) -> None:
        self._loaded: NotebookItems | None = None if items is None else load_items(items, self._display)
        self._items = items

    def _change(self, **changes: Any) -> None:
        self._page = 0
        self._review.change(**changes)

    def _set(self, name: str, value: str) -> None:
        if name == "search":
            self._search = value.strip()
            self._browse(self._tab)
        elif name == "label_column":
            self._change(reading=replace(self._review.inputs.reading, label_column=value.strip() or None))
        else:
            self._change(**{name: (split_list(value) if name == "order" else value) or None})

    def _browse(self, tab: str, page: str = "0") -> None:
        self._tab, self._page = tab, int(page)

    def _export(self, path: str) -> str:
        return f"Wrote {', '.join(map(str, self._review.export(path, protected=(self._items,))))}."

    def _redraw(self, reply_to: str | None = None) -> None:
        self._notices = [(kind, self._uploads.tidied(text)) for kind, text in self._notices]
        # Warnings about the answers stay on show until the result changes.
        if self.result is not self._warned_of:
            self._warned_of = self.result
            self._result_warnings = [one for one in self._notices if one[0] == "warning"]
        self._notices += self._result_warnings
        super()._redraw(reply_to)

    def _static_context(self) -> dict[str, Any]:
        return {"result": self.result}

    def _context(self) -> dict[str, Any]:
        review, inputs = self._review, self._review.inputs
        given = {"design": inputs.design, "items": self._items, "gold": inputs.gold}
        methods = dict.fromkeys([*review.methods, *([inputs.method] if inputs.method in METHODS else [])])
        context = {
            "review": review,
            "result": self.result,
            "files": {role: source_name(source) for role, source in given.items() if source is not None},
            "names": list(map(source_name, inputs.answers)),
            "order": inputs.order if isinstance(inputs.order, str) else ", ".join(map(str, inputs.order or ())),
            "methods": {name: f"{name}: {_METHOD_NOTES.get(name, '')}".removesuffix(": ") for name in methods},
            "most_bytes": MAX_UPLOAD_BYTES,
        }
        return context if self.result is None else context | self._page_of(self.result)

    def _page_of(self, result: Result) -> dict[str, Any]:
        table, key = (result.workers, "worker") if self._tab == "workers" else (result.labels, "task")
        if self._tab == "workers":
            rows = np.argsort(table["accuracy"].to_numpy(), kind="stable")
        else:
            rows = self._review.queue if self._tab == "review" else np.arange(len(table))
        if self._tab == "corrected":
            rows = rows[table[key].isin(self._review.corrections)]
        if self._search:
            rows = rows[table[key].str.contains(self._search, case=False, regex=False).to_numpy()[rows]]
        size = _PAGE_SIZES[self._tab]
        self._page = page = max(0, min(self._page, (len(rows) - 1) // size))
        shown = rows[page * size : (page + 1) * size].tolist()
        records: list[Any] = table.iloc[shown].to_dict("records")
        if self._tab in ("review", "corrected"):
            for slot, (row, record) in enumerate(zip(shown, records, strict=True)):
                item = self._content(record["task"])
                record |= {"content": item, "output": self._mount(item, slot), "answers": self._review.answers_to(row)}
                record["mark"] = hash((item.problem, *item.parts.values()))  # so that unchanged media keep playing
        pager = {"tab": self._tab, "page": page, "first": page * size, "total": len(rows), "search": self._search}
        return {"rows": records, "unsure": UNSURE, **pager}

    def _content(self, task: str) -> content.Content:
        if self._loaded is not None and task in self._loaded.items:
            return self._loaded.show(self._loaded.items[task])
        if task in (exported := self._review.inputs.exported_items):
            return content.of_item(exported[task])
        if self._display is not None and self._loaded is None:
            return NotebookItems(Items([task], {}), lambda _: task, self._display).show(Item(task))
        return content.Content()


def results(
    answers: Sources | None = None,
    design: DesignSource | None = None,
    *,
    items: Any = None,
    gold: "LabelSource | None" = None,
    method: str = "auto",
    order: Sequence[Any] | str | None = None,
    costs: Costs | None = None,
    arm: str | None = None,
    display: Display | None = None,
    task_column: str | None = None,
    worker_column: str | None = None,
    label_column: str | None = None,
    rows: str | None = None,
    encoding: str | None = None,
) -> Results:
    """See the labels that answers give, review the least certain, correct them and export.

    Args:
        answers: Anything that `read_answers` takes. With none, upload them in the widget.
        items, display: As in `annotate`. They put each item's content beside its label.
        design, gold, method, order, costs, arm: As in `aggregate`.
        task_column, worker_column, label_column, rows, encoding: How to read the files, as in `read_answers`.

    Returns:
        A widget to display.

    >>> crowdui.results("answers.csv", "design.json", method="map").result
    <Result: 40 tasks labelled by map>
    """
    reading = ReadOptions(task_column, worker_column, label_column, rows, encoding)
    inputs = {"design": design, "gold": gold, "method": method_name(method), "order": order, "costs": costs, "arm": arm}
    return Results(answers, items, display, reading=reading, **inputs)
