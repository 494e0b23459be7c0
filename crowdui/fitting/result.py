"""What a fit found, and how it is shown."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import pandas as pd

from crowdui.aggregation.model_table import model_blocks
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
    """Estimates with 95% intervals, and the `design` to use next. Its `model` is the fitted crowd.

    `accuracy` is what `aggregate` will reach with that design, and `floor` is the error that no number of workers gets
    under. `prior` has each label's share, and `hard_items` is the share that mislead most workers. `worker_accuracy`
    (on an even mix of labels) and `noise` are those of the model. `dependence` is how far MAP needs tempering. `rivals`
    are given only where the paper's exact model holds.

    With models, `accuracy` and `floor` are with their help, `people_alone` is the accuracy without it, and `models` is
    as in a `Result`.

    With several questions, `questions` has the fit of each, and only those have the rest. `designs` has the next design
    of each, as `Study.create` takes its `questions`.
    """

    design: Design
    prior: Mapping[str, Interval]
    noise: Interval
    worker_accuracy: Interval
    hard_items: Interval
    accuracy: Interval
    floor: Interval
    dependence: float
    rivals: tuple[Rival, ...]
    contradictions: tuple[str, ...]
    pilot: Design | None
    notes: tuple[str, ...]
    people_alone: Interval | None = None
    models: pd.DataFrame | None = None
    questions: Mapping[str, "Fit"] = field(default_factory=dict)

    @property
    def designs(self) -> dict[str, Design]:
        return {name: part.design for name, part in self.questions.items()}

    def __repr__(self) -> str:
        accuracy = f"{self.accuracy.value:.1%} accurate with {self.design.workers} an item"
        return f"<Fit: {mix_in_words(self.design)}; {accuracy}>"

    def _blocks(self) -> Iterator[Block]:
        yield from self._forecast()
        if self.models is not None:
            yield from model_blocks(self.models)
            yield "To ask people only where the models are unsure, give the design and the models to `crowdui.plan`."
        yield self._estimates()
        yield " ".join(self.notes)
        if self.contradictions:
            yield f"{' '.join(self.contradictions)} The forecast allows for this."
        if not self.design.model.hard_items:
            yield (
                "The answers fit the paper's exact model, in which no item is hard, so the forecast is that model's. "
                "Real crowds seldom do, and the intervals allow for hard items as far as the gold leaves room for them."
            )
        if self.rivals:
            yield "The answers cannot tell these workers from the fitted ones. More choices or more gold would help."
            yield [("Workers", "the next design's accuracy"), *map(self._rival, self.rivals)]

    def _forecast(self) -> Iterator[Block]:
        design = self.design
        yield f"Next, tell workers that the items are {mix_in_words(design)}, and ask {question_in_words(design)}."
        alone = self.people_alone
        yield [
            ("Forecast", "expected", "95% interval"),
            (
                f"Accuracy with {design.workers} an item{' and the models' if alone else ''}",
                *self.accuracy.cells(".1%"),
            ),
            *([("Accuracy of the people alone", *alone.cells(".1%"))] if alone else []),
            ("Error that no number of workers gets under", *self.floor.cells(".1%")),
        ]
        if comparisons := " ".join(self._comparisons()):
            yield comparisons

    def _comparisons(self) -> Iterator[str]:
        design, common = self.design, max(self.design.prior)
        if design.costs and not design.recall:
            own, plain = (one.forecast.performance.cost for one in (design, plain_design(design)))
            yield f"It is chosen by the cost of mistakes: {own:.4g} an item, against the plain question's {plain:.4g}."
        if design.family not in ("plain", "rating") and self.pilot:
            yield f"The plain question is predicted to reach {design.plain_accuracy:.1%}."
        if not self._same_question:
            yield "This question is new, so the interval allows for its being no better than the pilot's."
        if common > self.accuracy.low:
            yield f"Calling every item {design.labels[design.prior.index(common)]} would be {common:.0%} accurate."

    @property
    def _same_question(self) -> bool:
        design, pilot = self.design, self.pilot
        if pilot is None:
            return design.family == "plain"
        return (design.kind, design.table) == (pilot.kind, pilot.table)

    def _estimates(self) -> Block:
        pilot, model = self.pilot or self.design, self.design.model
        assumed = pilot.model
        rows = [("The items and the crowd", "fitted", "95% interval", "the pilot assumed")]
        for (label, share), told in zip(self.prior.items(), pilot.prior, strict=True):
            rows.append((f"Share of {label}", *share.cells(".1%"), f"{told:.1%}"))
        skill = assumed.plain_accuracy(len(pilot.labels))
        rows += [
            ("Hard items, which mislead most workers", *self.hard_items.cells(".1%"), f"{assumed.hard_items:.1%}"),
            ("One worker's accuracy on an even mix", *self.worker_accuracy.cells(".1%"), f"{skill:.1%}"),
            ("The model's samples", model.describe_samples(), "", assumed.describe_samples()),
            ("The model's noise", *self.noise.cells(".2f"), f"{assumed.noise:.2f}"),
        ]
        return [tuple(row[: 4 if self.pilot else 3]) for row in rows]

    def _rival(self, rival: Rival) -> tuple[str, ...]:
        return f"Noise {rival.model.noise:g}, samples {rival.model.describe_samples()}", f"{rival.accuracy:.1%}"
