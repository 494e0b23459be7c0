"""Answers as arrays: what every method takes, and what it gives back."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from crowdui.aggregation.claims import Claims
from crowdui.base.arrays import Floats, Ints, Mask
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of
from crowdui.design.names import MANY_LABELS

NONE = -1  # in place of a label's number: no gold, or a choice that votes for nothing
BATCH_CELLS = 4_000_000


@dataclass(frozen=True)
class Pairs:
    """The (worker, choice) pairs that occur. Worker models need no others, which keeps many labels cheap."""

    worker: Ints
    choice: Ints
    of_answer: Ints
    by_task: csr_array  # [task, pair]: how often the pair was given for the task
    answers: Ints  # [pair]: how often in all

    def record(self, values: Floats) -> Floats:
        """[pair]: its worker's total of these sums over each pair's answers, less one of the pair's own answers."""
        return np.asarray(np.maximum(np.bincount(self.worker, values)[self.worker] - values / self.answers, 0))


@dataclass(frozen=True)
class Votes:
    """The answers to one question, with tasks, workers, choices and labels numbered from 0."""

    task: Ints  # [answer]
    worker: Ints  # [answer]
    choice: Ints  # [answer]; for a slider, the likeliest label
    beliefs: Floats | None  # [answer, label], where they were stated
    votes_for: Ints  # [choice]: its label, or NONE
    gold: Ints  # [task]: its label, or NONE
    n_labels: int
    n_workers: int
    order: Ints | None = None  # the labels from lowest to highest, if they have an order
    design: Design | None = None
    models: tuple[Claims, ...] = ()  # with these, a task need not have any answer
    from_columns: bool = False  # whether the `beliefs` came as a p_ column for each label

    def take(self, rows: Ints | Mask, *, worker: Ints | None = None) -> "Votes":
        """Some of the answers, on the same tasks. `worker` renumbers them, for a draw that repeats a worker."""
        beliefs = None if self.beliefs is None else self.beliefs[rows]
        part = replace(self, task=self.task[rows], worker=self.worker[rows], choice=self.choice[rows], beliefs=beliefs)
        return part if worker is None else replace(part, worker=worker, n_workers=int(worker.max(initial=0)) + 1)

    def of_tasks(self, tasks: Ints) -> "Votes":
        """These tasks alone, which are in rising order, numbered afresh."""
        place = np.full(self.n_tasks, NONE, np.int32)
        place[tasks] = np.arange(len(tasks))
        part = self.take(place[self.task] != NONE)
        models = tuple(model.of(tasks) for model in self.models)
        return replace(part, task=place[part.task], gold=self.gold[tasks], models=models)

    @cached_property
    def people(self) -> "Votes":
        """What a method sees: with models, only the tasks that have answers, and no predictions."""
        return replace(self, models=()).of_tasks(np.flatnonzero(self.per_task)) if self.models else self

    @cached_property
    def predicted(self) -> Mask:
        """[task]: whether any model made a prediction."""
        return np.asarray(np.any([np.zeros(self.n_tasks, bool), *(model.made for model in self.models)], axis=0))

    @property
    def n_tasks(self) -> int:
        return len(self.gold)

    @property
    def n_choices(self) -> int:
        return len(self.votes_for)

    @cached_property
    def per_task(self) -> Ints:
        return np.bincount(self.task, minlength=self.n_tasks)

    @cached_property
    def known(self) -> Ints:
        """The gold tasks that have answers."""
        return np.flatnonzero((self.gold != NONE) & (self.per_task > 0))

    @cached_property
    def checkable(self) -> Mask:
        """[task]: whether an answer to it can be held against gold, another answer or a prediction."""
        return np.where(self.gold == NONE, self.per_task + self.predicted > 1, True)

    @cached_property
    def pairs(self) -> Pairs:
        codes, keys = pd.factorize(self.worker.astype(np.int64) * self.n_choices + self.choice, sort=True)
        of_answer = codes.astype(np.int32)
        by_task = csr_array((np.ones(len(codes)), (self.task, of_answer)), shape=(self.n_tasks, len(keys)))
        return Pairs(keys // self.n_choices, keys % self.n_choices, of_answer, by_task, np.bincount(codes))

    @cached_property
    def counts(self) -> Floats:
        """[task, choice]: how many workers chose it."""
        cells = self.task.astype(np.int64) * self.n_choices + self.choice
        return np.bincount(cells, minlength=self.n_tasks * self.n_choices).reshape(-1, self.n_choices).astype(float)

    @cached_property
    def tally(self) -> csr_array:
        """The same, for when nearly all are 0."""
        return csr_array((np.ones(len(self.task)), (self.task, self.choice)), shape=(self.n_tasks, self.n_choices))

    @property
    def compact_counts(self) -> Floats | csr_array:
        """Whichever of the two is quicker to multiply."""
        return self.tally if self.many_labels else self.counts

    @cached_property
    def many_labels(self) -> bool:
        """Whether this is the plain question, about more labels than a worker's confusion matrix can be learned for."""
        plain = self.design is None or self.design.family == "plain"
        same = np.array_equal(self.votes_for, np.arange(self.n_labels))
        return self.n_labels > MANY_LABELS and plain and same and self.order is None

    def in_batches(self) -> list["Votes"]:
        """Runs of workers, numbered afresh, each few enough to hold a number for every pair and label."""
        before = self.pairs.worker.searchsorted(np.arange(self.n_workers))
        starts = np.flatnonzero(np.diff(before * self.n_labels // BATCH_CELLS, prepend=-1)).tolist()
        if len(starts) < 2:
            return [self]
        runs = (
            (start, end, self.take((start <= self.worker) & (self.worker < end)))
            for start, end in pairwise([*starts, self.n_workers])
        )
        return [replace(part, worker=part.worker - start, n_workers=end - start) for start, end, part in runs]

    @property
    def ballots(self) -> Floats:
        """[choice, label]: 1 where the choice votes for the label."""
        return np.equal.outer(self.votes_for, np.arange(self.n_labels)).astype(float)

    @property
    def told_prior(self) -> Floats:
        """The prior that workers were told: the design's, or else an even one."""
        return np.asarray(self.design.prior) if self.design else np.full(self.n_labels, 1 / self.n_labels)

    @property
    def levels(self) -> Ints:
        """[label]: its place in the order."""
        assert self.order is not None
        return np.argsort(self.order)

    @property
    def from_slider(self) -> bool:
        return self.design is not None and kind_of(self.design).stated

    def as_ratings(self) -> "Votes":
        """The same answers with levels for both choices and labels, lowest first, less those that name no label."""
        level = np.append(self.levels, NONE)  # so that NONE stays NONE
        levels = np.arange(self.n_labels)
        rated = self if self.votes_for.min() != NONE else self.take(self.votes_for[self.choice] != NONE)
        choice = level[self.votes_for].astype(np.int32)[rated.choice]
        return replace(rated, choice=choice, votes_for=levels, gold=level[self.gold], order=levels, design=None)

    def where_checkable(self, posterior: Floats) -> Floats:
        """The posterior with zeros for the tasks that cannot be checked, which teach nothing about a worker."""
        return posterior if self.checkable.all() else posterior * self.checkable[:, None]

    def clamp(self, posterior: Floats) -> Floats:
        """The posterior with gold tasks made certain."""
        gold = np.flatnonzero(self.gold != NONE)
        if len(gold):
            posterior = posterior.copy()
            posterior[gold] = self.gold[gold, None] == np.arange(self.n_labels)
        return posterior


def sum_by(group: Ints, values: Floats, groups: int) -> Floats:
    """Add up the rows of `values` within each group."""
    members = csr_array((np.ones(len(group)), group, np.arange(len(group) + 1)), shape=(len(group), groups))
    return np.asarray(members.T @ values)
