"""From answers to labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from crowdui.aggregation.encode import Encoded, as_order, encode_inputs
from crowdui.aggregation.items import ItemColumns, item_columns
from crowdui.aggregation.labelling import label_tasks
from crowdui.aggregation.methods import registry
from crowdui.aggregation.pairs.from_answers import as_two, pair_among, wins_of
from crowdui.aggregation.result import Result
from crowdui.aggregation.several import Several
from crowdui.answers.about import about, costs_by_question, orders_for, said_once
from crowdui.answers.collected import Collected, collect
from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Sources
from crowdui.base.errors import CrowdUIError
from crowdui.base.labels import label_matcher
from crowdui.base.text import listing
from crowdui.design.mistake_costs import Costs
from crowdui.study.gold import LabelSource
from crowdui.study.items import ItemSource
from crowdui.study.predictions import ModelSource
from crowdui.study.sources import DesignSource
from crowdui.study.workers import WorkerSource

__all__ = ["aggregate", "encode_parts", "label_inputs", "label_parts", "label_tasks", "with_items", "with_wins"]


def aggregate(
    answers: Sources | None,
    design: DesignSource | None = None,
    *,
    method: str = "auto",
    gold: "LabelSource | None" = None,
    models: "ModelSource | None" = None,
    items: ItemSource | None = None,
    order: Sequence[Any] | str | None = None,
    costs: Costs | None = None,
    arm: str | None = None,
    question: str | Sequence[str] | None = None,
    exclude: WorkerSource | None = None,
    pair: Sequence[Any] | str | None = None,
    systems: Sequence[str] | str | None = None,
    task_column: str | None = None,
    worker_column: str | None = None,
    label_column: str | None = None,
    rows: str | None = None,
    encoding: str | None = None,
) -> Result:
    """Give each task a label and a posterior, and describe the workers.

    Args:
        answers: Anything that `read_answers` takes. A study's database brings its own design and gold.
            With `models` it may be None.
        design: The design that workers saw, or their study, in any form that `read_answers` takes.
        method: auto, map, heuristic, full, calibrated, majority, skill, blend, ordinal, ordinal-no-lambda or olympic.
        gold: Known labels, which overrule the model: a file, a frame, a Series or `{task: label}`.
        models: Predictions, as a file or a frame: `task, p_<label>...` or `task, label`, with a `model` column if
            there are several. Every task that has one gets a label, even if no person saw it.
        items: A table with a row for each task, or a folder of media. Its columns are put beside the labels.
        order: Ordered labels, from lowest to highest.
        costs: What mistakes cost, such as `{"defect": 10}`, in place of the design's costs.
        arm: Use only this arm's answers. By default the arms are pooled.
        question: As in `read_answers`. Of several, `order` and `costs` are for those that have their labels.
        exclude: Workers whose answers are not used: a list of ids, or a file. So are those that a study blocks.
        pair: For win rates, the two labels that say which side wins, such as `("A", "B")`. A study knows its own.
        systems: The two columns of the items or the answers that name who made those sides. Names such as
            `model_a` and `model_b` are recognised.
        task_column, worker_column, label_column, rows, encoding: How to read the files, as in `read_answers`.

    Returns:
        The labels and the workers, with the method that was used and why.

    >>> frame = pd.DataFrame({"task": ["a"] * 3, "worker": ["x", "y", "z"], "label": ["cat", "cat", "dog"]})
    >>> crowdui.aggregate(frame).labels["label"].tolist()
    ['cat']
    """
    method, levels = registry.method_name(method), as_order(order)
    options = ReadOptions(task_column, worker_column, label_column, rows, encoding, question)
    inputs = collect(answers, design, gold, options, labels=levels, models=models, exclude=exclude)
    result = label_inputs(
        inputs, method=method, order=levels, costs=costs, arm=arm, items=items, pair=pair, systems=systems
    )
    frames = [source for source in inputs.sources if isinstance(source, pd.DataFrame)]
    if frames and len(frames) == len(inputs.sources):
        for one in (result, *result.questions.values()):
            _restore_numbers(frames, one.labels, one.workers)
    return result


def label_inputs(
    inputs: Collected, *, order: Sequence[str] | None = None, arm: str | None = None, **options: Any
) -> Result:
    """`aggregate`, for inputs that are already gathered. `options` are those of `label_parts`."""
    if options.get("pair") or inputs.pair:
        inputs.keep_answers()
    return label_parts(inputs, encode_parts(inputs, order=order, arm=arm), arm=arm, **options)


@said_once()
def encode_parts(
    inputs: Collected, *, order: Sequence[str] | None = None, arm: str | None = None
) -> dict[str, Encoded]:
    """Each question that has answers, by the names of `inputs.parts`."""
    parts = inputs.answered(arm)
    encoded = {}
    for name, own in orders_for(parts, order, arm).items():
        with about(name if inputs.questions else ""):
            encoded[name] = encode_inputs(parts[name], order=own, arm=arm)
    return encoded


@said_once()
def label_parts(
    inputs: Collected,
    encoded: Mapping[str, Encoded],
    *,
    method: str = "auto",
    costs: Costs | None = None,
    arm: str | None = None,
    items: ItemSource | None = None,
    pair: Sequence[Any] | str | None = None,
    systems: Sequence[str] | str | None = None,
) -> Result:
    """The result for what `encode_parts` gave."""
    labels, sides, makers = (
        {n: one.arms[0].labels for n, one in encoded.items()},
        as_two(pair, "pair"),
        as_two(systems, "systems"),
    )
    if (sides or makers) and not any(pair_among(own, inputs, sides) for own in labels.values()):
        every = listing(dict.fromkeys(label for own in labels.values() for label in own), most=12)
        raise CrowdUIError(
            f"Give `pair` the two labels of one question that say which side wins. The labels are {every}."
        )
    first, *others = (one.tasks for one in encoded.values())
    columns, parts = item_columns(items, inputs, first.append(others).unique() if others else first), {}
    for name, own in costs_by_question(labels, costs).items():
        with about(name if inputs.questions else ""):
            compared = pair_among(labels[name], inputs, sides)
            result = label_tasks(encoded[name], method=method, costs=own, pair=compared.labels if compared else None)
            result = _beside(result, columns, inputs.parts[name])
            parts[name] = with_wins(result, inputs.parts[name], arm=arm, pair=sides, systems=makers)
    return Several.of(parts, columns) if inputs.questions else parts[inputs.question]


def with_items(result: Result, items: ItemSource | None, inputs: Collected) -> Result:
    """The result with the items' columns beside its labels. A study's items serve only an audit's sheet."""
    return _beside(result, item_columns(items, inputs, pd.Index(result.labels["task"])), inputs)


def with_wins(
    result: Result,
    inputs: Collected,
    *,
    arm: str | None = None,
    pair: tuple[str, str] | None = None,
    systems: tuple[str, str] | None = None,
) -> Result:
    """One question's result with its win rates, if it compares a pair."""
    labels = result.order or result.label_names
    if not inputs.sources or not (found := pair_among(labels, inputs, pair)):
        return result
    if pair and systems and label_matcher(found.labels)(pair[0]) != found.labels[0]:
        systems = systems[1], systems[0]
    answers, ordered = inputs.read(arm=arm), result.order is not None
    wins = wins_of(inputs, answers, found, labels, ordered=ordered, items=result._items, systems=systems)
    return replace(result, wins=wins)


def _beside(result: Result, items: ItemColumns, inputs: Collected) -> Result:
    own = [] if items.table is None else [items.table.loc[result.labels["task"]].set_axis(result.labels.index)]
    labels = pd.concat([result.labels, *own], axis=1)
    return replace(
        result, labels=labels, question=inputs.question, _items=items, _left_out=inputs.left_out, _tags=inputs.tags
    )


def _restore_numbers(answers: Sequence[pd.DataFrame], *tables: pd.DataFrame) -> None:
    """Ids and labels that came as numbers or booleans go back as such, so that they compare with the user's own."""
    for name in ("task", "worker", "label"):
        types = [dtype for frame in answers for header, dtype in frame.dtypes.items() if header == name]
        kinds = {(one.categories.dtype if isinstance(one, pd.CategoricalDtype) else one).kind for one in types}
        for table in (table for table in tables if kinds and name in table):
            if kinds == {"b"} and table[name].isin(["True", "False"]).all():
                table[name] = table[name] == "True"
            elif kinds <= set("iuf") and table[name].str.fullmatch(r"-?(0|[1-9]\d{0,17})(\.\d+)?").all():
                table[name] = pd.to_numeric(table[name])
