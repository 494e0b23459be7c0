"""What a worker's stated number says about every label: a slider's `p_<label>`, a `probability` or a `confidence`."""

from collections.abc import Sequence

import numpy as np

from crowdui.aggregation.votes import Floats, Ints
from crowdui.answers.beliefs import numbers
from crowdui.base.errors import warn
from crowdui.base.labels import label_matcher
from crowdui.base.tables import Table

STRAYS = 0.05  # the share of values that may fall outside a scale without changing how it is read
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
    if not points and (values[given] < 1 / size - 0.005).mean() <= STRAYS:
        return _spread(values, choice, size)
    if name == "probability" and size == 2:
        return _spread(values, np.full_like(choice, _label_meant(values[given], choice[given])), size)
    return _spread(1 / size + (1 - 1 / size) * values, choice, size)  # a scale that starts at a guess


def _label_meant(values: Floats, choice: Ints) -> int:
    """The one of two labels that a probability is of: the second (1, yes, true), unless the answers show otherwise."""
    return int(((values > 0.5) == (choice == 0))[values != 0.5].mean() < 0.75)


def _spread(chance: Floats, label: Ints, size: int) -> Floats:
    """Beliefs that give `chance` to `label`, and share the rest evenly."""
    return np.where(np.equal.outer(label, np.arange(size)), chance[:, None], (1 - chance[:, None]) / (size - 1))
