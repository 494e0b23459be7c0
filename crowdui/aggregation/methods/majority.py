"""Majority vote, the baseline. Its "posterior" is the share of the votes."""

import numpy as np

from crowdui.aggregation.posterior import Estimate
from crowdui.aggregation.votes import Votes
from crowdui.base.arrays import Floats


def majority(votes: Votes) -> Estimate:
    """Each label's share of a task's votes. A task where nobody voted for a label gets the prior."""
    shares = votes.compact_counts @ votes.ballots
    cast, prior = shares.sum(axis=1), majority_prior(votes)
    shares /= np.maximum(cast, 1)[:, None]
    shares[cast == 0] = prior
    return Estimate(shares, prior)


def majority_prior(votes: Votes) -> Floats:
    """The design's prior, or else the votes' shares. A tie goes to the label that is commoner by it."""
    totals = np.bincount(votes.choice, minlength=votes.n_choices) @ votes.ballots + 1
    return votes.told_prior if votes.design else totals / totals.sum()
