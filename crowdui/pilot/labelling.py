"""A report's account of the labels themselves: agreement, workers, shares, and a paragraph on the methods."""

import math
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from crowdui import __version__
from crowdui.aggregation.aggregate import encode_parts, label_parts
from crowdui.aggregation.audit.findings import Audit, audit_rows, label_rows, outlook, share_rows, with_interval
from crowdui.aggregation.audit.shares import UNCORRECTED
from crowdui.aggregation.model_table import model_blocks
from crowdui.aggregation.result import UNSURE, Result
from crowdui.aggregation.scores import Scores
from crowdui.answers.collected import Collected
from crowdui.base.arrays import Ints
from crowdui.base.summary import Block, Rows
from crowdui.base.text import counted, listing
from crowdui.study.gold import LabelSource
from crowdui.study.items import ItemSource

MOST_WORKERS = 15
_METHODS = {
    "skill": ", which estimates each worker's confusion matrix, after Dawid and Skene (1979)",
    "blend": ", which averages three models of the ratings and takes the median level",
    "calibrated": ", which calibrates each worker's stated probabilities on the gold",
}


@dataclass(frozen=True, eq=False)
class LabellingOptions:
    """The arguments of `report` that have these names."""

    audit: "LabelSource | None"
    items: ItemSource | None
    by: str | None
    order: Sequence[str] | None
    pair: Sequence[str] | None
    systems: Sequence[str] | None

    @property
    def wanted(self) -> bool:
        """Whether they ask for the labels beside a design's findings."""
        return any(one is not None for one in (self.audit, self.items, self.by, self.order))


@dataclass(frozen=True, eq=False)
class Labelling:
    """The answers as `aggregate` labels them, and what an audit or the truth says of those labels."""

    result: Result
    answers_per_task: Ints
    audit: Audit | None
    tables: Sequence[tuple[pd.DataFrame, Rows]]  # the shares, overall and then by group, as figures and as text
    scores: Scores | None
    simulated: bool

    @property
    def overview(self) -> str:
        answers = counted(int(self.answers_per_task.sum()), "simulated answer" if self.simulated else "answer")
        workers = counted(self.result.workers["worker"].nunique(), "worker")
        return f"{answers} from {workers}, to {counted(len(self.answers_per_task), 'item')}."

    @property
    def advice(self) -> str:
        if self.audit is None:
            return UNCORRECTED
        return (
            f"By the audit, {with_interval(self.audit.accuracy)} of the labels are right. {outlook(self.audit)}".strip()
        )

    @property
    def methods(self) -> str:
        """Only what the data holds: nothing on who the workers were, what they saw or what they were paid."""
        return " ".join([*self._on_answers(), *self._on_labels(), *self._on_shares()])

    @property
    def on_models(self) -> list[Block]:
        """Their table, and any remarks on it."""
        return [] if self.result.models is None else model_blocks(self.result.models)

    def blocks(self) -> list[Block]:
        return [*(rows for _, rows in self.tables), self.advice, *self.on_models, f"Methods: {self.methods}"]

    def context(self) -> dict[str, Any]:
        """What the template shows, besides this object's own fields."""
        workers, confidence = self.result.workers, self.result.labels["confidence"]
        busiest = workers.sort_values("answers", ascending=False, kind="stable")
        flagged = busiest[busiest["spammer"]]
        return {
            "labelling": self,
            "share_tables": [
                (rows[0], zip(rows[1:], shares[["share", "low", "high"]].fillna(0).to_numpy(), strict=False))
                for shares, rows in self.tables
            ],
            "label_rows": self.audit and label_rows(self.audit.by_label),
            "figures": list(self._agreement()),
            "confidence": f"{confidence.mean():.1%} on average, and under {UNSURE:.0%} for "
            f"{counted(int((confidence < UNSURE - 1e-9).sum()), 'item')}",
            "worker_rows": _worker_rows(busiest.head(MOST_WORKERS), bool(self.result.gold)),
            "more_workers": max(len(workers) - MOST_WORKERS, 0),
            "flagged": flagged.head(MOST_WORKERS).to_dict("records"),
            "all_flagged": len(flagged),
        }

    def _agreement(self) -> Iterator[tuple[str, str]]:
        found = self.result.agreement
        if not math.isnan(found.observed):
            yield f"{found.observed:.1%}", "of the time, two answers to an item match"
        if not math.isnan(found.alpha):
            yield f"{found.alpha:.2f}", "Krippendorff's alpha"
        yield f"{(self.answers_per_task > 1).sum():,}", "items have more than one answer"

    def _on_answers(self) -> Iterator[str]:
        result, found = self.result, self.result.agreement
        labels = result.order or list(result.posterior.columns)
        yield f"The data are {self.overview}"
        yield f"Each item has {_spread(self.answers_per_task)}."
        yield f"Each worker gave {_spread(result.workers.groupby('worker')['answers'].sum().to_numpy())}."
        yield f"The labels are {listing(labels, most=20)}{', in that order' if result.order else ''}."
        if math.isnan(found.observed):
            yield "No item has two answers, so agreement could not be measured."
        else:
            scale = "with squared distances between levels" if result.order else "nominal"
            alpha = "" if math.isnan(found.alpha) else f" (Krippendorff's alpha, {scale}: {found.alpha:.2f})"
            yield f"Two answers to the same item match {found.observed:.1%} of the time{alpha}."

    def _on_labels(self) -> Iterator[str]:
        result = self.result
        how = _METHODS.get(result.method, "") if (self.answers_per_task > 1).any() or result.gold else ""
        yield f"Answers were aggregated with crowdui {__version__}, by its method {result.method!r}{how}."
        if not result.converged:
            yield "The fit stopped before it converged."
        if result.gold:
            yield f"The known labels of {counted(len(result.gold), 'item')} informed the fit, and were kept as given."
        if result.models is not None:
            basis = result.labels["basis"]
            yield (
                f"The predictions of {counted(len(result.models), 'model')} ({listing(result.models['model'])}) set "
                "each item's prior, with weights that were fitted to the answers and any known labels. The labels of "
                f"{counted(int((basis == 'models').sum()), 'item')} rest on predictions alone."
            )
        if flagged := result.workers.loc[result.workers["spammer"], "worker"].nunique():
            yield f"It flagged {counted(flagged, 'worker')} for likely spamming, whose answers were not removed."
        if self.scores:
            yield (
                f"The labels match the true label for {self.scores.accuracy:.1%} of the "
                f"{counted(self.scores.tasks, 'item')} for which one was given{', gold aside' if result.gold else ''}."
            )

    def _on_shares(self) -> Iterator[str]:
        if self.audit is None:
            yield "Shares are counts of the aggregated labels, and are not corrected for their errors."
            return
        yield (
            f"An audit of {counted(self.audit.tasks, 'item')}, treated as a random sample with true labels, puts the "
            f"labels' accuracy at {with_interval(self.audit.accuracy)}. Shares were corrected with it by "
            "prediction-powered inference (Angelopoulos, Duchi and Zrnic, 2023), and their 95% score intervals are "
            "for these items, not for a wider population."
        )


def label_answers(inputs: Collected, options: LabellingOptions) -> tuple[Result, dict[str, Ints]]:
    """The result of `aggregate`, and for each question the number of answers to each task."""
    encoded = encode_parts(inputs, order=options.order)
    result = label_parts(inputs, encoded, items=options.items, pair=options.pair, systems=options.systems)
    return result, {name: np.sum([arm.votes.per_task for arm in one.arms], axis=0) for name, one in encoded.items()}


def read_labelling(
    result: Result, answers_per_task: Ints, options: LabellingOptions, *, truth: "LabelSource | None", simulated: bool
) -> Labelling:
    """One question's."""
    columns, audit = list(dict.fromkeys([None, options.by])), options.audit
    audits = [] if audit is None else [result.check_audit(audit, by=column) for column in columns]
    with warnings.catch_warnings():  # the report says so itself
        warnings.filterwarnings("ignore", re.escape(UNCORRECTED))
        tables = [(one.shares, audit_rows(one)) for one in audits] or [
            (shares := result.shares(by=column), share_rows(shares)) for column in columns
        ]
    return Labelling(
        result=result,
        answers_per_task=answers_per_task,
        audit=audits[0] if audits else None,
        tables=tables,
        scores=None if truth is None else result.score(truth),
        simulated=simulated,
    )


def _spread(answers: Ints) -> str:
    if answers.min() == answers.max():
        return counted(int(answers.min()), "answer")
    return f"from {answers.min():,} to {answers.max():,} answers (median {np.median(answers):,g})"


def _worker_rows(workers: pd.DataFrame, gold: bool) -> Rows:
    def percent(share: Any) -> str:
        return "–" if math.isnan(share) else f"{share:.1%}"

    def right(share: Any, answers: Any) -> str:
        return f"{round(share * answers):,} of {answers:,}" if answers else "–"

    header = ("Worker", "Answers", "Estimated accuracy", "Leans to", "Right on gold")
    rows = [
        (
            *(one["worker"], f"{one['answers']:,}", percent(one["accuracy"])),
            *(one["lean"] or "–", right(one["gold_accuracy"], one["gold_answers"])),
        )
        for one in workers.to_dict("records")
    ]
    return [row if gold else row[:-1] for row in (header, *rows)]
