"""The next batch of a study that stops when sure, and the files that `build` takes it from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from crowdui.aggregation.items import OWN_PREFIX
from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, as_path, protect_inputs, write_files
from crowdui.base.money import format_money
from crowdui.base.summary import Block, Summarised
from crowdui.base.text import counted
from crowdui.study.copies import cut_down, study_files, with_content
from crowdui.study.study import Study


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
    unsettled: Mapping[str, int] = field(default_factory=dict)  # with several questions, the items of each
    _left_out: str = ""
    _content: pd.DataFrame | None = None  # with no study, the items' own columns, by task

    def __len__(self) -> int:
        return len(self.items)

    def _blocks(self) -> list[Block]:
        total = self.settled + self.given_up + self.capped + self.waiting + len(self)
        answered = total if self.study else total + self.gold  # a study's gold is an overhead on its items
        of_budget = "" if self.budget is None else f", of a budget of {self.budget:,}"
        lines = [
            f"{self.settled:,} of {total:,} items are settled at {100 * self.stop_at:g}%. "
            f"Answers so far: {self.spent:,} ({self.spent / max(answered, 1):.2f} an item){of_budget}."
        ]
        if any(self.unsettled.values()):
            each = ", ".join(f"{name} {count:,}" for name, count in self.unsettled.items())
            lines.append(f"An item is settled when all its questions are. Not yet settled: {each}.")
        if self._left_out:
            lines.append(self._left_out)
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
        spare = self.money is not None and self.cost < self.money and not self.waiting
        again = " To place the rest, run this again with the old answers and the new." if spare else ""
        return f"{ask} That costs up to {self._amount(self.cost)}{of_money}, before any fee.{again}"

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
        if self._content is not None:
            return rounded.join(self._content.rename(columns={"certainty": f"{OWN_PREFIX}certainty"}), on="task")
        return with_content(self.study, rounded) if self.study else rounded

    def save(self, folder: StrPath, *, protect: Iterable[StrPath | None] = ()) -> Path:
        """Write a study.toml for this batch with the files that it names, and return its path."""
        study, folder = self.study, as_path(folder)
        if study is None:
            raise CrowdUIError(
                "A batch to build needs its items' content and a design. Give `items` and `design`, or a study, or "
                "write a .csv."
            )
        files = {folder / name: text for name, text in study_files(study, self.items.round(6)).items()}
        protect_inputs(files, [*study.sources, *protect])
        write_files(files)
        return folder / "study.toml"

    def __repr__(self) -> str:
        return f"<Batch: {self.step} more answer(s) for {len(self):,} item(s)>"


def batch_study(study: Study, tasks: Iterable[str], step: int, blocked: frozenset[str]) -> Study:
    """The same study, cut down to these tasks with its gold and practice items, and with `step` answers for each."""
    pair, designs = study.pair, [design for arm in study.arms for design in study.screen(arm).values()]
    kept = {"pair": pair if pair and any(map(pair.compares, designs)) else None, "blocked": blocked}
    return cut_down(study, tasks, answers_per_item=step, min_answers=1, stop_at=None, max_answers=None, **kept)
