"""Fit the model for many labels, by expectation-maximisation over each task's candidates.

Each worker has one accuracy, and `mistakes` says which label a wrong answer names. A few tasks are unclear to everyone.
A worker or a label has few answers, so nothing that judges a task is learned from that task. Workers and labels are
taken to be alike until the answers clearly show otherwise, and the labels are then those of a majority vote.

How common each label is, as the truth and as a mistake, is counted from the votes. Learned from the posterior, the two
feed each other: with a crowd that leans toward one label, its look-alike ends up never true and always a mistake.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from crowdui.aggregation.em import Rounds, converge
from crowdui.aggregation.methods.confusion import UNCHECKED_ACCURACY
from crowdui.aggregation.methods.many_labels.accuracies import ACCURACIES, accuracies
from crowdui.aggregation.methods.many_labels.candidates import Candidates
from crowdui.aggregation.methods.many_labels.mistakes import Mistakes
from crowdui.aggregation.methods.many_labels.shrinkage import best_pseudo_count, shrunk, without_own
from crowdui.aggregation.votes import NONE, Votes
from crowdui.base.arrays import Floats, chunks, log

ROUNDS = 60
TOLERANCE = 5e-4  # the mean change in a task's posterior at which to stop
FIRST_UNCLEAR, MOST_UNCLEAR = 0.01, 0.25  # shares of the tasks
PRIOR_TASKS = 20.0  # the pseudo-count of tasks that are clear


@dataclass(frozen=True, eq=False)
class Model:
    votes: Votes
    candidates: Candidates
    right: Floats  # [answer]: its chance of being right, from its worker's other answers
    mistakes: Mistakes
    unclear: float  # the share of the tasks whose answers say nothing
    prior: Floats  # [label]
    own_prior: Floats  # [candidate]: the same, from the other tasks

    def parts(self) -> tuple[Floats, Floats, Floats]:
        """Log chances: of a task's answers under each candidate, of all being wrong, and of being these guesses."""
        votes, candidates, mistakes = self.votes, self.candidates, self.mistakes
        wrong, size = np.log1p(-self.right) + mistakes.habit, len(candidates.task)
        all_wrong = np.bincount(votes.task, wrong, votes.n_tasks) + np.log1p(-self.unclear)
        named = all_wrong[candidates.task] + np.bincount(candidates.of_answer, np.log(self.right) - wrong, size)
        named += np.bincount(candidates.true, candidates.votes[candidates.other] * mistakes.of_pair, size)
        guessed = np.bincount(votes.task, log(mistakes.usual)[votes.choice] + mistakes.habit, votes.n_tasks)
        return named, all_wrong, guessed + log(self.unclear)

    def log_joint(self) -> Floats:
        """[task, label], in which gold is not clamped."""
        (named, all_wrong, unclear), candidates = self.parts(), self.candidates
        logs: Floats = self.votes.tally @ log(self.mistakes.matrix)
        for rows in chunks(*logs.shape):
            logs[rows] = np.logaddexp(logs[rows] + all_wrong[rows, None], unclear[rows, None]) + np.log(self.prior)
        logs[candidates.task, candidates.label] = np.logaddexp(named, unclear[candidates.task]) + np.log(self.own_prior)
        return logs


def fit_many_labels(votes: Votes) -> tuple[Model, bool]:
    """The model, and whether it converged. The choices must be the labels."""
    return converge(_rounds(votes), most=ROUNDS, tolerance=TOLERANCE, what="Learning the workers")


def _rounds(votes: Votes) -> Rounds[Model]:
    candidates, told, checked = Candidates.of(votes), votes.told_prior, votes.checkable[votes.task]
    telling = votes.per_task + (votes.gold != NONE) > 2  # fewer answers cannot tell unclear tasks from weak workers
    chances = candidates.by_vote(votes, candidates.votes)
    right, crowd = np.full(len(votes.task), UNCHECKED_ACCURACY), np.ones(len(ACCURACIES))
    mistakes = Mistakes.of(votes, candidates, chances)
    model = Model(votes, candidates, right, mistakes, FIRST_UNCLEAR, told, told[candidates.label])
    while True:
        before, (chances, clear) = chances, _posterior(model)
        hit = chances[candidates.of_answer] * checked
        right, crowd = accuracies(votes, hit, (clear[votes.task] * checked - hit).clip(0), model.right, crowd)
        unclear = min((1 - clear) @ telling / (telling.sum() + PRIOR_TASKS), MOST_UNCLEAR)
        change = np.abs(chances - before).sum() / np.count_nonzero(votes.per_task) + np.abs(right - model.right).mean()
        mistakes = Mistakes.of(votes, candidates, chances)
        model = Model(votes, candidates, right, mistakes, unclear, *_priors(votes, candidates, mistakes.by_vote))
        yield model, change


def _posterior(model: Model) -> tuple[Floats, Floats]:
    """Each candidate's chance of being the true label of a clear task, and each task's of being clear."""
    votes, candidates, (named, rest, unclear) = model.votes, model.candidates, model.parts()
    gold, unknown = votes.gold[candidates.task], votes.gold == NONE
    named += log(model.own_prior * ((gold == NONE) | (gold == candidates.label)))
    rest += np.bincount(votes.task, log(model.mistakes.usual)[votes.choice], votes.n_tasks)
    rest += log((1 - np.bincount(candidates.task, model.prior[candidates.label], votes.n_tasks)) * unknown)
    unclear += log(np.where(unknown, 1, model.prior[votes.gold]))
    chances, neither = candidates.normalised(named, np.logaddexp(rest, unclear))
    return chances, 1 - neither * expit(unclear - rest)


def _priors(votes: Votes, candidates: Candidates, chances: Floats) -> tuple[Floats, Floats]:
    """The labels' shares, and each candidate's from the other tasks. Gold is left out: it is often picked by label."""
    label, told, chances = candidates.label, votes.told_prior, chances * (votes.gold == NONE)[candidates.task]
    hits, totals = without_own(label, chances), chances.sum() - np.bincount(candidates.task, chances)[candidates.task]
    pull = best_pseudo_count(chances, hits, totals, told[label])
    whole = shrunk(np.bincount(label, chances, votes.n_labels).astype(float), chances.sum(), told, pull)
    return whole, shrunk(hits, totals, told[label], pull)
