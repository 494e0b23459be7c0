"""Whether gold was picked because the crowd got it wrong, as a reviewer's corrections are.

Such gold says nothing of how often the crowd is wrong, and learning from it would turn every label round. A crowd that
really is turned round is also wrong on most gold. But it is then wrong on ordinary tasks, while mistakes gather on the
tasks where the answers split. Or it has a faction of workers who go against the rest.
"""

from dataclasses import replace

import numpy as np

from crowdui.aggregation.evidence import map_evidence
from crowdui.aggregation.posterior import posterior_of
from crowdui.aggregation.votes import NONE, Votes
from crowdui.base.arrays import Floats, log

SUSPECT = 0.55  # gold gets a closer look if its labels have less than this share of the votes
EXCESS = 0.25  # how far the share that is missed must pass the expected one, and a half
CLEAR = 4.5  # the log likelihood ratio at which the missed gold is taken for ordinary tasks
FACTION = 0.15  # of the answers, from workers who go against the rest, and so may be the ones who are right
LEAST_DOUBT = 0.02


def is_suspect(votes: Votes) -> bool:
    if not len(votes.known):
        return False
    part = replace(votes, models=()).of_tasks(votes.known)
    merit = posterior_of(map_evidence(part), part.told_prior) if part.design else part.counts
    return bool((merit[np.arange(len(merit)), part.gold] / merit.sum(axis=1)).mean() < SUSPECT)


def are_corrections(votes: Votes, blind: Floats) -> bool:
    """`blind` is a posterior that was fitted without the gold."""
    doubt = 1 - blind.max(axis=1) + LEAST_DOUBT
    usual, missed = doubt[votes.per_task > 0].mean(), blind[votes.known].argmax(axis=1) != votes.gold[votes.known]
    if missed.mean() <= max(usual + EXCESS, 0.5) or _contrary_share(votes, blind) >= FACTION:
        return False
    return bool(log(usual / doubt[votes.known[missed]]).sum() < CLEAR)


def _contrary_share(votes: Votes, blind: Floats) -> float:
    """The share of the answers that come from workers who match the labels clearly less often than a guess would."""
    matches = votes.votes_for[votes.choice] == blind.argmax(axis=1)[votes.task]
    answers, hits = np.bincount(votes.worker), np.bincount(votes.worker, matches)
    by_chance = answers / votes.n_labels
    return float(answers[hits < by_chance - 3 * np.sqrt(by_chance * (1 - 1 / votes.n_labels))].sum() / answers.sum())


def without_answered_gold(votes: Votes) -> Votes:
    return replace(votes, gold=np.where(votes.per_task > 0, NONE, votes.gold))
