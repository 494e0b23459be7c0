"""What a worker's stated number says about every label: a slider's `p_<label>`, a `probability` or a `confidence`."""

from collections.abc import Sequence

import numpy as np

from crowdui.aggregation.votes import Floats, Ints
from crowdui.answers.beliefs import numbers
from crowdui.base.errors import warn
from crowdui.base.labels import label_matcher
from crowdui.tables.read import Table

STRAYS = 0.05  # the share of confidences that may be below a guess, on a scale of chances
MOST_POINTS = 10  # numbers from 1 up to this are points on a scale, and larger ones percents


def stated_beliefs(answers: Table, rows: Ints, choice: Ints, labels: Sequence[str]) -> Floats | None:
    """[answer, label] for these rows, if any states a number. One that does not is as sure as the average answer."""
    beliefs = _from_slider(answers, rows, labels)
    if beliefs is None:
        beliefs = _from_one_number(answers, rows, choice, len(labels))
    if beliefs is None:
        return None
    missing = np.isnan(beliefs).any(axis=1)
    if missing.all():
        return None
    usual = beliefs[~missing, choice[~missing]].mean()
    beliefs[missing] = _spread(np.full(missing.sum(), usual), choice[missing], len(labels))
    return beliefs


def _from_slider(answers: Table, rows: Ints, labels: Sequence[str]) -> Floats | None:
    match = label_matcher(labels)
    columns = {match(name[2:]): column for name, column in answers.columns.items() if name.startswith("p_")}
    if len(labels) < 2 or not columns.keys() >= set(labels):
        return None
    return np.column_stack([numbers(columns[label].take(rows)) for label in labels])


def _from_one_number(answers: Table, rows: Ints, choice: Ints, size: int) -> Floats | None:
    name = answers.find("probability", "confidence")
    if name is None or size < 2:
        return None
    values = numbers(answers[name].take(rows))
    given = ~np.isnan(values)
    if not given.any():
        return None
    low, high = values[given].min(), values[given].max()
    if low < 0 or high > 100:
        warn(f"{answers.name}: {name} runs from {low:g} to {high:g}, so it is not used. Give 0 to 1, or percents.")
        return None
    points = 1 < high <= MOST_POINTS and name == "confidence"
    values = values / (high + 0.5 if points else 100 if high > 1 else 1)
    if name == "probability":
        return _spread(values, _labels_meant(values, choice) if size == 2 else choice, size)
    if points or (values[given] < 1 / size - 0.005).mean() > STRAYS:  # a scale that starts at a guess
        values = 1 / size + (1 - 1 / size) * values
    return _spread(values, choice, size)


def _labels_meant(values: Floats, choice: Ints) -> Ints:
    """Which of two labels each probability is of: her own answer, or else the label whose voters give high ones."""
    low, stated = (np.bincount(choice[rows], minlength=2) for rows in (values < 0.5, ~np.isnan(values)))
    first_low, second_low = low > stated / 4
    if not first_low and not second_low:
        return choice
    return np.full_like(choice, int(first_low))


def _spread(chance: Floats, label: Ints, size: int) -> Floats:
    """Beliefs that give `chance` to `label`, and share the rest evenly."""
    return np.where(np.equal.outer(label, np.arange(size)), chance[:, None], (1 - chance[:, None]) / (size - 1))
