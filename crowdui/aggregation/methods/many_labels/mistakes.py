"""Which label a wrong answer names: one that looks like the true one, or its worker's favourite."""

from dataclasses import dataclass

import numpy as np

from crowdui.aggregation.methods.many_labels.candidates import Candidates
from crowdui.aggregation.methods.many_labels.shrinkage import best_pseudo_count, shrunk, without_own
from crowdui.aggregation.votes import Votes
from crowdui.base.arrays import Floats, Mask, log

HABIT_PRIOR_ANSWERS = 2.0  # the pseudo-count that pulls a worker's mistakes to the crowd's answers
HABIT_GAIN = 6.0  # in log likelihood, for which a worker is taken to have favourites
CONFUSION_POWER = 0.5  # confusions rest on few mistakes each, and taken in full they would outweigh the votes


@dataclass(frozen=True, eq=False)
class Mistakes:
    """p(answer | label), given that the answer is wrong."""

    usual: Floats  # [answer's label]: whatever the true one
    matrix: Floats  # [answer's label, true label]
    of_pair: Floats  # [pair of candidates]: its logarithm, learned from the other tasks
    habit: Floats  # [answer]: the log of how many times likelier it is from its own worker
    coincidence: float  # the chance that two mistakes about one task are the same
    by_vote: Floats  # [candidate]: its share of the votes of workers who have no favourites

    @classmethod
    def of(cls, votes: Votes, candidates: Candidates, chances: Floats) -> "Mistakes":
        """Given each candidate's chance of being the true label."""
        wrong = (1 - chances[candidates.of_answer]) * votes.checkable[votes.task]
        habit, has_habit = _habits(votes, wrong)
        given = np.bincount(candidates.of_answer, ~has_habit, len(chances))  # the votes that tell of the crowd
        by_vote = candidates.by_vote(votes, given)
        usual, centre = _usual(votes, candidates, given * (1 - by_vote) * votes.checkable[candidates.task])
        seen = chances[candidates.true] * given[candidates.other]  # [pair]: mistakes of one for the other
        counts, hits, totals = _confusions(votes, candidates, seen, chances[candidates.other] * given[candidates.true])
        centre = centre[candidates.other] / (1 - usual[candidates.label[candidates.true]])
        pull = best_pseudo_count(seen, hits, totals, centre)
        of_pair, total = shrunk(hits, totals, centre, pull), seen.sum() + 1e-9
        lift = log(of_pair / centre)

        others = np.bincount(candidates.true, given[candidates.other], len(chances))
        within_tasks = seen @ (given[candidates.other] - 1) / (chances @ (others * (others - 1)) + 10)
        return cls(
            usual=usual,
            matrix=shrunk(counts, counts.sum(axis=0), np.outer(usual, 1 / (1 - usual)), pull),
            of_pair=log(centre) + CONFUSION_POWER * lift + (1 - CONFUSION_POWER) * (seen @ lift) / total,
            habit=np.where(has_habit, habit - np.log(usual[votes.choice]), 0),
            coincidence=float(max(within_tasks, seen @ of_pair / total)),
            by_vote=by_vote,
        )


def _habits(votes: Votes, wrong: Floats) -> tuple[Floats, Mask]:
    """[answer]: its log chance among its worker's other mistakes, and whether that worker has favourites."""
    hits, totals = without_own(votes.pairs.of_answer, wrong), without_own(votes.worker, wrong)
    crowd = (np.bincount(votes.choice)[votes.choice] + 1) / (len(wrong) + votes.n_labels)
    own = np.log(shrunk(hits, totals, crowd, HABIT_PRIOR_ANSWERS))
    gain = np.bincount(votes.worker, wrong * (own - np.log(np.maximum(crowd, 1 / votes.n_labels))))
    return own, (gain > HABIT_GAIN)[votes.worker]


def _usual(votes: Votes, candidates: Candidates, wrong: Floats) -> tuple[Floats, Floats]:
    """Each label's share of the mistakes, and each candidate's without its own."""
    label, even = candidates.label, np.full(votes.n_labels, 1 / votes.n_labels)
    hits, totals = without_own(label, wrong), wrong.sum() - wrong
    pull = best_pseudo_count(wrong, hits, totals, even[label])
    whole = shrunk(np.bincount(label, wrong, votes.n_labels).astype(float), wrong.sum(), even, pull)
    return whole, shrunk(hits, totals, even[label], pull)


def _confusions(votes: Votes, candidates: Candidates, seen: Floats, back: Floats) -> tuple[Floats, Floats, Floats]:
    """How often two labels are confused. For each pair, that count and its true label's, without their own task.

    It does not matter which of the two was true. Answers cannot tell "A is often called B" from "B is commoner than it
    seems", and a fit that tries drifts away from the votes.
    """
    labels, true, other = votes.n_labels, candidates.label[candidates.true], candidates.label[candidates.other]
    counts: Floats = np.bincount(other * labels + true, seen, labels**2).reshape(labels, labels).astype(float)
    counts = counts + counts.T
    own = sum(np.bincount(side, seen, len(candidates.task)) for side in (candidates.true, candidates.other))
    totals = counts.sum(axis=0)[candidates.label] - own
    return counts, (counts[other, true] - seen - back).clip(0), totals[candidates.true].clip(0)
