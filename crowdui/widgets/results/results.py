"""The function that opens the results widget."""

from collections.abc import Mapping, Sequence
from typing import Any

from crowdui.aggregation.methods.registry import method_name
from crowdui.answers.exclusion import read_excluded
from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Sources
from crowdui.design.mistake_costs import Costs
from crowdui.study.gold import LabelSource
from crowdui.study.predictions import ModelSource
from crowdui.study.sources import DesignSource
from crowdui.study.workers import WorkerSource
from crowdui.widgets.items import Display
from crowdui.widgets.results.items import ShownItems
from crowdui.widgets.results.view import Results


def results(
    answers: Sources | None = None,
    design: DesignSource | None = None,
    *,
    items: Any = None,
    fields: Mapping[str, str] | None = None,
    gold: "LabelSource | None" = None,
    models: "ModelSource | None" = None,
    audit: "LabelSource | None" = None,
    exclude: WorkerSource | None = None,
    method: str = "auto",
    order: Sequence[Any] | str | None = None,
    costs: Costs | None = None,
    arm: str | None = None,
    pair: Sequence[str] | None = None,
    systems: Sequence[str] | None = None,
    display: Display | None = None,
    task_column: str | None = None,
    worker_column: str | None = None,
    label_column: str | None = None,
    rows: str | None = None,
    encoding: str | None = None,
    question: str | Sequence[str] | None = None,
) -> Results:
    """See the labels that answers give, correct the least certain, audit them, see what to ask next, and export.

    Args:
        answers: Anything that `read_answers` takes. With none, upload them in the widget.
        items, display: As in `annotate`. They put each item's content beside its label.
        fields: The items' columns to show, as in a study.
        design, gold, models, exclude, method, order, costs, arm, pair, systems: As in `aggregate`.
        audit: An audit that is already filled in, as in `Result.shares`.
        task_column, worker_column, label_column, rows, encoding, question: How to read the files, as in `read_answers`.

    Returns:
        A widget to display.

    >>> crowdui.results("answers.csv", "design.json", method="map").result
    <Result: 40 tasks labelled by map>
    """
    return Results(
        answers,
        ShownItems(items, display, fields),
        audit,
        design=design,
        gold=gold,
        models=models,
        exclude=tuple(sorted(read_excluded(exclude, encoding))),
        method=method_name(method),
        order=order,
        costs=costs,
        arm=arm,
        pair=pair,
        systems=systems,
        reading=ReadOptions(task_column, worker_column, label_column, rows, encoding, question),
    )
