"""Each arm's error against the number of workers, under every way of aggregating, beside the model's prediction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtr, bdtrc

from crowdui.aggregation.methods.auto import pick
from crowdui.aggregation.methods.registry import methods_for, predict
from crowdui.aggregation.votes import NONE
from crowdui.base.arrays import Floats
from crowdui.base.errors import CrowdUIError
from crowdui.base.numbers import Interval
from crowdui.design.accuracy import Setting
from crowdui.design.design import Design
from crowdui.design.forecast import performance
from crowdui.design.heuristic import heuristic_evidence
from crowdui.design.kinds import kind_of
from crowdui.pilot.arms import MOST_LABELS_IN_FULL, Pilot, PilotArm
from crowdui.pilot.intervals import Measured, error_interval, measure
from crowdui.pilot.resample import resample

_SIZES = (1, 2, 3, 5, 7, 9, 11, 15, 19, 25)
_PREDICTION_DRAWS = 20_000
_NAMES = {"map": "MAP", "full": "full distribution", "majority": "majority vote", "olympic": "Olympic judge"}


@dataclass(frozen=True, eq=False)
class Aggregator:
    """A way to aggregate an arm's answers, in which each item is labelled by its own answers alone."""

    arm: PilotArm
    name: str
    method: str
    matched: bool  # whether the method suits the question that was asked
    design: Design  # the one that the method assumes


@dataclass(frozen=True)
class Point:
    """One arm's error with one method and one number of workers. What cannot be computed is None."""

    arm: str
    method: str
    matched: bool
    workers: int
    predicted: float | None
    observed: Interval | None = None
    measured: Measured | None = None

    @property
    def prediction_lies(self) -> str | None:
        """Where the prediction lies: "below", "inside" or "above" the observed interval."""
        if self.observed is None or self.predicted is None:
            return None
        if self.predicted < self.observed.low:
            return "below"
        return "above" if self.predicted > self.observed.high else "inside"


@dataclass(frozen=True)
class Mix:
    """The weight of each label's items in an arm's error."""

    shares: dict[str, float]  # empty if the items are pooled
    is_prior: bool

    def of(self, design: Design) -> Floats:
        return np.array([self.shares[label] for label in design.labels] if self.shares else [1.0])


def label_mix(pilot: Pilot) -> Mix:
    """The prior, since gold often has extra rare items. If the other known labels contradict it, their own mix."""
    if pilot.arms[0].pooled:
        return Mix({}, is_prior=True)
    truth, prior = pilot.truth, np.array(pilot.arms[0].design.prior)
    counts = np.bincount(truth[(truth != NONE) & ~pilot.tasks.isin(pilot.gold)], minlength=len(prior))
    total = counts.sum()
    tails = np.minimum(bdtr(counts, total, prior), bdtrc(counts - 1, total, prior))
    is_prior = not total or 2 * len(prior) * tails.min() > 0.01
    shares = prior if is_prior else (counts + 0.5) / (total + 0.5 * len(prior))
    return Mix(dict(zip(pilot.labels, shares.tolist(), strict=True)), is_prior)


def sizes_to_try(arm: PilotArm, target: int) -> list[int]:
    last = max(target, arm.design.workers, min(arm.most_workers, _SIZES[-1]))
    return sorted({size for size in (*_SIZES, arm.most_workers, target, last) if 0 < size <= last})


def point_at(how: Aggregator, size: int, mix: Mix, seed: int) -> Point:
    arm = how.arm
    point = Point(arm.name, how.name, how.matched, size, _predicted(how, size))
    if size > arm.most_workers:
        return point
    rng = np.random.default_rng([seed, size])  # every method gets the same draws
    drawn = resample(replace(arm.votes, design=how.design), arm.truth, arm.losses, how.method, size, rng)
    worst = arm.losses.max(axis=1) if mix.shares else np.ones(1)
    measured = measure(drawn, arm.strata, mix.of(arm.design), worst)
    return replace(point, observed=error_interval(measured), measured=measured)


def with_every_answer(arm: PilotArm, mix: Mix) -> tuple[str, float]:
    """The method that `aggregate` would pick with no gold, and its error on all the answers."""
    method, label, strata = pick(arm.votes)[0], arm.truth[arm.scored_tasks], arm.strata[arm.scored_tasks]
    weights = mix.of(arm.design)[strata] / np.bincount(strata)[strata]
    losses = arm.losses[label, predict(arm.votes, method)[arm.scored_tasks]]
    return _NAMES.get(method, method), float(np.average(losses, weights=weights))


def own_aggregator(arm: PilotArm) -> Aggregator:
    method = "full" if kind_of(arm.design).stated else "map"
    return Aggregator(arm, _NAMES[method], method, True, arm.design)


def aggregators(arm: PilotArm, arms: Sequence[PilotArm]) -> list[Aggregator]:
    """The ways to aggregate an arm, with its design's own method first."""
    design, own = arm.design, own_aggregator(arm).method
    if len(design.labels) > MOST_LABELS_IN_FULL:
        return [own_aggregator(arm)]
    methods = [own, *(["olympic"] if design.ordered else ["heuristic"] if _has_heuristic(design) else []), "majority"]
    fitting = (own, *methods_for(design))
    found = [Aggregator(arm, _NAMES.get(method, method), method, method in fitting, design) for method in methods]
    if all(how.matched for how in found):  # for a mismatch, assume another arm's question, as the paper does
        found += [_as_answers_to(other, arm) for other in arms if _resembles_plain(other.design)][:1]
    return found


def _has_heuristic(design: Design) -> bool:
    try:
        return kind_of(design).searched and bool(heuristic_evidence(design))
    except CrowdUIError:
        return False


def _resembles_plain(design: Design) -> bool:
    """Whether it has one choice for each label, as the plain question does, and yet is another question."""
    named = [choice.label for choice in design.choices]
    return "majority" not in methods_for(design) and len(named) == len(design.labels) and {*named} == {*design.labels}


def _as_answers_to(other: PilotArm, arm: PilotArm) -> Aggregator:
    """The arm's answers, each taken for the other design's choice of the same label."""
    theirs, by_label = other.design, {choice.label: at for at, choice in enumerate(other.design.choices)}
    rows = [by_label[choice.label] for choice in arm.design.choices]
    columns = [theirs.labels.index(label) for label in arm.design.labels]
    design = replace(
        arm.design,
        prior=tuple(theirs.prior[at] for at in columns),
        model=theirs.model,
        choices=tuple(theirs.choices[at] for at in rows),
        table=tuple(tuple(theirs.table[row][at] for at in columns) for row in rows),
        max_bonus=theirs.max_bonus,
        rule=theirs.rule,
    )
    return Aggregator(arm, f"MAP for {other.name}", "map", False, design)


def _predicted(how: Aggregator, workers: int) -> float | None:
    if how.method == "olympic":
        return None
    asked = how.arm.design
    setting = Setting(asked.prior, workers, asked.costs)
    if how.design is asked:
        found = performance(asked, workers, method=how.method, draws=_PREDICTION_DRAWS)
    else:
        decision = replace(setting, prior=how.design.prior).deciding(how.design.joint_evidence)
        looks = asked.model.looks(len(asked.labels))
        found = setting.of_choices(asked.look_likelihood(), decision, looks=looks, draws=_PREDICTION_DRAWS)
    return float(found.cost / setting.loss.max())
