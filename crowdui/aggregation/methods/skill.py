"""Learn each worker's p(choice | label), after Dawid and Skene (1979), with priors that let few answers go far.

Each label's column of a worker's matrix has a Dirichlet prior. Its centre is the crowd's matrix, with the odds of
the right answer scaled by her own accuracy. The crowd's matrix is taken once, from the vote shares. Full matrices
can mistake a faction of workers for a label, so the result is hedged with a simpler model.

With a design, whose choices need not be the labels, the priors come from it instead: see `kinds` and `stated`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import logsumexp

from crowdui.aggregation.contradiction import contradicts_design, ignores_order
from crowdui.aggregation.evidence import maximum_a_posteriori
from crowdui.aggregation.methods.calibrated import calibrated
from crowdui.aggregation.methods.majority import majority
from crowdui.aggregation.methods.one_coin import one_coin
from crowdui.aggregation.methods.worker_types import fit_kinds
from crowdui.aggregation.tempering import INDEPENDENT, REAL_CROWD, temper
from crowdui.aggregation.votes import Estimate, Floats, Votes, chunks, softmax, sum_by
from crowdui.base.progress import progress
from crowdui.design.numbers import log

ROUNDS = 40  # later rounds gain nothing on large sets, and on small ones they only chase noise
SETTLED = 5e-4  # the mean change in a task's posterior at which to stop
WEIGHT = 10.0  # of the crowd in a worker's matrix, in answers
LABEL_WEIGHT = 5.0  # made-up tasks for each label, in the class prior
HEDGE = 0.2  # the share of the evidence that comes from one accuracy for each worker
RARE = 0.5  # a label is rare below this part of an even share
UNCHECKED_ACCURACY = 0.75  # of a worker whom nothing checks

Fit = tuple[Floats, Floats]  # log scores [task, label], in which gold is not clamped, and the class prior


@dataclass(frozen=True)
class Matrices:
    """Every worker's p(choice | label), as counts, for the pairs that occur."""

    hits: Floats  # [pair, label]
    totals: Floats  # [worker, label]


def skill(votes: Votes) -> Estimate:
    """Weigh each answer by what its worker's answers have shown, and temper the result."""
    design = votes.design
    if design and design.kind == "slider":
        return calibrated(votes)
    if design and (design.kind == "choices" or ignores_order(votes)):
        trusted = not contradicts_design(votes)
        logs, prior = _best_fit(votes, partial(fit_kinds, votes, trusted=trusted), maximum_a_posteriori(votes))
        return Estimate(temper(votes, logs, prior, INDEPENDENT if trusted else REAL_CROWD), prior)
    if not votes.checkable[votes.task].any():
        return _unchecked(votes)
    logs, prior = _best_fit(votes, partial(_fit, votes), majority(votes))
    return Estimate(temper(votes, logs, prior), prior)


def crowd_matrix(votes: Votes, posterior: Floats) -> Floats:
    """[choice, label]: the crowd's p(choice | label), leaning on one accuracy for all labels where data is thin."""
    counts = votes.counts.T @ posterior
    right = votes.ballots
    accuracy = ((counts * right).sum() + 2 * UNCHECKED_ACCURACY) / (counts.sum() + 2)
    even = accuracy * right / np.maximum(right.sum(axis=0), 1) + (1 - accuracy) * (1 - right) / max(len(right) - 1, 1)
    counts += votes.n_labels * even + 1e-9
    return np.asarray(counts / counts.sum(axis=0))


def _best_fit(votes: Votes, fit: Callable[[Floats], Fit], consensus: Estimate) -> Fit:
    """Fit from the consensus. A fit cannot leave a wrong one by itself, so where gold disputes it, try from gold."""
    first = fit(consensus.posterior)
    if (first[0][votes.known].argmax(axis=1) != votes.gold[votes.known]).sum() <= 0.1 * len(votes.known):
        return first
    second = fit(_from_gold(votes))
    return second if _gold_score(votes, *second) > _gold_score(votes, *first) + 2 else first


def _fit(votes: Votes, start: Floats) -> Fit:
    """Full matrices, hedged with one accuracy for each worker, which takes over where it fits better."""
    crowd = crowd_matrix(votes, votes.where_checkable(votes.clamp(start)))

    def matrices(taught: Floats) -> Matrices:
        seen = _count(votes, taught)
        return Matrices(seen.hits + WEIGHT * _centre(votes, seen, crowd), seen.totals + WEIGHT)

    def evidence(taught: Floats) -> Floats:
        workers = matrices(taught)
        return np.asarray(votes.pairs.by_task @ np.log(workers.hits / workers.totals[votes.pairs.worker]))

    taught, prior = _em(votes, start, evidence)
    full = _held_out(votes, matrices(taught), taught) + log(prior)
    hedged = HEDGE * (one_coin(votes, taught).evidence + log(prior))
    del taught
    hedged += (1 - HEDGE) * full
    if prior.min() < RARE / votes.n_labels:
        # Most votes for a rare label are mistakes, which spoils a crowd's matrix taken from the vote shares.
        taught, its_prior = _em(votes, softmax(hedged), lambda taught: one_coin(votes, taught).evidence)
        simple = one_coin(votes, taught)
        logs = simple.evidence + log(its_prior)
        if (logsumexp(logs, axis=1) - logsumexp(full, axis=1))[votes.checkable].sum() > simple.freedom:
            return logs, its_prior
    return hedged, prior


def _em(votes: Votes, start: Floats, evidence: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
    """The posterior of the tasks that can be checked, and the class prior."""
    answered = (votes.per_task > 0).astype(float)
    posterior = votes.clamp(start)
    for _ in progress(range(ROUNDS), "Learning the workers"):
        labels = answered @ posterior + LABEL_WEIGHT * votes.n_labels * votes.told_prior
        prior = labels / labels.sum()
        updated = votes.clamp(softmax(evidence(votes.where_checkable(posterior)) + log(prior)))
        change = sum(np.abs(updated[rows] - posterior[rows]).sum() for rows in chunks(*updated.shape))
        posterior = updated
        if change < SETTLED * answered.sum():
            break
    return votes.where_checkable(posterior), prior


def _count(votes: Votes, posterior: Floats) -> Matrices:
    hits = np.asarray(votes.pairs.by_task.T @ posterior)
    return Matrices(hits, sum_by(votes.pairs.worker, hits, votes.n_workers))


def _centre(votes: Votes, seen: Matrices, crowd: Floats) -> Floats:
    """[pair, label]: the crowd's matrix, with the odds of the right answer scaled by each worker's record."""
    pairs, rate = votes.pairs, crowd.diagonal()
    answers = seen.totals.sum(axis=1)
    right = np.bincount(pairs.worker, seen.hits[np.arange(len(seen.hits)), pairs.choice], votes.n_workers)
    expected = (seen.totals @ rate + 1e-9 * rate.mean()) / (answers + 1e-9)
    scale = (right + WEIGHT * expected) / (answers - right + WEIGHT * (1 - expected)) * (1 - expected) / expected
    scaled = crowd[pairs.choice]
    scaled[np.arange(len(scaled)), pairs.choice] *= scale[pairs.worker]
    return np.asarray(scaled / (1 + np.outer(scale - 1, rate))[pairs.worker])


def _held_out(votes: Votes, workers: Matrices, taught: Floats) -> Floats:
    """[task, label]: the evidence, with each answer taken out of its worker's counts so it cannot vouch for itself."""
    evidence = np.zeros_like(taught)
    for rows in chunks(len(votes.task), votes.n_labels):
        task = votes.task[rows]
        own = taught.take(task, axis=0)
        chances = workers.hits.take(votes.pairs.of_answer[rows], axis=0) - own
        chances /= workers.totals.take(votes.worker[rows], axis=0) - own
        first, last = task.min(), task.max() + 1
        evidence[first:last] += sum_by(task - first, log(chances), last - first)
    return evidence


def _from_gold(votes: Votes) -> Floats:
    """The posterior that the answers to gold tasks alone lead to."""
    gold = votes.clamp(np.zeros((votes.n_tasks, votes.n_labels)))
    seen = _count(votes, gold)
    hits = seen.hits + WEIGHT * crowd_matrix(votes, gold)[votes.pairs.choice]
    return softmax(votes.pairs.by_task @ np.log(hits / (seen.totals + WEIGHT)[votes.pairs.worker]))


def _gold_score(votes: Votes, logs: Floats, prior: Floats) -> float:
    posterior = REAL_CROWD.apply(logs[votes.known], votes.per_task[votes.known], prior)
    return float(log(posterior[np.arange(len(posterior)), votes.gold[votes.known]]).sum())


def _unchecked(votes: Votes) -> Estimate:
    """With one answer a task and no gold there is nothing to learn: each answer stands, and is not certain."""
    vote = majority(votes)
    doubt = min((1 - UNCHECKED_ACCURACY) * votes.n_labels / max(votes.n_labels - 1, 1), 0.5)
    return Estimate((1 - doubt) * vote.posterior + doubt / votes.n_labels, vote.prior)
