"""Whether the answers can be told from guesses. If they cannot, a learned model has only fitted their noise.

Answers that follow the items agree with each other, or with the gold, more often than their shares explain.
"""

from dataclasses import replace

import numpy as np

from crowdui.aggregation.looks import choice_pairs
from crowdui.aggregation.posterior import Estimate
from crowdui.aggregation.votes import NONE, Votes
from crowdui.base.arrays import Floats
from crowdui.design.forecast import plain_design

CLEAR = 2.5  # standard errors
FAIR_KAPPA = 0.35  # the agreement beyond chance of a fair crowd: two even labels, and workers who are 80% right
LEAST_ANSWERS = 30  # for the normal approximations
ONE_SIDED = 0.85  # answers with this share for one choice may be right about items that are nearly all alike
MOST_DOUBT = 0.85  # under 1, so that the labels keep their ranks


def guess_weight(votes: Votes) -> float:
    """How far to move a learned posterior toward chance: 0 unless the answers look like guesses.

    They do when they show no clear signal, and are numerous enough to have shown a fair crowd's, or their design's.
    """
    shares = votes.compact_counts.sum(axis=0) / max(len(votes.task), 1)
    if len(votes.task) < LEAST_ANSWERS or shares.max() >= ONE_SIDED:
        return 0.0
    kappa, error = _kappa(votes, shares)
    if kappa > CLEAR * error:
        return 0.0
    on_gold, poor_on_gold = _against_gold(votes, shares)
    if max(kappa, 0) + CLEAR * error >= _expected_kappa(votes) and not poor_on_gold:
        return 0.0
    signal = max(0, kappa / error, on_gold, _best_worker(votes, shares), _rating_correlation(votes))
    return MOST_DOUBT * max(1 - signal / CLEAR, 0)


def toward_chance(found: Estimate, weight: float) -> Estimate:
    if not weight:
        return found
    return replace(found, posterior=(1 - weight) * found.posterior + weight / len(found.prior))


def _expected_kappa(votes: Votes) -> float:
    """A fair crowd's, or the design's if by bad luck few of the items have a rare label."""
    if votes.design is None:
        return FAIR_KAPPA
    pairs = choice_pairs(plain_design(votes.design) if votes.from_slider else votes.design)
    by_chance = (pairs.sum(axis=0) ** 2).sum()
    common = max(votes.design.prior)
    luck = max(2 * common - 1, 0) / np.sqrt(np.count_nonzero(votes.per_task) * common * (1 - common) + 1e-9)
    return float((np.trace(pairs) - by_chance) / max(1 - by_chance, 1e-9) * np.exp(-CLEAR * luck))


def _kappa(votes: Votes, shares: Floats) -> tuple[float, float]:
    """Agreement beyond chance over all pairs of answers to a task, and its standard error for guesses."""
    others, by_chance = votes.per_task - 1.0, shares @ shares
    pairs = votes.per_task @ others
    if not pairs:
        return 0.0, np.inf
    counts = votes.compact_counts
    alike = (counts * counts).sum() - len(votes.task)
    excess = (alike - 2 * others @ (counts @ shares)) / pairs + by_chance
    return float(excess / (1 - by_chance)), float(np.sqrt(2 * _pair_variance(shares) / pairs) / (1 - by_chance))


def _pair_variance(shares: Floats) -> float:
    """The variance of the product of two guesses, each as a one-hot vector less the shares."""
    return float(shares @ shares - 2 * (shares**3).sum() + (shares @ shares) ** 2)


def _best_worker(votes: Votes, shares: Floats) -> float:
    """The highest z-score of one worker's agreement, allowing for their number: a few experts can hide in a mean."""
    others, own = votes.per_task[votes.task] - 1.0, shares[votes.choice]
    counts = votes.compact_counts
    alike, common = counts[votes.task, votes.choice] - 1, (counts @ shares)[votes.task] - own
    excess = alike - common - others * (own - shares @ shares)
    total, squares, pairs = (np.bincount(votes.worker, values) for values in (excess, excess**2, others))
    best = (total / np.sqrt(np.maximum(squares, pairs * _pair_variance(shares)) + 1e-9)).max()
    return float(np.sqrt(max(max(best, 0) ** 2 - 2 * np.log(np.count_nonzero(pairs) + 1), 0)))


def _rating_correlation(votes: Votes) -> float:
    """The z-score of the correlation between ratings of one task, which can be high where few are equal."""
    if votes.order is None:
        return 0.0
    rated = votes.as_ratings()
    pairs = rated.per_task @ (rated.per_task - 1.0)
    if not pairs:
        return 0.0
    level = (rated.choice - rated.choice.mean()) / (rated.choice.std() + 1e-9)
    return float(((np.bincount(rated.task, level) ** 2).sum() - level @ level) / np.sqrt(2 * pairs))


def _against_gold(votes: Votes, shares: Floats) -> tuple[float, bool]:
    """The z-score of the votes for gold labels, and whether they fall clearly short of a fair crowd's."""
    truth, said = votes.gold[votes.task], votes.votes_for[votes.choice]
    checked = (truth != NONE) & (said != NONE)
    if not checked.any():
        return 0.0, False
    voted, even = shares @ votes.ballots, 1 / votes.n_labels
    by_habit, right = (voted / voted.sum())[truth[checked]], (truth == said)[checked].sum()
    over_habit = (right - by_habit.sum()) / np.sqrt(by_habit @ (1 - by_habit) + 1)
    error = np.sqrt(even / (1 - even + 1e-9) / len(by_habit))
    over_even = (right / len(by_habit) - even) / (1 - even + 1e-9)
    poor = votes.design is None and max(over_even, 0) + CLEAR * error < np.sqrt(FAIR_KAPPA)
    return float(max(abs(over_habit), over_even / error)), bool(poor)
