"""Learn how far to trust each worker.

With no design, each worker has a confusion matrix (see `confusion`). The crowd's matrix is taken once, from the vote
shares. Full matrices can mistake a faction of workers for a label, so the result is hedged with a simpler model's. In
a weak crowd they can also fit noise, so it is averaged with `equal_workers`, by how well each predicts the answers.

With a design, whose choices need not be the labels, the priors come from it: see `worker_types` and `calibrated`.
The plain question about many labels has a model of its own, in `many_labels`.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import expit

from crowdui.aggregation.contradiction import contradicts_design, ignores_order
from crowdui.aggregation.em import Rounds, converge
from crowdui.aggregation.evidence import map_evidence
from crowdui.aggregation.methods import confusion
from crowdui.aggregation.methods.calibrated import calibrated
from crowdui.aggregation.methods.confusion import CROWD_PRIOR_ANSWERS, UNCHECKED_ACCURACY, crowd_matrix
from crowdui.aggregation.methods.equal_workers import equal_workers
from crowdui.aggregation.methods.majority import majority, majority_prior
from crowdui.aggregation.methods.many_labels.confidence import tempered
from crowdui.aggregation.methods.many_labels.fit import fit_many_labels
from crowdui.aggregation.methods.map import maximum_a_posteriori
from crowdui.aggregation.methods.one_coin import one_coin
from crowdui.aggregation.methods.worker_types import fit_worker_types
from crowdui.aggregation.posterior import Estimate, Fitted, divisor, learned_prior, log_joint, log_likelihood
from crowdui.aggregation.tempering import FIRM_PRIOR, INDEPENDENT, REAL_CROWD, WITH_HARD_ITEMS, temper
from crowdui.aggregation.votes import Votes
from crowdui.base.arrays import Floats, chunks, log, softmax
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of
from crowdui.design.names import MAX_TABLE_LABELS

# Chosen for accuracy on the twelve crowds of docs/benchmarks.md.
ROUNDS = 40  # later rounds gain nothing on large sets, and on small ones they only chase noise
TOLERANCE = 5e-4  # the mean change in a task's posterior at which to stop
LABEL_PSEUDO_COUNT = 5.0  # added to each label's tasks, in the class prior
HEDGE = 0.2  # the share of the evidence that comes from one accuracy for each worker
EM_DEPENDENCE = 0.035  # a little tempering in each round, so that workers are not judged on labels held too surely
RARE = 0.5  # a label is rare below this part of an even share

OVERFIT = 0.8  # a bound on the log likelihood that EM gains from simulated guesses, for each parameter
SIMPLER = 2.0  # the prior log odds of the simple model, which stands where the answers cannot tell the two apart
DECISIVE = 10.0  # a lead in log likelihood that leaves the other model no weight

MATRIX_ANSWERS = 3  # for each worker and label, with which full matrices are tried for many labels
MATRIX_GAIN = 0.05  # in log likelihood for each answer, for which they are used


def skill(votes: Votes) -> Estimate:
    """Weigh each answer by what its worker's answers have shown, and temper the result."""
    design = votes.design
    if votes.from_slider:
        return calibrated(votes)
    checked = votes.checkable[votes.task].any()
    if votes.many_labels and (checked or design):
        return _with_many_labels(votes)
    if design and (kind_of(design).searched or ignores_order(votes)):
        return _with_design(votes, design)
    if not checked:
        return _unchecked(votes)
    fit = _best_fit(votes, partial(_fit, votes), majority(votes).posterior)
    equal, guessing = equal_workers(votes)
    weight = _chance_of_equal(votes, fit, equal, guessing)
    posterior = temper(votes, fit.logs, fit.prior, REAL_CROWD)
    if weight:
        posterior += weight * (temper(votes, equal.logs, equal.prior, FIRM_PRIOR) - posterior)
    return Estimate(posterior, fit.prior + weight * (equal.prior - fit.prior), converged=fit.converged or weight > 0.9)


def _with_design(votes: Votes, design: Design) -> Estimate:
    trusted = not contradicts_design(votes)
    fit = _best_fit(votes, partial(fit_worker_types, votes, trusted=trusted), maximum_a_posteriori(votes).posterior)
    usual = INDEPENDENT if trusted else WITH_HARD_ITEMS if design.model.hard_items else REAL_CROWD
    return Estimate(temper(votes, fit.logs, fit.prior, usual), fit.prior, converged=fit.converged)


def _with_many_labels(votes: Votes) -> Estimate:
    """The model for many labels, unless the design's own or full matrices predict the answers better."""
    model, converged = fit_many_labels(votes)
    logs = model.log_joint()
    score = log_likelihood(votes, logs)
    answers = np.bincount(votes.worker)[votes.worker]
    if votes.n_labels <= MAX_TABLE_LABELS and np.median(answers) >= MATRIX_ANSWERS * votes.n_labels:
        fit = _best_fit(votes, partial(_fit, votes), majority(votes).posterior)
        if log_likelihood(votes, fit.logs) > score + MATRIX_GAIN * len(answers):
            return Estimate(temper(votes, fit.logs, fit.prior, REAL_CROWD), fit.prior, converged=fit.converged)
    if votes.design:
        as_designed = log_joint(map_evidence(votes), votes.told_prior)
        if log_likelihood(votes, as_designed) >= score - SIMPLER:
            del logs
            return Estimate(temper(votes, as_designed, votes.told_prior, INDEPENDENT), votes.told_prior)
        del as_designed
    learned = not np.array_equal(model.prior, votes.told_prior)
    return Estimate(tempered(model, logs), model.prior if learned else majority_prior(votes), converged=converged)


def _best_fit(votes: Votes, fit: Callable[[Floats], Fitted], consensus: Floats) -> Fitted:
    """Fitted from the consensus. A fit cannot leave a wrong one by itself, so where gold disputes it, try from gold."""
    first = fit(consensus)
    if (first.logs[votes.known].argmax(axis=1) != votes.gold[votes.known]).sum() <= 0.1 * len(votes.known):
        return first
    second = fit(_from_gold(votes))
    return second if _gold_score(votes, second) > _gold_score(votes, first) + 2 else first


def _fit(votes: Votes, start: Floats) -> Fitted:
    """Full matrices, hedged with one accuracy for each worker, which takes over where it fits better."""
    crowd = crowd_matrix(votes, votes.where_checkable(votes.clamp(start)))
    soft_labels, prior, converged = _em(votes, start, lambda soft: confusion.round_evidence(votes, soft, crowd))
    full = log_joint(confusion.answer_evidence(votes, soft_labels, crowd), prior)
    hedged = HEDGE * log_joint(one_coin(votes, soft_labels).evidence, prior)
    del soft_labels
    hedged += (1 - HEDGE) * full
    if prior.min() < RARE / votes.n_labels:
        # Most votes for a rare label are mistakes, which spoils a crowd's matrix taken from the vote shares.
        soft_labels, its_prior, it_converged = _em(votes, softmax(hedged), lambda soft: one_coin(votes, soft).evidence)
        simple = one_coin(votes, soft_labels)
        logs = log_joint(simple.evidence, its_prior)
        if log_likelihood(votes, logs) - log_likelihood(votes, full) > simple.freedom:
            return Fitted(logs, its_prior, it_converged)
    return Fitted(hedged, prior, converged)


def _chance_of_equal(votes: Votes, fit: Fitted, equal: Fitted, guessing: float) -> float:
    """The weight of the model in which workers do not differ.

    EM's own likelihood flatters it, the more so the more workers guess. So unless its lead is clear, the matrices are
    also scored after one round from the simple model's labels.
    """
    simple = log_likelihood(votes, equal.logs)
    lead = log_likelihood(votes, fit.logs) - OVERFIT * guessing**2 * confusion.freedom(votes) - simple
    if lead < DECISIVE:
        soft_labels = votes.where_checkable(votes.clamp(softmax(equal.logs)))
        evidence = confusion.answer_evidence(votes, soft_labels, crowd_matrix(votes, soft_labels))
        lead = max(lead, log_likelihood(votes, log_joint(evidence, equal.prior)) - simple)
    return float(expit(SIMPLER - lead)) if lead < DECISIVE else 0.0


def _em(votes: Votes, start: Floats, evidence: Callable[[Floats], Floats]) -> tuple[Floats, Floats, bool]:
    """The posterior of the tasks that can be checked, the class prior, and whether they converged."""
    answered, discount = (votes.per_task > 0).astype(float), divisor(votes.per_task, EM_DEPENDENCE)[:, None]

    def rounds(posterior: Floats) -> Rounds[tuple[Floats, Floats]]:
        while True:
            prior = learned_prior(posterior, answered, LABEL_PSEUDO_COUNT * votes.n_labels * votes.told_prior)
            updated = votes.clamp(softmax(log_joint(evidence(votes.where_checkable(posterior)), prior) / discount))
            change = sum(np.abs(updated[rows] - posterior[rows]).sum() for rows in chunks(*updated.shape))
            yield (posterior := updated, prior), change / answered.sum()

    fitting = rounds(votes.clamp(start))
    (posterior, prior), converged = converge(fitting, most=ROUNDS, tolerance=TOLERANCE, what="Learning the workers")
    return votes.where_checkable(posterior), prior, converged


def _from_gold(votes: Votes) -> Floats:
    """The posterior that the answers to gold tasks alone lead to."""
    gold = votes.clamp(np.zeros((votes.n_tasks, votes.n_labels)))
    seen = confusion.count(votes, gold)
    hits = seen.hits + CROWD_PRIOR_ANSWERS * crowd_matrix(votes, gold)[votes.pairs.choice]
    return softmax(votes.pairs.by_task @ np.log(hits / (seen.totals + CROWD_PRIOR_ANSWERS)[votes.pairs.worker]))


def _gold_score(votes: Votes, fit: Fitted) -> float:
    posterior = REAL_CROWD.apply(fit.logs[votes.known], votes.per_task[votes.known], fit.prior)
    return float(log(posterior[np.arange(len(posterior)), votes.gold[votes.known]]).sum())


def _unchecked(votes: Votes) -> Estimate:
    """With one answer a task and no gold there is nothing to learn: each answer stands, and is not certain."""
    vote = majority(votes)
    doubt = min((1 - UNCHECKED_ACCURACY) * votes.n_labels / max(votes.n_labels - 1, 1), 0.5)
    posterior = vote.posterior
    posterior *= 1 - doubt
    posterior += doubt / votes.n_labels
    return Estimate(posterior, vote.prior)
