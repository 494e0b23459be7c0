"""What a design would gain from more choices or a higher bonus limit, and what a wrong guess of the noise costs."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

from crowdui.design.accuracy import Performance
from crowdui.design.base_design import BaseDesign
from crowdui.design.checks import MAX_BONUS
from crowdui.design.forecast import forecast_of, performance
from crowdui.design.kinds import kind_of
from crowdui.design.search.best import MAX_CUT_CHOICES, QUICK, search
from crowdui.design.search.objective import models_of


@dataclass(frozen=True)
class Upgrade:
    """The best found by a quick search with these limits."""

    choices: int
    max_bonus: int
    performance: Performance


@dataclass(frozen=True)
class WrongGuess:
    """The performance if the workers' noise is really this."""

    noise: float
    unchanged: Performance  # this design, aggregated as designed
    refitted: Performance  # this design, aggregated knowing the noise
    best: Performance  # a design made for that noise


@lru_cache(maxsize=16)
def upgrades(design: BaseDesign) -> tuple[Upgrade, ...]:
    """A slider has none: it is the ceiling. Nor has a rating, whose choices are its scale. Many labels are slow."""
    if not kind_of(design).searched or design.many_labels:
        return ()
    size, most = _sizes(design)
    more = sorted({n for n in (size + 1, 2 * len(design.labels)) if size < n <= most})
    limits = [(n, design.max_bonus) for n in more]
    if design.max_bonus < MAX_BONUS:
        spans_prior = 50 * math.ceil(max(design.prior) / min(design.prior) / 50 - 1e-9)  # enough for a cut at the prior
        limits.append((size, min(MAX_BONUS, max(50, 2 * design.max_bonus, spans_prior))))
    found = [search(replace(design, max_bonus=cap), "best", n, effort=QUICK) for n, cap in limits]
    return tuple(Upgrade(n, cap, forecast_of(best).performance) for (n, cap), best in zip(limits, found, strict=True))


@lru_cache(maxsize=16)
def wrong_guesses(design: BaseDesign) -> tuple[WrongGuess, ...]:
    """For a design made for a range of noise: its two ends and its middle."""
    guesses = []
    for model in models_of(design, 3) if design.noise_range else ():
        known = replace(design, model=model, noise_range=None)
        rivals = [known]
        if kind_of(design).searched and not design.many_labels:
            rivals.append(search(known, "best", _sizes(design)[0], effort=QUICK))
        best = min((forecast_of(rival).performance for rival in rivals), key=lambda result: result.cost)
        guesses.append(WrongGuess(model.noise, performance(design, model=model), forecast_of(known).performance, best))
    return tuple(guesses)


def _sizes(design: BaseDesign) -> tuple[int, int]:
    """The number of choices to search for a design like this one, and the most that a search can use."""
    labels = len(design.labels)
    most = MAX_CUT_CHOICES if labels == 2 else 2 * labels + 1
    return min(max(len(design.choices), labels), most), most
