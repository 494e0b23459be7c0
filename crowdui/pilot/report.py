"""The report on a pilot study."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from textwrap import fill
from typing import Any

import pandas as pd

from crowdui.answers.read import Source, as_sources
from crowdui.base.files import StrPath, protect_inputs, write_file
from crowdui.design.checks import MAX_WORKERS
from crowdui.design.numbers import whole
from crowdui.pilot import page
from crowdui.pilot.arms import read_pilot
from crowdui.pilot.findings import Findings
from crowdui.pilot.naming import ArmSource, files_in, study_in
from crowdui.study.gold import LabelSource


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """The analysis of a pilot. It displays in a notebook, and `save` writes it as a page."""

    _findings: Findings
    _inputs: tuple[Path, ...]

    @property
    def outcome(self) -> str:
        """One of "winner", "depends", "alike", "too small", "no truth" and "one arm"."""
        return self._findings.verdict.outcome

    @property
    def winner(self) -> str | None:
        """The arm that is more accurate than every other beyond chance, if there is one."""
        return self._findings.verdict.winner

    @property
    def recommendation(self) -> str:
        return f"{self._findings.verdict.headline}. {self._findings.verdict.reason}"

    @property
    def tests(self) -> pd.DataFrame:
        """Whether answers differ, for each pair of arms: `first, second, p`."""
        return pd.DataFrame([(t.first, t.second, t.p) for t in self._findings.tests], columns=["first", "second", "p"])

    @property
    def errors(self) -> pd.DataFrame:
        """Error against workers: `arm, method, matched, workers, predicted, observed, low, high`."""
        figures = ["predicted", "observed", "low", "high"]
        rows = [
            (point.arm, point.method, point.matched, point.workers, point.predicted, *(point.observed or [None] * 3))
            for point in self._findings.points
        ]
        frame = pd.DataFrame(rows, columns=["arm", "method", "matched", "workers", *figures])
        return frame.astype(dict.fromkeys(figures, float))

    @property
    def gaps(self) -> pd.DataFrame:
        """By how much one arm's error is below another's: `better, worse, workers, lead, low, high`."""
        size = self._findings.size
        rows = [
            (gap.better, gap.worse, size, -gap.new_items.estimate, -gap.new_items.high, -gap.new_items.low)
            for gap in self._findings.gaps
        ]
        return pd.DataFrame(rows, columns=["better", "worse", "workers", "lead", "low", "high"])

    @property
    def costs(self) -> pd.DataFrame:
        """Cents for each arm: `expected_bonus` and `earned_bonus` for a scored answer, `bonuses` and `base_pay`."""
        frame = pd.DataFrame([{"arm": name, **asdict(one)} for name, one in self._findings.spending.items()])
        return frame[["arm", "expected_bonus", "earned_bonus", "bonuses", "base_pay"]]

    @cached_property
    def html(self) -> str:
        """One page that needs no other file, no script and no network."""
        return page.render_report(self._findings, "report/page.html")

    def save(self, path: StrPath) -> Path:
        protect_inputs([path], self._inputs)
        return write_file(path, self.html)

    def summary(self) -> str:
        """The main findings, as text."""
        found = self._findings
        lines = [page.overview(found), "", fill(self.recommendation, 110), ""]
        for name, point in found.own_points.items():
            seen = f"{point.observed.estimate:.1%} ({page.spread(point.observed)})" if point.observed else "unknown"
            lines.append(f"{name}, {point.method}: error {seen}, predicted {page.percent(point.predicted)}")
        if found.pilot.arms[0].design.costs is not None:
            lines.append("Errors are weighted by cost: each mistake counts as its share of the costliest.")
        lines += [f"{test.first} and {test.second}: {page.describe_test(test)}" for test in found.tests]
        return "\n".join([*lines, *(fill(f"Note: {caution}", 110) for caution in found.cautions)])

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return page.render_report(self._findings, "report/body.html")


def report(
    answers: Source | Iterable[Source],
    design: ArmSource | None = None,
    *,
    gold: "LabelSource | None" = None,
    truth: "LabelSource | None" = None,
    workers: int | None = None,
    out: StrPath | None = None,
    seed: int = 0,
    simulated: bool = False,
    **reading: Any,
) -> Report:
    """Compare a pilot's arms, or assess one, and with `out` write the report there as an HTML page.

    `answers` is anything that `read_answers` takes, with its options in `reading`. `design` is a study, or a design
    for each arm; a study's database needs neither. Error is measured on the items in `gold` and `truth`, and only
    gold earns a bonus. Arms are compared with `workers` answers an item, by default the designs'.

    Answers from `simulate_pilot` are recognised as simulated. Say `simulated=True` of any others that are.
    """
    sources = as_sources(answers)
    design = study_in(design) or (list(design) if isinstance(design, Iterator) else design)
    inputs = files_in([sources, design, *(one for one in (gold, truth) if not isinstance(one, Mapping))])
    protect_inputs([out], inputs)
    seed = whole(seed, "The seed", 0, 2**53)
    wanted = None if workers is None else whole(workers, "The number of workers", 1, MAX_WORKERS)
    pilot = read_pilot(sources, design, gold, truth, reading)
    if wanted is None:
        wanted = max(arm.design.workers for arm in pilot.arms)
    made = Report(Findings(replace(pilot, simulated=pilot.simulated or simulated), wanted, seed), inputs)
    if out is not None:
        made.save(out)
    return made
