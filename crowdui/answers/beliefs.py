"""The numbers beside an answer: a slider's percents, stated probabilities and seconds."""

import json
from collections.abc import Sequence

import numpy as np
import pandas as pd

from crowdui.base.arrays import Floats, Mask
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import label_matcher
from crowdui.base.text import listing
from crowdui.design.kinds.slider import is_percents
from crowdui.tables.cells import cell_text, cells_of, distinct, numbers, otherwise, passing, tally
from crowdui.tables.columns import column, name_of, row_of
from crowdui.tables.markers import MISSING

NUMBERS = ("seconds", "probability", "confidence")
_NO_NUMBER = {"", "none", *map(str.lower, MISSING)}


def belief_columns(answers: pd.DataFrame) -> list[str]:
    return [name for name in answers.columns if name.startswith("p_")]


def read_numbers(answers: pd.DataFrame) -> pd.DataFrame:
    """The numeric columns as numbers. A stray word is refused, but a column of words is about something else."""
    for name in [*answers.filter(NUMBERS).columns, *belief_columns(answers)]:
        values = numbers(answers[name])
        missing = np.isnan(values)
        wrong = missing & ~passing(answers[name].str.lower(), _NO_NUMBER.__contains__)
        if missing.all() and wrong.any():
            warn(f"{name_of(answers)}: the column {name!r} holds no numbers, so it was left out.")
        elif wrong.any() and name == "seconds":
            warn(f"{row_of(answers, wrong.argmax())}: left out {wrong.sum():,} time(s) that are no number of seconds.")
        elif wrong.any():
            at = int(wrong.argmax())
            raise CrowdUIError(
                f"{row_of(answers, at)}: {name} is {answers[name].iloc[at]!r}. Give a number, such as 0.8."
            )
        answers = answers.drop(columns=name) if missing.all() else answers.assign(**{name: values})
    return answers


def read_beliefs(answers: pd.DataFrame, labels: Sequence[str] | None) -> pd.DataFrame:
    """Give a slider's answers `p_<label>` columns from 0 to 1, and the likeliest label. `labels` are the design's."""
    names = labels or _labels_in_file(answers)
    if names and (slid := passing(answers["label"], lambda text: is_percents(text) and text not in names)).any():
        return _with_beliefs(answers, names, _split_percents(answers, len(names)), slid)
    labels = labels or [name[2:] for name in belief_columns(answers)]
    beliefs = stated_chances(answers, labels)
    return answers if beliefs is None else _with_beliefs(answers, labels, beliefs, None)


def stated_chances(answers: pd.DataFrame, labels: Sequence[str]) -> Floats | None:
    """[answer, label] from the `p_<label>` columns, if there is one for every label."""
    match = label_matcher(labels)
    found = {match(name[2:]): name for name in belief_columns(answers)}
    if len(labels) < 2 or not found.keys() >= set(labels):
        return None
    return answers[[found[label] for label in labels]].to_numpy(float, copy=True)


def _labels_in_file(answers: pd.DataFrame) -> list[str]:
    lists = list(tally(column(answers, "labels"))) if "design" in answers else []
    try:
        return [str(label) for label in json.loads(lists[0])] if len(lists) == 1 else []
    except (ValueError, TypeError):
        return []


def _split_percents(answers: pd.DataFrame, size: int) -> Floats:
    codes, texts = distinct(answers["label"])
    parts = [text.split("/") if is_percents(text) else ["nan"] * size for text in texts]
    if (wrong := np.array([len(one) != size for one in parts])[codes]).any():
        at = int(wrong.argmax())
        raise CrowdUIError(
            f"{row_of(answers, at)}: {texts[codes[at]]!r} is not {size} percents, one a label. Check the design."
        )
    return np.array(parts, np.float64)[codes]


def _with_beliefs(answers: pd.DataFrame, labels: Sequence[str], beliefs: Floats, slid: Mask | None) -> pd.DataFrame:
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
            f"{row_of(answers, at)}: the chances of {listing(labels)} are {', '.join(map(cell_text, beliefs[at]))}. "
            "They must add up to 1, or to 100, and none may be negative."
        )
    beliefs /= (scale if slid is None else totals)[:, None]
    likeliest = cells_of([*labels, ""]).take(np.where(given, np.nan_to_num(beliefs).argmax(axis=1), len(labels)))
    said = answers["label"] if slid is None else answers["label"].mask(passing(answers["label"], is_percents), "")
    stated = {f"p_{label}": chances for label, chances in zip(labels, beliefs.T, strict=True)}
    return answers.drop(columns=belief_columns(answers)).assign(label=otherwise(said, likeliest), **stated)
