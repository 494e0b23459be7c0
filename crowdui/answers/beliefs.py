"""The numbers beside an answer: a slider's percents, stated probabilities and seconds."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import label_matcher, listing
from crowdui.design.numbers import Floats
from crowdui.tables.columns import Column, Mask, cell_text
from crowdui.tables.read import Table

NUMBERS = ("seconds", "probability", "confidence")
_PERCENTS = re.compile(r"\d+(\.\d+)?( ?/ ?\d+(\.\d+)?)+")


def number(text: str) -> float:
    """A cell as a number, which may be written 0,8 or 80%. Anything else is NaN."""
    try:
        value = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan


def numbers(column: Column) -> Floats:
    return np.fromiter(map(number, column.values), float, len(column.values))[column.codes]


def is_percents(text: str) -> bool:
    return _PERCENTS.fullmatch(text) is not None


def check_numbers(answers: Table) -> Table:
    """Refuse a stray word among stated probabilities. A column with no numbers at all is about something else."""
    columns = dict(answers.columns)
    for name in [name for name in columns if name in NUMBERS or name.startswith("p_")]:
        missing = np.isnan(numbers(columns[name]))
        wrong = missing & ~columns[name].where(lambda text: text.lower() in ("", "na", "nan", "n/a", "null", "none"))
        if missing.all():
            del columns[name]
            if wrong.any():
                warn(f"{answers.name}: the column {name!r} holds no numbers, so it was left out.")
        elif wrong.any() and name != "seconds":
            at = int(wrong.argmax())
            raise CrowdUIError(f"{answers.where(at)}: {name} is {columns[name][at]!r}. Give a number, such as 0.8.")
    return replace(answers, columns=columns)


def read_beliefs(answers: Table, labels: Sequence[str] | None) -> Table:
    """Give a slider's answers `p_<label>` columns from 0 to 1, and the likeliest label. `labels` are the design's."""
    names = labels or _labels_in_file(answers)
    slid = answers["label"].where(lambda text: is_percents(text) and text not in names) if names else None
    if slid is not None and slid.any():
        return _with_beliefs(answers, names, _split_percents(answers, len(names)), slid)
    stated = [name for name in answers.columns if name.startswith("p_")]
    if labels:
        match = label_matcher(labels)
        found = {match(name[2:]): name for name in stated}
        if not found.keys() >= set(labels):
            return answers
        stated = [found[label] for label in labels]
    if len(stated) < 2:
        return answers
    beliefs = np.column_stack([numbers(answers.columns[name]) for name in stated])
    return _with_beliefs(answers, labels or [name[2:] for name in stated], beliefs, None)


def _labels_in_file(answers: Table) -> list[str]:
    lists = list(answers.get("labels").counts()) if answers.get("design").counts() else []
    try:
        return [str(label) for label in json.loads(lists[0])] if len(lists) == 1 else []
    except (ValueError, TypeError):
        return []


def _split_percents(answers: Table, size: int) -> Floats:
    label = answers["label"]
    wrong = label.where(lambda text: is_percents(text) and text.count("/") != size - 1)
    if wrong.any():
        at = int(wrong.argmax())
        raise CrowdUIError(f"{answers.where(at)}: {label[at]!r} is not {size} percents, one a label. Check the design.")
    parts = [
        text.split("/") if is_percents(text) and text.count("/") == size - 1 else ["nan"] * size
        for text in label.values
    ]
    return np.array(parts, float)[label.codes]


def _with_beliefs(answers: Table, labels: Sequence[str], beliefs: Floats, slid: Mask | None) -> Table:
    given = ~np.isnan(beliefs).all(axis=1)
    beliefs[given] = np.nan_to_num(beliefs[given])
    totals = beliefs.sum(axis=1)
    scale = np.where(totals > 2, 100.0, 1.0)
    rounded = np.abs(totals / scale - 1) <= 0.01 * len(labels)
    # Label Studio cannot make a worker's percents add up, so those from a page are taken in proportion.
    wrong = given & ((beliefs < 0).any(axis=1) | ~(rounded if slid is None else totals > 0))
    if wrong.any():
        at = int(wrong.argmax())
        raise CrowdUIError(
            f"{answers.where(at)}: the chances of {listing(labels)} are {', '.join(map(cell_text, beliefs[at]))}. "
            "They must add up to 1, or to 100, and none may be negative."
        )
    beliefs /= (scale if slid is None else totals)[:, None]
    likeliest = Column(
        np.where(given, np.nan_to_num(beliefs).argmax(axis=1), len(labels)).astype(np.int32), [*labels, ""]
    )
    said = answers["label"] if slid is None else answers["label"].map(lambda text: "" if is_percents(text) else text)
    columns = {name: column for name, column in answers.columns.items() if not name.startswith("p_")}
    columns["label"] = said.otherwise(likeliest)
    for label, chances in zip(labels, beliefs.T, strict=True):
        distinct, codes = np.unique(chances, return_inverse=True)
        columns[f"p_{label}"] = Column(codes.astype(np.int32), list(map(cell_text, distinct.tolist())))
    return replace(answers, columns=columns)
