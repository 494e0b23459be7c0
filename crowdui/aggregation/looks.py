"""Answers under a design whose items differ. They are independent given an item's look, not given its label.

Looks come in blocks, one for each level of clarity. With no hard items there is one block, and a look is a label.
"""

from functools import lru_cache

import numpy as np

from crowdui.aggregation.votes import NONE, Votes
from crowdui.base.arrays import Floats, log, softmax
from crowdui.design.design import Design
from crowdui.design.hard_items import clarities
from crowdui.design.worker_model import WorkerModel, reachable


def looks_of(votes: Votes) -> Floats:
    """p(look | label), as [look, label]."""
    return votes.design.model.looks(votes.n_labels) if votes.design else np.eye(votes.n_labels)


def look_posterior(votes: Votes, evidence: Floats, prior: Floats) -> Floats:
    """[task, look], from log likelihoods by look and the prior over labels. Gold tells the label, but not the look."""
    looks, gold = looks_of(votes), np.flatnonzero(votes.gold != NONE)
    logs = evidence + log(looks @ prior)
    given = looks.T[votes.gold[gold]]
    logs[gold] = np.where(given > 0, evidence[gold] + log(given), -np.inf)
    return softmax(logs)


def look_prior(design: Design) -> Floats:
    return np.asarray(design.model.looks(len(design.labels)) @ np.asarray(design.prior))


def choice_pairs(design: Design) -> Floats:
    """[choice, choice]: the chance that two workers give these to one item."""
    likelihood = design.look_likelihood()
    return np.asarray((likelihood * look_prior(design)) @ likelihood.T)


def slider_look_evidence(design: Design, beliefs: Floats) -> Floats:
    """[report, look]: the log likelihood of each slider report, up to a constant for each report.

    A report gives back its worker's samples, less the smallest count. Their evidence is scaled by the clarity, and
    their total tells of the clarity itself: an unclear item leaves a worker nearer to the prior.
    """
    stated, model = design.belief_evidence(beliefs), design.model
    if not model.hard_items:
        return stated
    stated -= stated.min(axis=1, keepdims=True)
    total = stated.sum(axis=1) / model.log_ratio(len(design.labels))
    totals, offsets = _clarity_offsets(design.prior, model)
    levels = zip(clarities(model.hard_items)[0], offsets, strict=True)
    return np.hstack([level * stated + np.interp(total, totals, offset)[:, None] for level, offset in levels])


@lru_cache(maxsize=8)
def _clarity_offsets(prior: tuple[float, ...], model: WorkerModel) -> tuple[Floats, list[Floats]]:
    """The totals of samples that occur, and at each level the part of their log likelihood that no label changes."""
    beliefs = reachable(prior, model)
    totals, group = np.unique(beliefs.counts.sum(axis=1), return_inverse=True)
    toward_first = beliefs.counts[:, 0] * model.log_ratio(len(prior))
    levels = zip(clarities(model.hard_items)[0], beliefs.by_level(), strict=True)
    rests = (log(mass[:, 0]) - level * toward_first for level, mass in levels)
    return totals.astype(float), [np.bincount(group, rest) / np.bincount(group) for rest in rests]
