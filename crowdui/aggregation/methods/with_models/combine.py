"""Predictions set each task's prior, and people's answers update it.

1. A method of aggregation says what each task's answers tell, from the people alone.
2. The models' weights are fitted to that and to the gold.
3. A lone answer could not be checked before, and now the models check it. So its worker is learned again.
4. People and models find the same tasks hard, so the answers are discounted. Gold then tunes the weight of each.
"""

from dataclasses import replace

import numpy as np

from crowdui.aggregation.methods.confusion import crowd_matrix
from crowdui.aggregation.methods.records import records_of
from crowdui.aggregation.methods.with_models.gold import calibrate, picked_by_label
from crowdui.aggregation.methods.with_models.likelihood import Training
from crowdui.aggregation.methods.with_models.stack import Stack
from crowdui.aggregation.posterior import Estimate, divisor, learned_prior
from crowdui.aggregation.tempering import REAL_CROWD
from crowdui.aggregation.votes import NONE, Votes
from crowdui.base.arrays import Floats, Ints, log, softmax

# Chosen on the four sets with models of docs/benchmarks.md, on sets made from the public crowds, and on simulations.
OVERLAP = 0.25  # what good models add to the divisor of the tempering
GOOD = 0.3  # the share of the labels' entropy that good models explain
RELEARNING_OVERLAP = 1.4  # the same for the labels that workers are judged on, if the models explain everything
UNTEMPERING = 1.35  # a method's tempered evidence is raised to this power for the fit
OWN_WORD = 0.3  # the share by which models that know everything are drawn back to their own word
USEFUL = 0.1  # the share of the labels' entropy that the models must explain, to be heeded in full
ONE_SIDED = (0.8, 0.9)  # the shares of the commonest label over which the joint fit takes over
MOST_CELLS = 1_000_000  # tasks × labels × models: the weights need no more to be fitted
ENRICHMENT_ROUNDS = 8


def with_models(votes: Votes, people: Estimate, *, tempered: bool, relearn: bool) -> Estimate:
    """The estimate for every task, given that of a method for `votes.people`.

    `tempered` says that the method learned its own prior and tempered it. With `relearn`, step 3 is taken.
    """
    answered = votes.per_task > 0
    usual = people.posterior.mean(axis=0) if tempered and answered.any() else people.prior
    tasks = np.flatnonzero((answered | (votes.gold != NONE)) & votes.predicted)
    seen, alone = votes.of_tasks(tasks), np.tile(usual, (len(tasks), 1))
    alone[answered[tasks]] = people.posterior[votes.predicted[answered]]
    fit = _Fit(votes, tasks, log(alone) - log(usual), tempered)
    if relearn and (seen.per_task == 1).any():
        fit.relearn_workers(seen, alone)

    predicted, together = fit.calibrated(seen)
    predicted[~votes.predicted] = usual
    posterior = predicted.copy()
    posterior[answered] = people.posterior
    heed, both = min(fit.explained / USEFUL, 1), seen.per_task > 0
    posterior[tasks[both]] = softmax(heed * together[both] + (1 - heed) * log(alone[both]))
    return replace(people, posterior=posterior, prior=predicted.mean(axis=0), predicted=predicted)


class _Fit:
    """The models' weights, the share of the entropy that they have `explained`, and the answers' `evidence`."""

    def __init__(self, votes: Votes, tasks: Ints, evidence: Floats, tempered: bool) -> None:
        self._stack = stack = Stack(votes.models, None if votes.order is None else votes.levels, votes.told_prior)
        self._tasks, self._evidence, self._tempered = tasks, evidence, tempered
        gold, rng = votes.gold[tasks], np.random.default_rng(0)
        most = max(MOST_CELLS // (votes.n_labels * len(votes.models)), 1000)
        parts = (rng.permutation(np.flatnonzero(part))[:most] for part in (gold != NONE, gold == NONE))
        self._rows = rows = np.sort(np.concatenate(list(parts)))
        self._training = Training(stack, stack.views(tasks[rows]), gold[rows], np.zeros(votes.n_labels))
        self._weights = np.zeros(stack.size)
        self._known = known = rows[gold[rows] != NONE]
        on_gold, on_all = (softmax(stack.logits_of(self._weights, some)) for some in (tasks[known], stack.sample))
        self._mix = on_all.mean(axis=0)
        if not picked_by_label(on_gold, gold[known], on_all):
            self._refit()
            return
        of_gold = learned_prior(np.eye(votes.n_labels)[gold[known]], np.ones(len(known)), 0.5)
        for _ in range(ENRICHMENT_ROUNDS):
            # Such gold says little about the mix of labels, so that is held part way to the models' own.
            self._training = replace(self._training, enrichment=log(of_gold / np.sqrt(self._mix * on_all.mean(axis=0))))
            self._refit()

    def relearn_workers(self, seen: Votes, alone: Floats) -> None:
        """Replace the evidence of lone answers: first by the crowd's matrix as the models see it, then by worker."""
        lone, part = seen.per_task == 1, seen.of_tasks(self._rows)
        usual = crowd_matrix(part, part.clamp(alone[self._rows]))
        counts = part.counts / divisor(part.per_task, REAL_CROWD.dependence)[:, None]
        weights, crowd = self._training.fit_crowd(counts, usual, self._weights)
        # That fit is too sure where people share the models' mistakes, so it is averaged with the method's. But where
        # one label is nearly all, only it can tell people's false alarms from the rare labels, and it takes over.
        over = float(np.interp(self._chances(weights).mean(axis=0).max(), ONE_SIDED, (0, 1)))
        self._evidence[lone] += (1 + over) / 2 * (seen.counts[lone] @ log(crowd) - self._evidence[lone])
        self._refit()
        self._use(self._weights + over * (weights - self._weights))
        evidence = self._evidence * _discount(seen, RELEARNING_OVERLAP * self.explained * self._tempered)
        soft = seen.clamp(softmax(self._stack.logits_of(self._weights, self._tasks) + evidence))
        self._evidence[lone] = records_of(seen, soft).task_evidence(seen, crowd_matrix(seen, soft), soft)[lone]

    def calibrated(self, seen: Votes) -> tuple[Floats, Floats]:
        """Every task's probabilities from the models alone, and the log posterior of those in `seen`."""
        stack, base, every = self._stack, log(self._mix), np.arange(len(self._stack.models[0].made))
        own_word = np.zeros(stack.size)
        own_base = log(self._chances(own_word).mean(axis=0))
        fitted = stack.logits_of(self._weights, self._tasks) - base
        evidence = self._evidence * _discount(seen, OVERLAP * min(self.explained / GOOD, 1))
        parts = np.stack([fitted, stack.logits_of(own_word, self._tasks) - own_base - fitted, evidence], axis=2)
        fixed, usual = base + self._training.enrichment, np.array([1, OWN_WORD * self.explained, 1])

        known = self._known[seen.per_task[self._known] > 0]
        powers, bias = calibrate(parts[known], fixed, seen.gold[known], usual)
        together = parts @ powers + bias + base

        (power,), bias = calibrate(parts[self._known, :, :1], fixed, seen.gold[self._known], usual[:1])
        logits = stack.logits_of(self._weights, every)
        logits *= power
        logits += bias + (1 - power) * base
        return softmax(logits), together

    def _refit(self) -> None:
        evidence = self._evidence[self._rows] * (UNTEMPERING if self._tempered else 1)
        self._use(self._training.fit(evidence, self._weights))

    def _chances(self, weights: Floats) -> Floats:
        return softmax(self._stack.logits_of(weights, self._stack.sample))

    def _use(self, weights: Floats) -> None:
        self._weights, chances = weights, self._chances(weights)
        self._mix = chances.mean(axis=0).clip(1e-9)
        self.explained = float(1 - np.vdot(chances, log(chances)) / len(chances) / (self._mix @ log(self._mix) - 1e-12))


def _discount(seen: Votes, overlap: float) -> Floats:
    """[task, 1]: the models add to the tempering as a few more answers would."""
    tempering = divisor(seen.per_task, REAL_CROWD.dependence)[:, None]
    return tempering / (tempering + overlap)
