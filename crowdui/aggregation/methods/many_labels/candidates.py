"""The few labels that matter for each task."""

from dataclasses import dataclass

import numpy as np

from crowdui.aggregation.votes import NONE, Votes
from crowdui.base.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Candidates:
    """Each task's labels that a worker gave or the gold names, in the order of the tasks."""

    task: Ints
    label: Ints
    votes: Ints
    of_answer: Ints
    true: Ints  # with `other`: every ordered pair of one task's candidates in which the other has a vote
    other: Ints

    @classmethod
    def of(cls, votes: Votes) -> "Candidates":
        tasks, labels = np.append(votes.task, votes.known), np.append(votes.choice, votes.gold[votes.known])
        keys, place = np.unique(tasks.astype(np.int64) * votes.n_labels + labels, return_inverse=True)
        task, of_answer = keys // votes.n_labels, place[: len(votes.task)]
        given, sizes = np.bincount(of_answer, minlength=len(keys)), np.bincount(task)[task]
        true = np.repeat(np.arange(len(keys)), sizes)
        other = task.searchsorted(task)[true] + np.arange(len(true)) - (sizes.cumsum() - sizes)[true]
        kept = (true != other) & (given[other] > 0)
        return cls(task, keys % votes.n_labels, given, of_answer, true[kept], other[kept])

    def by_vote(self, votes: Votes, given: Floats | Ints) -> Floats:
        """Each candidate's share of the votes `given` in its task, unless the task is gold."""
        gold, cast = votes.gold[self.task], np.bincount(self.task, given)[self.task]
        return np.where(gold == NONE, given / np.maximum(cast, 1), gold == self.label)

    def normalised(self, named: Floats, rest: Floats) -> tuple[Floats, Floats]:
        """Chances, from the log weights of each candidate and of all the other labels of each task together."""
        top = rest.copy()
        np.maximum.at(top, self.task, named)
        named, rest = np.exp(named - top[self.task]), np.exp(rest - top)
        total = rest + np.bincount(self.task, named, len(top))
        return named / total[self.task], rest / total
