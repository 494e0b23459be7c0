"""The simplest model of skill: each worker has one accuracy, and spreads her mistakes evenly."""

from dataclasses import dataclass

import numpy as np

from crowdui.aggregation.votes import Floats, Votes

WEIGHT = 10.0  # of the crowd in a worker's accuracy, in answers


@dataclass(frozen=True)
class OneCoin:
    evidence: Floats  # [task, label]: the log likelihood of the task's answers
    freedom: float  # how many parameters were in effect fitted to the answers


def one_coin(votes: Votes, taught: Floats) -> OneCoin:
    """Measure each worker against the posterior `taught`, and weigh her votes by the log odds of her accuracy."""
    pairs, said = votes.pairs, votes.ballots[votes.pairs.choice]
    hits = pairs.by_task.T @ taught
    right, answers = (np.bincount(pairs.worker, part.sum(axis=1), votes.n_workers) for part in (hits * said, hits))
    accuracy = (right + WEIGHT * (right.sum() + 1) / (answers.sum() + 2)) / (answers + WEIGHT)
    if_right, if_wrong = (chance[pairs.worker, None] for chance in (accuracy, (1 - accuracy) / (votes.n_labels - 1)))
    evidence = pairs.by_task @ np.where(said, np.log(if_right), np.log(if_wrong))
    return OneCoin(evidence, float((answers / (answers + WEIGHT)).sum()))
