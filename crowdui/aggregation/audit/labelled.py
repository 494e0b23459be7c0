"""A result's labels as arrays, and as they would be if the gold had not been given away."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from crowdui.aggregation.encode import Encoded
from crowdui.aggregation.scores import places
from crowdui.aggregation.votes import NONE
from crowdui.base.arrays import Floats, Ints, Mask
from crowdui.tables.cells import as_cells

FOLDS = 3  # each costs one more fit, and hides this part of the gold


@dataclass(frozen=True, eq=False)
class Labelled:
    """Every task of a result, in the order of its table."""

    tasks: "pd.Index[str]"
    labels: Sequence[str]
    posterior: Floats  # [task, label]
    given: Ints  # [task]
    gold: Ints  # [task]: its label, or NONE
    dtype: Any  # of the labels as the user has them

    @classmethod
    def of(cls, table: pd.DataFrame, gold: Mapping[str, str]) -> "Labelled":
        labels = [name[2:] for name in table.columns if str(name).startswith("p_")]
        tasks, given = pd.Index(as_cells(table["task"])), places(table["label"], labels)
        posterior = table[[f"p_{label}" for label in labels]].to_numpy(float)
        known = np.where(tasks.isin(list(gold)), posterior.argmax(axis=1), NONE)
        return cls(tasks, labels, posterior, given, known, table["label"].dtype)

    def with_labels(self, more: Sequence[str]) -> "Labelled":
        """With labels that no task was given."""
        posterior = np.pad(self.posterior, ((0, 0), (0, len(more)))) if more else self.posterior
        return replace(self, labels=[*self.labels, *more], posterior=posterior)

    def typed_labels(self) -> "pd.Index[Any]":
        """The labels as numbers or booleans, if the result has them so."""
        labels = pd.Index(self.labels)
        if self.dtype.kind == "b" and labels.isin(["True", "False"]).all():
            return pd.Index(labels == "True")
        numbers = pd.to_numeric(labels.to_numpy(), errors="coerce")
        return pd.Index(numbers) if self.dtype.kind in "iuf" and not pd.isna(numbers).any() else labels


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Labels for the gold tasks from fits that were not told them. The fits are made when first needed."""

    encoded: Encoded
    label: Callable[[Encoded], Any]  # gives a Result

    def applied(self, labelled: Labelled) -> Labelled:
        """The same tasks, with no posterior or label that rests on the task's own gold."""
        posterior, given = self._fitted
        rows = self.encoded.tasks.get_indexer(labelled.tasks)
        given = np.where(labelled.gold == NONE, labelled.given, given[rows])
        return replace(labelled, posterior=posterior[rows], given=given)

    @cached_property
    def _fitted(self) -> tuple[Floats, Ints]:
        """Every task, gold or not, is dealt to a fold, and takes the posterior of the fit without that fold's gold."""
        gold = self.encoded.arms[0].votes.gold
        order = np.random.default_rng([FOLDS, len(gold)]).permutation(len(gold))
        folds = np.argsort(order[np.argsort(gold[order] == NONE, kind="stable")]) % FOLDS
        posterior, given = np.empty((len(gold), len(self.encoded.arms[0].labels))), np.empty_like(gold)
        for fold in (folds == at for at in range(FOLDS)):
            found = self._without(fold)
            posterior[fold], given[fold] = found.posterior[fold], found.given[fold]
        return posterior, given

    def _without(self, hidden: Mask) -> Labelled:
        arms = tuple(
            replace(arm, votes=replace(arm.votes, gold=np.where(hidden, NONE, arm.votes.gold)))
            for arm in self.encoded.arms
        )
        with warnings.catch_warnings(action="ignore"):  # the fit with all the gold gave them already
            return Labelled.of(self.label(replace(self.encoded, arms=arms)).labels, {})
