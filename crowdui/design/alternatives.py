"""What a design would gain from more choices or a higher bonus limit, and what a wrong guess of the noise costs."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

from crowdui.design.accuracy import Performance
from crowdui.design.checks import MAX_BONUS
from crowdui.design.design import Design
from crowdui.design.forecast import performance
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
def upgrades(design: Design) -> tuple[Upgrade, ...]:
    """A slider has none: it is the ceiling. Nor has a rating, whose choices are its scale."""
    if design.kind != "choices":
        return ()
    labels = len(design.labels)
    most = MAX_CUT_CHOICES if labels == 2 else 2 * labels + 1
    size = min(max(len(design.choices), labels), most)
    more = sorted({n for n in (size + 1, 2 * labels) if size < n <= most})
    limits = [(n, design.max_bonus) for n in more]
    if design.max_bonus < MAX_BONUS:
        spans_prior = 50 * math.ceil(max(design.prior) / min(design.prior) / 50 - 1e-9)  # enough for a cut at the prior
        limits.append((size, min(MAX_BONUS, max(50, 2 * design.max_bonus, spans_prior))))
    found = [search(replace(design, max_bonus=cap), "best", n, effort=QUICK) for n, cap in limits]
    return tuple(Upgrade(n, cap, best.forecast.performance) for (n, cap), best in zip(limits, found, strict=True))


@lru_cache(maxsize=16)
def wrong_guesses(design: Design) -> tuple[WrongGuess, ...]:
    """For a design made for a range of noise: its two ends and its middle."""
    guesses = []
    for model in models_of(design, 3) if design.noise_range else ():
        known = replace(design, model=model, noise_range=None)
        rivals = [known]
        if design.kind == "choices":
            size = min(max(len(design.choices), len(design.labels)), max(MAX_CUT_CHOICES, 2 * len(design.labels) + 1))
            rivals.append(search(known, "best", size, effort=QUICK))
        best = min((rival.forecast.performance for rival in rivals), key=lambda result: result.cost)
        guesses.append(WrongGuess(model.noise, performance(design, model=model), known.forecast.performance, best))
    return tuple(guesses)
