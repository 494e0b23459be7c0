"""Read an audit: the tasks that were checked, their true labels and their weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdui.aggregation.audit.labelled import Labelled
from crowdui.aggregation.items import rows_of
from crowdui.base.arrays import Floats, Ints, Mask
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import label_matcher
from crowdui.base.text import counted, listing
from crowdui.study.gold import labels_in, tasks_in, typed_labels
from crowdui.tables.cells import Cells, blank, mapped, numbers, tally
from crowdui.tables.columns import TRUTH_NAMES, find, name_of, require, row_of

_PLAINLY_TRUTH = ("gold", "truth", "true_label", "gold_label", "ground_truth", "audit", "audit_label", "correct_label")


@dataclass(frozen=True, eq=False)
class Sample:
    """The audited tasks, in the order of the audit's rows."""

    name: str
    rows: Ints  # [audited task]: its place in the result
    true: Ints  # [audited task]: its label, among the result's and then `unseen`
    unseen: Sequence[str]  # true labels that the result lacks
    weights: Floats | None  # None for an even sample
    stands_for: float  # what the weights add up to, with those of the rows that are not filled in
    empty: int  # rows that are not filled in


def read_sample(table: pd.DataFrame, labelled: Labelled, *, ordered: bool) -> Sample:
    if not len(table):
        raise CrowdUIError(f"{name_of(table)} has no rows. Give it a task and a true label for each audited task.")
    column = require(table, *TRUTH_NAMES)
    _check_one_truth(table, column, labelled.labels)
    match = label_matcher(labelled.labels)
    table[column] = mapped(typed_labels(table, column, labelled.labels), lambda text: match(text) or text)
    known, tasks = labels_in(table, list(tally(table[column]))), tasks_in(table)
    weights, filled = _weights(table), ~blank(table[column])
    first = _first_rows(table, tasks, filled, weights)
    rows = rows_of(tasks, labelled.tasks)
    _check_tasks(table, tasks, first & filled, rows, labelled)
    listed = first & (rows >= 0)
    used = listed & filled
    _check_gaps(table, listed, filled)
    typed = [known[task] for task in tasks[used]]
    unseen = _unseen(table[used], typed, labelled.labels, ordered)
    true = pd.Index([*labelled.labels, *unseen]).get_indexer(pd.Index(typed))
    _check_not_our_own(table, bool((true == labelled.given[rows[used]]).all()), labelled.labels)
    return Sample(
        name=name_of(table),
        rows=rows[used],
        true=true,
        unseen=unseen,
        weights=None if weights is None else weights[used],
        stands_for=0.0 if weights is None else float(np.maximum(weights[listed], 1).sum()),
        empty=int((listed & ~filled).sum()),
    )


def holds_labels(cells: Cells, labels: Sequence[str]) -> bool:
    """Whether a column has labels, and nothing else."""
    texts, match = tally(cells), label_matcher(labels)
    return bool(texts) and all(match(text) for text in texts)


def _check_one_truth(table: pd.DataFrame, column: str, labels: Sequence[str]) -> None:
    """A true label in a new column, beside a copy of ours, must not be passed over."""
    for other in filter(None, (find(table, name) for name in _PLAINLY_TRUTH)):
        if not table[other].equals(table[column]) and holds_labels(table[other], labels):
            raise CrowdUIError(
                f"{name_of(table)} has labels in both {column!r} and {other!r}, or in the second alone. "
                "Put the true ones in a column named label, and remove the other."
            )


def _check_not_our_own(table: pd.DataFrame, all_agree: bool, labels: Sequence[str]) -> None:
    if not all(find(table, name) for name in ("confidence", *(f"p_{label}" for label in labels))):
        return
    if all_agree:
        raise CrowdUIError(
            f"{name_of(table)} holds the aggregated labels themselves, which cannot check themselves. An audit is "
            "true labels, given without seeing these. Make a sheet for them with `pick_audit`."
        )
    warn(
        f"{name_of(table)} is a corrected copy of the aggregated labels. An auditor who sees a label tends to agree "
        "with it, which makes the labels look better than they are."
    )


def _weights(table: pd.DataFrame) -> Floats | None:
    if (name := find(table, "weight")) is None:
        return None
    weights = numbers(table[name])
    for at in np.flatnonzero(~(weights > 0)):
        raise CrowdUIError(
            f"{row_of(table, at)}: the weight must be a number above 0, but got {table[name].iloc[at]!r}. "
            "Keep the weights that came with the sample, and add no tasks to it."
        )
    return weights


def _first_rows(table: pd.DataFrame, tasks: Cells, filled: Mask, weights: Floats | None) -> Mask:
    """One row for each task: the first that is filled in, or else the first."""
    order = np.argsort(~filled, kind="stable")
    first = np.zeros(len(table), bool)
    first[order] = ~tasks.iloc[order].duplicated().to_numpy()
    if weights is not None:
        pairs = pd.DataFrame({"task": tasks.to_numpy(), "weight": weights})
        for at in np.flatnonzero(pairs["task"].duplicated() & ~pairs.duplicated()):
            raise CrowdUIError(
                f"{row_of(table, at)}: {tasks.iloc[at]!r} is also above, with another weight. Do not join two "
                "samples: pick one larger sample, and give the old one as `audit` to keep its labels."
            )
    return first


def _check_tasks(table: pd.DataFrame, tasks: Cells, filled: Mask, rows: Ints, labelled: Labelled) -> None:
    strange = filled & (rows < 0)
    if strange.sum() == filled.sum():
        raise CrowdUIError(
            f"No task of {name_of(table)} ({listing(tasks[filled], most=3)}) is among those that were labelled "
            f"({listing(labelled.tasks[:3])}). Check its task ids."
        )
    if strange.any():
        warn(
            f"{row_of(table, strange.argmax())}: left out {counted(int(strange.sum()), 'audited task')} that the "
            f"result does not have: {listing(tasks[strange], most=3)}. The shares are of the labelled tasks alone."
        )
    found = np.flatnonzero(filled & (rows >= 0))
    for at in found[pd.Index(rows[found]).duplicated()]:
        raise CrowdUIError(f"{row_of(table, at)}: {tasks.iloc[at]!r} is also above, spelt another way. Keep one.")


def _check_gaps(table: pd.DataFrame, listed: Mask, filled: Mask) -> None:
    """Stopping early is harmless. Passing over the hard tasks is not."""
    skipped = np.flatnonzero((listed & ~filled)[: np.flatnonzero(listed & filled)[-1]])
    if len(skipped):
        warn(
            f"{row_of(table, skipped[0])}: no label, in {counted(len(skipped), 'row')} above the last that has one. "
            "The intervals hold only if those were passed over at random. If they were the hard ones, fill them in."
        )


def _unseen(table: pd.DataFrame, typed: Sequence[str], labels: Sequence[str], ordered: bool) -> list[str]:
    """The true labels that the result does not have, unless they look like a mistake."""
    unseen = sorted(set(typed) - set(labels))
    if not unseen:
        return []
    place = row_of(table, typed.index(unseen[0]))
    if ordered or (set(typed).isdisjoint(labels) and len(labels) > 1):
        raise CrowdUIError(f"{place}: {unseen[0]!r} is not a label. Use one of {listing(labels)}.")
    warn(
        f"{place}: the audit has {listing(unseen)}, which no task was given. That counts as a label of its own, "
        f"beside {listing(labels)}. Check the spelling."
    )
    return unseen
