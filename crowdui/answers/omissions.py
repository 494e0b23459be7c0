"""What is left out of the answers, and the warning that says so."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from crowdui.answers.beliefs import belief_columns
from crowdui.answers.labels import MISSING_VALUE
from crowdui.answers.rows import REJECTED, reasons
from crowdui.base.arrays import Ints, Mask
from crowdui.base.errors import warn
from crowdui.design.kinds.base import BROKEN
from crowdui.study.checks import QUESTION
from crowdui.tables.cells import blank, otherwise, tally
from crowdui.tables.columns import column, name_of


@dataclass
class Omissions:
    """A tally of the answers left out: by file, then by reason, their row numbers."""

    rows: dict[str, dict[str, Ints]] = field(default_factory=dict)
    rejected: set[tuple[str, str]] = field(default_factory=set)  # (worker, assignment)

    def note(self, table: pd.DataFrame, why: str, rows: Mask) -> None:
        if rows.any():
            noted = self.rows.setdefault(name_of(table), {})
            noted[why] = np.concatenate([noted.get(why, np.arange(0)), table.index[rows]])

    def sift(self, answers: pd.DataFrame) -> pd.DataFrame:
        """Leave out what a file itself shows to be no answer."""
        stated = [blank(answers[name]) for name in belief_columns(answers)]
        why = {
            "reported as not loading": np.asarray(answers["label"] == BROKEN),
            "blank": blank(answers["label"]) & (len(stated) < 2 or np.all(stated, axis=0)),
            "with no task": blank(answers["task"]),
            "with no worker": blank(answers["worker"]),
        }
        reason = otherwise(answers["left_out"], reasons(why)) if "left_out" in answers else reasons(why)
        if (kept := blank(reason)).all():
            return answers
        for text in tally(reason):
            self.note(answers, text, np.asarray(reason == text))
        refused = answers[np.asarray(reason == REJECTED)]
        self.rejected.update(zip(refused["worker"], column(refused, "assignment"), strict=True))
        return answers[kept]

    def rejected_elsewhere(self, answers: pd.DataFrame) -> Mask:
        """The rows of assignments that another download shows as rejected."""
        assignment = column(answers, "assignment")
        return pd.MultiIndex.from_arrays([answers["worker"], assignment]).isin(self.rejected) & ~blank(assignment)

    def describe(self, source: str) -> str:
        parts = []
        for why, rows in self.rows.get(source, {}).items():
            distinct = np.unique(rows)
            places = ", ".join(map(str, distinct[:3])) + (", ..." if len(distinct) > 3 else "")
            parts.append(f"{len(rows):,} {why} ({'rows' if len(distinct) > 1 else 'row'} {places})")
        return "; ".join(parts)

    def announce(self) -> None:
        for source, noted in self.rows.items():
            kept = " Of a worker's answers to one item, the first counts." if "repeated" in noted else ""
            if any(why.startswith(MISSING_VALUE) for why in noted):
                kept += " If such a marker is a real label, rename it, or give a design that has it."
            warn(f"{source}: left out {self.describe(source)}.{kept}")


class Repeats(NamedTuple):
    repeated: Mask
    asked: Mask  # the repeats that were asked for, and so earn pay
    tasks: int  # how many there are, which finding the repeats shows at no cost
    workers: int


def find_repeats(answers: pd.DataFrame) -> Repeats:
    """The rows that repeat a worker's answer to a question about an item.

    A page that crowdui built can show a worker the same gold item in another HIT. Among copies of one answer, the
    one that still has its design and its assignment is kept.
    """
    size = max(len(answers), 1)
    pair = answers["task"].factorize()[0] * size + answers["worker"].factorize()[0]
    tasks, workers = int(pair.max(initial=0)) // size + 1, int((pair % size).max(initial=0)) + 1
    if QUESTION in answers:
        codes, questions = answers[QUESTION].factorize()
        pair = pair * len(questions) + codes
    ranked = np.sort(pair)  # sorting takes far less memory than hashing
    rows = np.isin(pair, ranked[1:][ranked[1:] == ranked[:-1]])
    design, arm, assignment = (column(answers[rows], name) for name in ("design", "arm", "assignment"))
    detail = 2 * ~blank(design) + ~blank(assignment)
    copies = pd.DataFrame({"design": design, "arm": arm, "assignment": assignment.mask(blank(design), "")})
    copies = copies.assign(pair=pair[rows], detail=detail)
    fullest = detail == copies.groupby("pair")["detail"].transform("max").to_numpy()
    repeated, asked = np.zeros((2, len(answers)), bool)
    repeated[rows] = ~fullest | copies.duplicated(["pair", "detail", "design", "arm"]).to_numpy()
    asked[rows] = repeated[rows] & fullest & ~copies.duplicated().to_numpy()
    return Repeats(repeated, asked, tasks, workers)
