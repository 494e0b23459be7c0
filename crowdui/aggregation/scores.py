"""Score labels against the truth: accuracy, recall and precision, and whether the confidence can be trusted."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from crowdui.base.arrays import Floats, Ints, Mask, ratio
from crowdui.tables.cells import as_cells

LEAST_PROBABILITY = 1e-6  # the floor in the log loss
BANDS = np.array([0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1])  # of confidence


@dataclass(frozen=True, eq=False)
class Scores:
    """A result against the truth: `accuracy`, `log_loss`, `calibration_error`, `mean_absolute_error`, `mean_cost`.

    The frame `by_label` has each label's recall and precision, and `calibration` the accuracy at each confidence.
    """

    tasks: int
    accuracy: float
    log_loss: float  # in nats
    calibration_error: float  # the mean gap between confidence and accuracy, over the bands of `calibration`
    mean_absolute_error: float | None  # in levels, for ordered labels
    mean_cost: float | None  # for each task, when mistakes have costs
    by_label: pd.DataFrame  # label, tasks, recall, precision
    calibration: pd.DataFrame  # band, tasks, confidence, accuracy


def score(
    labels: list[str], truth: Ints, given: Ints, posterior: Floats, *, levels: Ints | None, costs: Floats | None
) -> Scores:
    """`truth` and `given` are each task's label numbers. `levels` has each label's level, if they are ordered."""
    rows, right = np.arange(len(truth)), truth == given
    calibration = _calibration(posterior[rows, given], right)
    gaps = (calibration["confidence"] - calibration["accuracy"]).abs()
    hits, true, said = (np.bincount(numbers, minlength=len(labels)) for numbers in (truth[right], truth, given))
    by_label = {"label": labels, "tasks": true, "recall": ratio(hits, true), "precision": ratio(hits, said)}
    return Scores(
        tasks=len(truth),
        accuracy=float(right.mean()),
        log_loss=float(np.abs(np.log(np.maximum(posterior[rows, truth], LEAST_PROBABILITY))).mean()),
        calibration_error=float(np.average(gaps, weights=calibration["tasks"])),
        mean_absolute_error=None if levels is None else float(np.abs(levels[truth] - levels[given]).mean()),
        mean_cost=None if costs is None else float(costs[truth, given].mean()),
        by_label=pd.DataFrame(by_label),
        calibration=calibration,
    )


def places(cells: "pd.Series[Any]", labels: list[str]) -> Ints:
    """Each cell's position among the labels."""
    return pd.Index(labels).get_indexer(pd.Index(as_cells(cells)))


def _calibration(confidence: Floats, right: Mask) -> pd.DataFrame:
    band = np.searchsorted(BANDS[1:-1], confidence + 1e-9)
    tasks, stated, hits = (np.bincount(band, weights, len(BANDS) - 1) for weights in (None, confidence, right))
    names = [f"{100 * low:.0f}-{high:.0%}" for low, high in pairwise(BANDS)]
    table = {"band": names, "tasks": tasks, "confidence": ratio(stated, tasks), "accuracy": ratio(hits, tasks)}
    return pd.DataFrame(table)[tasks > 0].reset_index(drop=True)
