"""Whether answers contradict their design, by tests that stay valid when items are stopped once they are sure.

Stopping gives more answers to the items whose answers split, so plain averages, such as how often workers agree, stray
from the design's even when its model is exact. A score, the slope of the log likelihood in a new parameter, has a
mean of 0 however the number of answers was chosen.
"""

import numpy as np

from crowdui.aggregation.contradiction import GAP, MISFIT_SHARE, STANDARD_ERRORS
from crowdui.aggregation.evidence import map_evidence
from crowdui.aggregation.looks import look_posterior, look_prior, slider_look_evidence
from crowdui.aggregation.posterior import posterior_of
from crowdui.aggregation.votes import NONE, Votes, sum_by
from crowdui.base.arrays import Floats, log


def fits_design(votes: Votes) -> bool:
    """Whether no score is far from 0: for the labels' shares, the answers' shares, or the agreement of workers."""
    posterior = votes.clamp(posterior_of(map_evidence(votes), votes.told_prior))
    unknown = posterior[(votes.per_task > 0) & (votes.gold == NONE)]  # gold is often picked by its label
    if any(_far(shares, len(shares)) for shares in (unknown - votes.told_prior).T):
        return False
    return _sliders_fit(votes) if votes.from_slider else _choices_fit(votes)


def _sliders_fit(votes: Votes) -> bool:
    """An honest report is on average likelier once the item's other answers are known."""
    assert votes.design is not None
    assert votes.beliefs is not None
    stated = slider_look_evidence(votes.design, votes.beliefs)
    look = look_posterior(votes, sum_by(votes.task, stated, votes.n_tasks), votes.told_prior)
    chances = np.exp(stated)
    surprise = np.log(chances @ look_prior(votes.design) * (look[votes.task] / chances).sum(axis=1))
    return not _too_high(votes, surprise) and _misfit_share(votes, surprise) <= MISFIT_SHARE


def _choices_fit(votes: Votes) -> bool:
    design, counts, answers = votes.design, votes.counts, votes.per_task
    assert design is not None
    by_look = design.look_likelihood()
    if (by_look.sum(axis=1) == 0)[votes.choice].mean() > GAP:
        return False
    look = look_posterior(votes, counts @ log(by_look), votes.told_prior)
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
