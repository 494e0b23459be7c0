"""Methods that trust the design's model of its workers: MAP, the heuristic, and the full distribution.

From Ho, Frongillo and Chen, "Eliciting Categorical Data for Optimal Aggregation", NeurIPS 2016. Each gives an
answer a fixed log likelihood for each label, and adds those up. None is tempered.
"""

import numpy as np

from crowdui.aggregation.votes import Estimate, Floats, Votes, softmax, sum_by
from crowdui.design.heuristic import heuristic_evidence
from crowdui.design.numbers import log

LEAST_RATIO = 0.04  # with no slider to say otherwise, a stated 0% counts as this share of the label's prior


def maximum_a_posteriori(votes: Votes) -> Estimate:
    """p(label) times the product of p(choice | label) over a task's answers."""
    return _with_prior(votes, map_evidence(votes))


def map_evidence(votes: Votes) -> Floats:
    """[task, label]: the log likelihood of a task's answers under the design."""
    if votes.design and votes.design.kind != "slider":
        return votes.counts @ votes.design.evidence()
    return sum_by(votes.task, stated_evidence(votes), votes.n_tasks)


def heuristic(votes: Votes) -> Estimate:
    """Take each choice for the mean of the samples that lead to it, and pool the samples."""
    assert votes.design
    return _with_prior(votes, votes.counts @ heuristic_evidence(votes.design)[1])


def full(votes: Votes) -> Estimate:
    """Take stated probabilities at their word: multiply them, counting the prior only once."""
    return _with_prior(votes, sum_by(votes.task, stated_evidence(votes), votes.n_tasks))


def stated_evidence(votes: Votes) -> Floats:
    """[answer, label]: the log likelihood that each stated belief claims."""
    assert votes.beliefs is not None
    if votes.design and votes.design.kind == "slider":
        return votes.design.belief_evidence(votes.beliefs)
    return np.log(np.maximum(votes.beliefs / votes.told_prior, LEAST_RATIO))


def _with_prior(votes: Votes, evidence: Floats) -> Estimate:
    return Estimate(softmax(evidence + log(votes.told_prior)), votes.told_prior)
