"""The result of aggregation."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from crowdui.aggregation.agreement import Agreement
from crowdui.aggregation.scores import Scores, places, score
from crowdui.base.arrays import ratio
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import label_matcher
from crowdui.base.summary import Block, Rows, as_html, as_text
from crowdui.base.text import listing
from crowdui.design.mistake_costs import Matrix
from crowdui.study.gold import LabelSource, read_labels
from crowdui.tables.cells import as_cells, cells_of, mapped, tally

UNSURE = 0.8  # a confidence under this is worth a look
DECIMALS = 9  # in a file of labels
_MOST_ROWS = 20
_SHARES = ("confidence", "accuracy", "recall", "precision", "share")


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Labels with their posteriors, the workers who gave them, and the method that was used and why.

    `labels` has a row for each task: `task, label, confidence`, and `p_<label>` for every label.
    `workers` has `worker, answers, accuracy, lean, lean_by, spammer, gold_answers, gold_accuracy`, then
    `spammer_reason` and `recall_<label>` for each label, or for the 50 commonest.
    `converged` is false if the method's fit stopped at its limit of rounds.
    """

    labels: pd.DataFrame
    workers: pd.DataFrame
    method: str
    reason: str
    agreement: Agreement
    gold: Mapping[str, str] = field(default_factory=dict)  # of the answered tasks
    order: tuple[str, ...] | None = None
    costs: Matrix | None = None  # [true label][label given]
    converged: bool = True

    @property
    def posterior(self) -> pd.DataFrame:
        """The soft labels: a row for each task, and a column for each label."""
        columns = {name: name[2:] for name in self.labels.columns if name.startswith("p_")}
        return self.labels.set_index("task")[list(columns)].rename(columns=columns)

    def score(self, truth: LabelSource) -> Scores:
        """Accuracy, recall, precision and calibration on the tasks in `truth`, less the gold, which was given away."""
        known = read_labels(truth, name="the truth")
        tasks = as_cells(self.labels["task"]).tolist()
        rows = [at for at, task in enumerate(tasks) if task in known and task not in self.gold]
        if not rows:
            raise CrowdUIError(
                f"The truth ({listing(known, most=3)}) has no task that was answered and is not gold, "
                "so there is nothing to score. Check its task ids."
            )
        posterior = self.posterior.iloc[rows]
        labels = list(posterior.columns)
        match = label_matcher(labels)
        true = mapped(cells_of(known[tasks[at]] for at in rows), lambda text: match(text) or text)
        extra = self._unseen(list(tally(true)), labels)
        names = [*labels, *extra]
        return score(
            names,
            places(true, names),
            places(self.labels["label"].iloc[rows], names),
            np.pad(posterior.to_numpy(), ((0, 0), (0, len(extra)))),
            levels=None if self.order is None else pd.Index(self.order).get_indexer(pd.Index(names)),
            costs=None if self.costs is None else np.pad(self.costs, (0, len(extra)), constant_values=1),
        )

    def summary(self, truth: "LabelSource | None" = None) -> str:
        """The method, the labels and the workers as text, and with `truth` the scores."""
        blocks: list[Block] = ["\n".join(_facts(self)), _rows(_by_label(self))]
        if truth is not None:
            scores = self.score(truth)
            blocks += [
                "\n".join(_score_lines(scores, len(self.gold))),
                _rows(scores.by_label),
                _rows(scores.calibration),
            ]
        return as_text(blocks)

    def __repr__(self) -> str:
        return f"<Result: {len(self.labels):,} tasks labelled by {self.method}>"

    def _repr_html_(self) -> str:
        tasks = self.labels.nsmallest(5, "confidence")[["task", "label", "confidence"]]
        workers = self.workers.sort_values("accuracy", kind="stable").head(5)
        workers = workers[["worker", "answers", "accuracy", "lean", "spammer"]]
        least: list[Block] = ["Least certain tasks:", _rows(tasks), "Least accurate workers:", _rows(workers)]
        return as_html(["\n".join(_facts(self)), _rows(_by_label(self)), *least])

    def _unseen(self, named: list[str], labels: list[str]) -> list[str]:
        """The true labels that the result does not have, unless they look like a mistake."""
        unseen = sorted(set(named) - set(labels))
        if unseen and (self.order or (len(unseen) == len(named) and len(labels) > 1)):
            raise CrowdUIError(f"The truth has {listing(unseen)}, but the labels are {listing(labels)}. Correct it.")
        if unseen:
            warn(f"The truth has {listing(unseen)}, which no worker answered. Those tasks count as wrong.")
        return unseen


def _facts(result: Result) -> list[str]:
    labels, workers, agreement = result.labels, result.workers, result.agreement
    gold = f" ({len(result.gold):,} gold)" if result.gold else ""
    lines = [
        f"Tasks: {len(labels):,}{gold}. Answers: {workers['answers'].sum():,}. "
        f"Workers: {workers['worker'].nunique():,}.",
        f"Method: {result.method}. {result.reason}",
        f"Confidence: {labels['confidence'].mean():.1%} on average, "
        f"and under {UNSURE:.0%} for {(labels['confidence'] < UNSURE - 1e-9).sum():,} of the tasks.",
    ]
    if not result.converged:
        lines.append("The fit stopped at its limit of rounds, before it converged. Close calls could go either way.")
    if result.costs:
        lines.append("Each label is the one with the least expected cost, which need not be the most probable.")
    if not math.isnan(agreement.observed):
        alpha = "" if math.isnan(agreement.alpha) else f" (Krippendorff's alpha {agreement.alpha:.2f})"
        lines.append(f"Agreement: two answers to a task match {agreement.observed:.1%} of the time{alpha}.")
    if len(spammers := workers[workers["spammer"]].sort_values("answers", ascending=False, kind="stable")):
        share = spammers["answers"].sum() / workers["answers"].sum()
        lines.append(f"Likely spammers, with {share:.0%} of the answers: {listing(spammers['worker'], most=5)}.")
        lines += [f"  {listing([one.worker])}: {one.spammer_reason}" for one in spammers.head(5).itertuples()]
    return lines


def _by_label(result: Result) -> pd.DataFrame:
    """How many tasks got each label, in the labels' own order."""
    names = [name[2:] for name in result.labels.columns if name.startswith("p_")]
    given = places(result.labels["label"], names)
    tasks, confidence = (np.bincount(given, weights, len(names)) for weights in (None, result.labels["confidence"]))
    table = {"label": names, "tasks": tasks, "share": tasks / len(given), "confidence": ratio(confidence, tasks)}
    return pd.DataFrame(table)


def _score_lines(scores: Scores, gold: int) -> list[str]:
    lines = [
        f"Against the truth of {scores.tasks:,} tasks{', gold left out' if gold else ''}:",
        f"  accuracy {scores.accuracy:.2%}",
        f"  log loss {scores.log_loss:.3f}",
        f"  calibration error {scores.calibration_error:.1%}",
    ]
    if scores.mean_absolute_error is not None:
        lines.append(f"  mean absolute error {scores.mean_absolute_error:.3f} levels")
    if scores.mean_cost is not None:
        lines.append(f"  mean cost {scores.mean_cost:.3f} a task")
    return lines


def _rows(table: pd.DataFrame) -> Rows:
    """A table to show: shares as percents, and of a long table only the rows with the most tasks."""
    if len(table) > _MOST_ROWS:
        table = table.nlargest(_MOST_ROWS, "tasks").rename(
            columns={"label": f"label (top {_MOST_ROWS} of {len(table)})"}
        )
    percents = {name: table[name].map("{:.1%}".format).replace("nan%", "-") for name in _SHARES if name in table}
    return [tuple(table.columns), *(tuple(map(str, row)) for row in table.assign(**percents).itertuples(index=False))]
