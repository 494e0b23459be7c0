"""Learn each worker's p(choice | label), after Dawid and Skene (1979), with priors that let few answers go far.

Each label's column of a worker's matrix has a Dirichlet prior. Its centre is the crowd's matrix, with the odds
of the right choices scaled by her own accuracy. With no design, the crowd's matrix is taken once, from the vote
shares. With one, it leans on the design's likelihood, and the choices need not be the labels.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from crowdui.aggregation.designed import contradicts_design, map_evidence
from crowdui.aggregation.majority import majority
from crowdui.aggregation.stated import weigh_beliefs
from crowdui.aggregation.tempering import INDEPENDENT, REAL_CROWD, Tempering, temper
from crowdui.aggregation.votes import NONE, Estimate, Flags, Floats, Votes, chunks, safe_log, softmax, sum_by
from crowdui.base.progress import progress

ROUNDS = 40  # later rounds gain nothing on large sets, and on small ones they only chase noise
SETTLED = 5e-4  # the mean change in a task's posterior at which to stop
WEIGHT = 10.0  # a prior's weight, in answers
WEIGHTS = (WEIGHT, 30.0, 100.0, 300.0, 1000.0)  # with a design, workers may prove more alike than a real crowd
TRUSTED_WEIGHT = 1000.0  # the weight of a design that the answers do not contradict
LABEL_WEIGHT = 5.0  # made-up tasks for each label, in the class prior
UNCHECKED_ACCURACY = 0.75  # of a worker whom nothing checks


@dataclass(frozen=True)
class Anchor:
    """What the model believes before it sees the answers."""

    right: Flags  # [choice, label]: the choices that a more accurate worker gives more often
    likelihood: Floats | None  # [choice, label]: the design's
    likelihood_weight: float
    label_counts: Floats  # [label]: made-up tasks
    tempering: Tempering


@dataclass(frozen=True)
class Matrices:
    """Every worker's p(choice | label), as counts, for the pairs that occur."""

    hits: Floats  # [pair, label]
    totals: Floats  # [worker, label]


def skill(votes: Votes) -> Estimate:
    """Weigh each answer by what its worker's answers have shown, and temper the result."""
    if votes.design and votes.design.kind == "slider":
        return weigh_beliefs(votes)
    anchor = _anchor(votes)
    if anchor.likelihood is not None:
        start = softmax(map_evidence(votes) + safe_log(votes.told_prior))
    elif votes.checkable[votes.task].any():
        start = majority(votes).posterior
    else:
        return _unchecked(votes)
    logs, prior = _fit(votes, anchor, start)
    if (logs[votes.known].argmax(axis=1) != votes.gold[votes.known]).sum() > 0.1 * len(votes.known):
        # Gold disputes the consensus, which EM cannot leave by itself: try again from the gold alone.
        other = _fit(votes, anchor, _from_gold(votes))
        if _gold_score(votes, *other) > _gold_score(votes, logs, prior) + 2:
            logs, prior = other
    return Estimate(temper(votes, logs, prior, anchor.tempering), prior)


def crowd_matrix(votes: Votes, posterior: Floats) -> Floats:
    """[choice, label]: the crowd's p(choice | label), leaning on one accuracy for all labels where data is thin."""
    counts = votes.counts.T @ posterior
    right = votes.ballots
    accuracy = ((counts * right).sum() + 2 * UNCHECKED_ACCURACY) / (counts.sum() + 2)
    even = accuracy * right / np.maximum(right.sum(axis=0), 1) + (1 - accuracy) * (1 - right) / max(len(right) - 1, 1)
    return _columns(counts + votes.n_labels * even + 1e-9)


def _anchor(votes: Votes) -> Anchor:
    if votes.design is None or votes.design.ordered:
        return Anchor(votes.ballots > 0, None, 0, LABEL_WEIGHT * votes.n_labels * votes.told_prior, REAL_CROWD)
    likelihood = votes.design.likelihood()
    favoured = votes.design.evidence().argmax(axis=1)
    right = np.equal.outer(np.where(votes.votes_for == NONE, NONE, favoured), np.arange(votes.n_labels))
    weight, tempering = (WEIGHT, REAL_CROWD) if contradicts_design(votes) else (TRUSTED_WEIGHT, INDEPENDENT)
    return Anchor(right, likelihood, weight, weight * votes.told_prior, tempering)


def _fit(votes: Votes, anchor: Anchor, start: Floats) -> tuple[Floats, Floats]:
    """EM from a first guess. Gives the log scores, in which gold is not clamped, and the class prior."""
    pairs, checkable = votes.pairs, votes.checkable[:, None]
    answered = (votes.per_task > 0).astype(float)
    posterior, weight = votes.clamp(start), WEIGHT
    crowd = crowd_matrix(votes, posterior * checkable)
    for step in progress(range(ROUNDS), "Learning the workers"):
        taught = posterior if checkable.all() else posterior * checkable
        seen = _count(votes, taught)
        if anchor.likelihood is not None:
            counts = sum_by(pairs.choice, seen.hits, votes.n_choices)
            crowd = _columns(counts + anchor.likelihood_weight * anchor.likelihood + 0.1)
            if step in (0, 3):
                weight = _best_weight(votes, seen, crowd)
        centre = _centre(votes, seen, crowd, anchor.right, weight)
        workers = Matrices(seen.hits + weight * centre, seen.totals + weight)
        labels = answered @ posterior + anchor.label_counts
        prior = labels / labels.sum()
        logs = pairs.by_task @ np.log(workers.hits / workers.totals[pairs.worker]) + safe_log(prior)
        before, posterior = posterior, votes.clamp(softmax(logs))
        if np.abs(posterior - before).sum() < SETTLED * answered.sum():
            break
    return _held_out(votes, workers, taught) + safe_log(prior), prior


def _count(votes: Votes, posterior: Floats) -> Matrices:
    hits = np.asarray(votes.pairs.by_task.T @ posterior)
    return Matrices(hits, sum_by(votes.pairs.worker, hits, votes.n_workers))


def _centre(votes: Votes, seen: Matrices, crowd: Floats, right: Flags, weight: float) -> Floats:
    """[pair, label]: the crowd's matrix, with the odds of a right choice scaled by each worker's record."""
    pairs = votes.pairs
    rate = (crowd * right).sum(axis=0)
    answers = seen.totals.sum(axis=1)
    expected = np.clip((seen.totals @ rate + 1e-9 * rate.mean()) / (answers + 1e-9), 1e-9, 1 - 1e-9)
    scored = np.bincount(pairs.worker, (seen.hits * right[pairs.choice]).sum(axis=1), votes.n_workers)
    scale = (scored + weight * expected) / (answers - scored + weight * (1 - expected)) * (1 - expected) / expected
    scaled = crowd[pairs.choice] * np.where(right[pairs.choice], scale[pairs.worker, None], 1)
    return np.asarray(scaled / (1 + np.outer(scale - 1, rate))[pairs.worker])


def _best_weight(votes: Votes, seen: Matrices, crowd: Floats) -> float:
    """The prior weight under which the workers' counts are most likely: large when they are all alike."""

    def evidence(weight: float) -> float:
        made_up = weight * crowd[votes.pairs.choice]
        cells = gammaln(seen.hits + made_up) - gammaln(made_up)
        return float(cells.sum() - (gammaln(seen.totals + weight) - gammaln(weight)).sum())

    return max(WEIGHTS, key=evidence)


def _held_out(votes: Votes, workers: Matrices, taught: Floats) -> Floats:
    """[task, label]: the evidence, with each answer taken out of its worker's counts so it cannot vouch for itself."""
    evidence = np.zeros_like(taught)
    for rows in chunks(len(votes.task), votes.n_labels):
        task = votes.task[rows]
        own = taught.take(task, axis=0)
        chances = workers.hits.take(votes.pairs.of_answer[rows], axis=0) - own
        chances /= workers.totals.take(votes.worker[rows], axis=0) - own
        first, last = task.min(), task.max() + 1
        evidence[first:last] += sum_by(task - first, safe_log(chances), last - first)
    return evidence


def _from_gold(votes: Votes) -> Floats:
    """The posterior that the answers to gold tasks alone lead to."""
    gold = votes.clamp(np.zeros((votes.n_tasks, votes.n_labels)))
    seen = _count(votes, gold)
    hits = seen.hits + WEIGHT * crowd_matrix(votes, gold)[votes.pairs.choice]
    return softmax(votes.pairs.by_task @ np.log(hits / (seen.totals + WEIGHT)[votes.pairs.worker]))


def _gold_score(votes: Votes, logs: Floats, prior: Floats) -> float:
    posterior = REAL_CROWD.apply(logs[votes.known], votes.per_task[votes.known], prior)
    return float(safe_log(posterior[np.arange(len(posterior)), votes.gold[votes.known]]).sum())


def _unchecked(votes: Votes) -> Estimate:
    """With one answer a task and no gold there is nothing to learn: each answer stands, and is not certain."""
    vote = majority(votes)
    doubt = min((1 - UNCHECKED_ACCURACY) * votes.n_labels / max(votes.n_labels - 1, 1), 0.5)
    return Estimate((1 - doubt) * vote.posterior + doubt / votes.n_labels, vote.prior)


def _columns(counts: Floats) -> Floats:
    return np.asarray(counts / counts.sum(axis=0))
