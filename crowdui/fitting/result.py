"""What a fit found, and how it is shown."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from crowdui.base.summary import Block, as_html, as_text
from crowdui.design.design import Design
from crowdui.design.forecast import plain_design
from crowdui.design.wording import listing, rough_chance
from crowdui.design.worker_model import WorkerModel


class Interval(NamedTuple):
    """An estimate, and the ends of its interval."""

    value: float
    low: float
    high: float

    def cells(self, style: str) -> tuple[str, str]:
        return f"{self.value:{style}}", f"{self.low:{style}} to {self.high:{style}}"


@dataclass(frozen=True)
class Rival:
    """Other workers who explain the answers about as well, and the next design's accuracy if they are the real ones."""

    model: WorkerModel
    accuracy: float
    held_prior: tuple[float, ...]  # the prior in their minds during the pilot


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """Estimates with 95% intervals, and the `design` to use next. Its `model` is the fitted workers.

    `noise` goes with that model's samples, while `worker_accuracy` (on an even mix of labels) spans every plausible
    model. `accuracy` is the next design's prediction, with its range over those models. `dependence` is for a study
    that stops when sure.
    """

    design: Design
    prior: Mapping[str, Interval]
    noise: Interval
    worker_accuracy: Interval
    accuracy: Interval
    dependence: float
    rivals: tuple[Rival, ...]
    contradictions: tuple[str, ...]
    pilot: Design | None
    notes: tuple[str, ...]

    def summary(self) -> str:
        return as_text(self._blocks())

    def __repr__(self) -> str:
        return f"<Fit: {self._mix()}; noise {self.noise.value:g}, samples {self.design.model.describe_samples()}>"

    def _repr_html_(self) -> str:
        return as_html(self._blocks())

    def _blocks(self) -> Iterator[Block]:
        yield " ".join(self.notes)
        yield self._estimates()
        if self.contradictions:
            yield (
                f"The answers contradict the model. {' '.join(self.contradictions)} So distrust these intervals and "
                "predictions, and aggregate with gold, which overrules the model."
            )
        else:
            yield "No check found the answers at odds with the model."
        if self.rivals:
            yield "The answers cannot tell these workers from the fitted ones. More choices or more gold would help."
            yield [("Workers", "the next design's accuracy"), *map(self._rival, self.rivals)]
        yield from self._next()

    def _estimates(self) -> Block:
        pilot, model = self.pilot, self.design.model
        rows = [("", "fitted", "95% interval", "the pilot assumed")]
        for at, (label, share) in enumerate(self.prior.items()):
            rows.append((f"Share of {label}", *share.cells(".1%"), f"{pilot.prior[at]:.1%}" if pilot else ""))
        skill = f"{pilot.model.plain_accuracy(len(pilot.labels)):.1%}" if pilot else ""
        rows += [
            ("A worker's accuracy on an even mix", *self.worker_accuracy.cells(".1%"), skill),
            ("Samples", model.describe_samples(), "", pilot.model.describe_samples() if pilot else ""),
            ("Noise, with those samples", *self.noise.cells(".2f"), f"{pilot.model.noise:.2f}" if pilot else ""),
        ]
        return [tuple(row[: 4 if pilot else 3]) for row in rows]

    def _rival(self, rival: Rival) -> tuple[str, ...]:
        held = "" if self.pilot else f", holding the prior {'/'.join(f'{100 * p:.0f}' for p in rival.held_prior)}"
        return f"Noise {rival.model.noise:g}, samples {rival.model.describe_samples()}{held}", f"{rival.accuracy:.1%}"

    def _next(self) -> Iterator[Block]:
        design = self.design
        choices = listing([f"“{choice.text}”" for choice in design.choices], "or") or "a slider"
        yield f"Next, tell workers that the items are {self._mix()}, and ask “{design.question}” with {choices}."
        yield (
            f"Predicted accuracy with {design.workers} workers an item: {self.accuracy.value:.1%} "
            f"({self.accuracy.cells('.1%')[1]} over the plausible workers). "
            f"The plain question's is {design.plain_accuracy:.1%}."
        )
        if design.costs:
            own, plain = (one.forecast.performance.cost for one in (design, plain_design(design)))
            yield f"It is chosen by the cost of mistakes: {own:.4g} an item, against the plain question's {plain:.4g}."
        if self.dependence:
            yield f"If you stop when sure, set dependence = {self.dependence:g}."

    def _mix(self) -> str:
        design = self.design
        return listing([f"{rough_chance(p)} {label}" for label, p in zip(design.labels, design.prior, strict=True)])
