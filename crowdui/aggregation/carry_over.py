"""Let a worker's answers under one design weigh their answers under another, as in a later round.

Two designs may share no choice, so what carries over is one number: the power to which the worker raises the crowd's
p(choice | label). It is 0 for a guesser, 1 for the usual worker, more for a better one, and under 0 for a contrary one.
Each design's method has used its own answers already. So only what the other designs' answers add is returned.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from crowdui.aggregation.encode import Arm
from crowdui.aggregation.methods.confusion import crowd_matrix
from crowdui.aggregation.posterior import Estimate, divisor
from crowdui.aggregation.tempering import REAL_CROWD
from crowdui.aggregation.votes import NONE, Votes, sum_by
from crowdui.base.arrays import Floats, chunks, log, softmax

_POWERS = np.array([-1, 0, 0.35, 0.7, 1, 1.4, 2])
_PRIOR_WORKERS = np.array([0.1, 1, 0.5, 1, 3, 1, 0.5])  # pseudo-counts for the crowd's share of each power
_ROUNDS = 5


@dataclass(eq=False)
class _Answers:
    """Those to one design, with the labels in the first design's order."""

    votes: Votes
    chances: Floats  # [power, choice, label]
    fit: Floats  # [answer, power]: its log likelihood, given its task's other answers

    @classmethod
    def of(cls, arm: Arm, first: Arm, found: Estimate) -> "_Answers":
        votes, own = arm.votes, [first.labels.index(label) for label in arm.labels]
        crowd = crowd_matrix(votes, votes.where_checkable(votes.clamp(found.posterior[:, own])))[:, np.argsort(own)]
        usual = (crowd @ found.prior)[:, None]
        chances = usual * (crowd / usual) ** _POWERS[:, None, None]
        return cls(votes, chances / chances.sum(axis=1, keepdims=True), np.zeros((len(votes.task), len(_POWERS))))

    @property
    def records(self) -> Floats:
        """[worker, power]."""
        return sum_by(self.votes.worker, self.fit, self.votes.n_workers)

    def each(self, beliefs: Floats) -> Iterator[tuple[slice, Floats, Floats]]:
        """Runs of answers, with their chances for each power and their evidence. `beliefs` is [answer, power]."""
        for rows in chunks(len(beliefs), self.chances[:, 0].size):
            chances = self.chances[:, self.votes.choice[rows]]
            yield rows, chances, log(np.einsum("ap,pal->al", softmax(beliefs[rows]), chances))

    def evidence(self, beliefs: Floats) -> Floats:
        total = np.zeros((self.votes.n_tasks, self.votes.n_labels))
        for rows, _, said in self.each(beliefs):
            np.add.at(total, self.votes.task[rows], said)
        return total


def carried_over(arms: Sequence[Arm], found: Estimate, learned: Sequence[bool]) -> Floats | None:
    """[task, label]: evidence to add to `found`, or None if nobody answered under two designs.

    `learned` says whether each arm's method learned its workers.
    """
    returning = sum(np.bincount(arm.votes.worker, minlength=arm.votes.n_workers) > 0 for arm in arms) > np.ones(1)
    if not returning.any():
        return None
    parts, gold = [_Answers.of(arm, arms[0], found) for arm in arms], arms[0].votes.gold
    crowd, records = log(_PRIOR_WORKERS), np.zeros((len(returning), len(_POWERS)))
    for _ in range(_ROUNDS):
        beliefs = [crowd + records[part.votes.worker] - part.fit for part in parts]  # no answer vouches for itself
        logs = log(found.prior) + sum(map(_Answers.evidence, parts, beliefs))
        logs[gold != NONE] = np.where(gold[gold != NONE, None] == np.arange(logs.shape[1]), 0, -np.inf)
        for part, own in zip(parts, beliefs, strict=True):
            for rows, chances, said in part.each(own):
                part.fit[rows] = log(np.einsum("al,pal->ap", softmax(logs[part.votes.task[rows]] - said), chances))
        records = np.sum([part.records for part in parts], axis=0)
        for _ in range(_ROUNDS):
            crowd = log(softmax(crowd + records).sum(axis=0) + _PRIOR_WORKERS)
    added = np.zeros_like(found.posterior)
    for part, its_own in zip(parts, learned, strict=True):
        known = crowd + records[part.votes.worker] - part.fit
        used = crowd + (part.records[part.votes.worker] - part.fit) * its_own
        added += part.evidence(known) - part.evidence(np.where(returning[part.votes.worker, None], used, known))
    return added / divisor(np.sum([arm.votes.per_task for arm in arms], axis=0), REAL_CROWD.dependence)[:, None]
