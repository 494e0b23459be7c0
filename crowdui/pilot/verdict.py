"""The recommendation, in plain words. It names a winner only when luck in the workers or items could not make one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from crowdui.base.numbers import Interval
from crowdui.base.text import counted, in_words
from crowdui.pilot import advice
from crowdui.pilot.advice import NEGLIGIBLE, PilotSize
from crowdui.pilot.intervals import ALPHA, Measured, error_interval, gap_interval

TOO_SMALL = "Too little to tell which question is best"
_ROUGH = 0.10  # an interval wider than this is given in whole percents


@dataclass(frozen=True)
class Gap:
    """The better arm's lead: the other's error minus its own. The intervals hold for all pairs at once."""

    better: str
    worse: str
    new_items: Interval
    these_items: Interval | None  # None when the arms were scored on different items


@dataclass(frozen=True)
class Verdict:
    """`outcome` is "winner", "depends", "alike", "too small", "no truth" or "one arm"."""

    outcome: str
    headline: str
    reason: str
    to_add: str = ""  # when there is too little to tell
    winner: str | None = None
    needed: PilotSize | None = None  # the size that `to_add` names

    @property
    def text(self) -> str:
        return f"{self.headline}. {self.reason} {self.to_add}".strip()


@dataclass(frozen=True)
class Candidate:
    """An arm as the verdict sees it."""

    title: str  # its question, as a sentence names it
    measured: Measured
    predicted: float
    weighted: bool  # whether mistakes count by their cost

    @property
    def wrong(self) -> str:
        return "wrong (weighted by cost)" if self.weighted else "wrong"


def gaps(arms: Mapping[str, Measured]) -> list[Gap]:
    """Every pair of arms, those with the best arm first, and of those the closest."""
    pairs = list(combinations(sorted(arms, key=lambda name: arms[name].error), 2))
    found = []
    for better, worse in pairs:
        both = arms[worse], arms[better], ALPHA / len(pairs)
        same = np.array_equal(arms[better].tasks, arms[worse].tasks)
        found.append(Gap(better, worse, gap_interval(*both), gap_interval(*both, new_items=False) if same else None))
    return found


def points(share: float) -> str:
    """A share as percentage points."""
    return f"{round(100 * share, 1) + 0:.1f}".replace("-", "−")


def assess(arm: Candidate, size: int) -> Verdict:
    """The verdict on one arm, with `size` workers an item."""
    measured, wrong = arm.measured, arm.wrong
    error, low, high = error_interval(measured)
    if advice.tells_little(measured):
        items = f"{counted(len(measured.tasks), 'item')} of known label"
        if measured.people == 1:
            why = f"One worker answered {items}, with {error:.0%} {wrong}. That says little about other workers."
        else:
            doubt = "these few may not be typical"
            if not advice.too_few_workers(measured):
                doubt = f"anything from {low:.0%} to {high:.0%} of the labels could be {wrong}"
            why = f"With only {counted(measured.people, 'worker')} and {items}, {doubt}."
        needed, width = advice.size_to_measure(measured), _about(advice.USEFUL_WIDTH * measured.most)
        to_add = f"{_to_collect(needed, [measured])} That should narrow the doubt to a range of about {width}."
        return Verdict("one arm", "Too little to tell how good the labels are", why, to_add, needed=needed)
    style = ".0%" if high - low > _ROUGH and error >= 0.01 else ".1%"
    agrees = "which fits" if low <= arm.predicted <= high else "so the prediction missed"
    return Verdict(
        "one arm",
        f"About {error:{style}} of the labels are {wrong}, with {counted(size, 'worker')} an item",
        f"With other workers and items like these, expect {low:{style}} to {high:{style}}. The design predicted "
        f"{arm.predicted:{style}}, {agrees}.",
    )


def decide(arms: Mapping[str, Candidate], pairs: Sequence[Gap], size: int) -> Verdict:
    """The verdict on two or more arms, with `size` workers an item."""
    best = pairs[0].better
    rivals = [gap for gap in pairs if gap.better == best]
    closest = min(rivals, key=lambda gap: gap.new_items.low)
    first, second = arms[best], arms[closest.worse]
    lead = (
        f"With {counted(size, 'worker')} an item, {first.measured.error:.1%} of the labels were {first.wrong} with "
        f"{first.title} and {second.measured.error:.1%} with {second.title}."
    )
    if few := [arm for arm in arms.values() if advice.too_few_workers(arm.measured)]:
        why = "With so few workers, that may be a difference between people and not between questions."
        rival = second if few[0] is first else few[0]
        return _too_small(f"{lead} {why}", first, rival, len(pairs))
    if closest.new_items.low > 0:
        _, low, high = map(points, closest.new_items)
        why = f"That is more than luck explains: the true gap is likely to be {low} to {high} points."
        return Verdict("winner", f"Ask {first.title}", f"{lead} {why}", winner=best)
    beaten = [gap.worse for gap in rivals if gap.new_items.low > 0]
    drop = (
        f" You can drop {in_words([arms[name].title for name in beaten])}, which did clearly worse." if beaten else ""
    )
    close = [best, *(gap.worse for gap in rivals if gap.worse not in beaten)]
    negligible = NEGLIGIBLE * first.measured.most
    if all(gap.new_items.high < negligible for gap in pairs if {gap.better, gap.worse} <= set(close)):
        reason = f"{lead} Any gap is under {_about(negligible)}, so choose by cost or by simplicity.{drop}"
        return Verdict("alike", f"{in_words([arms[name].title for name in close])} are about as accurate", reason)
    why = "Luck alone could make a gap like that."
    if all(gap.these_items and gap.these_items.low > 0 for gap in rivals):
        items = counted(len(first.measured.tasks), "item")
        why = f"On these {items} the lead is real, but they are too few to say that it holds on others."
    return _too_small(f"{lead} {why}{drop}", first, second, len(pairs))


def _too_small(reason: str, first: Candidate, second: Candidate, pairs: int) -> Verdict:
    both = first.measured, second.measured
    predicted = advice.predicted_gap(both, (first.predicted, second.predicted))
    likely, least = advice.gap_to_show(*both, predicted), NEGLIGIBLE * first.measured.most
    needed = advice.size_to_show(max(likely, least), *both, ALPHA / pairs)
    if likely > least:
        gain = f"That would usually show a gap of {_about(likely)}, which is plausible. A smaller gap would take more."
    else:
        gain = (
            f"That would usually show a gap of {_about(least)}. These answers and the designs suggest a smaller one, "
            "so you may prefer to stop, and choose by cost."
        )
    return Verdict("too small", TOO_SMALL, reason, f"{_to_collect(needed, both)} {gain}", needed=needed)


def _to_collect(needed: PilotSize, arms: Sequence[Measured]) -> str:
    now, each = advice.size_of(arms), " for each question" if len(arms) > 1 else ""
    more = [f"{needed.workers:,} workers{each} (you have {now.workers:,})"] if needed.workers > now.workers else []
    more += [f"{needed.items:,} items of known label (you have {now.items:,})"] if needed.items > now.items else []
    steps = []
    if more:
        answers = counted(min(arm.answers_each for arm in arms), "answer")
        steps.append(f"Go on to about {in_words(more)}. Each such item needs {answers}{each}, as now.")
    if any(arm.unseen > 1e-9 for arm in arms):
        steps.append("Include known items of every label.")
    return " ".join(steps) or "Collect as much again."


def _about(gap: float) -> str:
    """In points, to no more than two figures."""
    figure = f"{100 * gap:.0f}" if gap >= 0.0195 else f"{100 * gap:.1g}"
    return f"{figure} point{'' if figure == '1' else 's'}"
