"""What a bundle carries for its results: what was asked, and what was promised."""

import html
import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from crowdui.answers.exports.forms import Forms, read_forms
from crowdui.answers.options import ReadOptions
from crowdui.answers.rows import READ_AS, by_row
from crowdui.base.arrays import Ints, Mask
from crowdui.base.errors import CrowdUIError
from crowdui.study.checks import QUESTION, TERMS, Terms
from crowdui.tables.cells import Cells, cells_of
from crowdui.tables.columns import column, name_of, row_of

FORMAT = 2  # bundles in format 1 do not say so, and carry no terms
FORMAT_COLUMN = "crowdui_format"
CHECKS = "checks"  # the form's fields whose answers earn a bonus: "answer_3 answer_7"
QUESTIONS = "questions"  # with several or with a pair, a JSON list of each one's `Asked`
# A letter for each slot, "y" if its pair is swapped. The build swaps some in secret, and the page swaps again for
# each worker and posts a field of the same name.
SWAPS = "crowdui_swaps"
CHECKS_FILE = "checks-{project}.json"


class Asked(NamedTuple):
    """One question of a screen, whose fields end in `suffix`. `labels` are a slider's, as JSON.

    `mirror` is what an answer becomes when a pair is swapped: another choice, or a slider's percents in this order.
    `ticks` are a tag's two choices, for ticked and for not.
    """

    name: str
    suffix: str
    design: str
    labels: str
    mirror: dict[str, str] | list[int] | None = None
    ticks: list[str] | None = None


@dataclass(frozen=True)
class Screens:
    """A row for each item that a worker was shown, with its `row` of the forms and its `slot` there, from 0."""

    table: pd.DataFrame
    row: Ints
    slot: Ints

    @classmethod
    def of(cls, forms: Forms, slots: Sequence[str], options: ReadOptions) -> "Screens":
        """Read the forms with each slot's place standing in for its answer."""
        size = len(forms.table) * len(slots)
        places = {name: cells_of(map(str, range(at, size, len(slots)))) for at, name in enumerate(slots)}
        options = replace(options, label_column=re.sub(r"\d+$", "*", slots[0]), question=None, asked=())
        others = {name: cells for name, cells in forms.fields.items() if not name.startswith(("answer_", "choice"))}
        table = read_forms(replace(forms, fields=others | places), options)
        return cls(table, *np.divmod(table["label"].astype(int).to_numpy(), len(slots)))

    def pick(self, by_slot: Sequence[Cells]) -> np.ndarray:
        return np.column_stack([cells.to_numpy(object) for cells in by_slot])[self.row, self.slot]

    def answers(self, asked: Asked | None, columns: Mapping[str, Collection[str]]) -> pd.DataFrame:
        own = {"design": asked.design, "labels": asked.labels} if asked else {}
        own |= {QUESTION: asked.name} if asked and asked.name else {}
        return self.table.assign(**own, **{name: cells_of(cells).array for name, cells in columns.items()})

    def joined(self, parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
        answers = by_row(parts)
        answers.attrs = {"name": name_of(self.table), READ_AS: self.table.attrs[READ_AS]}
        return answers


def terms_of(inputs: pd.DataFrame) -> Iterator[Terms | None]:
    """Each row's. One file may also have rows in format 1, which have none."""
    columns = (column(inputs, name).tolist() for name in (FORMAT_COLUMN, TERMS))
    for at, (version, text) in enumerate(zip(*columns, strict=True)):
        if version and not is_known_format(version):
            is_number = version.isdecimal()
            raise newer_format(version, row_of(inputs, at)) if is_number else damaged(inputs, at, FORMAT_COLUMN)
        try:
            yield Terms.parse(text) if version or text else None
        except ValueError:
            raise damaged(inputs, at, TERMS) from None


def screens_asked(inputs: pd.DataFrame) -> Iterator[tuple[Sequence[Asked | None], Mask]]:
    """Each set of questions, with the rows that ask it. A lone question with no pair is None."""
    texts = column(inputs, QUESTIONS).to_numpy(object)
    for text in dict.fromkeys(texts):
        rows = texts == text
        if not text and (several := rows & column(inputs, "design").str.contains(" ").to_numpy(bool)).any():
            raise damaged(inputs, int(several.argmax()), QUESTIONS)
        try:
            screen = [Asked(**one) for one in json.loads(html.unescape(text))] if text else []
        except (ValueError, TypeError):
            raise damaged(inputs, int(rows.argmax()), QUESTIONS) from None
        yield [*screen] if screen else [None], rows


def damaged(inputs: pd.DataFrame, at: int, name: str) -> CrowdUIError:
    return CrowdUIError(
        f"{row_of(inputs, at)}: what crowdui put in {name} has been changed or removed. Give the platform's own "
        "download, with all its columns."
    )


def is_known_format(version: object) -> bool:
    return str(version).removesuffix(".0") == str(FORMAT)


def newer_format(version: object, place: object) -> CrowdUIError:
    return CrowdUIError(f"{place}: this is from a bundle in format {version}, not {FORMAT}. Upgrade crowdui.")
