"""Whether answers contradict their design, by tests that stay valid when items are stopped once they are sure.

Stopping gives more answers to the items whose answers split, so plain averages, such as how often workers agree, stray
from the design's even when its model is exact. A score, the slope of the log likelihood in a new parameter, has a
mean of 0 however the number of answers was chosen.
"""

import numpy as np

from crowdui.aggregation.contradiction import GAP, STANDARD_ERRORS
from crowdui.aggregation.evidence import map_evidence, stated_evidence
from crowdui.aggregation.posterior import log_joint, posterior_of
from crowdui.aggregation.votes import NONE, Votes
from crowdui.base.arrays import Floats, log, softmax

MISFIT_SHARE = 0.05  # of the answers, that may come from workers whose own score is far off


def fits_design(votes: Votes) -> bool:
    """Whether no score is far from 0: for the labels' shares, the answers' shares, or the agreement of workers."""
    posterior = votes.clamp(posterior_of(map_evidence(votes), votes.told_prior))
    unknown = posterior[(votes.per_task > 0) & (votes.gold == NONE)]  # gold is often picked by its label
    if any(_far(shares, len(shares)) for shares in (unknown - votes.told_prior).T):
        return False
    if votes.from_slider:  # an honest report is on average likelier once the item's other answers are known
        surprise = np.log(np.einsum("ij,ij->i", posterior[votes.task], np.exp(-stated_evidence(votes))))
        return not _too_high(votes, surprise) and _misfit_share(votes, surprise) <= MISFIT_SHARE
    return _choices_fit(votes)


def _choices_fit(votes: Votes) -> bool:
    design, counts, answers = votes.design, votes.counts, votes.per_task
    assert design is not None
    by_look, looks = design.look_likelihood(), design.model.looks(votes.n_labels)
    if (by_look.sum(axis=1) == 0)[votes.choice].mean() > GAP:
        return False
    labels = votes.clamp(np.tile(votes.told_prior, (votes.n_tasks, 1)))
    look = softmax(log_joint(counts @ log(by_look), labels @ looks.T))  # [task, look]
    # Over the pairs of an item's answers: the product of their deviations from what its look leads one to expect.
    products = (counts * (counts - 1)).sum(axis=1) - 2 * (answers - 1) * ((counts @ by_look) * look).sum(axis=1)
    products += answers * (answers - 1) * (look @ (by_look**2).sum(axis=0))
    gaps = ((votes.choice == choice) - chance[votes.task] for choice, chance in enumerate(by_look @ look.T))
    if _far(products, len(votes.task)):
        return False
    return not any(_too_high(votes, gap) or _too_high(votes, -gap) for gap in gaps)


def _too_high(votes: Votes, scores: Floats) -> bool:
    """Whether the answers' mean score is far above 0, with a variance clustered on tasks and on workers."""
    spread = scores - scores.mean()
    variance = sum((np.bincount(group, spread) ** 2).sum() for group in (votes.task, votes.worker)) + 1
    return bool(scores.sum() > max(GAP * len(scores), STANDARD_ERRORS * np.sqrt(variance)))


def _misfit_share(votes: Votes, scores: Floats) -> float:
    """The share of the answers that come from workers whose own mean score is far above 0."""
    answers, total, squares = (np.bincount(votes.worker, power) for power in (None, scores, scores**2))
    return float(answers[total > np.maximum(GAP * answers, STANDARD_ERRORS * np.sqrt(squares))].sum() / len(scores))


def _far(scores: Floats, size: float) -> bool:
    """Whether independent scores add up to more than chance allows, and to more than a small share of `size`."""
    return bool(abs(scores.sum()) > max(GAP * size, STANDARD_ERRORS * np.sqrt((scores**2).sum() + 1)))
