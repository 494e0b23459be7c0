"""Two labels: the exact best thresholds among the tables that fit the bonus limit.

Only the gap between reachable beliefs that a cut falls in matters. A cut at odds b : a takes a cents from one
label's column and b from the other's, and the simplest fraction in a gap has both the least a and the least b. So
a set of gaps can be paid for exactly when its simplest fractions fit, and every such set can be listed.

Where beliefs may be smooth, the place within a gap matters too, so round numbers stand in for the gaps.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np

from crowdui.base.arrays import Floats, Ints
from crowdui.base.numbers import exact
from crowdui.base.progress import progress
from crowdui.design.base_design import BaseDesign
from crowdui.design.search.objective import Objective, handicap, models_of
from crowdui.design.wording import is_percent
from crowdui.design.worker_model import reachable

MAX_SETS = 500_000  # of one size
MAX_WORK = 2_000_000_000  # histogram entries, about half a minute
SMOOTH_WORK, FEWEST_TRIED = 2_000_000, 20  # the same where items differ, for a designer that keeps up with a drag
BEAM = 200
LONG_ODDS = (25, 40, 50, 100, 200, 500, 1000)
EDGE = 0.15  # a cut is well inside its gap when it is this share of the gap, in log odds, from both ends


@dataclass(frozen=True)
class Gap:
    """The odds between two neighbouring reachable beliefs."""

    low: Fraction
    high: Fraction
    below: int  # how many beliefs lie under it
    simplest: Fraction
    awkward: float = 0  # the share by which it must do better than a round number


@dataclass(frozen=True)
class Cuts:
    cuts: tuple[Fraction, ...]  # none, when no cut between reachable beliefs fits the limit
    proven: bool  # whether every table was tried
    round_limit: int | None = None  # a bonus limit at which whole percentages would get the same answers


def best_cuts(base: BaseDesign, sizes: range, effort: float = 1.0, *, rival: BaseDesign | None = None) -> Cuts:
    """The best cuts, as few as `sizes` and the optimum allow. Where items differ, those that beat `rival` lead."""
    objective = Objective.of(base, smooth=True)
    if rival and base.model.hard_items and base.noise_range is None:
        objective = objective.beating(rival)
    gaps, order = _round_numbers(base, objective) if base.model.hard_items else _gaps(base)
    running = np.concatenate([np.zeros_like(objective.mass[:, :1]), objective.mass[:, order].cumsum(axis=1)], axis=1)
    edges = np.array([gap.below for gap in gaps], int)
    spend = np.array([[gap.simplest.numerator, gap.simplest.denominator] for gap in gaps], int).reshape(-1, 2)
    awkward = np.array([gap.awkward for gap in gaps])

    def likelihoods(sets: Ints) -> Floats:
        bounds = np.pad(edges[sets], ((0, 0), (1, 1)), constant_values=(0, len(order)))
        return np.maximum(np.diff(running[:, bounds], axis=2), 0).swapaxes(0, 1)

    found: list[tuple[float, tuple[int, ...]]] = []
    sets, whole_list, proven = np.zeros((1, 0), int), True, True
    for size in range(1, sizes.stop):
        if whole_list and len(sets) * len(gaps) / size > MAX_SETS * effort:
            whole_list = proven = False
        if not whole_list:
            sets = sets[np.argsort(_overlap(likelihoods(sets) @ objective.looks))[:BEAM]]
        sets = _extend(sets, spend, base.max_bonus, rising=whole_list)
        if not len(sets):
            break
        if size <= sizes.start:
            found = []  # smaller sets stand in only when none of the size that was asked for fits
        costs, tried, complete = _costs(objective, likelihoods(sets), effort)
        proven &= complete
        costs *= 1 + awkward[sets[tried]].sum(axis=1)
        near = costs <= costs.min() * (1 + 1e-9)
        found += zip(costs[near].tolist(), map(tuple, sets[tried[near]].tolist()), strict=True)
    if not found:
        return Cuts((), proven)
    least = min(cost for cost, _ in found)
    equal = [chosen for cost, chosen in found if cost <= least * (1 + 1e-9)]
    shortest = min(map(len, equal))
    fewest = np.array([chosen for chosen in equal if len(chosen) == shortest])
    # Of equally accurate cuts, those that would gain most from more workers.
    overlap = _overlap(likelihoods(fewest) @ objective.looks)
    finalists = fewest[overlap <= overlap.min() * (1 + 1e-9)][:BEAM]
    options = [[gaps[i] for i in chosen] for chosen in finalists]
    (_, cuts), best = min((_round_cuts(option, base.max_bonus), at) for at, option in enumerate(options))
    return Cuts(cuts, proven, _round_limit(options[best]))


def _gaps(base: BaseDesign) -> tuple[list[Gap], list[int]]:
    """The gaps that the limit can pay for, and the order of the beliefs from least to most sure of the first label."""
    prior_odds = exact(base.prior[0]) / exact(base.prior[1])
    reaches = [reachable(base.prior, model) for model in models_of(base)]
    odds = [prior_odds * reach.ratio ** (one - two) for reach in reaches for one, two in reach.counts.tolist()]
    order = sorted(range(len(odds)), key=odds.__getitem__)
    gaps = []
    for below, (low, high) in enumerate(pairwise(odds[i] for i in order), 1):
        if low < high and low < base.max_bonus and high * base.max_bonus > 1:
            simplest = _simplest_between(low, high)
            if max(simplest.numerator, simplest.denominator) <= base.max_bonus:
                gaps.append(Gap(low, high, below, simplest))
    return gaps, order


def _round_numbers(base: BaseDesign, objective: Objective) -> tuple[list[Gap], list[int]]:
    """The same for cuts in steps of 5%, or at odds of n to 1, each as a gap of its own. None is on a belief."""
    order, near = np.argsort(objective.beliefs[:, 0], kind="stable"), Fraction(1, 10**9)
    cuts = {Fraction(step, 20) for step in range(1, 20)}
    cuts |= {cut for n in (*range(3, 22), *LONG_ODDS) for cut in (Fraction(1, n), 1 - Fraction(1, n))}
    gaps = []
    for cut in sorted(cuts):
        odds = cut / (1 - cut)
        below, up_to = np.searchsorted(objective.beliefs[order, 0], [float(cut - near), float(cut + near)]).tolist()
        if below == up_to and max(odds.numerator, odds.denominator) <= base.max_bonus:
            gaps.append(Gap(odds - near, odds + near, below, odds, handicap(base, cut)))
    return gaps, order.tolist()


def _simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction strictly between with the least numerator and denominator, by continued fractions."""
    floor = math.floor(low)
    if floor + 1 < high:
        return Fraction(floor + 1)
    if low == floor:
        return floor + Fraction(1, math.floor(1 / (high - floor)) + 1)
    return floor + 1 / _simplest_between(1 / (high - floor), 1 / (low - floor))


def _extend(sets: Ints, spend: Ints, cap: int, *, rising: bool) -> Ints:
    """Every set with one more gap that still fits. With `rising`, only higher gaps, which lists each set once."""
    index, used = np.arange(len(spend)), spend[sets].sum(axis=1)
    fits = (used[:, :1] + spend[:, 0] <= cap) & (used[:, 1:] + spend[:, 1] <= cap)
    fits &= index > sets.max(axis=1, initial=-1)[:, None] if rising else (sets[:, :, None] != index).all(axis=1)
    rows, added = np.nonzero(fits)
    grown = np.column_stack([sets[rows], added])
    return grown if rising else np.unique(np.sort(grown), axis=0)


def _overlap(likelihoods: Floats) -> Floats:
    """How alike answers are under the two labels (Bhattacharyya). The error with many workers goes as its power."""
    return np.asarray(np.sqrt(likelihoods.prod(axis=-1)).sum(axis=-1).mean(axis=-1))


def _costs(objective: Objective, likelihoods: Floats, effort: float) -> tuple[Floats, Ints, bool]:
    """The costs of as many candidates as the work allows, the most promising first, and whether that was all."""
    work = objective.exact_work(likelihoods.shape[2])
    promising = np.argsort(_overlap(likelihoods @ objective.looks), kind="stable")
    if objective.hard_items and work <= SMOOTH_WORK:  # near-best cuts differ by less than the two crowds do
        tried = promising[: max(FEWEST_TRIED, SMOOTH_WORK // work)]
        return objective.exact(likelihoods[tried]), tried, True
    if work > (SMOOTH_WORK if objective.hard_items else 5_000_000 * math.sqrt(effort)):
        tried = promising[: max(1, int(40 * effort))]
        return np.array([objective.measured(one, 20_000) for one in likelihoods[tried]]), tried, len(promising) == 1
    affordable = max(1, int(MAX_WORK * effort / work))
    tried = promising if len(promising) <= affordable else promising[: 1 + affordable // 20]  # no proof, so be brief
    parts = np.array_split(tried, min(len(tried), 1 + len(tried) * work // 20_000_000))
    costs = np.concatenate([objective.exact(likelihoods[part]) for part in progress(parts, "Trying cuts")])
    return costs, tried, len(tried) == len(promising)


def _round_cuts(gaps: list[Gap], cap: int) -> tuple[float, tuple[Fraction, ...]]:
    """The roundest numbers in these gaps that fit the limit together, and how awkward they are."""
    drafts: list[tuple[float, tuple[Fraction, ...], int, int]] = [(0.0, (), 0, 0)]
    for done, gap in enumerate(gaps, 1):
        room_up = cap - sum(later.simplest.numerator for later in gaps[done:])
        room_down = cap - sum(later.simplest.denominator for later in gaps[done:])
        drafts = sorted(
            (awkward + more, (*cuts, odds / (1 + odds)), up + odds.numerator, down + odds.denominator)
            for more, odds in _numbers_in(gap)
            for awkward, cuts, up, down in drafts
            if up + odds.numerator <= room_up and down + odds.denominator <= room_down
        )[:BEAM]
    return drafts[0][:2]


def _round_limit(gaps: list[Gap]) -> int | None:
    percents = [[odds for _, odds in _numbers_in(gap) if is_percent(odds / (1 + odds))] for gap in gaps]
    if not all(percents):
        return None
    cheapest = [min(options, key=lambda odds: max(odds.numerator, odds.denominator)) for options in percents]
    return max(sum(odds.numerator for odds in cheapest), sum(odds.denominator for odds in cheapest))


def _numbers_in(gap: Gap) -> list[tuple[float, Fraction]]:
    """Odds in the gap that could be asked about, each with its awkwardness."""
    low, high = (math.log(end.numerator) - math.log(end.denominator) for end in (gap.low, gap.high))
    halves = (Fraction(step, 200 - step) for step in range(1, 200))
    options = []
    for odds in {gap.simplest, *(odds for odds in halves if gap.low < odds < gap.high)}:
        cut, at_edge = odds / (1 + odds), not EDGE <= (math.log(odds) - low) / (high - low) <= 1 - EDGE
        roundness = 0 if is_percent(cut, 5) else 1 if is_percent(cut) else 4 if is_percent(cut, 0.5) else 8
        options.append((roundness + 2 * at_edge + cut.denominator / 1000, odds))
    return options
