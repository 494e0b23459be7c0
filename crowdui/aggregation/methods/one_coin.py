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
    pairs, said = votes.pairs, votes.ballots[votes.pairs.choice]
    hits = pairs.by_task.T @ soft_labels
    right, answers = (np.bincount(pairs.worker, part.sum(axis=1), votes.n_workers) for part in (hits * said, hits))
    accuracy = (right + CROWD_PRIOR_ANSWERS * (right.sum() + 1) / (answers.sum() + 2)) / (answers + CROWD_PRIOR_ANSWERS)
    if_right, if_wrong = (chance[pairs.worker, None] for chance in (accuracy, (1 - accuracy) / (votes.n_labels - 1)))
    evidence = pairs.by_task @ np.where(said, np.log(if_right), np.log(if_wrong))
    return OneCoin(evidence, float((answers / (answers + CROWD_PRIOR_ANSWERS)).sum()))
