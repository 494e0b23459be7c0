"""Checks of the paper's exact model against the answers, each against a freer model that real crowds often need."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, gammaln, logsumexp

from crowdui.aggregation.em import Rounds, converge
from crowdui.aggregation.posterior import learned_prior, log_joint, posterior_of
from crowdui.aggregation.votes import NONE
from crowdui.base.arrays import Floats, log, softmax
from crowdui.fitting.profile import Profile
from crowdui.fitting.tallies import PSEUDO_ITEMS, Tallies, allow_slips, cell_names

_LEVEL = 0.002  # each check's chance of a false alarm, at most
_MATTERS = 0.05  # with enough answers any gap is significant, so a smaller one in a share is let pass
_MOST_KINDS = 200
_DEPENDENCES = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
_REAL_DEPENDENCE = 0.1
_ENOUGH_ANSWERS = 1_000  # to items with three or more


@dataclass(frozen=True)
class FreeFit:
    """Any p(cell | label) at all, as in Dawid and Skene's model with one worker."""

    likelihood: Floats
    prior: Floats
    fit: float
    dependence: float


def free_fit(tallies: Tallies, likelihood: Floats, prior: Floats, dependence: float = 0.0) -> FreeFit:
    """Fit by EM from this start. `dependence` correlates one item's answers, as in a Dirichlet-multinomial."""
    earlier = dependence * np.arange(tallies.counts.sum(axis=1).max())
    scale = np.append(0, np.log(1 - dependence + earlier).cumsum())[tallies.counts.sum(axis=1), None]

    def rounds(likelihood: Floats, prior: Floats, fit: float) -> Rounds[FreeFit]:
        while True:
            steps = np.log((1 - dependence) * likelihood[:, None] + earlier[:, None])  # [cell, answers before, label]
            runs = np.pad(steps.cumsum(axis=1), ((0, 0), (1, 0), (0, 0)))
            logs = (
                sum(run[count] for run, count in zip(runs, tallies.counts.T, strict=True)) - scale + tallies.ruled_out
            )
            joint = logs + np.outer(tallies.typical > 0, log(prior))
            before, fit = fit, float(logsumexp(joint, axis=1) @ tallies.items + PSEUDO_ITEMS * np.log(prior).sum())
            yield FreeFit(likelihood, prior, fit, dependence), fit - before
            posterior = softmax(joint)
            given = tallies.counts.T @ (posterior * tallies.items[:, None]) + 1e-9
            likelihood = allow_slips(given / given.sum(axis=0))
            prior = learned_prior(posterior, tallies.typical, PSEUDO_ITEMS)

    return converge(rounds(likelihood, prior, -np.inf), most=200, tolerance=0.005)[0]


@dataclass(frozen=True)
class Misfit:
    """How the answers depart from the paper's exact model."""

    contradictions: tuple[str, ...]  # apart from habit
    habit: str | None
    dependence: float  # of one item's answers, or 0 if it is not clear
    independent: bool  # whether there are answers enough to favour independence over a real crowd's dependence

    @property
    def bears_out_model(self) -> bool:
        """Passing the checks is not enough, since a small pilot passes them whoever its workers are."""
        return self.independent and not self.contradictions and not self.habit


def check(profile: Profile) -> Misfit:
    curve, tallies = profile.chosen, profile.tallies
    free = free_fit(tallies, curve.likelihood[curve.peak], curve.prior[curve.peak])
    linked = free
    for dependence in _DEPENDENCES:
        trial = free_fit(tallies, linked.likelihood, linked.prior, dependence)
        if trial.fit <= linked.fit:
            break
        linked = trial
    clear = 2 * (linked.fit - free.fit) > profile.inflation.max() * chdtri(1, _LEVEL)
    found = [_other_choices(profile, free), _wrong_on_gold(profile)]
    if clear and linked.dependence >= _MATTERS:
        found.append("Workers make the same mistakes on the same items.")
    sizes = tallies.counts.sum(axis=1)
    independent = (
        tallies.items @ (sizes * (sizes >= 3)) >= _ENOUGH_ANSWERS
        and free_fit(tallies, free.likelihood, free.prior, _REAL_DEPENDENCE).fit < free.fit
    )
    dependence = linked.dependence if clear else 0.0
    return Misfit(tuple(text for text in found if text), _ignoring(profile), dependence, bool(independent))


def like_guesses(profile: Profile) -> bool:
    """Whether one spread of answers for every item explains them about as well as any model does."""
    curve, tallies = profile.chosen, profile.tallies
    free = free_fit(tallies, curve.likelihood[curve.peak], curve.prior[curve.peak])
    totals = tallies.items @ tallies.counts
    same = allow_slips(totals[:, None] / totals.sum())[:, 0]
    known = np.bincount(tallies.gold + 1, tallies.typical, tallies.labels + 1)[1:] + PSEUDO_ITEMS
    blind = totals @ np.log(same) + known @ np.log(known / known.sum())
    gain = max(free.fit, profile.pooled_fit, profile.best_fit) - blind
    return bool(2 * gain < chdtri(np.count_nonzero(totals) * (tallies.labels - 1), 0.05))


def _other_choices(profile: Profile, free: FreeFit) -> str | None:
    """A likelihood-ratio test, reported by the share that the model misses most."""
    curve = profile.chosen
    expected = curve.likelihood[curve.peak]
    freedom = expected.size - expected.shape[1]
    gaps = np.abs(free.likelihood - expected)
    if gaps.max() < _MATTERS or 2 * (free.fit - profile.pooled_fit) < profile.inflation[0] * chdtri(freedom, _LEVEL):
        return None
    cell, label = np.unravel_index((gaps * np.sqrt(free.prior)).argmax(), gaps.shape)
    return (
        f"No noise explains how the answers are spread: for items that seem to be {curve.design.labels[label]!r}, "
        f"{free.likelihood[cell, label]:.0%} of answers are {cell_names(curve.design)[cell]}, where the model "
        f"expects {expected[cell, label]:.0%}."
    )


def _wrong_on_gold(profile: Profile) -> str | None:
    """Whether the model mislabels more gold items than it expects to, given how many of them have each label."""
    curve, tallies = profile.chosen, profile.tallies
    known = tallies.gold != NONE
    items, truth, counts = tallies.items[known], tallies.gold[known], tallies.counts[known]
    if not known.any():
        return None
    mix = np.bincount(truth, items, tallies.labels) + PSEUDO_ITEMS
    posterior = posterior_of(counts @ np.log(curve.likelihood[curve.peak]), mix / mix.sum())
    doubt = 1 - posterior.max(axis=1)
    wrong, expected = items @ (posterior.argmax(axis=1) != truth), items @ doubt
    if wrong - expected < np.sqrt(chdtri(1, 2 * _LEVEL) * (items @ (doubt * (1 - doubt)) + 1)):
        return None
    return f"The answers mislead on {wrong:,.0f} of the {items.sum():,.0f} gold items, not about {expected:,.0f}."


def _ignoring(profile: Profile) -> str | None:
    """Count the workers whom a habit explains far better than the item does, with any plausible noise and n."""
    curve, tallies = profile.chosen, profile.tallies
    fitted = curve.likelihood[curve.peak]
    joint = log_joint(tallies.log_likelihoods(fitted), curve.prior[curve.peak])
    from_others = softmax(joint[tallies.row] - np.log(fitted)[tallies.cell])
    nearby = [(one, at) for one in profile.curves for at in profile.plausible(one)[::3]]
    kinds = [fitted, *curve.by_size[curve.peak], *(kind for one, at in nearby for kind in one.by_size[at])]
    kinds = kinds[:: len(kinds) // _MOST_KINDS + 1]
    looking = [np.bincount(tallies.worker, log((from_others * kind[tallies.cell]).sum(axis=1))) for kind in kinds]
    people, cells = len(looking[0]), len(fitted)
    given = np.bincount(tallies.worker * cells + tallies.cell, minlength=people * cells).reshape(people, cells)
    habit = gammaln(given + 1).sum(axis=1) + gammaln(cells) - gammaln(given.sum(axis=1) + cells)
    count = int((habit - np.max(looking, axis=0) > np.log(people / _LEVEL)).sum())
    if not count:
        return None
    return f"{count:,} of the {people:,} workers seem to answer from habit, more than from the item."
