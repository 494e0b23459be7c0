"""The result of aggregation."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from crowdui.aggregation.agreement import Agreement
from crowdui.aggregation.audit.findings import Audit
from crowdui.aggregation.audit.labelled import HeldOut, Labelled
from crowdui.aggregation.audit.own_question import own_audit
from crowdui.aggregation.audit.sample import read_sample
from crowdui.aggregation.audit.shares import UNCORRECTED, audited, uncorrected_shares
from crowdui.aggregation.audit.sheet import audit_sheet, with_earlier_labels
from crowdui.aggregation.items import Groups, ItemColumns
from crowdui.aggregation.model_table import model_blocks
from crowdui.aggregation.pairs.wins import Wins
from crowdui.aggregation.scores import Scores, places, score
from crowdui.answers.known import known_labels
from crowdui.answers.options import ReadOptions
from crowdui.base.arrays import ratio
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath
from crowdui.base.labels import label_matcher
from crowdui.base.summary import Block, Rows, as_html, as_text
from crowdui.base.text import in_words, listing
from crowdui.design.mistake_costs import Matrix
from crowdui.design.names import NO, YES
from crowdui.study.gold import LabelSource
from crowdui.tables.cells import as_cells, cells_of, mapped, tally
from crowdui.tables.write import table_bytes

UNSURE = 0.8  # a confidence under this is worth a look
DECIMALS = 9  # in a file of labels
BASES = ("the mix of labels alone", "people", "models", "people and models", "gold")  # what a label rests on
_MOST_ROWS = 20
_SHARES = ("confidence", "accuracy", "recall", "precision", "uncorrected share")


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Labels with their posteriors, the workers who gave them, and the method that was used and why.

    `labels` has a row for each task: `task, label, confidence`, `p_<label>` for every label, and the
    columns of any `items`. With models it also has `answers`, and the `basis` that each label rests on.
    `workers` has `worker, answers, accuracy, lean, lean_by, spammer, gold_answers, gold_accuracy`, then
    `spammer_reason` and `recall_<label>` for each label, or for the 50 commonest.
    `models` has a row for each model, if there are any: its `accuracy` from `low` to `high`, that of one `person`, its
    `worth` in answers, and its commonest mistake (`says`, `when_it_is`, `mistake_rate`).
    `converged` is false if the method's fit stopped at its limit of rounds.
    `wins` has the win rates, if the question compares a pair.

    With several questions, `labels` and `workers` have a `question` column, and `questions` has the result of each.
    Only those have `posterior`, `score` and `check_audit`.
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
    models: pd.DataFrame | None = None
    wins: Wins | None = None
    question: str = ""  # its name, if it has one
    questions: Mapping[str, "Result"] = field(default_factory=dict)
    _tags: tuple[str, ...] = field(default=(), kw_only=True)  # among this question and those beside it
    _left_out: str = field(default="", kw_only=True)
    _items: ItemColumns = field(default_factory=ItemColumns, kw_only=True)
    _held_out: HeldOut | None = field(default=None, kw_only=True)

    @property
    def parts(self) -> Mapping[str, "Result"]:
        """Each question's result. With one question, it is its own only part."""
        return self.questions or {self.question: self}

    @cached_property
    def by_item(self) -> pd.DataFrame:
        """The labels with one row for each task. Several questions each have a column, and tags share one."""
        return self.labels

    @property
    def label_names(self) -> list[str]:
        """The labels that a task can get."""
        return [name[2:] for name in self.labels.columns if name.startswith("p_")]

    @property
    def posterior(self) -> pd.DataFrame:
        """The soft labels: a row for each task, and a column for each label."""
        columns = {name: name[2:] for name in self.labels.columns if name.startswith("p_")}
        return self.labels.set_index("task")[list(columns)].rename(columns=columns)

    def score(self, truth: LabelSource) -> Scores:
        """Accuracy, recall, precision and calibration on the tasks in `truth`, less the gold, which was given away."""
        known = self._known(truth, "the truth")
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

    def pick_audit(
        self, size: int = 100, *, by: str | None = None, audit: "LabelSource | None" = None, seed: int = 0
    ) -> pd.DataFrame:
        """Pick tasks for a person to check: at random, and more often where the labels are unsure. Gold is left out.

        Args:
            size: How many tasks. The first rows are a valid sample too, so fill them in from the top.
            by: A column of the items. Each of its values gets about the same number of tasks.
            audit: An earlier, smaller audit, whose labels are carried over.
            seed: Fixes the sample.

        Returns:
            A frame with `task, weight`, and the items' content if it is known. Add the true `label`, and keep `weight`.
            With several questions it has a column to fill in for each, and one for all the tags.

        >>> list(crowdui.aggregate("answers.csv", "design.json").pick_audit(20))
        ['task', 'weight']
        """
        sheet = audit_sheet(self.labels, *self._grouped(by), self._items, size, seed)
        return sheet if audit is None else with_earlier_labels(sheet, self._known(audit, "the audit"))

    def shares(self, audit: "LabelSource | None" = None, *, by: str | None = None) -> pd.DataFrame:
        """Each label's share of the tasks, with a 95% interval that holds even if the labels are biased.

        Args:
            audit: True labels for a random sample of the tasks, in any form that gold takes. With no `weight`
                column, every task must have had the same chance. With no audit, the shares are uncorrected.
            by: A column of the items or of the answers, for shares within each of its values.

        Returns:
            A frame with `label, share, low, high`, after the column `by`. With no audit, `low` and `high` are NaN.
            With several questions, `question` comes first.

        >>> result = crowdui.aggregate("answers.csv", "design.json")
        >>> audit = result.pick_audit(20).merge(pd.read_csv("truth.csv"))
        >>> list(result.shares(audit))
        ['label', 'share', 'low', 'high']
        """
        if audit is not None:
            return self.check_audit(audit, by=by).shares
        found = uncorrected_shares(*self._grouped(by))
        warn(UNCORRECTED)
        return found

    def check_audit(self, audit: LabelSource, *, by: str | None = None) -> Audit:
        """All that an audit shows: the shares, the labels' accuracy and recall, and what a larger audit would buy.

        Args:
            audit, by: As in `shares`.

        Returns:
            The findings, which display in a notebook.

        >>> result = crowdui.aggregate("answers.csv", "design.json")
        >>> found = result.check_audit(result.pick_audit(20).merge(pd.read_csv("truth.csv")))
        >>> found.accuracy.low < found.accuracy.high and found.size_for(0.02) > 20
        True
        """
        labelled, groups = self._grouped(by)
        table = own_audit(audit, self.question, self._question_labels, self._tags, self._items.encoding)
        sample = read_sample(table, labelled, ordered=self.order is not None)
        return audited(labelled, sample, groups, self._held_out)

    def summary(self, truth: "LabelSource | None" = None) -> str:
        """The method, the labels and the workers as text, and with `truth` the scores."""
        return as_text(self._blocks(truth))

    def __repr__(self) -> str:
        return f"<Result: {len(self.labels):,} tasks labelled by {self.method}>"

    def _repr_html_(self) -> str:
        return as_html([*self._blocks(), *self._least_blocks()])

    def _bytes_of(self, table: pd.DataFrame, path: StrPath | None) -> bytes:
        """One of its tables as a file. The numbers are rounded, except in the user's own columns."""
        ours = table.select_dtypes("float").columns.difference([*self._items.joined])
        return table_bytes(table, path, decimals=dict.fromkeys(ours, DECIMALS))

    def _blocks(self, truth: "LabelSource | None" = None) -> list[Block]:
        blocks: list[Block] = ["\n".join(_facts(self))]
        blocks += [_rows(_by_label(self)), UNCORRECTED] if self.wins is None else self.wins._blocks()
        blocks += [] if self.models is None else model_blocks(self.models)
        if truth is not None:
            scores = self.score(truth)
            lines = "\n".join(_score_lines(scores, len(self.gold)))
            blocks += [lines, _rows(scores.by_label), _rows(scores.calibration)]
        return blocks

    def _least_blocks(self) -> list[Block]:
        tasks = self.labels.nsmallest(5, "confidence")[["task", "label", "confidence"]]
        workers = self.workers.sort_values("accuracy", kind="stable").head(5)
        workers = workers[["worker", "answers", "accuracy", "lean", "spammer"]]
        return ["Least certain tasks:", _rows(tasks), "Least accurate workers:", _rows(workers)]

    @property
    def _question_labels(self) -> Sequence[str] | None:
        """Known labels may name one that no worker gave, but a tag's are yes and no."""
        return (YES, NO) if self.question in self._tags else None

    def _known(self, source: LabelSource, name: str) -> dict[str, str]:
        """This question's labels in the truth or an audit."""
        labels, options = {self.question: self._question_labels}, ReadOptions(encoding=self._items.encoding)
        return known_labels(source, labels, options, name=name, others=self._tags)[self.question]

    def _grouped(self, by: str | None) -> tuple[Labelled, Groups]:
        labelled = Labelled.of(self.labels, self.gold)
        return labelled, self._items.groups(self.labels, labelled.tasks, by)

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
    if result._left_out:
        lines.insert(1, result._left_out)
    if result.models is not None:
        counts = labels["basis"].value_counts()
        lines.append(f"The labels rest on {in_words([f'{basis} ({n:,})' for basis, n in counts.items()])}.")
    if not result.converged:
        lines.append("The fit stopped at its limit of rounds, before it converged. Close calls could go either way.")
    if not result.order and 3 <= len(names := result.label_names) <= 11 and all(map(str.isdecimal, names)):
        lines.append("The labels are numbers, read as having no order. If they are ratings, give their `order`.")
    if result.costs:
        lines.append("Each label is the one with the least expected cost, which need not be the most probable.")
    if not math.isnan(agreement.observed):
        alpha = "" if math.isnan(agreement.alpha) else f" (Krippendorff's alpha {agreement.alpha:.2f})"
        lines.append(f"Agreement: two answers to a task match {agreement.observed:.1%} of the time{alpha}.")
    if len(spammers := workers[workers["spammer"]].sort_values("answers", ascending=False, kind="stable")):
        share = spammers["answers"].sum() / workers["answers"].sum()
        part = f"{share:.0%}" if share >= 0.01 else "under 1%"
        lines.append(f"Likely spammers, with {part} of the answers: {listing(spammers['worker'], most=5)}.")
        lines += [f"  {listing([one.worker])}: {one.spammer_reason}" for one in spammers.head(5).itertuples()]
    return lines


def _by_label(result: Result) -> pd.DataFrame:
    """How many tasks got each label, in the labels' own order."""
    names = result.label_names
    given = places(result.labels["label"], names)
    tasks, confidence = (np.bincount(given, weights, len(names)) for weights in (None, result.labels["confidence"]))
    table = {"label": names, "tasks": tasks, "uncorrected share": tasks / len(given)}
    return pd.DataFrame(table).assign(confidence=ratio(confidence, tasks))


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
