"""Run every analysis of a pilot, and note what limits its conclusions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from crowdui.base.progress import progress
from crowdui.base.text import counted, listing
from crowdui.pilot import verdict
from crowdui.pilot.arms import Pilot
from crowdui.pilot.error_curves import Mix, Point, aggregators, label_mix, point_at, sizes_to_try, with_every_answer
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
    def mix(self) -> Mix:
        return label_mix(self.pilot)

    @cached_property
    def size(self) -> int:
        """The workers an item at which the arms are compared: those wanted, as far as the answers go."""
        return min([self.wanted, *(arm.most_workers for arm in self.pilot.arms if arm.most_workers)])

    @cached_property
    def tests(self) -> list[ShareTest]:
        return share_tests(self.pilot.arms, np.random.default_rng(self.seed))

    @cached_property
    def points(self) -> list[Point]:
        arms = self.pilot.arms
        steps = [(how, size) for arm in arms for how in aggregators(arm, arms) for size in sizes_to_try(arm, self.size)]
        return [point_at(how, size, self.mix, self.seed) for how, size in progress(steps, "Resampling workers")]

    @cached_property
    def own_points(self) -> dict[str, Point]:
        """Each arm at `size` with its design's own method, which is fixed beforehand so that luck cannot pick it."""
        arms = self.pilot.arms
        return {arm.name: point_at(aggregators(arm, arms)[0], self.size, self.mix, self.seed) for arm in arms}

    @cached_property
    def measured(self) -> Mapping[str, Measured]:
        return {name: point.measured for name, point in self.own_points.items() if point.measured}

    @cached_property
    def automatic(self) -> dict[str, tuple[str, float]]:
        return {arm.name: with_every_answer(arm, self.mix) for arm in self.pilot.arms if arm.name in self.measured}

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
        arms = self.pilot.arms
        matched = [how for arm in arms for how in aggregators(arm, arms) if how.matched]
        points = [point_at(how, self.size, self.mix, self.seed) for how in matched]
        best = min(points, key=lambda point: (point.observed and point.observed.value, point.arm != found.winner))
        if best.arm != found.winner or self._overtaker:
            arm, method = self._overtaker or (best.arm, best.method)
            return Verdict(
                "depends",
                "Which arm is best depends on the aggregation",
                f"With each design's own method “{found.winner}” is clearly ahead, but “{arm}” does better with "
                f"{method}. Refit the designs to these workers, and report again.",
            )
        return replace(found, headline=f"In this simulation, “{found.winner}” wins") if self.pilot.simulated else found

    @cached_property
    def _mispredicted(self) -> list[str]:
        return [name for name, point in self.own_points.items() if point.prediction_lies in ("above", "below")]

    @cached_property
    def _overtaker(self) -> tuple[str, str] | None:
        """If a prediction missed: an arm that beats the leader under the method `aggregate` picks, and that method."""
        if not self._mispredicted or not self.gaps:
            return None
        errors = {name: error for name, (_, error) in self.automatic.items()}
        best = min(errors, key=errors.__getitem__)
        overtakes = errors[best] < errors[self.gaps[0].better] - verdict.NEGLIGIBLE
        return (best, self.automatic[best][0]) if overtakes else None

    def _one_arm(self) -> Verdict:
        (point,) = self.own_points.values()
        assert point.observed and point.measured
        error, low, high = point.observed
        doubt = f"The 95% interval is {low:.1%} to {high:.1%}, and the prediction of {point.predicted:.1%} lies"
        doubt += f" {point.prediction_lies} it."
        if point.measured.single_worker:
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
        if self._mispredicted:
            yield f"The model's prediction missed for {listing(self._mispredicted)}. Refit it with `crowdui fit`."
        if self._overtaker:
            best, _ = self._overtaker
            yield f"With all the answers and the method that `crowdui aggregate` picks, {best!r} does best."

    def _about_items(self) -> Iterator[str]:
        if not self.measured:
            return
        pilot = self.pilot
        if self.size < self.wanted:
            yield (
                f"The full study would use {self.wanted} workers an item, but the items of known label have answers "
                f"enough for only {self.size}. What more would do is only predicted."
            )
        if not self.mix.is_prior:
            yield "The items' true labels do not follow the prior that workers were told. Refit it with `crowdui fit`."
        if unseen := [label for at, label in enumerate(pilot.labels) if at not in pilot.truth]:
            yield f"No answered item is known to be {listing(unseen)}. The intervals allow for any error on those."
        for arm in pilot.arms:
            if short := int((arm.votes.per_task[arm.scored_tasks] < self.size).sum()):
                yield (
                    f"In {arm.name!r}, the error leaves out {counted(short, 'item')} with under {self.size} answers. "
                    "If those were stopped for being easy, it is too high."
                )
        if any(gap.these_items is None for gap in self.gaps):
            yield "The arms were not scored on quite the same items. The comparison assumes that luck chose which."
