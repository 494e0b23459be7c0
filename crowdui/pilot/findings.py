"""Run every analysis of a pilot's accuracy, and note what limits its conclusions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from crowdui.base.progress import progress
from crowdui.base.text import counted, in_words, listing
from crowdui.pilot import verdict
from crowdui.pilot.advice import NEGLIGIBLE
from crowdui.pilot.arms import Pilot
from crowdui.pilot.error_curves import (
    Aggregator,
    Mix,
    Point,
    aggregators,
    label_mix,
    own_aggregator,
    point_at,
    sizes_to_try,
    with_every_answer,
)
from crowdui.pilot.intervals import Measured
from crowdui.pilot.share_test import ShareTest, share_tests
from crowdui.pilot.verdict import Candidate, Gap, Verdict


@dataclass(frozen=True, eq=False)
class Findings:
    """What a pilot shows, each part worked out when first asked for. `wanted` is the full study's workers an item."""

    pilot: Pilot
    wanted: int
    seed: int
    every_method: bool = True  # or only each design's own
    _points: dict[tuple[Aggregator, int], Point] = field(default_factory=dict, init=False)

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
    def _methods(self) -> list[list[Aggregator]]:
        """Each arm's, with its design's own first."""
        arms = self.pilot.arms
        return [aggregators(arm, arms) if self.every_method else [own_aggregator(arm)] for arm in arms]

    def _point(self, how: Aggregator, size: int) -> Point:
        if (how, size) not in self._points:
            self._points[how, size] = point_at(how, size, self.mix, self.seed)
        return self._points[how, size]

    @cached_property
    def points(self) -> list[Point]:
        steps = [(how, size) for each in self._methods for how in each for size in sizes_to_try(how.arm, self.size)]
        return [self._point(how, size) for how, size in progress(steps, "Resampling workers")]

    @cached_property
    def own_points(self) -> dict[str, Point]:
        """Each arm at `size` with its design's own method, which is fixed beforehand so that luck cannot pick it."""
        return {own.arm.name: self._point(own, self.size) for own, *_ in self._methods}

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
    def verdict(self) -> Verdict:
        titles = self.pilot.titles
        if not self.measured:
            return Verdict(
                "no truth",
                "Without known labels, accuracy cannot be told",
                "No answered item has a known label. The answers show what workers chose and what that cost, but not "
                "whether the labels are right.",
                "Label some of the answered items yourself, and give them with `truth`.",
            )
        if unscored := [title for name, title in titles.items() if name not in self.measured]:
            reason = f"No item of known label was answered with {in_words(unscored)}, so nothing can be compared yet."
            return Verdict("too small", verdict.TOO_SMALL, reason, "Get answers to the known items for each question.")
        arms = {
            name: Candidate(titles[name], one, self.own_points[name].predicted or 0, self.pilot.weighted)
            for name, one in self.measured.items()
        }
        if len(arms) == 1:
            return self._of_one_arm(*next(iter(arms.items())))
        found = verdict.decide(arms, self.gaps, self.size)
        return found if found.winner is None else self._confirmed(found, titles[found.winner])

    def _of_one_arm(self, name: str, arm: Candidate) -> Verdict:
        """An error that was measured with fewer workers than the study has must not pass for the study's own."""
        found = verdict.assess(arm, self.size)
        if found.needed or self.size == self.wanted:
            return found
        more = (
            f"Your study has {self.wanted} workers an item, and should do better, but too few items of known label "
            f"have that many answers to measure it. With all their answers, {self.automatic[name][1]:.0%} were "
            f"{arm.wrong}."
        )
        return replace(found, headline=f"{found.headline}, fewer than your study has", reason=f"{found.reason} {more}")

    def _confirmed(self, found: Verdict, title: str) -> Verdict:
        """A win stands unless another arm does better still with some other method that suits its question."""
        points = [self._point(how, self.size) for each in self._methods for how in each if how.matched]
        best = min(points, key=lambda point: (point.observed and point.observed.value, point.arm != found.winner))
        if best.arm != found.winner or self._overtaker:
            arm, method = self._overtaker or (best.arm, best.method)
            return Verdict(
                "depends",
                "Which question is best depends on how the answers are combined",
                f"Read as its design intends, {title} is clearly ahead. But {self.pilot.titles[arm]} does better with "
                f"another method ({method}). Fit the designs to these workers with `crowdui.fit`, and report again.",
            )
        return replace(found, headline=f"In this simulation, {title} wins") if self.pilot.simulated else found

    @cached_property
    def _mispredicted(self) -> list[str]:
        return [name for name, point in self.own_points.items() if point.prediction_lies in ("above", "below")]

    @cached_property
    def _overtaker(self) -> tuple[str, str] | None:
        """If a prediction missed: an arm that beats the leader under the method `aggregate` picks, and that method."""
        if not self._mispredicted or not self.gaps:
            return None
        errors, leader = {name: error for name, (_, error) in self.automatic.items()}, self.gaps[0].better
        best = min(errors, key=errors.__getitem__)
        overtakes = errors[best] < errors[leader] - NEGLIGIBLE * self.measured[leader].most
        return (best, self.automatic[best][0]) if overtakes else None

    @cached_property
    def cautions(self) -> list[str]:
        return [*self._about_arms(), *self._about_items()]

    def _about_arms(self) -> Iterator[str]:
        pilot = self.pilot
        if pilot.empty_arms:
            yield f"Left out, with no answers: {listing(pilot.empty_arms)}."
        if twice := int((np.bincount(np.concatenate([arm.people for arm in pilot.arms])) > 1).sum()):
            yield (
                f"{counted(twice, 'worker')} answered in more than one arm. What they learned in one may carry over, "
                "and the comparison takes each arm's workers to be different people."
            )
        if self._mispredicted:
            missed = in_words([pilot.titles[name] for name in self._mispredicted])
            yield f"The prediction missed for {missed}. Measure these workers with `crowdui.fit` before you plan by it."
        if self._overtaker:
            best = pilot.titles[self._overtaker[0]]
            yield f"With all the answers and the method that `crowdui.aggregate` picks, {best} does best."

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
            yield "The items' true labels do not follow the prior that workers were told. Refit it with `crowdui.fit`."
        known = set(pilot.truth.tolist())
        unseen = [label for at, label in enumerate(pilot.labels) if at not in known]
        if unseen and self.mix.shares:
            yield f"No answered item is known to be {listing(unseen)}, so the error on those could be anything."
        elif not self.mix.shares:
            yield (
                f"The known items have {len(pilot.labels) - len(unseen):,} of the {len(pilot.labels):,} labels. The "
                "error holds for the other items only if the known ones were picked at random."
            )
        for arm in pilot.arms:
            if short := int((arm.votes.per_task[arm.scored_tasks] < self.size).sum()):
                where = f" of {arm.name!r}" if len(pilot.arms) > 1 else ""
                yield (
                    f"The error{where} leaves out {counted(short, 'item')} with under {self.size} answers. "
                    "If those were stopped for being easy, it is too high."
                )
        if any(gap.these_items is None for gap in self.gaps):
            yield "The arms were not scored on quite the same items. The comparison assumes that luck chose which."
