"""The results widget: from an export or a database to labels that you have reviewed."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from crowdui.aggregation.audit.findings import Audit
from crowdui.aggregation.result import UNSURE, Result
from crowdui.answers.read import as_sources
from crowdui.base.files import StrPath, is_path, protect_inputs
from crowdui.base.text import in_words, split_list
from crowdui.pilot.report import Report, report
from crowdui.stopping.batch import Batch
from crowdui.study.sources import resolved
from crowdui.study.study import Study
from crowdui.widgets.results import panels, upcoming
from crowdui.widgets.results.audit import Auditor, Audits
from crowdui.widgets.results.export import export, is_own_gold
from crowdui.widgets.results.items import ShownItems
from crowdui.widgets.results.rows import PAGE_SIZES, Rows
from crowdui.widgets.results.state import Review
from crowdui.widgets.results.uploads import MAX_UPLOAD_BYTES, Uploads
from crowdui.widgets.saving import typed_path
from crowdui.widgets.view import Action, Notice, View, joined


class Results(View):
    """Made by `results`. `result` is the one on show, or None, and `corrections` maps a task to your label.

    With several questions, `corrections` has such a map for each. `audit` is what the audit of the question on show
    has found, or None, and `batch` is what to ask next. `report(out)` reports on the same answers.
    """

    _name = "results"
    _esm = joined("widgets/view.js", "widgets/results.js")
    _controls: ClassVar[Mapping[str, str]] = {
        "stop_at": "Settled at a certainty of",
        "max_per_item": "Most answers for an item",
        "spend": "Spend at most",
        "price": "Price of an answer",
        "question": "Questions to read",
        "label_column": "Column with the answer",
    }

    def __init__(self, answers: Any, items: ShownItems, sheet: Any, **inputs: Any) -> None:
        super().__init__()
        self._review, self._uploads, self._items = Review(), Uploads(), items
        self._tab, self._page, self._search, self._limits = "", 0, "", dict.fromkeys(upcoming.LIMITS, "")
        self._warnings: list[Notice] = []  # about the result
        self._kept_for: Result | None = None
        self._kept: dict[str, tuple[Any, list[Notice]]] = {}  # what a result gave rise to, with its notices
        with self._noting_warnings():
            inputs["design"] = self._with_design(inputs["design"], inputs["reading"].encoding)
        with self._guarded():
            self._review.open(() if answers is None else tuple(as_sources(answers)), **inputs)
        self._audits = Audits({self._review.question: sheet})
        self._redraw()

    @property
    def result(self) -> Result | None:
        return self._review.result

    @property
    def corrections(self) -> dict[str, Any]:
        each = self._review.corrections
        return dict(each if len(each) > 1 else each.get(self._review.question, {}))

    @property
    def audit(self) -> Audit | None:
        return self._audits.findings(self._review)

    @property
    def batch(self) -> Batch:
        return upcoming.batch_for(self._review, self._items.loaded, self._limits)

    def report(self, out: StrPath | None = None) -> Report:
        """`crowdui.report` of the answers on show."""
        inputs, found = self._review.inputs, self.audit and not self._review.whole.questions
        options = inputs.passed_on("design", "gold", "models", "order", "pair", "systems")
        return report(list(inputs.answers), audit=self._sheet if found else None, out=out, **options)

    def __repr__(self) -> str:
        return "<Results: no labels yet>" if self.result is None else repr(self.result)

    @property
    def _sheet(self) -> Any:
        return self._audits.sheets.get(self._review.question)

    @property
    def _shown_items(self) -> ShownItems:
        return replace(self._items, exported=self._review.inputs.exported_items)

    def _actions(self) -> Mapping[str, Action]:
        return {
            "piece": lambda piece=b"", **where: self._uploads.add(piece=piece, **where),
            "uploaded": lambda role: self._use(role, self._uploads.take()),
            "open": lambda path, role="answers": self._use(role, [typed_path(path)]),
            "remove": lambda role: self._use(role, []),
            "reload": self._change,
            "set": self._set,
            "browse": self._browse,
            "correct": lambda task, label="": self._review.correct(task, label or None),
            "exclude": self._exclude,
            "audit": self._start_audit,
            "audited": self._audits.stop,
            "batch": lambda path: upcoming.save_batch(self.batch, typed_path(path), self._files, self._overwrites),
            "export": self._export,
        }

    @property
    def _files(self) -> list[Any]:
        """Those that no output may replace."""
        return [*self._review.inputs.files, self._items.source, *self._audits.sheets.values(), self._review.inputs.gold]

    def _use(self, role: str, files: list[Path]) -> None:
        file = files[0] if files else None
        if role in ("answers", "audit"):
            self._audits.stop()
        self._kept = {}
        if role == "answers":
            if self.result is not None:  # an audit is a sample of the earlier answers' tasks
                self._audits.sheets.clear()
            self._page = 0
            self._review.open(tuple(files), uploaded=self._uploads.holds(file))
        elif role == "items":
            self._items = self._items.with_source(file, self._items.study)
        elif role == "audit":
            self._audits.sheets[self._review.question], self._tab = file, "shares"
        else:
            self._change(
                **{role: self._with_design(file, self._review.inputs.reading.encoding) if role == "design" else file}
            )

    def _with_design(self, design: Any, encoding: str | None) -> Any:
        """A study brings its items."""
        design = resolved(design, encoding)
        self._items = self._items.with_source(self._items.source, design if isinstance(design, Study) else None)
        return design

    def _change(self, **changes: Any) -> None:
        self._page = 0
        self._review.change(**changes)

    def _set(self, name: str, value: str) -> None:
        if name == "search":
            self._search, self._page = value.strip(), 0
        elif name == "shown":
            self._audits.stop()
            self._kept = {}
            self._review.show(value)
        elif name in self._limits:
            self._limits[name] = value.strip()
            self._kept.pop("next", None)
        elif name in ("label_column", "question"):
            typed: dict[str, Any] = {name: value.strip() or None}
            self._change(reading=replace(self._review.inputs.reading, **typed))
        else:
            self._change(**{name: (split_list(value) if name == "order" else value) or None})

    def _browse(self, tab: str, page: str = "0") -> None:
        self._tab, self._page = tab, int(page)

    def _exclude(self, worker: str) -> None:
        """Leave a worker out, or take one back."""
        self._review.change(exclude=tuple(sorted({*self._review.inputs.exclude} ^ {worker})))

    def _start_audit(self, size: str, path: str) -> str | None:
        review, sheet = self._review, typed_path(path)
        protect_inputs([sheet], [*review.inputs.files, self._items.source, review.inputs.gold])
        self._kept.pop("shares", None)
        if auditor := self._audits.start(review, self._shown_items, sheet, size, self._overwrites):
            auditor.annotator.observe(lambda _: self._audited(auditor), "_frame")
            return None
        return f"Every task of {sheet} has its label. For a narrower interval, ask for more tasks."

    def _audited(self, auditor: Auditor) -> None:
        self._notices = []
        self._kept.pop("shares", None)
        with self._guarded():
            auditor.save()
        self._redraw()

    def _export(self, path: str) -> str:
        review, target = self._review, typed_path(path)
        inputs = self._files[:-1] if is_own_gold(review.inputs.gold, target) else self._files
        return (
            f"Wrote {in_words(list(map(str, export(review.whole, review.known, target, inputs, self._overwrites))))}."
        )

    def _redraw(self, reply_to: str | None = None) -> None:
        # Warnings about the answers stay on show until the result changes.
        if self.result is not self._kept_for:
            self._kept_for, self._kept = self.result, {}
            self._warnings = [one for one in self._notices if one[0] == "warning"]
        self._notices += self._warnings
        super()._redraw(reply_to)

    def _worded(self, message: str) -> str:
        return super()._worded(self._uploads.tidied(message))

    def _once(self, name: str, compute: Callable[[], Any]) -> Any:
        """Something slow that follows from the result, or None if it fails. Its notices show whenever it does."""
        if name not in self._kept:
            found, earlier = None, len(self._notices)
            with self._guarded():
                found = compute()
            self._kept[name] = found, self._notices[earlier:]
        self._notices += self._kept[name][1]
        return self._kept[name][0]

    def _static_context(self) -> dict[str, Any]:
        return {"result": self.result}

    def _context(self) -> dict[str, Any]:
        review, inputs = self._review, self._review.inputs
        given = {"design": inputs.design, "items": self._items.source, "gold": inputs.gold, "models": inputs.models}
        if not self._tab or self._tab == "wins":  # the first tab, which only a pair has
            self._tab = "" if self.result is None else "wins" if review.part.wins else "review"
        context = {
            "review": review,
            "result": self.result and review.part,
            "files": {
                role: _name(source) for role, source in (given | {"audit": self._sheet}).items() if source is not None
            },
            "names": list(map(_name, inputs.answers)),
            "order": inputs.order if isinstance(inputs.order, str) else ", ".join(map(str, inputs.order or ())),
            "methods": panels.methods(review.methods, inputs.method),
            "most_bytes": MAX_UPLOAD_BYTES,
            "unsure": UNSURE,
            "tab": self._tab,
            "search": self._search,
        }
        return context if self.result is None else context | self._panel()

    def _panel(self) -> dict[str, Any]:
        review, auditor = self._review, self._audits.running
        if self._tab == "next":
            return {"limits": self._limits, **panels.upcoming(self._once("next", lambda: self.batch), self._worded)}
        if self._tab == "shares":
            found = None if auditor and not auditor.finished else self._once("shares", lambda: self.audit)
            own = is_path(self._sheet) and not self._uploads.holds(self._sheet)
            sheet = self._sheet if own else f"audit{review.question and '-'}{review.question}.csv"
            return {"auditor": auditor, "sheet": sheet, **panels.shares(review.part, found)}
        if self._tab not in PAGE_SIZES:
            return panels.wins(review.part)
        rows = Rows.of(review, self._tab, self._page, self._search)
        self._page, items = rows.page, self._shown_items
        for slot, record in enumerate(rows.records if self._tab in ("review", "corrected") else ()):
            item = items.content(record["task"])
            record |= {"content": item, "output": self._mount(item, slot), "answers": review.answers_to(record["task"])}
            record["mark"] = hash((item.problem, *item.parts.values()))  # so that unchanged media keep playing
        return {"rows": rows, **panels.models(review.part)}


def _name(source: object) -> str:
    file = source.path if isinstance(source, Study) else source
    return Path(file).name if is_path(file) else "from the notebook"
