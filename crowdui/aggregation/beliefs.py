"""What a worker's stated number says about every label: a slider's `p_<label>`, a `probability` or a `confidence`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from crowdui.answers.beliefs import stated_chances
from crowdui.base.arrays import Floats, Ints
from crowdui.base.errors import warn
from crowdui.tables.columns import find

BELOW_GUESS = 0.05  # the share of confidences that may be below a guess, on a scale of chances
MOST_POINTS = 10  # numbers from 1 up to this are points on a scale, and larger ones percents


def stated_beliefs(answers: pd.DataFrame, rows: Ints, choice: Ints, labels: Sequence[str]) -> Floats | None:
    """[answer, label] for these rows, if any states a number. One that does not is as sure as the average answer."""
    beliefs = stated_chances(answers, labels)
    beliefs = _from_one_number(answers, rows, choice, len(labels)) if beliefs is None else beliefs[rows]
    if beliefs is None:
        return None
    missing = np.isnan(beliefs).any(axis=1)
    if missing.all():
        return None
    usual = beliefs[~missing, choice[~missing]].mean()
    beliefs[missing] = _spread(np.full(missing.sum(), usual), choice[missing], len(labels))
    return beliefs


def _from_one_number(answers: pd.DataFrame, rows: Ints, choice: Ints, size: int) -> Floats | None:
    name = find(answers, "probability", "confidence")
    if name is None or size < 2:
        return None
    values = answers[name].to_numpy()[rows]
    given = ~np.isnan(values)
    if not given.any():
        return None
    low, high = values[given].min(), values[given].max()
    if low < 0 or high > 100:
        warn(f"The column {name} runs from {low:g} to {high:g}, so it is not used. Give 0 to 1, or percents.")
        return None
    points = 1 < high <= MOST_POINTS and name == "confidence"
    values = values / (high + 0.5 if points else 100 if high > 1 else 1)
    if name == "probability":
        return _spread(values, _labels_meant(values, choice) if size == 2 else choice, size)
    if points or (values[given] < 1 / size - 0.005).mean() > BELOW_GUESS:  # a scale that starts at a guess
        values = 1 / size + (1 - 1 / size) * values
    return _spread(values, choice, size)


def _labels_meant(values: Floats, choice: Ints) -> Ints:
    """Which of two labels each probability is of: the answer given, or else the label whose voters give high ones."""
    low, stated = (np.bincount(choice[rows], minlength=2) for rows in (values < 0.5, ~np.isnan(values)))
    first_low, second_low = low > stated / 4
    if not first_low and not second_low:
        return choice
    return np.full_like(choice, int(first_low))


def _spread(chance: Floats, label: Ints, size: int) -> Floats:
    """Beliefs that give `chance` to `label`, and share the rest evenly."""
    return np.where(np.equal.outer(label, np.arange(size)), chance[:, None], (1 - chance[:, None]) / (size - 1))
