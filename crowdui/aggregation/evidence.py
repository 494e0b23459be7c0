"""What answers say about each label if the design's model of its workers holds, as log likelihoods."""

import numpy as np

from crowdui.aggregation.looks import looks_of, slider_look_evidence
from crowdui.aggregation.votes import Votes, sum_by
from crowdui.base.arrays import Floats, chunks
from crowdui.design.hard_items import over_looks

LEAST_RATIO = 0.04  # with no slider to say otherwise, a stated 0% counts as this share of the label's prior


def map_evidence(votes: Votes) -> Floats:
    """[task, label]: the log likelihood of a task's answers under the design."""
    if len(votes.task) == 0:
        return np.zeros((votes.n_tasks, votes.n_labels))
    if votes.design is None:
        return sum_by(votes.task, stated_evidence(votes), votes.n_tasks)
    if votes.many_labels:
        evidence = np.empty((votes.n_tasks, votes.n_labels))
        for rows in chunks(*evidence.shape):
            evidence[rows] = votes.design.joint_evidence(votes.tally[rows].toarray())
        return evidence
    if not votes.from_slider:
        return votes.design.joint_evidence(votes.counts)
    assert votes.beliefs is not None
    looks = looks_of(votes)
    by_look = np.zeros((votes.n_tasks, len(looks)))
    for rows in chunks(len(votes.task), len(looks)):
        by_look += sum_by(votes.task[rows], slider_look_evidence(votes.design, votes.beliefs[rows]), votes.n_tasks)
    return over_looks(by_look, looks)


def stated_evidence(votes: Votes) -> Floats:
    """[answer, label]: the log likelihood that each stated belief claims."""
    assert votes.beliefs is not None
    if votes.design and votes.from_slider:
        return votes.design.belief_evidence(votes.beliefs)
    return np.log(np.maximum(votes.beliefs / votes.told_prior, LEAST_RATIO))
