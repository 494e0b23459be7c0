"""The full distribution: take stated probabilities at their word, and multiply them, counting the prior once."""

from crowdui.aggregation.evidence import stated_evidence
from crowdui.aggregation.posterior import Estimate
from crowdui.aggregation.votes import Votes, sum_by


def full(votes: Votes) -> Estimate:
    return Estimate.of(sum_by(votes.task, stated_evidence(votes), votes.n_tasks), votes.told_prior)
