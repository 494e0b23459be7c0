"""What each model claims about each task, as log probabilities over the labels, before anything is learned of it."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from crowdui.base.arrays import Floats, Ints, Mask
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import fold, label_matcher
from crowdui.base.text import counted, listing
from crowdui.study.predictions import ModelOutput, Predictions

LABEL_ACCURACY = 0.75  # what a model that gives only labels is taken to claim
SCORE_SPREAD = 1.0  # the standard deviation, in log odds for each label, to which scores are scaled
LEAST_CHANCE = 1e-12
MAX_CELLS = 200_000_000  # tasks × labels × models


@dataclass(frozen=True, eq=False)
class Claims:
    """One model. Where it made no prediction, its row is all zeros."""

    name: str
    form: str  # "probabilities", "scores" or "labels"
    logs: Floats  # [task, label], centred on 0 in each row, in single precision
    made: Mask  # [task]

    def of(self, tasks: Ints | Mask) -> "Claims":
        return replace(self, logs=self.logs[tasks], made=self.made[tasks])


def labels_in(predictions: Predictions, known: Set[str], *, any_form: bool) -> set[str]:
    """The labels that have a column, and with `any_form` those that a model only names, which may be refusals.

    They are spelt as in `known`. A model that shares none of those adds none, and is refused later.
    """
    found: dict[str, str] = {fold(label): label for label in sorted(known)}
    named = set()
    for model in predictions.models:
        shares_one = not known or any(fold(label) in found for label in model.labels)
        if shares_one and (any_form or model.form != "labels"):
            named |= {found.setdefault(fold(label), label) for label in model.labels}
    return named


def claims_of(predictions: Predictions, tasks: "pd.Index[str]", labels: Sequence[str]) -> tuple[Claims, ...]:
    """Each model's claims about `tasks`, less those of a model that has none."""
    if len(tasks) * len(labels) * len(predictions.models) > MAX_CELLS:
        raise CrowdUIError(
            f"{len(tasks):,} tasks × {len(labels):,} labels × {counted(len(predictions.models), 'model')} is over the "
            f"limit of {MAX_CELLS:,}. Split the tasks up, or keep the best models."
        )
    if len(labels) < 2:
        raise CrowdUIError(
            f"The only label is {listing(labels)}, so there is nothing for models to tell apart. Name the others "
            "with a `design`, with `gold`, or with a p_<label> column for each."
        )
    places, match, found = tasks.get_indexer(predictions.tasks), label_matcher(labels), []
    for model in predictions.models:
        where = predictions.source if len(predictions.models) == 1 else f"{predictions.source}, model {model.name!r}"
        meant = np.array([-1 if (label := match(text)) is None else labels.index(label) for text in model.labels])
        if (meant < 0).all():
            raise CrowdUIError(
                f"{where} has {listing(model.labels)}, but the labels are {listing(labels)}. Spell them alike."
            )
        read = _from_labels if model.form == "labels" else _from_numbers
        values, kept = read(model, meant, labels, where)
        rows = np.where(kept, places[model.rows], -1)
        logs, made = np.zeros((len(tasks) + 1, len(labels)), np.float32), np.zeros(len(tasks) + 1, bool)
        values -= values.mean(axis=1, keepdims=True)
        logs[rows], made[rows] = values, True
        form = "probabilities" if model.form == "labels" and model.values is not None else model.form
        found.append(Claims(model.name, form, logs[:-1], made[:-1]))  # type: ignore[arg-type]
    return tuple(one for one in found if one.made.any())


def _from_labels(model: ModelOutput, meant: Ints, labels: Sequence[str], where: str) -> tuple[Floats, Mask]:
    assert model.given is not None
    given = meant[model.given]
    if (given < 0).any():
        strange = listing(text for text, at in zip(model.labels, meant, strict=True) if at < 0)
        warn(f"{where}: left out {counted(int((given < 0).sum()), 'prediction')} of {strange}, which is no label.")
    sure = np.full(len(given), LABEL_ACCURACY)
    if model.values is not None:
        sure = np.where(np.isnan(model.values), np.nanmean(model.values), model.values)
    # The label stays the likeliest, even if its score is on some other scale than a chance.
    sure = sure.clip(1.02 / len(labels), 1)[:, None]
    chances = np.where(given[:, None] == np.arange(len(labels)), sure, (1 - sure) / max(len(labels) - 1, 1))
    return _logs(chances), given >= 0


def _from_numbers(model: ModelOutput, meant: Ints, labels: Sequence[str], where: str) -> tuple[Floats, Mask]:
    assert model.values is not None
    if (meant < 0).any():
        unused = listing(f"p_{text}" for text, at in zip(model.labels, meant, strict=True) if at < 0)
        warn(f"{where}: {unused} is not used, since the labels are {listing(labels)}. Check the spelling.")
    values, lacking = np.zeros((len(model.rows), len(labels))), np.setdiff1d(np.arange(len(labels)), meant)
    for own, at in enumerate(meant):
        if at >= 0:
            values[:, at] = model.values[:, own]
    if model.form == "probabilities":
        rest = (1 - model.values.sum(axis=1, keepdims=True)).clip(min=0)
        values[:, lacking] = rest / max(len(lacking), 1)
        return _logs(values), np.ones(len(values), bool)
    if len(lacking):  # a score for one label alone has no natural zero
        values -= values.mean(axis=0)
    values -= values.mean(axis=1, keepdims=True)
    values /= np.abs(values).max() or 1  # or their squares could overflow
    values *= SCORE_SPREAD / (np.sqrt(np.vdot(values, values) / values.size) or 1)
    return values, np.ones(len(values), bool)


def _logs(chances: Floats) -> Floats:
    """An exact 0 is taken to have been rounded: it becomes half of the least chance that is given, or of 2%."""
    floor = max(chances.min(initial=0.02, where=chances > 0) / 2, LEAST_CHANCE)
    return np.log(np.maximum(chances, floor, out=chances), out=chances)
