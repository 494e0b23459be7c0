"""An audit that is answered in the annotator. Its record is the usual sheet: `task, weight, label`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from crowdui.aggregation.audit.findings import Audit
from crowdui.aggregation.audit.sheet import MOST_AUDITED
from crowdui.aggregation.result import Result
from crowdui.base.errors import CrowdUIError
from crowdui.base.files import write_file
from crowdui.base.numbers import whole
from crowdui.design.design import Design
from crowdui.design.optimize import optimize
from crowdui.tables.cells import blank
from crowdui.tables.columns import ITEM_NAMES, find, name_of
from crowdui.tables.read import read_table
from crowdui.tables.write import table_bytes
from crowdui.widgets.annotator.view import Annotator
from crowdui.widgets.results.items import ShownItems
from crowdui.widgets.results.state import Review
from crowdui.widgets.saving import Overwrites


def _truth_question(review: Review) -> Design:
    """An auditor is asked for the label itself, whatever the workers were asked."""
    design = next(iter(review.collected.parts[review.question].arms.values()), None)
    if design and design.family in ("plain", "rating"):
        return design
    if design:
        prior = dict(zip(design.labels, design.prior, strict=True))
        return optimize(prior, family="plain", pair=design.pair or None, tag=design.tag or None)
    order, asked = review.part.order, f"{review.question}: which is it?" if review.question else None
    return (
        optimize(order, ordered=True, question=asked)
        if order
        else optimize(review.labels, family="plain", question=asked)
    )


def _read_sheet(path: Path) -> pd.DataFrame:
    sheet = read_table(path, expect=ITEM_NAMES)
    if not all(name in sheet for name in ("task", "weight")):
        raise CrowdUIError(f"{name_of(sheet)} is not an audit's sheet, with task and weight. Choose another name.")
    return sheet.rename(columns={label: "label"}) if (label := find(sheet, "label")) else sheet.assign(label="")


def _is_unfilled(path: Path) -> bool:
    sheet = read_table(path, expect=ITEM_NAMES)
    return "weight" in sheet and "label" in sheet and bool(blank(sheet["label"]).all())


def _prepare_sheet(result: Result, path: Path, size: int, files: Overwrites) -> list[str]:
    """Write a sheet, or enlarge the one that is there, and return its tasks that have no label."""
    earlier = _read_sheet(path) if path.exists() else None
    sheet = earlier
    if sheet is None or len(sheet) < size:
        done = None if earlier is None else earlier.loc[~blank(earlier["label"]), ["task", "label"]]
        sheet = result.pick_audit(size, audit=done if done is not None and len(done) else None)
        sheet = sheet.assign(label=sheet["label"].fillna("") if "label" in sheet else "")
        if done is not None and (lost := int((~done["task"].isin(sheet["task"])).sum())):
            files.confirm([path], f"The larger sample leaves out {lost:,} of its labels.")
        write_file(path, table_bytes(sheet, path))
    return sheet["task"][sheet["label"] == ""].tolist()


class Auditor:
    """Copies each of an annotator's answers to the sheet as it is given."""

    def __init__(self, path: Path, tasks: Sequence[str], annotator: Callable[[Path], Annotator]) -> None:
        self.path, self.tasks, self._saved = path.resolve(), tasks, dict[str, str]()
        self._folder = TemporaryDirectory(prefix="crowdui-", ignore_cleanup_errors=True)
        self.annotator = annotator(Path(self._folder.name, "audit.db"))

    @property
    def finished(self) -> bool:
        return len(self._saved) == len(self.tasks)

    def save(self) -> None:
        """The sheet is read again, so that what someone else has filled in meanwhile stays."""
        answers = self.annotator.answers
        given = dict(zip(answers["task"], answers["label"], strict=True))
        if new := {task: label for task, label in given.items() if self._saved.get(task) != label}:
            sheet = _read_sheet(self.path)
            sheet["label"] = [new.get(task, label) for task, label in zip(sheet["task"], sheet["label"], strict=True)]
            write_file(self.path, table_bytes(sheet, self.path))
            self._saved = given

    def close(self) -> None:
        self.save()
        self.annotator.close()
        self._folder.cleanup()


@dataclass
class Audits:
    """Each question's sheet, in any form that an audit takes, and the audit that is being answered."""

    sheets: dict[str, Any]
    running: Auditor | None = None

    def start(self, review: Review, items: ShownItems, sheet: Path, size: str, files: Overwrites) -> Auditor | None:
        """None if the sheet is already filled in."""
        self.stop()
        tasks = _prepare_sheet(review.part, sheet, whole(size, "The audit's size", 1, MOST_AUDITED), files)
        self.sheets[review.question], design = sheet, _truth_question(review)
        if tasks:
            self.running = Auditor(sheet, tasks, lambda db: items.annotator(design, tasks, db, review.question))
        return self.running

    def stop(self) -> None:
        if self.running:
            self.running.close()
            self.running = None

    def findings(self, review: Review) -> Audit | None:
        """None while there is no audit, or its sheet has no label yet."""
        sheet = self.sheets.get(review.question)
        if sheet is None or (isinstance(sheet, Path) and _is_unfilled(sheet)):
            return None
        return review.part.check_audit(sheet)
