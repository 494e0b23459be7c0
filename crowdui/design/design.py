"""The design as users hold it: with its checks, its file, its predictions and its pay."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, write_file
from crowdui.base.numbers import whole
from crowdui.base.summary import as_html, as_text
from crowdui.base.text import listing
from crowdui.design import checks, design_file, partition, pay_rules
from crowdui.design.base_design import Answer, BaseDesign
from crowdui.design.forecast import Forecast, forecast_of
from crowdui.design.kinds import kind_of
from crowdui.design.kinds.base import position
from crowdui.design.summary import blocks


@dataclass(frozen=True, repr=False)
class Design(BaseDesign):
    """A question with its wording and its pay rule. Make one with `optimize`, or read one with `Design.load`.

    The page, the pay and the aggregation all derive from it. It has `labels`, their `prior`, the `question`, and
    `choices`, each with an `id` and a `text`. `kind` is "choices", "slider" or "rating".
    """

    def __post_init__(self) -> None:
        checks.check_design(self)

    @classmethod
    def load(cls, path: StrPath) -> "Design":
        """Read a design.json."""
        return design_file.load(path, cls)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Design":
        """The design that `to_dict` gave."""
        return design_file.from_dict(data, cls)

    def to_dict(self) -> dict[str, Any]:
        """The fields of a design.json."""
        return design_file.to_dict(self)

    def save(self, path: StrPath) -> Path:
        """Write a design.json, and return its path."""
        return write_file(path, design_file.to_json(self))

    @property
    def ordered(self) -> bool:
        """Whether the labels are a scale, from lowest to highest."""
        return kind_of(self).ordered

    @cached_property
    def forecast(self) -> Forecast:
        """The model's predictions, each worked out when first asked for."""
        return forecast_of(self)

    @property
    def accuracy(self) -> float:
        """The predicted accuracy with MAP aggregation."""
        return self.forecast.performance.accuracy

    @property
    def plain_accuracy(self) -> float:
        """The same for "which label is it?"."""
        return self.forecast.plain.accuracy

    def __repr__(self) -> str:
        answers = " | ".join(choice.text for choice in self.choices) or "a slider"
        answers = f"{len(self.choices):,} choices" if self.many_labels and self.choices else answers
        return f"<Design {self.fingerprint}: {answers}>"

    def summary(self, currency: str | None = None) -> str:
        """The question, its pay and its predictions, as text. Amounts are in the design's currency, or else dollars."""
        return as_text(blocks(self, currency or self.currency or "USD"))

    def _repr_html_(self) -> str:
        return as_html(blocks(self, self.currency or "USD"))

    def reword(self, choices: Mapping[str, str] | Sequence[str] = (), *, question: str | None = None) -> "Design":
        """The same design in your words: a text for each choice in order, or {id: text} for some."""
        ids = [choice.id for choice in self.choices]
        listed = listing(ids) if self.many_labels else ", ".join(ids) or "none"
        if not isinstance(choices, Mapping):
            if isinstance(choices, str) or len(choices) not in (0, len(ids)):
                raise CrowdUIError(f"Give a text for each of the {len(ids)} choices, in order: {listed}.")
            choices = dict(zip(ids, choices, strict=False))
        for name in choices:
            if name not in ids:
                raise CrowdUIError(f"There is no choice {name!r} to reword. The ids are: {listed}.")
        reworded = tuple(replace(choice, text=choices.get(choice.id, choice.text)) for choice in self.choices)
        return replace(self, choices=reworded, question=self.question if question is None else question)

    def scaled(self, factor: int) -> "Design":
        """The same question, with every bonus multiplied by a whole number."""
        factor = whole(factor, "The factor", 1, checks.MAX_BONUS)
        table = partition.times(self.table, factor) if self.rule == "table" else self.table
        return replace(self, table=table, max_bonus=self.max_bonus * factor)

    def sample_table(self) -> partition.BonusTable:
        """The smallest whole-cent table for this question when scored against one more noisy sample, not gold."""
        return pay_rules.against_sample(self._paying_table(), self.model.noise)

    def pay_for(self, answer: Answer, label: str) -> float | Fraction:
        """What an answer to a gold item earns: cents, or under the multiplicative rule the share that it keeps."""
        return kind_of(self).pay(answer, position(self.labels, label, "label"))

    def total_bonus(self, scored: Iterable[tuple[Answer, str]]) -> int:
        """The whole cents earned by one worker's (answer, true label) pairs."""
        amounts = [Fraction(self.pay_for(answer, label)) for answer, label in scored]
        if self.rule == "multiplicative":
            return pay_rules.round_cents(pay_rules.multiplicative_total(amounts, self.max_bonus))
        return pay_rules.round_cents(sum(amounts))
