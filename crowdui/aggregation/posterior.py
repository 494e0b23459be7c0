"""Prior plus evidence: the one way from what the answers say to a posterior, and from there to a label.

Evidence is a log likelihood for each task and label.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from crowdui.aggregation.votes import NONE, Votes
from crowdui.base.arrays import CHUNK_CELLS, Floats, Ints, Mask, chunks, log, softmax
from crowdui.design.mistake_costs import Matrix, decide

ENOUGH_TO_AIM = 20  # tasks expected to have a label whose recall is a goal


@dataclass(frozen=True)
class Estimate:
    """A method's view of every task, before gold overrules it."""

    posterior: Floats  # [task, label]
    prior: Floats  # [label]: what the method believes of a task with no answers
    median: bool = False  # the label is the posterior's middle level, not its most probable one
    converged: bool = True
    predicted: Floats | None = None  # [task, label]: each task's own prior, from models
    blind: bool = False  # the gold looked like corrections, so nothing was learned from it

    @classmethod
    def of(cls, evidence: Floats, prior: Floats) -> "Estimate":
        return cls(posterior_of(evidence, prior), prior)

    def from_ratings(self, votes: Votes) -> "Estimate":
        """An estimate made on `votes.as_ratings()`, with its labels back in their places."""
        return replace(self, posterior=self.posterior[:, votes.levels], prior=self.prior[votes.levels])


class Fitted(NamedTuple):
    """What an iterative method has learned."""

    logs: Floats  # [task, label]: the log joint, in which gold is not clamped
    prior: Floats
    converged: bool


def log_joint(evidence: Floats, prior: Floats) -> Floats:
    """The log posterior, up to a constant for each task."""
    return evidence + log(prior)


def posterior_of(evidence: Floats, prior: Floats) -> Floats:
    if evidence.ndim != 2 or np.ndim(prior) != 1 or evidence.size <= CHUNK_CELLS:
        return softmax(log_joint(evidence, prior))
    posterior = np.empty_like(evidence)
    for rows in chunks(*evidence.shape):
        posterior[rows] = softmax(log_joint(evidence[rows], prior))
    return posterior


def log_likelihood(votes: Votes, logs: Floats) -> float:
    """Of the answers to the tasks that can be checked, and of their gold, from the log joint."""
    total = logs[votes.known, votes.gold[votes.known]].sum()
    rest = np.flatnonzero(votes.checkable & (votes.gold == NONE))
    for rows in chunks(len(rest), votes.n_labels):
        part = logs[rest[rows]]
        top = part.max(axis=1, keepdims=True)
        total += top.sum() + np.log(np.exp(part - top).sum(axis=1)).sum()
    return float(total)


def learned_prior(posterior: Floats, tasks: Floats, pseudo_counts: Floats | float) -> Floats:
    """The labels' shares, where each row of the posterior stands for so many tasks."""
    counts = tasks @ posterior + pseudo_counts
    return np.asarray(counts / counts.sum())


@dataclass(frozen=True)
class Tempering:
    """How far to discount a posterior."""

    dependence: float  # 0: every answer is fresh evidence; 1: all of a task's answers are worth one
    doubt: float  # the prior's share in the result
    firm_prior: bool = True  # false for a prior learned along with the evidence, which is discounted with it

    def apply(self, logs: Floats, answers: Ints, prior: Floats) -> Floats:
        """The posterior, from the log joint."""
        kept = log(prior) * self.firm_prior
        tempered = logs - kept
        tempered /= divisor(answers, self.dependence)[:, None]
        tempered += kept
        posterior = softmax(tempered)
        return (1 - self.doubt) * posterior + self.doubt * prior


def divisor(answers: Ints, dependence: float) -> Floats:
    """How many of a task's answers it takes to equal one independent answer."""
    return 1.0 + dependence * np.maximum(answers - 1, 0)


def pooled(estimates: Sequence[Estimate], answers: Ints, *, counting: bool) -> Estimate:
    """Add up the arms' evidence, with the prior once, or for the baselines their votes. `answers` is [arm, task]."""
    posteriors, priors = np.array([one.posterior for one in estimates]), np.array([one.prior for one in estimates])
    shares, before = (answers / answers.sum(axis=0))[..., None], log(priors)[:, None]
    if counting:
        posterior = (shares * posteriors).sum(axis=0)
    else:
        posterior = softmax(((shares > 0) * (log(posteriors) - before) + shares * before).sum(axis=0))
    median, converged = all(one.median for one in estimates), all(one.converged for one in estimates)
    return Estimate(posterior, priors.mean(axis=0), median, converged, blind=any(one.blind for one in estimates))


def tied(votes: Votes, found: Estimate, costs: Matrix | None) -> Mask:
    """[task]: whether another label is just as good as the one that `choose` gives."""
    if found.median and costs is None and votes.order is not None:
        level = (np.abs(found.posterior[:, votes.order].cumsum(axis=1) - 0.5) <= 1e-9).any(axis=1)
    else:
        merit = found.posterior if costs is None else -(found.posterior @ np.asarray(costs))
        best = merit.max(axis=1, keepdims=True)
        level = (merit >= best - 1e-9 * np.abs(best)).sum(axis=1) > 1
    return np.asarray(level & (votes.gold == NONE))


def choose(votes: Votes, found: Estimate, costs: Matrix | None) -> tuple[Ints, Floats]:
    """Each task's label and posterior, with gold overruling the estimate."""
    posterior = votes.clamp(found.posterior)
    if found.median and costs is None and votes.order is not None:
        middle = (posterior[:, votes.order].cumsum(axis=1) > 0.5 + 1e-9).argmax(axis=1)
        return votes.order[middle], posterior
    return decide(posterior, found.prior, costs), posterior


def reachable_goals(votes: Votes, found: Estimate) -> tuple[float, ...]:
    """The design's goals of recall, if the tasks are enough to aim by. With fewer, its own costs stand."""
    goals = votes.design.recall if votes.design else ()
    expected = (votes.gold == NONE) @ found.posterior
    return goals if all(count >= ENOUGH_TO_AIM for count, goal in zip(expected, goals, strict=False) if goal) else ()
