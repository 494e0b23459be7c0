"""Ho, Frongillo and Chen's heuristic: take each choice for the mean of the samples that lead to it, and pool them."""

from crowdui.aggregation.posterior import Estimate
from crowdui.aggregation.votes import Votes
from crowdui.design.heuristic import heuristic_evidence


def heuristic(votes: Votes) -> Estimate:
    assert votes.design
    return Estimate.of(votes.counts @ heuristic_evidence(votes.design)[1], votes.told_prior)
