"""The report on a pilot study, or on answers that have no design."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from crowdui.aggregation.encode import as_order
from crowdui.aggregation.pairs.wins import Wins
from crowdui.answers.collected import collect
from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Sources
from crowdui.base.files import StrPath, paths_in, protect_inputs, write_file
from crowdui.base.numbers import as_seed
from crowdui.base.summary import as_text
from crowdui.design.checks import as_workers
from crowdui.pilot import page, text
from crowdui.pilot.account import Account, read_account
from crowdui.pilot.findings import Findings
from crowdui.pilot.labelling import LabellingOptions
from crowdui.study.checks import QUESTION
from crowdui.study.gold import LabelSource
from crowdui.study.items import ItemSource
from crowdui.study.predictions import ModelSource
from crowdui.study.sources import DesignSource
from crowdui.study.workers import WorkerSource


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """The analysis of a pilot, or of any answers. It displays in a notebook, and `save` writes it as a page.

    With no design there are no arms to compare, and their frames are empty. With several questions, `questions` has
    a report on each, and `tests`, `errors` and `gaps` start with a `question` column.
    """

    _account: Account
    _inputs: tuple[Path, ...]

    @cached_property
    def questions(self) -> Mapping[str, "Report"]:
        """The report on each of several questions. It is empty if there is only one."""
        whole = self._account
        parts = whole.questions if whole.several else {}
        alone = replace(whole, several=False, costs=None)  # workers are paid for all the questions together
        return {name: Report(replace(alone, questions={name: one}), self._inputs) for name, one in parts.items()}

    @property
    def _findings(self) -> Findings | None:
        return None if self._account.several else next(iter(self._account.questions.values())).findings

    @property
    def outcome(self) -> str:
        """One of winner, depends, alike, too small, no truth, one arm, no design and several questions."""
        if self._account.several:
            return "several questions"
        return self._findings.verdict.outcome if self._findings else "no design"

    @property
    def winner(self) -> str | None:
        """The arm that is more accurate than every other beyond chance, if there is one."""
        return self._findings.verdict.winner if self._findings else None

    @property
    def recommendation(self) -> str:
        said = {name: text.recommendation(one) for name, one in self._account.questions.items()}
        return "\n".join(f"{name}: {one}" if self._account.several else one for name, one in said.items())

    @property
    def wins(self) -> Wins | None:
        """For a pair, the win rates and any lean toward a side, as in `Result`."""
        found = [one.wins for one in self._account.questions.values() if one.wins]
        return found[0] if len(found) == 1 else None

    @property
    def unlabelled(self) -> pd.DataFrame:
        """The items that ended with no label: `task, reason`."""
        return self._account.unlabelled.copy()

    @property
    def tests(self) -> pd.DataFrame:
        """Whether answers differ, for each pair of arms: `first, second, p`."""
        return self._frame(["first", "second", "p"], lambda found: [(t.first, t.second, t.p) for t in found.tests])

    @property
    def errors(self) -> pd.DataFrame:
        """Error against workers: `arm, method, matched, workers, predicted, observed, low, high`."""
        figures = ["predicted", "observed", "low", "high"]
        frame = self._frame(
            ["arm", "method", "matched", "workers", *figures],
            lambda found: [
                (one.arm, one.method, one.matched, one.workers, one.predicted, *(one.observed or [None] * 3))
                for one in found.points
            ],
        )
        return frame.astype(dict.fromkeys(figures, float))

    @property
    def gaps(self) -> pd.DataFrame:
        """By how much one arm's error is below another's: `better, worse, workers, lead, low, high`."""
        return self._frame(
            ["better", "worse", "workers", "lead", "low", "high"],
            lambda found: [(gap.better, gap.worse, found.size, *gap.new_items) for gap in found.gaps],
        )

    @property
    def costs(self) -> pd.DataFrame:
        """Cents for each arm: `expected_bonus` and `earned_bonus` for a scored answer, the `bonuses` and `base_pay` of
        these answers, and what a `thousand_labels` are predicted to cost in a full study."""
        rows = [
            (name, one.expected_bonus, one.earned_bonus, one.bonuses, one.base_pay, one.full_study.expected)
            for name, one in (self._account.costs.arms if self._account.costs else {}).items()
        ]
        columns = ["arm", "expected_bonus", "earned_bonus", "bonuses", "base_pay", "thousand_labels"]
        return pd.DataFrame(rows, columns=columns)

    @cached_property
    def html(self) -> str:
        """One page that needs no other file, no script and no network."""
        return page.render_report(self._account, whole_page=True)

    def save(self, path: StrPath) -> Path:
        protect_inputs([path], self._inputs)
        return write_file(path, self.html)

    def summary(self) -> str:
        """The main findings, as text."""
        return as_text(text.blocks(self._account))

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return page.render_report(self._account, whole_page=False)

    def _frame(self, columns: list[str], rows_of: Callable[[Findings], Sequence[tuple[Any, ...]]]) -> pd.DataFrame:
        parts = self._account.questions
        rows = [(name, *row) for name, one in parts.items() if one.findings for row in rows_of(one.findings)]
        frame = pd.DataFrame(rows, columns=[QUESTION, *columns])
        return frame if self._account.several else frame[columns]


def report(
    answers: Sources,
    design: DesignSource | None = None,
    *,
    gold: "LabelSource | None" = None,
    truth: "LabelSource | None" = None,
    models: "ModelSource | None" = None,
    audit: "LabelSource | None" = None,
    items: ItemSource | None = None,
    by: str | None = None,
    order: Sequence[Any] | str | None = None,
    question: str | Sequence[str] | None = None,
    exclude: WorkerSource | None = None,
    pair: Sequence[str] | None = None,
    systems: Sequence[str] | None = None,
    workers: int | None = None,
    out: StrPath | None = None,
    seed: int = 0,
    simulated: bool = False,
    task_column: str | None = None,
    worker_column: str | None = None,
    label_column: str | None = None,
    rows: str | None = None,
    encoding: str | None = None,
) -> Report:
    """Compare a pilot's arms, or assess one. With no design, describe the agreement, the workers and the shares.

    Args:
        answers: Anything that `read_answers` takes. A study's database brings its own design and gold.
        design: The design that workers saw, or their study, in any form that `read_answers` takes.
        gold, truth: Known labels. Error is measured on both, and only gold earns a bonus.
        audit, by: As in `Result.shares`. With a design, these and the next three add the labels to the page.
        items, order, models: As in `aggregate`. Arms are compared without the models.
        question, exclude, pair, systems: As in `aggregate`. Blocked workers are left out too, but not from the costs.
        workers: Compare the arms with this many answers an item. By default, the designs'.
        out: Where to write the report as an HTML page.
        seed: Fixes the resampling.
        simulated: Say that the answers are simulated. Those that crowdui simulated are recognised without it.
        task_column, worker_column, label_column, rows, encoding: How to read the files, as in `read_answers`.

    Returns:
        The findings, which display in a notebook.

    >>> crowdui.report("answers.csv", "design.json", truth="truth.csv", workers=3).outcome
    'one arm'
    """
    options = ReadOptions(task_column, worker_column, label_column, rows, encoding, question)
    labelling = LabellingOptions(audit, items, by, as_order(order), pair, systems)
    inputs = collect(answers, design, gold, options, labels=labelling.order, models=models, exclude=exclude)
    files = (*inputs.files, *paths_in([inputs.sources, truth, audit, items]))
    protect_inputs([out], files)
    account = read_account(
        inputs,
        labelling,
        truth=truth,
        needs_labels=gold is not None or truth is not None,
        workers=None if workers is None else as_workers(workers),
        seed=as_seed(seed),
        simulated=simulated,
    )
    made = Report(account, files)
    if out is not None:
        made.save(out)
    return made
