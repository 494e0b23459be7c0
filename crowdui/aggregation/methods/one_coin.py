"""The simplest model of skill: each worker has one accuracy, and mistakes are spread evenly."""

from dataclasses import dataclass

import numpy as np

from crowdui.aggregation.votes import Votes
from crowdui.base.arrays import Floats

CROWD_PRIOR_ANSWERS = 10.0  # the pseudo-count that pulls a worker's accuracy to the crowd's, as in `skill`


@dataclass(frozen=True)
class OneCoin:
    evidence: Floats  # [task, label]: the log likelihood of the task's answers
    freedom: float  # how many parameters were in effect fitted to the answers


def one_coin(votes: Votes, soft_labels: Floats) -> OneCoin:
    """Measure each worker against `soft_labels`, and weigh each vote by the log odds of that accuracy."""
    pairs, hits = votes.pairs, votes.pairs.by_task.T @ soft_labels
    right, answers = hits[np.arange(len(hits)), pairs.choice], hits.sum(axis=1)
    usual = (right.sum() + 1) / (answers.sum() + 2)
    accuracy = (pairs.record(right) + CROWD_PRIOR_ANSWERS * usual) / (pairs.record(answers) + CROWD_PRIOR_ANSWERS)
    if_right, if_wrong = np.log(accuracy), np.log((1 - accuracy) / (votes.n_labels - 1))
    evidence = pairs.by_task @ np.where(votes.ballots[pairs.choice], if_right[:, None], if_wrong[:, None])
    checked = np.bincount(pairs.worker, answers)
    return OneCoin(evidence, float((checked / (checked + CROWD_PRIOR_ANSWERS)).sum()))
