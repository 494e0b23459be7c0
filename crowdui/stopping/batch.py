"""The next batch of a study that stops when sure, and the files that `build` takes it from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, as_path, protect_inputs, write_files
from crowdui.base.summary import Block, Summarised
from crowdui.design.design_file import to_json
from crowdui.study.items import CONTENT_COLUMNS, Items
from crowdui.study.settings import SETTINGS
from crowdui.study.study import Study
from crowdui.study.study_file import study_file_text
from crowdui.tables.write import csv_text


@dataclass(frozen=True, eq=False, repr=False)
class Batch(Summarised):
    """`items` (`task, answers, certainty`) are each to get `step` more answers. None are left when the work is done.

    Where the items' content is known, `study` holds this batch and the gold, ready for `build`.
    """

    items: pd.DataFrame
    step: int
    study: Study | None
    settled: int
    capped: int  # items that are not settled, and may get no more answers
    waiting: int  # items that need more, and are not in this batch
    spent: int
    budget: int | None
    stop_at: float
    dependence: float

    def __len__(self) -> int:
        return len(self.items)

    def _blocks(self) -> list[Block]:
        total = self.settled + self.capped + self.waiting + len(self)
        of_budget = "" if self.budget is None else f", of a budget of {self.budget:,}"
        lines = [
            f"{self.settled:,} of {total:,} items are settled at {100 * self.stop_at:g}%. "
            f"Answers so far: {self.spent:,} ({self.spent / max(total, 1):.2f} an item){of_budget}.",
            f"Certainty is tempered by a dependence of {self.dependence:g}."
            if self.dependence
            else "Certainty is not tempered. Real answers to an item are seldom independent: gold shows how far.",
        ]
        if self.capped:
            lines.append(f"{self.capped:,} unsettled item(s) have the most answers allowed (`max_per_item`).")
        if self.waiting:
            lines.append(f"{self.waiting:,} unsettled item(s) are left out, by the budget or the size of the step.")
        ask = f"Next: {self.step} more answer(s) for each of {len(self):,} item(s)."
        return ["\n".join([*lines, ask if len(self) else "There is nothing more to ask."])]

    def table(self) -> pd.DataFrame:
        """`items`, with their content where it is known."""
        rounded = self.items.round(6)
        return rounded.assign(**_content(self.study.items, rounded["task"])) if self.study else rounded

    def save(self, folder: StrPath, *, protect: Iterable[StrPath | None] = ()) -> Path:
        """Write a study.toml for this batch with the files that it names, and return its path."""
        study, folder = self.study, as_path(folder)
        if study is None:
            raise CrowdUIError("A batch to build needs its items' content. Give `items` or a study, or write a .csv.")
        texts = {"design.json": to_json(study.design), "items.csv": csv_text(self.table())}
        for name, known in (("gold.csv", study.gold), ("practice.csv", study.practice)):
            if known:
                labels = {"task": list(known), "label": list(known.values())}
                texts[name] = csv_text(pd.DataFrame({**labels, **_content(study.items, known)}))
        values: dict[str, Any] = {name: value for name in SETTINGS if (value := getattr(study, name)) is not None}
        values |= {Path(name).stem: name for name in texts}
        if study.templates:
            values["templates"] = study.templates.resolve().as_posix()
        files = {folder / name: text for name, text in {**texts, "study.toml": study_file_text(values)}.items()}
        protect_inputs(files, [*study.sources, *protect])
        write_files(files)
        return folder / "study.toml"

    def __repr__(self) -> str:
        return f"<Batch: {self.step} more answer(s) for {len(self):,} item(s)>"


def batch_study(study: Study, tasks: Iterable[str], step: int) -> Study:
    """The same study, cut down to these tasks with its gold and practice items, and with `step` answers for each."""
    kept = [*tasks, *study.gold, *study.practice]
    places = [study.items.position(task) for task in kept]
    items = Items(kept, {kind: [cells[at] for at in places] for kind, cells in study.items.content.items()})
    return replace(study, items=items, answers_per_item=step, min_answers=1, stop_at=None, max_answers=None)


def _content(items: Items, tasks: Iterable[str]) -> Mapping[str, list[str]]:
    places = [items.position(task) for task in tasks]
    return {CONTENT_COLUMNS[kind][0]: [cells[at] for at in places] for kind, cells in items.content.items()}
