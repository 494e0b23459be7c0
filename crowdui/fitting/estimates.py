"""The two routes from a pilot to the next design: by the paper's exact model, and by the measured errors."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crowdui.base.arrays import Floats
from crowdui.base.numbers import Interval
from crowdui.design.checks import as_workers
from crowdui.design.design import Design
from crowdui.design.forecast import performance
from crowdui.design.told_prior import round_prior
from crowdui.design.worker_model import WorkerModel
from crowdui.fitting.error_curve import ErrorCurve
from crowdui.fitting.matching import Matcher
from crowdui.fitting.measure import Measured
from crowdui.fitting.next_design import next_design
from crowdui.fitting.profile import NOISES, Profile
from crowdui.fitting.result import Rival

_RIVALS = 3
_DRAWS = 10_000


@dataclass(frozen=True)
class Estimates:
    """The next design, and what is uncertain about its model."""

    design: Design
    mix: Floats  # [label]
    mix_bounds: Floats  # [label, low or high]
    noise: Interval
    worker_accuracy: Interval
    accuracies: tuple[float, ...] = ()  # the design's, under other plausible models
    rivals: tuple[Rival, ...] = ()


def by_likelihood(profile: Profile, pilot: Design, wishes: Mapping[str, Any]) -> Estimates:
    """For workers who follow the paper's exact model."""
    curve, labels = profile.chosen, len(pilot.labels)
    mix, bounds, model = curve.prior[curve.peak], profile.prior_bounds(), curve.model(curve.peak)
    design = next_design(pilot, round_prior(mix, bounds), model, wishes, _nearby(profile))
    low, high = NOISES[profile.plausible(curve)][[0, -1]].tolist()
    others = [other for one in profile.curves for other in profile.ends(one)]
    rivals = _rivals(profile, design)
    return Estimates(
        design,
        mix,
        bounds,
        noise=Interval(model.noise, round(low - 0.01, 2), round(high + 0.01, 2)),
        worker_accuracy=spanning(model.plain_accuracy(labels), (other.plain_accuracy(labels) for other in others)),
        accuracies=(*(_accuracy(design, other) for other in profile.ends(curve)), *(one.accuracy for one in rivals)),
        rivals=rivals,
    )


def by_matching(
    measured: Measured, curve: ErrorCurve, pilot: Design, wishes: Mapping[str, Any], *, held_even: bool | None
) -> Estimates:
    """For any workers. Where the pilot had no design, `held_even` is whether they seem to hold an even prior."""
    prior, labels = round_prior(measured.mix), len(pilot.labels)
    told = tuple(prior.tolist())
    matcher = Matcher(replace(pilot, prior=told) if held_even is False else pilot, told, curve, measured.given)
    model = matcher.best(as_workers(wishes.get("workers", pilot.workers)))
    design = next_design(pilot, prior, model, wishes)
    if held_even and design.family == "plain" and told != pilot.prior:
        # The question stays as it was, so its forecast must be the measured one, whatever workers are told.
        matcher = Matcher(design, told, curve, design.likelihood() @ prior)
        model = matcher.best(design.workers)
        design = next_design(pilot, prior, model, {**wishes, "family": "plain", "choices": None})
    ends = matcher.ends(model)
    noise = spanning(model.noise, (end.noise for end in ends))
    skill = spanning(model.plain_accuracy(labels), (end.plain_accuracy(labels) for end in ends))
    return Estimates(design, measured.mix, measured.mix_bounds, noise, skill)


def spanning(value: float, others: Iterable[float]) -> Interval:
    values = [value, *others]
    return Interval(value, min(values), max(values))


def _nearby(profile: Profile) -> list[WorkerModel]:
    """Other noises than the fitted one, evenly through the likelihood's weight, whichever side that is on."""
    curve = profile.chosen
    weight = np.cumsum(np.exp((curve.fit - curve.fit.max()) / profile.inflation[0]))
    low, high = np.searchsorted(weight, [0.07 * weight[-1], 0.93 * weight[-1]])
    spread = np.linspace(min(low, curve.peak - 1), max(high, curve.peak + 1), 4).round().clip(0, len(NOISES) - 1)
    return [curve.model(at) for at in dict.fromkeys(map(int, spread)) if at != curve.peak]


def _rivals(profile: Profile, design: Design) -> tuple[Rival, ...]:
    """Other peaks that explain the answers about as well: those that would change the next design's accuracy most."""
    found = []
    for curve in profile.curves:
        plausible = np.array(profile.plausible(curve), int)
        for run in np.split(plausible, np.flatnonzero(np.diff(plausible) > 3) + 1):
            if len(run) and not (curve is profile.chosen and curve.peak in run):
                model = curve.model(int(run[curve.fit[run].argmax()]))
                found.append(Rival(model, _accuracy(design, model), curve.design.prior))
    found.sort(key=lambda rival: -abs(rival.accuracy - design.accuracy))
    return tuple(found[:_RIVALS])


def _accuracy(design: Design, model: WorkerModel) -> float:
    return performance(design, model=model, draws=_DRAWS).accuracy
