"""What is known of each worker, in a form that can weigh answers which no fit has seen."""

from dataclasses import dataclass

import numpy as np

from crowdui.aggregation.methods.confusion import CROWD_PRIOR_ANSWERS, UNCHECKED_ACCURACY
from crowdui.aggregation.votes import Votes, sum_by
from crowdui.base.arrays import Floats, Ints, chunks, log


@dataclass(frozen=True, eq=False)
class WorkerCounts:
    """Each worker's answers under each label, with the posterior in place of the truth."""

    keys: Ints  # [pair]: worker × choices + choice, sorted
    hits: Floats  # [pair + 1, label]: the last row is for a pair that has not occurred
    totals: Floats  # [worker + 1, label]: the last row is for a new worker

    @classmethod
    def of(cls, votes: Votes, soft_labels: Floats) -> "WorkerCounts":
        pairs = votes.pairs
        hits = np.asarray(pairs.by_task.T @ soft_labels)
        totals = sum_by(pairs.worker, hits, votes.n_workers + 1)
        return cls(pairs.worker * votes.n_choices + pairs.choice, np.pad(hits, ((0, 1), (0, 0))), totals)

    def evidence(self, worker: Ints, choice: Ints, crowd: Floats, own: Floats | float = 0.0) -> Floats:
        """[answer, label]: log p(choice | label) for its worker, with `own` taken out of the counts."""
        keys = worker.astype(np.int64) * len(crowd) + choice
        at = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        hits = self.hits[np.where(self.keys[at] == keys, at, -1)] - own + CROWD_PRIOR_ANSWERS * crowd[choice]
        return log(hits / (self.totals[worker] - own + CROWD_PRIOR_ANSWERS))

    def task_evidence(self, votes: Votes, crowd: Floats, soft_labels: Floats | None = None) -> Floats:
        """[task, label]. Given the `soft_labels` that were counted, no answer vouches for itself."""
        total = np.zeros((votes.n_tasks, votes.n_labels))
        for rows in chunks(len(votes.task), votes.n_labels):
            own = 0.0 if soft_labels is None else soft_labels[votes.task[rows]]
            each = self.evidence(votes.worker[rows], votes.choice[rows], crowd, own)
            total += sum_by(votes.task[rows], each, votes.n_tasks)
        return total


@dataclass(frozen=True, eq=False)
class WorkerAccuracies:
    """For many labels: how often each worker was right, which scales the crowd's odds of a right answer."""

    right: Floats  # [worker + 1]: the last is for a new worker
    answers: Floats

    @classmethod
    def of(cls, votes: Votes, soft_labels: Floats) -> "WorkerAccuracies":
        return cls(*sum_by(votes.worker, np.column_stack(_counted(votes, soft_labels)), votes.n_workers + 1).T)

    def evidence(self, worker: Ints, choice: Ints, crowd: Floats) -> Floats:
        """[answer, label]: log p(choice | label) for its worker, up to a constant for each answer."""
        logs = log(crowd[choice])
        logs[np.arange(len(choice)), choice] += self._lead(self.right[worker], self.answers[worker])
        return logs

    def task_evidence(self, votes: Votes, crowd: Floats, soft_labels: Floats | None = None) -> Floats:
        """[task, label]. Given the `soft_labels` that were counted, no answer vouches for itself."""
        right, answers = (0.0, 0.0) if soft_labels is None else _counted(votes, soft_labels)
        lead = self._lead(self.right[votes.worker] - right, self.answers[votes.worker] - answers)
        logs: Floats = votes.tally @ log(crowd)
        np.add.at(logs, (votes.task, votes.choice), lead)
        return logs

    def _lead(self, right: Floats, answers: Floats) -> Floats:
        """The log odds of a right answer from workers with these records, less the crowd's."""
        usual = (self.right.sum() + UNCHECKED_ACCURACY) / (self.answers.sum() + 1)
        return log((right / usual + CROWD_PRIOR_ANSWERS) / ((answers - right) / (1 - usual) + CROWD_PRIOR_ANSWERS))


Records = WorkerCounts | WorkerAccuracies


def records_of(votes: Votes, soft_labels: Floats) -> Records:
    """With the posterior in place of the truth."""
    return WorkerAccuracies.of(votes, soft_labels) if votes.many_labels else WorkerCounts.of(votes, soft_labels)


def _counted(votes: Votes, soft_labels: Floats) -> tuple[Floats, Floats]:
    """[answer]: how far it counts as right, and how far it counts at all."""
    return soft_labels[votes.task, votes.choice], soft_labels.sum(axis=1)[votes.task]
