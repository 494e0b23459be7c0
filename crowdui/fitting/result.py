"""What a fit found, and how it is shown."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from crowdui.base.numbers import Interval
from crowdui.base.summary import Block, Summarised
from crowdui.design.design import Design
from crowdui.design.forecast import plain_design
from crowdui.design.summary import mix_in_words, question_in_words
from crowdui.design.worker_model import WorkerModel


@dataclass(frozen=True)
class Rival:
    """Other workers who explain the answers about as well, and the next design's accuracy if they are the real ones."""

    model: WorkerModel
    accuracy: float
    held_prior: tuple[float, ...]  # the prior in their minds during the pilot


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Summarised):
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

    def __repr__(self) -> str:
        samples = self.design.model.describe_samples()
        return f"<Fit: {mix_in_words(self.design)}; noise {self.noise.value:g}, samples {samples}>"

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
        yield f"Next, tell workers that the items are {mix_in_words(design)}, and ask {question_in_words(design)}."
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
