"""Whether the answers contradict the design's model of its workers. Until they do, the model gets the benefit."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from crowdui.aggregation.looks import choice_pairs, look_posterior, look_prior, slider_look_evidence
from crowdui.aggregation.votes import Votes, sum_by
from crowdui.base.arrays import Floats, Mask
from crowdui.design.worker_model import WorkerModel, reachable

GAP, STANDARD_ERRORS = 0.02, 3.5  # a mean is far off when it is out by both
MISFIT_SHARE = 0.05  # the share of the answers that may come from workers who are far off
FAR_MISSES = 0.85  # answers ignore their order when they miss by this share of what order-blind workers would
ENOUGH_RATINGS = 1000  # with fewer, raters who do miss narrowly can pass for order-blind


def contradicts_design(votes: Votes) -> bool:
    """Test what the model predicts of the answers, with standard errors that allow for tasks and for workers."""
    assert votes.design
    if not votes.from_slider:
        return _choices_contradict(votes)
    return votes.beliefs is not None and _sliders_contradict(votes)


def ignores_order(votes: Votes) -> bool:
    """Whether ratings look like those of the design's own workers, who know no order, even in how far they miss.

    Real raters mostly miss by one level, so the measure is the levels past the first between two answers to a task.
    """
    if votes.design is None or votes.order is None:
        return False
    if votes.per_task[votes.per_task > 1].sum() < ENOUGH_RATINGS or contradicts_design(votes):
        return False
    level = votes.levels[votes.votes_for]
    further = np.maximum(np.abs(level[:, None] - level) - 1, 0)
    pairs = votes.per_task @ (votes.per_task - 1)
    expected = pairs * (choice_pairs(votes.design) * further).sum()
    return bool((votes.counts @ further * votes.counts).sum() > FAR_MISSES * expected)


def _choices_contradict(votes: Votes) -> bool:
    """The model predicts each choice's share, and how often two workers agree."""
    assert votes.design
    likelihood, prior = votes.design.likelihood(), votes.told_prior
    if (likelihood.sum(axis=1) == 0)[votes.choice].mean() > GAP:
        return True
    if any(
        abs(_z_score(votes, (votes.choice == c) - share)) > STANDARD_ERRORS
        for c, share in enumerate(likelihood @ prior)
    ):
        return True
    shared = votes.take(votes.per_task[votes.task] > 1)
    alike = (votes.counts[shared.task, shared.choice] - 1) / (votes.per_task[shared.task] - 1)
    return abs(_z_score(shared, alike - np.trace(choice_pairs(votes.design)))) > STANDARD_ERRORS


def _sliders_contradict(votes: Votes) -> bool:
    """Honest beliefs have a known mean, and on average are likelier once the task's other answers are known."""
    assert votes.design
    assert votes.beliefs is not None
    stated = slider_look_evidence(votes.design, votes.beliefs)
    whole = look_posterior(votes, sum_by(votes.task, stated, votes.n_tasks), votes.told_prior)
    chances = np.exp(stated, out=stated)
    surprise = np.log(chances @ look_prior(votes.design) * (whole[votes.task] / chances).sum(axis=1))
    low, high, variance = _honest_beliefs(votes.design.prior, votes.design.model)
    gaps = [*(votes.beliefs - high).T, *(low - votes.beliefs).T]
    misfits = np.zeros(votes.n_workers, bool)
    for gap, least in zip((surprise, *gaps), (0, *variance, *variance), strict=True):
        if _z_score(votes, gap) > STANDARD_ERRORS:
            return True
        misfits |= _too_high(votes, gap, least)
    return bool(misfits[votes.worker].mean() > MISFIT_SHARE)


@lru_cache(maxsize=8)
def _honest_beliefs(prior: tuple[float, ...], model: WorkerModel) -> tuple[Floats, Floats, Floats]:
    """The least and the most that an honest worker's beliefs average to, and their largest variance.

    With no hard items, both means are the prior.
    """
    ends = [reachable(prior, replace(model, samples=((n, 1.0),))) for n, _ in (model.samples[0], model.samples[-1])]
    means, squares = (np.array([one.mass @ np.array(prior) @ one.beliefs**power for one in ends]) for power in (1, 2))
    return means.min(axis=0), means.max(axis=0), (squares - means**2).max(axis=0)


def _z_score(votes: Votes, gaps: Floats) -> float:
    """How many standard errors the mean is from 0, or 0 if it is too near to matter."""
    if len(gaps) == 0 or abs(gaps.mean()) < GAP:
        return 0.0
    spread = gaps - gaps.mean()
    variance = sum((np.bincount(group, spread) ** 2).sum() for group in (votes.task, votes.worker)) + 1
    return float(gaps.sum() / np.sqrt(variance))


def _too_high(votes: Votes, gaps: Floats, least_variance: float) -> Mask:
    """The workers whose own mean is far above 0. One who met no rare item shows less variance than there is."""
    answers, total, squares = (np.bincount(votes.worker, power, votes.n_workers) for power in (None, gaps, gaps**2))
    error = np.sqrt(np.maximum(squares, least_variance * answers))
    return np.asarray(total > np.maximum(GAP * answers, STANDARD_ERRORS * error))
