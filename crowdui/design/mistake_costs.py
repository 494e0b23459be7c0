"""The cost of each kind of mistake, and the label that a posterior leads to."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from crowdui.base.arrays import Floats, Ints
from crowdui.base.errors import CrowdUIError
from crowdui.base.numbers import number

Matrix = tuple[tuple[float, ...], ...]
Costs = Mapping[Any, Any] | Sequence[Sequence[float]] | Floats


def cost_matrix(labels: Sequence[str], costs: Costs | None) -> Matrix | None:
    """Costs as [true label][label given], or None when every mistake costs 1.

    `{"defect": 10}` prices every way of missing a defect. `{"defect": {"ok": 10}}` prices calling a defect ok, and so
    do the keys `("defect", "ok")` and `"defect:ok"`. A mistake that is not named costs 1.
    """
    if costs is None:
        return None
    equal = 1 - np.eye(len(labels))
    matrix = _from_mapping(labels, costs) if isinstance(costs, Mapping) else _from_rows(len(labels), costs)
    if matrix.diagonal().any() or (matrix[equal > 0] <= 0).any():
        raise CrowdUIError("Every mistake must cost more than 0, and a right label must cost 0.")
    return None if (matrix == equal).all() else tuple(map(tuple, matrix.tolist()))


def _from_rows(size: int, rows: Any) -> Floats:
    try:
        return np.array([[number(cost, "A cost") for cost in row] for row in rows]).reshape(size, size)
    except (TypeError, ValueError):
        raise CrowdUIError(
            f'Costs must look like {{"defect": 10}}, or be {size} rows (true label) of {size} numbers (label given).'
        ) from None


def _from_mapping(labels: Sequence[str], costs: Mapping[Any, Any]) -> Floats:
    positions = {label.casefold(): i for i, label in enumerate(labels)} | {label: i for i, label in enumerate(labels)}

    def position(label: Any) -> int:
        for name in (str(label), str(label).strip().casefold()):
            if name in positions:
                return positions[name]
        raise CrowdUIError(f"The costs name {label!r}, which is not a label. Use one of: {', '.join(labels)}.")

    matrix = 1 - np.eye(len(labels))
    pairs: dict[Any, Any] = {}
    for key, cost in costs.items():
        if isinstance(cost, Mapping):
            pairs |= {(key, given): amount for given, amount in cost.items()}
        elif isinstance(key, tuple) and len(key) == 2:
            pairs[key] = cost
        elif str(key).count(":") == 1 and str(key).casefold() not in positions:
            pairs[tuple(str(key).split(":"))] = cost
        else:
            matrix[position(key)] *= number(cost, "A cost")
    for (true, given), cost in pairs.items():
        matrix[position(true), position(given)] = number(cost, "A cost")
    return matrix


def decide(posterior: Floats, prior: Sequence[float] | Floats, costs: Matrix | None = None) -> Ints:
    """For each row, the label with the least expected cost: with no costs, the most probable one.

    A tie, to nine digits, goes to the label with the larger prior, and then to the one listed first.
    """
    merit = posterior if costs is None else -(posterior @ np.asarray(costs))
    best = merit.max(axis=-1, keepdims=True)
    order = np.argsort(-np.asarray(prior), kind="stable")
    return np.asarray(order[(merit >= best - 1e-9 * np.abs(best))[..., order].argmax(axis=-1)])
