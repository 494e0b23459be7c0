"""What `aggregate` makes of a pilot when it gets only some of each item's answers.

Each item's label is scored against the posterior from all its answers, and gold corrects what that posterior gets
wrong. This is prediction-powered inference (Angelopoulos, Duchi and Zrnic, "PPI++", arXiv 2311.01453). A method does
better on gold that it has learned from, so the gold is cross-validated.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from crowdui.aggregation.contradiction import contradicts_design
from crowdui.aggregation.methods.auto import pick
from crowdui.aggregation.methods.registry import estimate
from crowdui.aggregation.posterior import Estimate, choose, posterior_of
from crowdui.aggregation.tempering import REAL_CROWD
from crowdui.aggregation.votes import NONE, Votes, sum_by
from crowdui.base.arrays import Floats, Ints, Mask, log
from crowdui.base.progress import progress
from crowdui.fitting.tallies import sampled, typical_items

FOLDS = 4
LEVELS = (1, 2, 3, 5, 9)  # answers an item, where the pilot has more
_PRIOR_GOLD = 5  # the pseudo-count that keeps a few gold items, all of them right, from showing no variance
_GOLD_FOR_MIX = 20  # gold items that say as much about the mix of labels as the answers alone do
_SHIFT_ROUNDS = 10  # of EM. More would chase the tempering, which hides a rare label
_MIX_SPREAD = 0.11  # the standard deviation of a share that the answers alone give, on the arcsine scale


@dataclass(frozen=True)
class Measured:
    """Errors at a few levels, or numbers of answers an item. The last level is the whole pilot."""

    answers: Floats  # [level]: the mean for an item
    expected: Floats  # [level]: the error, if the posterior from all the answers is calibrated
    residual: Floats  # [level]: on gold, the error less the expected one
    residual_covariance: Floats  # [level, level]
    mix: Floats  # [label]
    given: Floats  # [choice]: its share of the answers
    items: int
    gold: float  # items, in effect: enriched gold counts for less
    enriched: bool

    @property
    def mix_bounds(self) -> Floats:
        """[label, low or high]: a 95% interval for each label's share."""
        spread = np.sqrt(_MIX_SPREAD**2 * _GOLD_FOR_MIX / (_GOLD_FOR_MIX + self.gold) + 1 / (4 * self.items))
        angles = np.arcsin(np.sqrt(self.mix))[:, None] + spread * ndtri([0.025, 0.975])
        return np.asarray(np.sin(angles.clip(0, np.pi / 2)) ** 2)


def measure(votes: Votes, mix: Floats | None = None) -> Measured:
    """Aggregate the pilot at each level, with each part of the gold hidden in turn.

    `mix` takes the place of the method's own prior, which may be no more than the guess in the pilot's design.
    """
    votes = sampled(votes)
    votes = votes.of_tasks(np.flatnonzero(votes.per_task))
    rng, typical, known = np.random.default_rng(0), typical_items(votes), votes.known
    depth = votes.per_task[typical]
    levels = [*(level for level in LEVELS if level < 0.8 * depth.mean()), int(depth.max())]
    fold = np.full(votes.n_tasks, NONE)
    fold[known[np.lexsort((rng.random(len(known)), votes.gold[known]))]] = np.arange(len(known)) % FOLDS
    expected, wrong = np.zeros((2, len(levels), votes.n_tasks))
    posterior, prior = np.zeros((votes.n_tasks, votes.n_labels)), np.zeros(votes.n_labels)
    for part in progress(range(FOLDS), "Replaying the pilot"):
        hidden = fold == part
        share = np.where(fold == NONE, 1 / FOLDS, hidden)  # of this part in each item's mean
        blind = replace(votes, gold=np.where(hidden, NONE, votes.gold))
        turn = _turns(votes, rng)
        parts = [blind.take(turn < _allowed(blind, hidden, level, depth)[votes.task]) for level in levels]
        found = [_aggregated(one, mix) for one in parts]
        reference = _reference(parts[-1], found[-1])
        labels = np.array([choose(one, its, None)[0] for one, its in zip(parts, found, strict=True)])
        expected += share * (1 - reference[np.arange(votes.n_tasks), labels])
        wrong += share * (labels != votes.gold)
        posterior += share[:, None] * reference
        prior += found[-1].prior / FOLDS

    enriched = _is_enriched(votes, posterior, typical)
    mix = _mix(votes, posterior, prior, typical, enriched)
    truth = votes.gold[known]
    weights = mix[truth] / np.bincount(truth)[truth] if enriched else np.ones(len(known))
    errors, shares = expected[:, typical].mean(axis=1), weights / weights.sum()
    residuals, gold = (wrong - expected)[:, known], float(1 / (shares @ shares)) if len(known) else 0.0
    spread = (residuals - (residuals @ shares)[:, None]) * shares
    usual = max(errors[-1], 0.05) * (1 - errors[-1]) * (1 + np.eye(len(levels))) / 2
    return Measured(
        answers=np.array([np.minimum(depth, level).mean() for level in levels]),
        expected=errors,
        residual=residuals @ shares,
        residual_covariance=(gold**2 * spread @ spread.T + _PRIOR_GOLD * usual) / (gold + _PRIOR_GOLD) / max(gold, 1),
        mix=mix,
        given=votes.counts[typical].sum(axis=0) / depth.sum(),
        items=len(depth),
        gold=gold,
        enriched=enriched,
    )


def _turns(votes: Votes, rng: np.random.Generator) -> Ints:
    """[answer]: its place in a random order of its item's answers."""
    places = np.lexsort((rng.random(len(votes.task)), votes.task)).argsort()
    return np.asarray(places - (votes.per_task.cumsum() - votes.per_task)[votes.task])


def _allowed(votes: Votes, hidden: Mask, level: int, depth: Ints) -> Floats:
    """[task]: the answers to keep. Gold often has more than other items: it keeps that lead, unless it is hidden."""
    mean = np.minimum(depth, level).mean()
    for_gold = np.maximum(np.round(votes.per_task * mean / depth.mean()), 1)
    return np.where(votes.gold != NONE, for_gold, np.where(hidden, max(round(mean), 1), level))


def _aggregated(votes: Votes, mix: Floats | None) -> Estimate:
    found = estimate(votes, pick(votes)[0])
    if mix is None:
        return found
    return replace(found, posterior=posterior_of(log(found.posterior) - log(found.prior), mix), prior=mix)


def _reference(votes: Votes, found: Estimate) -> Floats:
    """The posterior to score against. Where `aggregate` trusts the paper's exact model, it is tempered here."""
    if votes.design is None or votes.design.model.hard_items or votes.models or contradicts_design(votes):
        return found.posterior
    return REAL_CROWD.apply(log(found.posterior), votes.per_task, found.prior)


def _is_enriched(votes: Votes, posterior: Floats, typical: Mask) -> bool:
    """Whether gold items look like the rare labels more often than other items do.

    The test compares posteriors, since the gold's own labels would also differ from a mix that is estimated badly.
    """
    if len(votes.known) == 0 or typical.all():
        return False
    rarity = posterior @ (posterior[typical].mean(axis=0) + 0.01) ** -0.5
    gap = rarity[votes.known].mean() - rarity[typical].mean()
    return bool(gap > 2.5 * rarity.std() * np.sqrt(1 / len(votes.known) + 1 / typical.sum()))


def _mix(votes: Votes, posterior: Floats, prior: Floats, typical: Mask, enriched: bool) -> Floats:
    """The labels' shares: those that the method learned, moved to those that the gold implies."""
    known, labels = votes.known, np.eye(votes.n_labels)
    seen, truth = posterior[typical].mean(axis=0), votes.gold[known]
    if enriched:  # which has skewed the method's own prior. Two corrections for label shift are averaged
        confusion = sum_by(truth, posterior[known], votes.n_labels) + labels
        by_gold = np.linalg.lstsq((confusion / confusion.sum(axis=1, keepdims=True)).T, seen)[0].clip(seen / 5, 1)
        by_em, evidence = prior, log(posterior[typical] / prior)
        for _ in range(_SHIFT_ROUNDS):
            by_em = posterior_of(evidence, by_em).mean(axis=0)
        mix = (by_gold + by_em) / 2
    else:
        corrected = len(known) * seen + (labels[truth] - posterior[known]).sum(axis=0)
        mix = np.maximum((corrected + _GOLD_FOR_MIX * prior) / (len(known) + _GOLD_FOR_MIX), prior / 5)
    mix = np.maximum(mix, 0.001)
    return np.asarray(mix / mix.sum())
