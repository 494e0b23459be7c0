"""The report on a pilot study, or on answers that have no design."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from textwrap import fill
from typing import Any

import pandas as pd

from crowdui.aggregation.encode import as_order
from crowdui.answers.collected import collect
from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Sources
from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, paths_in, protect_inputs, write_file
from crowdui.base.numbers import as_seed
from crowdui.design.checks import as_workers
from crowdui.pilot import page
from crowdui.pilot.arms import read_pilot
from crowdui.pilot.findings import Findings
from crowdui.pilot.labelling import Labelling, read_labelling
from crowdui.study.gold import LabelSource
from crowdui.study.items import ItemSource
from crowdui.study.predictions import ModelSource
from crowdui.study.sources import DesignSource


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """The analysis of a pilot, or of any answers. It displays in a notebook, and `save` writes it as a page.

    With no design there are no arms to compare, and the frames are empty.
    """

    _findings: Findings | None
    _labelling: Labelling | None
    _inputs: tuple[Path, ...]

    @property
    def outcome(self) -> str:
        """One of "winner", "depends", "alike", "too small", "no truth", "one arm" and "no design"."""
        return self._findings.verdict.outcome if self._findings else "no design"

    @property
    def winner(self) -> str | None:
        """The arm that is more accurate than every other beyond chance, if there is one."""
        return self._findings.verdict.winner if self._findings else None

    @property
    def recommendation(self) -> str:
        if not self._findings:
            return self._labelling.advice if self._labelling else ""
        return f"{self._findings.verdict.headline}. {self._findings.verdict.reason}"

    @property
    def tests(self) -> pd.DataFrame:
        """Whether answers differ, for each pair of arms: `first, second, p`."""
        tests = self._findings.tests if self._findings else []
        return pd.DataFrame([(t.first, t.second, t.p) for t in tests], columns=["first", "second", "p"])

    @property
    def errors(self) -> pd.DataFrame:
        """Error against workers: `arm, method, matched, workers, predicted, observed, low, high`."""
        figures = ["predicted", "observed", "low", "high"]
        rows = [
            (point.arm, point.method, point.matched, point.workers, point.predicted, *(point.observed or [None] * 3))
            for point in (self._findings.points if self._findings else [])
        ]
        frame = pd.DataFrame(rows, columns=["arm", "method", "matched", "workers", *figures])
        return frame.astype(dict.fromkeys(figures, float))

    @property
    def gaps(self) -> pd.DataFrame:
        """By how much one arm's error is below another's: `better, worse, workers, lead, low, high`."""
        found = self._findings
        rows = [(gap.better, gap.worse, found.size, *gap.new_items) for gap in found.gaps] if found else []
        return pd.DataFrame(rows, columns=["better", "worse", "workers", "lead", "low", "high"])

    @property
    def costs(self) -> pd.DataFrame:
        """Cents for each arm: `expected_bonus` and `earned_bonus` for a scored answer, `bonuses` and `base_pay`."""
        spending = self._findings.spending if self._findings else {}
        rows = [{"arm": name, **asdict(one)} for name, one in spending.items()]
        return pd.DataFrame(rows, columns=["arm", "expected_bonus", "earned_bonus", "bonuses", "base_pay"])

    @cached_property
    def html(self) -> str:
        """One page that needs no other file, no script and no network."""
        return page.render_report(self._findings, self._labelling, whole_page=True)

    def save(self, path: StrPath) -> Path:
        protect_inputs([path], self._inputs)
        return write_file(path, self.html)

    def summary(self) -> str:
        """The main findings, as text."""
        parts = [_pilot_summary(self._findings, self.recommendation)] if self._findings else []
        return "\n\n".join([*parts, self._labelling.summary()] if self._labelling else parts)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return page.render_report(self._findings, self._labelling, whole_page=False)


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
    options, levels = ReadOptions(task_column, worker_column, label_column, rows, encoding), as_order(order)
    inputs = collect(answers, design, gold, options, labels=levels, models=models)
    files = (*inputs.files, *paths_in([inputs.sources, truth, audit, items]))
    protect_inputs([out], files)
    findings, labelling, wanted = None, None, None if workers is None else as_workers(workers)
    if inputs.arms:
        pilot = read_pilot(inputs, truth, needs_labels=gold is not None or truth is not None, simulated=simulated)
        findings = Findings(pilot, wanted or max(arm.design.workers for arm in pilot.arms), as_seed(seed))
    elif wanted:
        raise CrowdUIError("`workers` is for comparing arms, which takes a `Study` or each `design`. Give those.")
    if not findings or any(one is not None for one in (audit, items, by, order, inputs.models)):
        truth = None if findings else truth  # the findings score it already
        labelling = read_labelling(
            inputs, truth=truth, audit=audit, items=items, by=by, order=levels, simulated=simulated
        )
    made = Report(findings, labelling, files)
    if out is not None:
        made.save(out)
    return made


def _pilot_summary(found: Findings, recommendation: str) -> str:
    lines = [page.overview(found), "", fill(recommendation, 110), ""]
    for name, point in found.own_points.items():
        seen = f"{point.observed.value:.1%} ({page.spread(point.observed)})" if point.observed else "unknown"
        lines.append(f"{name}, {point.method}: error {seen}, predicted {page.percent(point.predicted)}")
    if found.pilot.arms[0].design.costs is not None:
        lines.append("Errors are weighted by cost: each mistake counts as its share of the costliest.")
    lines += [f"{test.first} and {test.second}: {page.describe_test(test)}" for test in found.tests]
    return "\n".join([*lines, *(fill(f"Note: {caution}", 110) for caution in found.cautions)])
