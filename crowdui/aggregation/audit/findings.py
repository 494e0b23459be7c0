"""What an audit shows."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from crowdui.aggregation.audit.intervals import Sampled
from crowdui.base.numbers import Interval, chance
from crowdui.base.summary import Block, Rows, Summarised
from crowdui.base.text import counted

MOST_ROWS = 200


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Summarised):
    """What an audit shows, with 95% intervals. It displays in a notebook.

    `shares` is the frame that `Result.shares` gives, and `tasks` is how many were audited. `accuracy` is the
    `Interval` for the share of the labels that are right. `by_label` has `label`, then `recall` and `precision`,
    each with `_low` and `_high`. Those judge the labels of all groups together, and gold is not counted as right.
    """

    shares: pd.DataFrame
    accuracy: Interval
    by_label: pd.DataFrame
    tasks: int
    _uncorrected: "pd.Series[float]"  # beside `shares`
    _groups: Sequence[tuple[Sampled, float]]  # with the part of each that is not gold
    _facts: str

    def size_for(self, margin: float) -> int:
        """About how many tasks to audit in all, for every share's interval to be at most 2 × `margin` wide."""
        margin = chance(margin, "The `margin`")
        most = sum(group.tasks for group, _ in self._groups)
        sizes = range(self.tasks, most)
        return self.tasks + bisect_left(sizes, True, key=lambda size: self._margin(size / self.tasks) <= margin)

    def __repr__(self) -> str:
        return self.summary()

    def _margin(self, growth: float) -> float:
        """Half the widest interval, among the groups that the audit reached."""
        ends = ((*group.ends(growth), part) for group, part in self._groups if group.audited)
        return max(float((high - low).max()) * part / 2 for low, high, part in ends)

    def _blocks(self) -> Iterator[Block]:
        yield self._facts
        yield audit_rows(self)
        yield f"Of the labels, {with_interval(self.accuracy)} are right."
        yield label_rows(self.by_label)
        yield from filter(None, [outlook(self)])


def outlook(audit: Audit) -> str:
    """What a larger audit would buy, unless the shares are exact."""
    if (margin := audit._margin(1)) < 1e-6:
        return ""
    return (
        f"The widest interval of a share is {200 * margin:.1f} points wide. "
        f"To halve it, audit about {counted(audit.size_for(margin / 2), 'task')} in all."
    )


def audit_rows(audit: Audit) -> Rows:
    return share_rows(audit.shares, audit._uncorrected)


def label_rows(by_label: pd.DataFrame) -> Rows:
    rows = by_label.head(MOST_ROWS).itertuples(index=False)
    cells = [(str(row[0]), *_cells(Interval(*row[1:4])), *_cells(Interval(*row[4:]))) for row in rows]
    return [(_title("label", by_label), "recall", "95% interval", "precision", "95% interval"), *cells]


def share_rows(shares: pd.DataFrame, uncorrected: "pd.Series[float] | None" = None) -> Rows:
    """A table of shares to show. Corrected ones have the uncorrected beside them."""
    *keys, _, _, _ = map(str, shares.columns)
    keys[0] = _title(keys[0], shares)
    rows = list(shares.head(MOST_ROWS).itertuples(index=False))
    names = [tuple(map(str, row[:-3])) for row in rows]
    if uncorrected is None:
        return [(*keys, "uncorrected share"), *((*one, f"{row[-3]:.1%}") for one, row in zip(names, rows, strict=True))]
    cells = (
        (*one, *_cells(Interval(*row[-3:])), f"{plain:.1%}")
        for one, row, plain in zip(names, rows, uncorrected, strict=False)
    )
    return [(*keys, "share", "95% interval", "uncorrected"), *cells]


def with_interval(interval: Interval) -> str:
    return "{} (95% interval: {})".format(*_cells(interval))


def _title(name: str, table: pd.DataFrame) -> str:
    return name if len(table) <= MOST_ROWS else f"{name} (first {MOST_ROWS} rows of {len(table):,})"


def _cells(interval: Interval) -> tuple[str, str]:
    return ("-", "-") if math.isnan(interval.value) else interval.cells(".1%")
