"""The next batch of a study that stops when sure, and the files that `build` takes it from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, as_path, protect_inputs, write_files
from crowdui.base.money import format_money
from crowdui.base.summary import Block, Summarised
from crowdui.base.text import counted
from crowdui.design.design_file import to_json
from crowdui.study.items import CONTENT_COLUMNS, Items
from crowdui.study.settings import SETTINGS
from crowdui.study.study import Study
from crowdui.study.study_file import study_file_text
from crowdui.tables.write import csv_text


@dataclass(frozen=True, eq=False, repr=False)
class Batch(Summarised):
    """`items` (`task, answers, certainty`) are each to get `step` more answers. The most useful item is first.

    It is empty when the work is done or the budget is spent, and `waiting` tells which.
    Where the items' content is known, `study` holds this batch and the gold, ready for `build`.
    """

    items: pd.DataFrame
    step: int
    study: Study | None
    settled: int
    by_models: int  # those of them that have no answer
    given_up: int  # items that are not settled, and that more answers will not settle
    capped: int  # items that are not settled, and may get no more answers
    waiting: int  # items that need more, and are not in this batch
    spent: int
    budget: int | None
    cost: float | None  # of this batch, in cents, if an answer has a price
    money: float | None  # what it was allowed to cost
    stop_at: float
    method: str
    dependence: float
    gold: int  # the known items that have answers

    def __len__(self) -> int:
        return len(self.items)

    def _blocks(self) -> list[Block]:
        total = self.settled + self.given_up + self.capped + self.waiting + len(self)
        of_budget = "" if self.budget is None else f", of a budget of {self.budget:,}"
        lines = [
            f"{self.settled:,} of {total:,} items are settled at {100 * self.stop_at:g}%. "
            f"Answers so far: {self.spent:,} ({self.spent / max(total, 1):.2f} an item){of_budget}."
        ]
        if self.by_models:
            lines.append(f"{self.by_models:,} of the settled items rest on the models alone.")
        if self.spent:
            tempered = f"tempered by a dependence of about {self.dependence:g}" if self.dependence else "not tempered"
            unchecked = "" if self.gold else " No gold checks it, and a crowd can be wrong together: see `gold`."
            lines.append(f"Certainty comes from the method {self.method}, {tempered}.{unchecked}")
        if self.given_up:
            lines.append(
                f"Gave up on {self.given_up:,} item(s) that more answers are unlikely to settle. "
                "When you aggregate, review the labels with the lowest confidence."
            )
        if self.capped:
            lines.append(f"{self.capped:,} unsettled item(s) have the most answers allowed (`max_per_item`).")
        if self.waiting and len(self):
            lines.append(f"{self.waiting:,} unsettled item(s) are left out, by the limits or the size of the step.")
        return ["\n".join([*lines, self._next() if len(self) else self._why_none()])]

    def _next(self) -> str:
        ask = f"Next: {self.step} more answer(s) for each of {len(self):,} item(s)."
        if self.cost is None:
            return ask
        of_money = "" if self.money is None else f" of the {self._amount(self.money)}"
        return f"{ask} That costs up to {self._amount(self.cost)}{of_money}, before any fee."

    def _why_none(self) -> str:
        if not self.waiting:
            return "There is nothing more to ask."
        need = f"{self.waiting:,} item(s) still need answers"
        if self.budget is not None and self.spent >= self.budget:
            return f"The budget is already spent, and {need}. It counts the answers so far: raise `budget`."
        limits = {
            "`budget`": None if self.budget is None else f"the {counted(self.budget - self.spent, 'answer')} left",
            "`spend`": None if self.money is None else self._amount(self.money),
        }
        names, amounts = zip(*((name, amount) for name, amount in limits.items() if amount), strict=True)
        unit = "a sitting" if self.study else "one"
        return f"{need}, but {' and '.join(amounts)} will not pay for {unit}. Raise {' or '.join(names)}."

    def _amount(self, cents: float) -> str:
        return format_money(cents, self.study.currency if self.study else "USD")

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
    gold = {task: label for task, label in study.gold.items() if task in study.dealt_gold}
    kept = [*tasks, *gold, *study.practice]
    places = [study.items.position(task) for task in kept]
    items = Items(kept, {kind: [cells[at] for at in places] for kind, cells in study.items.content.items()})
    settings: dict[str, Any] = {"answers_per_item": step, "min_answers": 1, "stop_at": None, "max_answers": None}
    return replace(study, items=items, gold=gold, dealt=None, models=None, **settings)


def _content(items: Items, tasks: Iterable[str]) -> Mapping[str, list[str]]:
    places = [items.position(task) for task in tasks]
    return {CONTENT_COLUMNS[kind][0]: [cells[at] for at in places] for kind, cells in items.content.items()}
