"""The result of aggregation."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from crowdui.aggregation import summary as display
from crowdui.aggregation.agreement import Agreement
from crowdui.aggregation.scores import Scores, places, score
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import label_matcher, listing
from crowdui.design.mistake_costs import Matrix
from crowdui.study.gold import LabelSource, read_labels
from crowdui.tables.columns import Column


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Labels with their posteriors, the workers who gave them, and the method that was used and why.

    `labels` has a row for each task: `task, label, confidence`, and `p_<label>` for every label.
    `workers` has `worker, answers, accuracy, lean, lean_by, spammer, gold_answers, gold_accuracy`.
    """

    labels: pd.DataFrame
    workers: pd.DataFrame
    method: str
    reason: str
    agreement: Agreement
    gold: Mapping[str, str] = field(default_factory=dict)  # of the answered tasks
    order: tuple[str, ...] | None = None
    costs: Matrix | None = None  # [true label][label given]

    @property
    def posterior(self) -> pd.DataFrame:
        """The soft labels: a row for each task, and a column for each label."""
        columns = {name: name[2:] for name in self.labels.columns if name.startswith("p_")}
        return self.labels.set_index("task")[list(columns)].rename(columns=columns)

    def score(self, truth: LabelSource) -> Scores:
        """Accuracy, recall, precision and calibration on the tasks in `truth`, less the gold, which was given away."""
        known = read_labels(truth, name="the truth")
        tasks = Column.from_series(self.labels["task"]).tolist()
        rows = [at for at, task in enumerate(tasks) if task in known and task not in self.gold]
        if not rows:
            raise CrowdUIError(
                f"The truth ({listing(known, most=3)}) has no task that was answered and is not gold, "
                "so there is nothing to score. Check its task ids."
            )
        posterior = self.posterior.iloc[rows]
        labels = list(posterior.columns)
        match = label_matcher(labels)
        true = Column.of(known[tasks[at]] for at in rows).map(lambda text: match(text) or text)
        extra = self._unseen(true.values, labels)
        names = [*labels, *extra]
        return score(
            names,
            places(true, names),
            places(Column.from_series(self.labels["label"].iloc[rows]), names),
            np.pad(posterior.to_numpy(), ((0, 0), (0, len(extra)))),
            levels=None if self.order is None else pd.Index(self.order).get_indexer(pd.Index(names)),
            costs=None if self.costs is None else np.pad(self.costs, (0, len(extra)), constant_values=1),
        )

    def summary(self, truth: "LabelSource | None" = None) -> str:
        """The method, the labels and the workers as text, and with `truth` the scores."""
        return display.as_text(self, None if truth is None else self.score(truth))

    def __repr__(self) -> str:
        return f"<Result: {len(self.labels):,} tasks labelled by {self.method}>"

    def _repr_html_(self) -> str:
        return display.as_html(self)

    def _unseen(self, named: list[str], labels: list[str]) -> list[str]:
        """The true labels that the result does not have, unless they look like a mistake."""
        unseen = sorted(set(named) - set(labels))
        if unseen and (self.order or (len(unseen) == len(named) and len(labels) > 1)):
            raise CrowdUIError(f"The truth has {listing(unseen)}, but the labels are {listing(labels)}. Correct it.")
        if unseen:
            warn(f"The truth has {listing(unseen)}, which no worker answered. Those tasks count as wrong.")
        return unseen
