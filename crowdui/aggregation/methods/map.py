"""MAP (maximum a posteriori): the exact posterior if workers follow the design's model. It is never tempered.

From Ho, Frongillo and Chen, "Eliciting Categorical Data for Optimal Aggregation", NeurIPS 2016.
"""

from crowdui.aggregation.evidence import map_evidence
from crowdui.aggregation.posterior import Estimate
from crowdui.aggregation.votes import Votes


def maximum_a_posteriori(votes: Votes) -> Estimate:
    """p(label) times the chance of a task's answers given the label, summed over the looks that the item may have."""
    return Estimate.of(map_evidence(votes), votes.told_prior)
