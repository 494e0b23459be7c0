"""What is left out of the answers, and the warning that says so."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdui.answers.exports.questions import REJECTED, reasons
from crowdui.base.errors import warn
from crowdui.tables.columns import Mask
from crowdui.tables.read import Table

BROKEN = "!broken"  # what a page sends for "did not load"


@dataclass
class Omissions:
    """A tally of the answers left out: by file, then by reason, their row numbers."""

    rows: dict[str, dict[str, NDArray[np.int64]]] = field(default_factory=dict)
    rejected: set[tuple[str, str]] = field(default_factory=set)  # (worker, assignment)

    def note(self, source: str, why: str, rows: NDArray[np.int64]) -> None:
        if len(rows):
            tally = self.rows.setdefault(source, {})
            tally[why] = np.concatenate([tally.get(why, rows[:0]), rows])

    def sift(self, answers: Table) -> Table:
        """Leave out what a file itself shows to be no answer."""
        label = answers["label"]
        stated = [~column.equals("") for name, column in answers.columns.items() if name.startswith("p_")]
        why = {
            "reported as not loading": label.equals(BROKEN),
            "blank": label.equals("") & (sum(stated) == 0 if len(stated) > 1 else True),
            "with no task": answers["task"].equals(""),
            "with no worker": answers["worker"].equals(""),
        }
        reason = reasons(len(answers), why)
        if "left_out" in answers.columns:
            reason = answers["left_out"].otherwise(reason)
        for text in reason.counts():
            self.note(answers.name, text, answers.rows[reason.equals(text)])
        refused = reason.equals(REJECTED)
        self.rejected.update(
            zip(*(answers.get(n).take(refused).tolist() for n in ("worker", "assignment")), strict=True)
        )
        return answers.take(reason.equals(""))

    def rejected_elsewhere(self, answers: Table) -> Mask:
        """The rows of assignments that another download shows as rejected."""
        suspects = answers.get("assignment").where(
            {assignment for _, assignment in self.rejected if assignment}.__contains__
        )
        for at in np.flatnonzero(suspects).tolist():
            suspects[at] = (answers["worker"][at], answers["assignment"][at]) in self.rejected
        return suspects

    def describe(self, source: str) -> str:
        parts = []
        for why, rows in self.rows.get(source, {}).items():
            distinct = np.unique(rows)
            places = ", ".join(map(str, distinct[:3])) + (", ..." if len(distinct) > 3 else "")
            parts.append(f"{len(rows):,} {why} ({'rows' if len(distinct) > 1 else 'row'} {places})")
        return "; ".join(parts)

    def announce(self) -> None:
        for source, tally in self.rows.items():
            kept = " Of a worker's answers to one item, the first counts." if "repeated" in tally else ""
            warn(f"{source}: left out {self.describe(source)}.{kept}")


def find_repeats(answers: Table) -> tuple[Mask, Mask]:
    """The rows that repeat a worker's answer to an item, and those of them that were asked for, and so earn pay.

    A page that crowdui built can show her the same gold item in another HIT. Among copies of one answer, the one
    that still has its design and its assignment is kept.
    """
    pair = answers["task"].codes.astype(np.int64) * len(answers["worker"].values) + answers["worker"].codes
    ranked = np.sort(pair)
    twice = ranked[1:][ranked[1:] == ranked[:-1]]
    repeated, asked = np.zeros(len(answers), bool), np.zeros(len(answers), bool)
    if not len(twice):
        return repeated, asked
    rows = np.flatnonzero(twice[np.minimum(np.searchsorted(twice, pair), len(twice) - 1)] == pair)
    design, assignment = (answers.get(name).take(rows) for name in ("design", "assignment"))
    ours, in_hit = ~design.equals(""), ~assignment.equals("")
    copies = pd.DataFrame(
        {
            "pair": pair[rows],
            "detail": 2 * ours + in_hit,
            "design": design.codes,
            "arm": answers.get("arm").codes[rows],
            "assignment": np.where(ours, assignment.codes, -1),
        }
    )
    fullest = (copies["detail"] == copies.groupby("pair")["detail"].transform("max")).to_numpy()
    repeated[rows] = ~fullest | copies.duplicated(["pair", "detail", "design", "arm"]).to_numpy()
    asked[rows] = repeated[rows] & fullest & ~copies.duplicated().to_numpy()
    return repeated, asked
