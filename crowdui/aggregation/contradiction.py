"""Whether the answers contradict the design's model of its workers. Until they do, the model gets the benefit."""

import numpy as np

from crowdui.aggregation.evidence import stated_evidence
from crowdui.aggregation.posterior import posterior_of
from crowdui.aggregation.votes import Votes, sum_by
from crowdui.base.arrays import Floats, Mask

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
    likelihood = votes.design.likelihood()
    pairs = votes.per_task @ (votes.per_task - 1)
    expected = pairs * ((likelihood * votes.told_prior) @ likelihood.T * further).sum()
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
    return abs(_z_score(shared, alike - (likelihood**2).sum(axis=0) @ prior)) > STANDARD_ERRORS


def _sliders_contradict(votes: Votes) -> bool:
    """Honest beliefs average to the prior, and on average are likelier once the task's other answers are known."""
    assert votes.beliefs is not None
    stated, prior = stated_evidence(votes), votes.told_prior
    whole = votes.clamp(posterior_of(sum_by(votes.task, stated, votes.n_tasks), prior))
    surprise = np.log(np.einsum("ij,ij->i", whole[votes.task], np.exp(-stated)))
    gaps = [sign * (votes.beliefs[:, label] - share) for label, share in enumerate(prior) for sign in (1, -1)]
    misfits = np.zeros(votes.n_workers, bool)
    for gap in (surprise, *gaps):
        if _z_score(votes, gap) > STANDARD_ERRORS:
            return True
        misfits |= _too_high(votes, gap)
    return bool(misfits[votes.worker].mean() > MISFIT_SHARE)


def _z_score(votes: Votes, gaps: Floats) -> float:
    """How many standard errors the mean is from 0, or 0 if it is too near to matter."""
    if len(gaps) == 0 or abs(gaps.mean()) < GAP:
        return 0.0
    spread = gaps - gaps.mean()
    variance = sum((np.bincount(group, spread) ** 2).sum() for group in (votes.task, votes.worker)) + 1
    return float(gaps.sum() / np.sqrt(variance))


def _too_high(votes: Votes, gaps: Floats) -> Mask:
    """The workers whose own mean is far above 0."""
    answers, total, squares = (np.bincount(votes.worker, power, votes.n_workers) for power in (None, gaps, gaps**2))
    return np.asarray(total > np.maximum(GAP * answers, STANDARD_ERRORS * np.sqrt(squares)))
