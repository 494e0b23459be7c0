"""Read what models said about the items: probabilities, scores or plain labels, from one model or several."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from crowdui.base.arrays import Floats, Ints, Mask
from crowdui.base.errors import CrowdUIError
from crowdui.base.labels import fold
from crowdui.base.text import listing
from crowdui.study.gold import LabelSource, label_table, tasks_in
from crowdui.tables.cells import Cells, blank, distinct, numbers, passing
from crowdui.tables.columns import also_named, column, find, name_of, row_of
from crowdui.tables.markers import MISSING

MAX_MODELS = 50
ONE_MODEL = "model"  # its name, in a table with no model column
_LABEL_NAMES = ("prediction", "predicted", "predicted_label", "pred")
_SURE_NAMES = ("confidence", "probability", "score")
_FORMS = "task and p_<label> for each label, or task and label, with a model column if there are several models"


@dataclass(frozen=True, eq=False)
class ModelOutput:
    """One model's predictions, for some of the tasks."""

    name: str
    form: Literal["probabilities", "scores", "labels"]
    rows: Ints  # [prediction]: its place among the tasks
    labels: tuple[str, ...]  # as the file spells them
    values: Floats | None  # [prediction, label]; with the form "labels", [prediction]: how sure, if it says
    given: Ints | None = None  # [prediction]: its label, with the form "labels"

    def moved(self, places: Ints) -> "ModelOutput":
        """With each task at another place, or left out where that is -1."""
        kept = slice(None) if (rows := places[self.rows]).min() >= 0 else rows >= 0
        values, given = (None if part is None else part[kept] for part in (self.values, self.given))
        return replace(self, rows=rows[kept], values=values, given=given)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Predictions:
    """All the models' predictions. `source` is what messages call them."""

    source: str
    tasks: "pd.Index[str]"
    models: tuple[ModelOutput, ...]

    def among(self, items: Sequence[str]) -> "Predictions":
        """The predictions for these items alone, of which there must be some."""
        tasks = pd.Index(items, dtype=str)
        places = tasks.get_indexer(self.tasks)
        if not (reaching := [model for model in self.models if places[model.rows].max() >= 0]):
            raise CrowdUIError(
                f"{self.source} has no prediction for any item. It names {listing(self.tasks, most=3)}, and the "
                f"items are {listing(tasks, most=3)}. Use the same ids in both."
            )
        return replace(self, tasks=tasks, models=tuple(model.moved(places) for model in reaching))


ModelSource: TypeAlias = "LabelSource | Predictions"


def read_predictions(
    source: ModelSource, encoding: str | None = None, task_column: str | None = None, label_column: str | None = None
) -> Predictions:
    """From a file, a frame, a Series or `{task: label}`. The columns that are named count if the table has them."""
    if isinstance(source, Predictions):
        return source
    table = label_table(source, "the models", encoding, task_column, label_column, "model", *_LABEL_NAMES)
    tasks, said = tasks_in(table, task_column), find(table, *_LABEL_NAMES) or also_named(table, label_column)
    model, names = distinct(column(table, "model", "model_name"))
    if len(names) > MAX_MODELS:
        raise CrowdUIError(
            f"{name_of(table)} names {len(names):,} models ({listing(names, most=3)}), and the limit is {MAX_MODELS}. "
            "Keep the best, or rename a model column that means something else."
        )
    _refuse(table, blank(tasks), "the task is empty. Fill it in, or remove the row")
    _refuse(table, blank(column(table, "model", "model_name")) & (len(names) > 1), "the model is empty. Name it")
    task, ids = distinct(tasks)
    outputs = []
    for at in names.argsort().tolist():
        rows = model == at
        outputs.append(_output(table if rows.all() else table[rows], names[at] or ONE_MODEL, task[rows], ids, said))
    if not (found := tuple(output for output in outputs if len(output.rows))):
        raise CrowdUIError(f"{name_of(table)} holds no predictions. It needs {_FORMS}.")
    return Predictions(name_of(table), ids, found)


def _output(table: pd.DataFrame, name: str, task: Ints, ids: "pd.Index[str]", said: str | None) -> ModelOutput:
    """A model's rows, less those in which it says nothing."""
    columns = {title: _numbers(table, title) for title in table.columns if title[:2].lower() == "p_"}
    columns = {title: values for title, values in columns.items() if not np.isnan(values).all()}
    if columns:
        labels = tuple(title[2:] for title in columns)
        if len(set(map(fold, labels))) < len(labels):
            raise CrowdUIError(f"{name_of(table)} has two columns for one label: {listing(columns)}. Remove one.")
        values = np.column_stack([columns.pop(title) for title in list(columns)])
        kept = _once(table, task, ids, np.asarray(~np.isnan(values).all(axis=1)), values)
        return _with_numbers(name, task[kept], labels, values if kept.all() else values[kept], table.loc[kept, []])
    if (title := said or find(table, "label")) is None:
        if any(title[:2].lower() == "p_" for title in table.columns):
            return ModelOutput(name, "labels", task[:0], (), None)
        hint = " Name a score by the label that it is for, as in p_toxic." if find(table, *_SURE_NAMES) else ""
        raise CrowdUIError(f"{name_of(table)} needs {_FORMS}. Its columns are {listing(table.columns, most=12)}.{hint}")
    sure = _how_sure(table)
    kept = _once(table, task, ids, ~blank(table[title]), distinct(table[title])[0][:, None])
    given, spelt = distinct(table[title][kept])
    return ModelOutput(name, "labels", task[kept], tuple(spelt), None if sure is None else sure[kept], given)


def _with_numbers(name: str, rows: Ints, labels: tuple[str, ...], values: Floats, table: pd.DataFrame) -> ModelOutput:
    """Probabilities, if they can be, in shares or percents, where empty cells share what is left. Or else scores."""
    totals, gaps, slack = np.nansum(values, axis=1), np.isnan(values), 0.01 * (1 + np.sqrt(len(labels)))  # for rounding
    negative = (values < 0).any(axis=1)
    for whole in (1, 100) if len(labels) > 1 else ():
        if ((np.abs(totals / whole - 1) <= slack) & ~negative).mean() > 0.5:
            wrong = (totals / whole > 1 + slack) | negative
            _refuse(
                table, wrong, f"the other rows are probabilities that add up to {whole}, and this is not. Correct it"
            )
            values /= whole
            totals /= whole
            break
    if negative.any() or totals.max() > 1 + slack:
        _refuse(
            table, np.asarray(gaps.any(axis=1)), "a score is missing. Give one for every label, or leave them all out"
        )
        return ModelOutput(name, "scores", rows, labels, values)
    values[gaps] = ((1 - totals).clip(min=0) / np.maximum(gaps.sum(axis=1), 1))[gaps.nonzero()[0]]
    return ModelOutput(name, "probabilities", rows, labels, values)


def _how_sure(table: pd.DataFrame) -> Floats | None:
    """The chance that goes with a label, as a classifier's `label, score` has it."""
    if (title := find(table, *_SURE_NAMES)) is None or np.isnan(values := _numbers(table, title)).all():
        return None
    outside = (values < 0) | (values > 100)
    _refuse(table, outside, f"{title} must be the label's chance, from 0 to 1. Name any other score p_<label>")
    return values / (100 if np.nanmax(values) > 1 else 1)


def _numbers(table: pd.DataFrame, title: str) -> Floats:
    cells: Cells = table[title]
    values = numbers(cells)
    if (wrong := np.isnan(values)).any():
        wrong[wrong] = ~passing(cells[wrong], lambda text: not text or text in MISSING)
        _refuse(table, wrong, f"{title} is {cells.iloc[int(wrong.argmax())]!r}. Give a number, such as 0.8")
    return values


def _once(table: pd.DataFrame, task: Ints, ids: "pd.Index[str]", filled: Mask, values: Floats | Ints) -> Mask:
    """The rows to keep: those that are filled, less exact repeats."""
    rows = np.flatnonzero(filled)
    _, first, same = np.unique(task[rows], return_index=True, return_inverse=True)
    earlier = rows[first[same]]
    again, before = rows[earlier != rows], earlier[earlier != rows]
    if (differs := ~np.isclose(values[again], values[before], equal_nan=True).all(axis=1)).any():
        at = again[differs.argmax()]
        raise CrowdUIError(
            f"{row_of(table, at)}: {ids[task[at]]!r} has another prediction above. Keep one, or add a model column "
            "that names each model."
        )
    kept = filled.copy()
    kept[again] = False
    return kept


def _refuse(table: pd.DataFrame, wrong: Mask, problem: str) -> None:
    if wrong.any():
        raise CrowdUIError(f"{row_of(table, wrong.argmax())}: {problem}.")
