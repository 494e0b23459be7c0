"""Each arm's error against the number of workers, under every way of aggregating, beside the model's prediction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtr, bdtrc

from crowdui.aggregation.methods.auto import pick
from crowdui.aggregation.methods.registry import methods_for, predict
from crowdui.aggregation.votes import NONE, Votes
from crowdui.base.arrays import Floats, Ints
from crowdui.base.errors import CrowdUIError
from crowdui.base.numbers import Interval
from crowdui.design.accuracy import Setting
from crowdui.design.design import Design
from crowdui.design.forecast import performance
from crowdui.design.heuristic import heuristic_evidence
from crowdui.design.kinds import kind_of
from crowdui.pilot.arms import Pilot, PilotArm
from crowdui.pilot.intervals import Measured, error_interval, measure
from crowdui.pilot.resample import resample

ENOUGH_ITEMS = 0.8  # a number of workers is tried only if this share of each label's items has that many answers
_SIZES = (1, 2, 3, 5, 7, 9, 11, 15, 19, 25)
_PREDICTION_DRAWS = 20_000
_NAMES = {"map": "MAP", "full": "full distribution", "majority": "majority vote", "olympic": "Olympic judge"}


@dataclass(frozen=True, eq=False)
class Reading:
    """A way to aggregate an arm's answers, in which each item is labelled by its own answers alone."""

    name: str
    method: str
    matched: bool
    votes: Votes  # with the design that they are read by


@dataclass(frozen=True)
class Point:
    """One arm's error with one method and one number of workers. Either side is None where it cannot be had."""

    arm: str
    method: str
    matched: bool
    workers: int
    predicted: float | None
    observed: Interval | None = None
    measured: Measured | None = None

    @property
    def standing(self) -> str | None:
        """Where the prediction lies: "below", "inside" or "above" the observed interval."""
        if self.observed is None or self.predicted is None:
            return None
        return (
            "below"
            if self.predicted < self.observed.low
            else "above"
            if self.predicted > self.observed.high
            else "inside"
        )


@dataclass(frozen=True)
class Mix:
    """The share that each label's items have in an error."""

    shares: dict[str, float]
    is_prior: bool

    def of(self, design: Design) -> Floats:
        return np.array([self.shares[label] for label in design.labels])


def label_mix(pilot: Pilot) -> Mix:
    """The prior, since gold is often enriched. The mix of the other known items replaces it if it refutes it."""
    truth, prior = pilot.truth(), np.array(pilot.arms[0].design.prior)
    counts = np.bincount(truth[(truth != NONE) & ~pilot.tasks.isin(pilot.gold)], minlength=len(prior))
    total = counts.sum()
    tails = np.minimum(bdtr(counts, total, prior), bdtrc(counts - 1, total, prior))
    is_prior = not total or 2 * len(prior) * tails.min() > 0.01
    shares = prior if is_prior else (counts + 0.5) / (total + 0.5 * len(prior))
    return Mix(dict(zip(pilot.labels, shares.tolist(), strict=True)), is_prior)


def reach(arm: PilotArm, truth: Ints) -> int:
    """The most workers for which the arm's error can be measured. It is 0 if no item of known label was answered."""
    answers = arm.votes.per_task
    by_label = [np.sort(answers[(truth == label) & (answers > 0)]) for label in range(arm.votes.n_labels)]
    return min((int(own[int(round(len(own) * (1 - ENOUGH_ITEMS), 9))]) for own in by_label if len(own)), default=0)


def sizes_to_try(pilot: Pilot, arm: PilotArm, target: int) -> list[int]:
    most = reach(arm, pilot.truth(arm.design.labels))
    last = max(target, arm.design.workers, min(most, _SIZES[-1]))
    return sorted({size for size in (*_SIZES, most, target, last) if 0 < size <= last})


def point_at(pilot: Pilot, arm: PilotArm, reading: Reading, mix: Mix, size: int, seed: int) -> Point:
    point = Point(arm.name, reading.name, reading.matched, size, _predicted(arm.design, reading, size))
    truth, loss = pilot.truth(arm.design.labels), _losses(arm.design)
    if size > reach(arm, truth):
        return point
    rng = np.random.default_rng([seed, size])  # every method gets the same draws
    drawn = resample(reading.votes, truth, loss, reading.method, size, rng)
    measured = measure(drawn, truth, mix.of(arm.design), loss.max(axis=1))
    return replace(point, observed=error_interval(measured), measured=measured)


def with_every_answer(pilot: Pilot, arm: PilotArm, mix: Mix) -> tuple[str, float] | None:
    """The method that `aggregate` would pick with no gold, and its error on all the answers."""
    truth = pilot.truth(arm.design.labels)
    tasks = np.flatnonzero((truth != NONE) & (arm.votes.per_task > 0))
    if not len(tasks):
        return None
    method, label = pick(arm.votes)[0], truth[tasks]
    weights = mix.of(arm.design)[label] / np.bincount(label)[label]
    losses = _losses(arm.design)[label, predict(arm.votes, method)[tasks]]
    return _NAMES.get(method, method), float(np.average(losses, weights=weights))


def readings(arm: PilotArm, arms: Sequence[PilotArm]) -> list[Reading]:
    """The ways to read an arm, with its design's own first."""
    design = arm.design
    own = "full" if kind_of(design).stated else "map"
    methods = [own, *(["olympic"] if design.ordered else ["heuristic"] if _has_heuristic(design) else []), "majority"]
    fitting = (own, *methods_for(design))
    found = [Reading(_NAMES.get(method, method), method, method in fitting, arm.votes) for method in methods]
    if all(reading.matched for reading in found):  # so read it as another arm's question, as the paper does
        found += [_read_as(arm, other) for other in arms if _could_pass_for(other.design)][:1]
    return found


def _has_heuristic(design: Design) -> bool:
    try:
        return kind_of(design).searched and bool(heuristic_evidence(design))
    except CrowdUIError:
        return False


def _could_pass_for(design: Design) -> bool:
    """Whether it has one choice for each label, as the plain question does, and yet is another question."""
    named = [choice.label for choice in design.choices]
    return "majority" not in methods_for(design) and len(named) == len(design.labels) and {*named} == {*design.labels}


def _read_as(arm: PilotArm, other: PilotArm) -> Reading:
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
    return Reading(f"MAP for {other.name}", "map", False, replace(arm.votes, design=design))


def _losses(design: Design) -> Floats:
    """[true label, label given]: 1 for a mistake, or with costs its share of the costliest."""
    costs = Setting(design.prior, 1, design.costs).loss
    return np.asarray(costs / costs.max())


def _predicted(design: Design, reading: Reading, workers: int) -> float | None:
    if reading.method == "olympic":
        return None
    setting, read_by = Setting(design.prior, workers, design.costs), reading.votes.design or design
    if read_by is design:
        found = performance(design, workers, method=reading.method, draws=_PREDICTION_DRAWS)
    else:
        decision = replace(setting, prior=read_by.prior).trusting(read_by.evidence())
        found = setting.of_choices(design.likelihood(), decision, draws=_PREDICTION_DRAWS)
    return float(found.cost / setting.loss.max())
