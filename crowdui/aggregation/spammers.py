"""Workers whose answers say next to nothing about the items, or are wrong more often than guesses, and why."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, xlogy

from crowdui.aggregation.methods.confusion import CROWD_PRIOR_ANSWERS
from crowdui.aggregation.methods.worker_types import own_types
from crowdui.aggregation.posterior import posterior_of
from crowdui.aggregation.votes import Votes, sum_by
from crowdui.base.arrays import Floats, Mask, chunks, log
from crowdui.design.forecast import plain_design
from crowdui.design.hard_items import mixed_over

SPAM_ODDS = 50.0  # how much likelier a worker's answers must be from a spammer than from an honest worker
SPAM_SIGNAL = 1 / 3  # and the most that they may follow the items, as a share of how far the crowd's do
CARE = (4.0, 16.0)  # factors on the crowd's odds of a right answer, for honest workers who are better than it
ONE_ANSWER = 0.8  # a habit this strong is named
WELL_BELOW = 0.8  # of a guess's accuracy: a worker must be under this to count as worse


class Checked(NamedTuple):
    """The answers, against what each task's other answers or its gold say."""

    given: Floats  # [pair]: how many of its answers can be checked
    hits: Floats  # [pair]: how many of those name the true label, in that view
    covariance: Floats  # [worker]: between the votes and that view, in the terms of `directions`
    variance: Floats  # [worker]: of that view
    honest: Floats  # [worker]: the log likelihood of the answers under the honest matrix that fits best


def spammer_reasons(
    votes: Votes, choices: Sequence[str], crowd: Floats, posterior: Floats, prior: Floats
) -> NDArray[np.object_]:
    """Why each worker looks like a spammer, or ""."""
    reasons = np.full(votes.n_workers, "", object)
    if not votes.checkable.all():  # the other tasks say nothing of a worker, and would only take memory
        votes, posterior = votes.of_tasks(np.flatnonzero(votes.checkable)), posterior[votes.checkable]
    if not len(votes.task):
        return reasons
    pairs, checked = votes.pairs, _against_the_others(votes, crowd, posterior, prior)
    given = checked.given
    answers = np.bincount(pairs.worker, given, votes.n_workers)
    ignoring = _weak(checked) & (_by_habit(votes, given) - checked.honest > np.log(SPAM_ODDS))
    wrong = _worse_than_guessing(votes, checked)
    reasons[ignoring] = "gives answers unrelated to the items"
    reasons[wrong] = "is wrong more often than a guess"
    share = given / np.maximum(answers, 1)[pairs.worker]
    for pair in np.flatnonzero((ignoring | wrong)[pairs.worker] & (share >= ONE_ANSWER)):
        worker = pairs.worker[pair]
        rest = ", whatever the item" if ignoring[worker] else f", and {reasons[worker]}"
        reasons[worker] = f"answers {choices[pairs.choice[pair]]!r} {share[pair]:.0%} of the time{rest}"
    return reasons


def directions(votes: Votes) -> Floats:
    """[choice, direction]: a vote for each label, or one column of levels, in which a skip is the middle."""
    if votes.order is None:
        return votes.ballots
    return np.asarray(votes.ballots @ (votes.levels - (votes.n_labels - 1) / 2))[:, None]


def _view(votes: Votes, posterior: Floats) -> Floats:
    return posterior if votes.order is None else posterior @ votes.levels[:, None]


def _against_the_others(votes: Votes, crowd: Floats, posterior: Floats, prior: Floats) -> Checked:
    batches, matrices, whole = votes.in_batches(), _honest_matrices(votes, crowd, prior), np.zeros_like(posterior)
    for batch in batches:
        whole += batch.pairs.by_task @ np.log(_chances(batch, crowd, posterior))
    whole = votes.clamp(posterior_of(whole, prior))
    each = [_checked(one, votes.checkable, _chances(one, crowd, posterior), whole, matrices) for one in batches]
    return Checked(*map(np.concatenate, zip(*each, strict=True)))


def _chances(votes: Votes, crowd: Floats, posterior: Floats) -> Floats:
    """[pair, label]: p(choice | label) for its worker."""
    pairs, seen = votes.pairs, votes.pairs.by_task.T @ posterior
    chances: Floats = seen + CROWD_PRIOR_ANSWERS * crowd[pairs.choice]
    chances /= sum_by(pairs.worker, seen, votes.n_workers)[pairs.worker] + CROWD_PRIOR_ANSWERS
    return chances


def _checked(votes: Votes, checkable: Mask, chances: Floats, whole: Floats, matrices: list[Floats]) -> Checked:
    """A task's posterior without one answer is the whole posterior divided by that answer's likelihood."""
    pairs, others, spread = votes.pairs, np.zeros_like(chances), np.zeros(votes.n_workers)
    honest = np.zeros((len(matrices), votes.n_workers))
    for part in chunks(len(votes.task), 4 * votes.n_labels):
        rows = part.start + np.flatnonzero(checkable[votes.task[part]])
        worker, pair, choice = votes.worker[rows], pairs.of_answer[rows], votes.choice[rows]
        rest = whole.take(votes.task[rows], axis=0) / chances.take(pair, axis=0)
        rest /= np.einsum("ij->i", rest)[:, None]
        for fit, matrix in zip(honest, matrices, strict=True):
            fit += np.bincount(worker, log(np.einsum("ij,ij->i", rest, matrix.take(choice, axis=0))), votes.n_workers)
        view = _view(votes, rest)
        spread += np.bincount(worker, np.einsum("ij,ij->i", view, view), votes.n_workers)
        present, place = np.unique(pair, return_inverse=True)
        others[present] += sum_by(place, rest, len(present))
    hits = np.einsum("ij,ij->i", others, votes.ballots[pairs.choice])
    return Checked(others.sum(axis=1), hits, *_following(votes, others, spread), honest.max(axis=0))


def _honest_matrices(votes: Votes, crowd: Floats, prior: Floats) -> list[Floats]:
    """The crowd, workers who are better than it, and the design's own: a weak one's honest answer may never vary.

    Where one label is rare, a careful worker seldom names it by mistake, and may miss it as often as others do.
    """
    careful = [crowd * factor**votes.ballots for factor in CARE]
    careful.append(np.where(np.arange(votes.n_labels) == prior.argmax(), careful[-1], crowd))
    matrices = [crowd, *(matrix / matrix.sum(axis=0) for matrix in careful)]
    if design := votes.design:
        looks = design.model.looks(votes.n_labels)
        matrices += [mixed_over(one, looks) for one in own_types(design if design.choices else plain_design(design))[0]]
    return matrices


def _by_habit(votes: Votes, given: Floats) -> Floats:
    """The log probability of each worker's choices, if they are drawn by a habit of the worker's own."""
    habit = 0.5
    answers = np.bincount(votes.pairs.worker, given, votes.n_workers)
    cells = np.bincount(votes.pairs.worker, gammaln(given + habit) - gammaln(habit), votes.n_workers)
    return np.asarray(cells + gammaln(habit * votes.n_choices) - gammaln(answers + habit * votes.n_choices))


def _following(votes: Votes, others: Floats, spread: Floats) -> tuple[Floats, Floats]:
    """The covariance and the variance, from the others' view summed for each pair, and its squares for each worker."""
    worker, size = votes.pairs.worker, votes.n_workers
    said, view, given = directions(votes)[votes.pairs.choice], _view(votes, others), others.sum(axis=1)
    total = sum_by(worker, view, size)
    mean = total / np.maximum(np.bincount(worker, given, size), 1)[:, None]
    together, by_chance = np.einsum("ij,ij->i", said, view), given * np.einsum("ij,ij->i", said, mean[worker])
    covariance = np.bincount(worker, together - by_chance, size).astype(float)
    return covariance, np.maximum(spread - (total * mean).sum(axis=1), 1e-9)


def _weak(checked: Checked) -> Mask:
    """Whose votes barely follow the others' view. A slope is fair to a worker who met few rare items."""
    covariance, variance = checked.covariance, checked.variance
    return np.asarray(covariance / variance < SPAM_SIGNAL * covariance.sum() / variance.sum())


def _worse_than_guessing(votes: Votes, checked: Checked) -> Mask:
    """Only for the plain question: in a designed one, an honest vote for a rare label is often wrong."""
    if votes.n_labels < 2 or (votes.design and votes.design.family != "plain"):
        return np.zeros(votes.n_workers, bool)
    pairs, chance = votes.pairs, 1 / votes.n_labels
    right, answers = (np.bincount(pairs.worker, one, votes.n_workers) for one in (checked.hits, checked.given))
    rate = np.clip(right / np.maximum(answers, 1), 0, chance)
    gain = answers * (xlogy(rate, rate / chance) + xlogy(1 - rate, (1 - rate) / (1 - chance)))
    return np.asarray((gain > np.log(SPAM_ODDS)) & (rate < WELL_BELOW * chance))
