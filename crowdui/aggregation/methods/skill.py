"""Learn each worker's confusion matrix, after Dawid and Skene (1979), with priors that let few answers go far.

Each label's column of a worker's matrix has a Dirichlet prior. Its centre is the crowd's matrix, with the odds of
the right answer scaled by the worker's accuracy. The crowd's matrix is taken once, from the vote shares. Full
matrices can mistake a faction of workers for a label, so the result is averaged with a simpler model's.

With a design, whose choices need not be the labels, the priors come from it: see `worker_types` and `calibrated`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import logsumexp

from crowdui.aggregation.contradiction import contradicts_design, ignores_order
from crowdui.aggregation.em import Rounds, converge
from crowdui.aggregation.methods.calibrated import calibrated
from crowdui.aggregation.methods.majority import majority
from crowdui.aggregation.methods.map import maximum_a_posteriori
from crowdui.aggregation.methods.one_coin import one_coin
from crowdui.aggregation.methods.worker_types import fit_worker_types
from crowdui.aggregation.posterior import Estimate, Fitted, learned_prior, log_joint, posterior_of
from crowdui.aggregation.tempering import INDEPENDENT, REAL_CROWD, temper
from crowdui.aggregation.votes import Votes, sum_by
from crowdui.base.arrays import Floats, chunks, log, softmax
from crowdui.design.kinds import kind_of

# Chosen for accuracy on the twelve crowds of docs/benchmarks.md.
ROUNDS = 40  # later rounds gain nothing on large sets, and on small ones they only chase noise
TOLERANCE = 5e-4  # the mean change in a task's posterior at which to stop
CROWD_PRIOR_ANSWERS = 10.0  # the pseudo-count that pulls a worker's confusion matrix to the crowd's
LABEL_PSEUDO_COUNT = 5.0  # added to each label's tasks, in the class prior
HEDGE = 0.2  # the share of the evidence that comes from one accuracy for each worker
RARE = 0.5  # a label is rare below this part of an even share
UNCHECKED_ACCURACY = 0.75  # of a worker whom nothing checks


@dataclass(frozen=True)
class Matrices:
    """Every worker's p(choice | label), as counts, for the pairs that occur."""

    hits: Floats  # [pair, label]
    totals: Floats  # [worker, label]


def skill(votes: Votes) -> Estimate:
    """Weigh each answer by what its worker's answers have shown, and temper the result."""
    design = votes.design
    if votes.from_slider:
        return calibrated(votes)
    if design and (kind_of(design).searched or ignores_order(votes)):
        trusted = not contradicts_design(votes)
        fit = _best_fit(votes, partial(fit_worker_types, votes, trusted=trusted), maximum_a_posteriori(votes))
    elif votes.checkable[votes.task].any():
        trusted, fit = False, _best_fit(votes, partial(_fit, votes), majority(votes))
    else:
        return _unchecked(votes)
    posterior = temper(votes, fit.logs, fit.prior, INDEPENDENT if trusted else REAL_CROWD)
    return Estimate(posterior, fit.prior, converged=fit.converged)


def crowd_matrix(votes: Votes, posterior: Floats) -> Floats:
    """[choice, label]: the crowd's p(choice | label), leaning on one accuracy for all labels where data is thin."""
    counts = votes.counts.T @ posterior
    right = votes.ballots
    accuracy = ((counts * right).sum() + 2 * UNCHECKED_ACCURACY) / (counts.sum() + 2)
    even = accuracy * right / np.maximum(right.sum(axis=0), 1) + (1 - accuracy) * (1 - right) / max(len(right) - 1, 1)
    counts += votes.n_labels * even + 1e-9
    return np.asarray(counts / counts.sum(axis=0))


def _best_fit(votes: Votes, fit: Callable[[Floats], Fitted], consensus: Estimate) -> Fitted:
    """Fitted from the consensus. A fit cannot leave a wrong one by itself, so where gold disputes it, try from gold."""
    first = fit(consensus.posterior)
    if (first.logs[votes.known].argmax(axis=1) != votes.gold[votes.known]).sum() <= 0.1 * len(votes.known):
        return first
    second = fit(_from_gold(votes))
    return second if _gold_score(votes, second) > _gold_score(votes, first) + 2 else first


def _fit(votes: Votes, start: Floats) -> Fitted:
    """Full matrices, hedged with one accuracy for each worker, which takes over where it fits better."""
    crowd = crowd_matrix(votes, votes.where_checkable(votes.clamp(start)))

    def matrices(soft_labels: Floats) -> Matrices:
        seen = _count(votes, soft_labels)
        return Matrices(
            seen.hits + CROWD_PRIOR_ANSWERS * _centre(votes, seen, crowd), seen.totals + CROWD_PRIOR_ANSWERS
        )

    def evidence(soft_labels: Floats) -> Floats:
        workers = matrices(soft_labels)
        return np.asarray(votes.pairs.by_task @ np.log(workers.hits / workers.totals[votes.pairs.worker]))

    soft_labels, prior, converged = _em(votes, start, evidence)
    full = log_joint(_held_out(votes, matrices(soft_labels), soft_labels), prior)
    hedged = HEDGE * log_joint(one_coin(votes, soft_labels).evidence, prior)
    del soft_labels
    hedged += (1 - HEDGE) * full
    if prior.min() < RARE / votes.n_labels:
        # Most votes for a rare label are mistakes, which spoils a crowd's matrix taken from the vote shares.
        soft_labels, its_prior, it_converged = _em(votes, softmax(hedged), lambda soft: one_coin(votes, soft).evidence)
        simple = one_coin(votes, soft_labels)
        logs = log_joint(simple.evidence, its_prior)
        if (logsumexp(logs, axis=1) - logsumexp(full, axis=1))[votes.checkable].sum() > simple.freedom:
            return Fitted(logs, its_prior, it_converged)
    return Fitted(hedged, prior, converged)


def _em(votes: Votes, start: Floats, evidence: Callable[[Floats], Floats]) -> tuple[Floats, Floats, bool]:
    """The posterior of the tasks that can be checked, the class prior, and whether they converged."""
    answered = (votes.per_task > 0).astype(float)

    def rounds(posterior: Floats) -> Rounds[tuple[Floats, Floats]]:
        while True:
            prior = learned_prior(posterior, answered, LABEL_PSEUDO_COUNT * votes.n_labels * votes.told_prior)
            updated = votes.clamp(posterior_of(evidence(votes.where_checkable(posterior)), prior))
            change = sum(np.abs(updated[rows] - posterior[rows]).sum() for rows in chunks(*updated.shape))
            yield (posterior := updated, prior), change / answered.sum()

    fitting = rounds(votes.clamp(start))
    (posterior, prior), converged = converge(fitting, most=ROUNDS, tolerance=TOLERANCE, what="Learning the workers")
    return votes.where_checkable(posterior), prior, converged


def _count(votes: Votes, posterior: Floats) -> Matrices:
    hits = np.asarray(votes.pairs.by_task.T @ posterior)
    return Matrices(hits, sum_by(votes.pairs.worker, hits, votes.n_workers))


def _centre(votes: Votes, seen: Matrices, crowd: Floats) -> Floats:
    """[pair, label]: the crowd's matrix, with the odds of the right answer scaled by each worker's record."""
    pairs, rate = votes.pairs, crowd.diagonal()
    answers = seen.totals.sum(axis=1)
    right = np.bincount(pairs.worker, seen.hits[np.arange(len(seen.hits)), pairs.choice], votes.n_workers)
    expected = (seen.totals @ rate + 1e-9 * rate.mean()) / (answers + 1e-9)
    scale = (
        (right + CROWD_PRIOR_ANSWERS * expected)
        / (answers - right + CROWD_PRIOR_ANSWERS * (1 - expected))
        * (1 - expected)
        / expected
    )
    scaled = crowd[pairs.choice]
    scaled[np.arange(len(scaled)), pairs.choice] *= scale[pairs.worker]
    return np.asarray(scaled / (1 + np.outer(scale - 1, rate))[pairs.worker])


def _held_out(votes: Votes, workers: Matrices, soft_labels: Floats) -> Floats:
    """[task, label]: the evidence, with each answer taken out of its worker's counts so it cannot vouch for itself."""
    evidence = np.zeros_like(soft_labels)
    for rows in chunks(len(votes.task), votes.n_labels):
        task = votes.task[rows]
        own = soft_labels.take(task, axis=0)
        chances = workers.hits.take(votes.pairs.of_answer[rows], axis=0) - own
        chances /= workers.totals.take(votes.worker[rows], axis=0) - own
        first, last = task.min(), task.max() + 1
        evidence[first:last] += sum_by(task - first, log(chances), last - first)
    return evidence


def _from_gold(votes: Votes) -> Floats:
    """The posterior that the answers to gold tasks alone lead to."""
    gold = votes.clamp(np.zeros((votes.n_tasks, votes.n_labels)))
    seen = _count(votes, gold)
    hits = seen.hits + CROWD_PRIOR_ANSWERS * crowd_matrix(votes, gold)[votes.pairs.choice]
    return softmax(votes.pairs.by_task @ np.log(hits / (seen.totals + CROWD_PRIOR_ANSWERS)[votes.pairs.worker]))


def _gold_score(votes: Votes, fit: Fitted) -> float:
    posterior = REAL_CROWD.apply(fit.logs[votes.known], votes.per_task[votes.known], fit.prior)
    return float(log(posterior[np.arange(len(posterior)), votes.gold[votes.known]]).sum())


def _unchecked(votes: Votes) -> Estimate:
    """With one answer a task and no gold there is nothing to learn: each answer stands, and is not certain."""
    vote = majority(votes)
    doubt = min((1 - UNCHECKED_ACCURACY) * votes.n_labels / max(votes.n_labels - 1, 1), 0.5)
    return Estimate((1 - doubt) * vote.posterior + doubt / votes.n_labels, vote.prior)
