"""Run every analysis of a pilot, and note what limits its conclusions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from crowdui.aggregation.votes import NONE
from crowdui.base.progress import progress
from crowdui.base.text import counted, listing
from crowdui.pilot import error_curves, verdict
from crowdui.pilot.arms import Pilot, PilotArm
from crowdui.pilot.intervals import Measured
from crowdui.pilot.matching import TOO_FAR, mismatch
from crowdui.pilot.share_test import ShareTest, share_tests
from crowdui.pilot.spending import Spending, spending
from crowdui.pilot.verdict import Gap, Verdict
from crowdui.study.settings import Settings


@dataclass(frozen=True, eq=False)
class Findings:
    """What a pilot shows, each part worked out when first asked for. `wanted` is the full study's workers an item."""

    pilot: Pilot
    wanted: int
    seed: int

    @property
    def currency(self) -> str:
        return self.pilot.study.currency if self.pilot.study else Settings.currency

    @cached_property
    def mix(self) -> error_curves.Mix:
        return error_curves.label_mix(self.pilot)

    @cached_property
    def size(self) -> int:
        """The workers an item at which the arms are compared: those wanted, as far as the answers go."""
        reaches = (error_curves.reach(arm, self.pilot.truth(arm.design.labels)) for arm in self.pilot.arms)
        return min([self.wanted, *filter(None, reaches)])

    @cached_property
    def tests(self) -> list[ShareTest]:
        return share_tests(self.pilot.arms, np.random.default_rng(self.seed))

    @cached_property
    def points(self) -> list[error_curves.Point]:
        steps = [
            (arm, reading, size)
            for arm, reading in self._readings
            for size in error_curves.sizes_to_try(self.pilot, arm, self.size)
        ]
        return [self._point(*step) for step in progress(steps, "Resampling workers")]

    @cached_property
    def own_points(self) -> dict[str, error_curves.Point]:
        """Each arm at `size` with its design's own method, which is fixed beforehand so that luck cannot pick it."""
        arms = self.pilot.arms
        return {arm.name: self._point(arm, error_curves.readings(arm, arms)[0], self.size) for arm in arms}

    @property
    def _readings(self) -> list[tuple[PilotArm, error_curves.Reading]]:
        return [(arm, reading) for arm in self.pilot.arms for reading in error_curves.readings(arm, self.pilot.arms)]

    def _point(self, arm: PilotArm, reading: error_curves.Reading, size: int) -> error_curves.Point:
        return error_curves.point_at(self.pilot, arm, reading, self.mix, size, self.seed)

    @cached_property
    def measured(self) -> Mapping[str, Measured]:
        return {name: point.measured for name, point in self.own_points.items() if point.measured}

    @cached_property
    def automatic(self) -> dict[str, tuple[str, float] | None]:
        return {arm.name: error_curves.with_every_answer(self.pilot, arm, self.mix) for arm in self.pilot.arms}

    @cached_property
    def gaps(self) -> list[Gap]:
        return verdict.gaps(self.measured)

    @cached_property
    def spending(self) -> dict[str, Spending]:
        return {arm.name: spending(self.pilot, arm) for arm in self.pilot.arms}

    @cached_property
    def verdict(self) -> Verdict:
        if not self.measured:
            return Verdict(
                "no truth",
                "Without known labels, accuracy cannot be told",
                "No answered item has gold or a true label. The answers show what workers chose and what that cost, "
                "but not whether the labels are right. Label some of the items, and give them with `truth`.",
            )
        if unscored := [arm.name for arm in self.pilot.arms if arm.name not in self.measured]:
            reason = f"No item of known label was answered in {listing(unscored)}, so the arms cannot be compared yet."
            return Verdict("too small", verdict.TOO_SMALL, reason)
        if len(self.measured) == 1:
            return self._one_arm()
        costs = {name: one.per_answer for name, one in self.spending.items()}
        found = verdict.decide(self.measured, self.gaps, costs, self.size)
        return found if found.winner is None else self._confirmed(found)

    def _confirmed(self, found: Verdict) -> Verdict:
        """A win stands unless another arm does better still with some other method that suits its question."""
        points = [self._point(arm, reading, self.size) for arm, reading in self._readings if reading.matched]
        best = min(points, key=lambda point: (point.observed and point.observed.value, point.arm != found.winner))
        if best.arm != found.winner or self._upset:
            arm, method = self._upset or (best.arm, best.method)
            return Verdict(
                "depends",
                "Which arm is best depends on the aggregation",
                f"With each design's own method “{found.winner}” is clearly ahead, but “{arm}” does better with "
                f"{method}. Refit the designs to these workers, and report again.",
            )
        return replace(found, headline=f"In this simulation, “{found.winner}” wins") if self.pilot.simulated else found

    @cached_property
    def _missed(self) -> list[str]:
        return [name for name, point in self.own_points.items() if point.standing in ("above", "below")]

    @cached_property
    def _upset(self) -> tuple[str, str] | None:
        """Where the model is off: an arm that passes the leader once workers are learned, and its method."""
        if not self._missed or not self.gaps:
            return None
        learned = {name: found for name, found in self.automatic.items() if found}
        best = min(learned, key=lambda name: learned[name][1])
        passes = learned[best][1] < learned[self.gaps[0].better][1] - verdict.NEGLIGIBLE
        return (best, learned[best][0]) if passes else None

    def _one_arm(self) -> Verdict:
        (point,) = self.own_points.values()
        assert point.observed and point.measured
        error, low, high = point.observed
        doubt = f"The 95% interval is {low:.1%} to {high:.1%}, and the prediction of {point.predicted:.1%} lies"
        doubt += f" {point.standing} it."
        if point.measured.lone:
            doubt = f"The prediction was {point.predicted:.1%}. One worker's error says little about other workers'."
        return Verdict(
            "one arm",
            f"Error of {error:.1%} with {counted(self.size, 'worker')} an item",
            f"{doubt} With one arm, nothing can be said about whether another question would do better.",
        )

    @cached_property
    def cautions(self) -> list[str]:
        return [*self._about_arms(), *self._about_items()]

    def _about_arms(self) -> Iterator[str]:
        pilot = self.pilot
        if pilot.empty_arms:
            yield f"Left out, with no answers: {listing(pilot.empty_arms)}."
        if (gap := mismatch(one.expected_bonus for one in self.spending.values())) > TOO_FAR:
            yield (
                f"The arms' expected bonuses differ by {gap:.0%}, so a difference may come from the pay and not the "
                "question. Match them with `crowdui pilot`."
            )
        if twice := int((np.bincount(np.concatenate([arm.people for arm in pilot.arms])) > 1).sum()):
            yield (
                f"{counted(twice, 'worker')} answered in more than one arm. What they learned in one may carry over, "
                "and the intervals for the gap between arms take the arms' workers to be different people."
            )
        if self._missed:
            yield f"The model's prediction missed for {listing(self._missed)}. Refit it with `crowdui fit`."
        if self._upset:
            yield f"With all the answers and the method that `crowdui aggregate` picks, {self._upset[0]!r} does best."

    def _about_items(self) -> Iterator[str]:
        if not self.measured:
            return
        pilot, truth = self.pilot, self.pilot.truth()
        if self.size < self.wanted:
            yield (
                f"The full study would use {self.wanted} workers an item, but the items of known label have answers "
                f"enough for only {self.size}. What more would do is only predicted."
            )
        if not self.mix.is_prior:
            yield "The items' true labels do not follow the prior that workers were told. Refit it with `crowdui fit`."
        if unseen := [label for at, label in enumerate(pilot.labels) if at not in truth]:
            yield f"No answered item is known to be {listing(unseen)}. The intervals allow for any error on those."
        for arm in (arm for arm in pilot.arms if arm.name in self.measured):
            if short := int(((truth != NONE) & (arm.votes.per_task > 0) & (arm.votes.per_task < self.size)).sum()):
                yield (
                    f"In {arm.name!r}, the error leaves out {counted(short, 'item')} with under {self.size} answers. "
                    "If those were stopped for being easy, it is too high."
                )
        if any(gap.these_items is None for gap in self.gaps):
            yield "The arms were not scored on quite the same items. The comparison assumes that luck chose which."
