"""Majority vote, the baseline. Its "posterior" is the share of the votes."""

import numpy as np

from crowdui.aggregation.posterior import Estimate
from crowdui.aggregation.votes import Votes


def majority(votes: Votes) -> Estimate:
    """Each label's share of a task's votes. A task where nobody voted for a label gets the prior."""
    tally = votes.counts @ votes.ballots
    prior = votes.told_prior if votes.design else (tally.sum(axis=0) + 1) / (tally.sum() + votes.n_labels)
    cast = tally.sum(axis=1, keepdims=True)
    return Estimate(np.where(cast > 0, tally / np.maximum(cast, 1), prior), prior)
