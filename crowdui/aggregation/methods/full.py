"""The full distribution: take stated probabilities at their word, and multiply them, counting the prior once."""

from crowdui.aggregation.evidence import map_evidence, stated_evidence
from crowdui.aggregation.posterior import Estimate
from crowdui.aggregation.votes import Votes, sum_by


def full(votes: Votes) -> Estimate:
    """A slider is read by its design, under which the reports on a hard item are not independent."""
    if votes.from_slider:
        return Estimate.of(map_evidence(votes), votes.told_prior)
    return Estimate.of(sum_by(votes.task, stated_evidence(votes), votes.n_tasks), votes.told_prior)
