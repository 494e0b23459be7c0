"""The design: what to ask, and how it is paid."""

import hashlib
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, write_file
from crowdui.base.summary import as_html, as_text
from crowdui.design import checks, partition
from crowdui.design import pay_rules as rules
from crowdui.design.mistake_costs import Matrix
from crowdui.design.numbers import Floats, Table, exact, log, whole
from crowdui.design.worker_model import WorkerModel, reachable

if TYPE_CHECKING:
    from crowdui.design.forecast import Forecast

Answer = str | Sequence[float]  # a choice's id, or a slider's chance for each label


@dataclass(frozen=True)
class Choice:
    """One answer that a worker can give."""

    id: str
    text: str
    label: str | None = None  # the label that it counts for in a majority vote
    rank: int = 0  # where two choices pay the same, the wording sends her to the higher rank


@dataclass(frozen=True, repr=False)
class Design:
    """A question with its wording and its pay rule. Make one with `optimize`, or read one with `Design.load`.

    The page, the pay and the aggregation all derive from it. `kind` is "choices", "slider" or "rating".
    """

    labels: tuple[str, ...]
    prior: tuple[float, ...]
    model: WorkerModel
    workers: int
    kind: str
    family: str
    question: str
    choices: tuple[Choice, ...] = ()
    table: Table = ()  # [choice][label]: cents, or under the multiplicative rule the shares' proportions
    rule: str = "table"
    max_bonus: int = 20
    costs: Matrix | None = None
    thresholds: tuple[float, ...] = ()  # rising: cuts on the first label, or confidence levels
    shadow: tuple[float, ...] = ()
    noise_range: tuple[float, float] | None = None
    notes: tuple[str, ...] = field(default=(), compare=False)  # what the search had to say

    def __post_init__(self) -> None:
        checks.check_design(self)

    @classmethod
    def load(cls, path: StrPath) -> "Design":
        """Read a design.json."""
        from crowdui.design.design_file import load

        return load(path)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Design":
        from crowdui.design.design_file import from_dict

        return from_dict(data)

    def to_dict(self) -> dict[str, Any]:
        from crowdui.design.design_file import to_dict

        return to_dict(self)

    def save(self, path: StrPath) -> Path:
        """Write a design.json."""
        from crowdui.design.design_file import to_json

        return write_file(path, to_json(self))

    @property
    def ordered(self) -> bool:
        return self.kind == "rating"

    @property
    def bonus_cents(self) -> Table | None:
        """[choice][label]: the pay for an answer to a gold item, where a table pays."""
        return self.table if self.rule == "table" else None

    @property
    def factors(self) -> tuple[tuple[Fraction, ...], ...] | None:
        """[choice][label]: the share of the bonus that an answer keeps, under the multiplicative rule."""
        if self.rule != "multiplicative":
            return None
        return tuple(tuple(Fraction(entry, partition.top_pay(self.table)) for entry in row) for row in self.table)

    @cached_property
    def fingerprint(self) -> str:
        """Identifies what answers mean and what they are paid. Rewording and new guesses about workers keep it."""
        cap = None if self.rule == "table" else self.max_bonus
        prior = [str(exact(share)) for share in self.prior]
        meaning = [self.kind, self.labels, prior, [choice.id for choice in self.choices], self.table, self.rule, cap]
        # It starts with a letter, and so is never taken for a number by a spreadsheet.
        return "d" + hashlib.sha256(json.dumps(meaning).encode()).hexdigest()[:11]

    @cached_property
    def forecast(self) -> "Forecast":
        """The model's predictions, each worked out when first asked for."""
        from crowdui.design.forecast import Forecast

        return Forecast(self)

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
        return f"<Design {self.fingerprint}: {answers}>"

    def summary(self, currency: str = "USD") -> str:
        """The question, its pay and its predictions, as text."""
        from crowdui.design.summary import blocks

        return as_text(blocks(self, currency))

    def _repr_html_(self) -> str:
        from crowdui.design.summary import blocks

        return as_html(blocks(self, "USD"))

    def reword(self, choices: Mapping[str, str] | Sequence[str] = (), *, question: str | None = None) -> "Design":
        """The same design in your words: a text for each choice in order, or {id: text} for some."""
        ids = [choice.id for choice in self.choices]
        if not isinstance(choices, Mapping):
            if isinstance(choices, str) or len(choices) not in (0, len(ids)):
                raise CrowdUIError(f"Give a text for each of the {len(ids)} choices, in order: {', '.join(ids)}.")
            choices = dict(zip(ids, choices, strict=False))
        for name in choices:
            if name not in ids:
                raise CrowdUIError(f"There is no choice {name!r} to reword. The ids are: {', '.join(ids) or 'none'}.")
        reworded = tuple(replace(choice, text=choices.get(choice.id, choice.text)) for choice in self.choices)
        return replace(self, choices=reworded, question=self.question if question is None else question)

    def scaled(self, factor: int) -> "Design":
        """The same question, with every bonus multiplied by a whole number."""
        factor = whole(factor, "The factor", 1, checks.MAX_BONUS)
        table = partition.times(self.table, factor) if self.rule == "table" else self.table
        return replace(self, table=table, max_bonus=self.max_bonus * factor)

    def sample_table(self) -> Table:
        """The smallest whole-cent table for this question when scored against one more noisy sample, not gold."""
        return rules.against_sample(self._paying_table(), self.model.noise)

    def respond(self, beliefs: Floats) -> Floats:
        """[belief, choice]: the chance that an honest worker with each belief gives each answer."""
        return self._settle(partition.nearly_best(self._paying_table(), np.atleast_2d(beliefs)))

    def responses(self, model: WorkerModel | None = None) -> Floats:
        """The same for every reachable belief, in exact arithmetic."""
        return self._settle(partition.exactly_best(self._paying_table(), reachable(self.prior, model or self.model)))

    def likelihood(self, model: WorkerModel | None = None) -> Floats:
        """p(choice | label) as [choice, label], for the design's workers or for others told the same prior."""
        if model is None:
            return self._likelihood.copy()
        return self.responses(model).T @ reachable(self.prior, model).mass

    def evidence(self) -> Floats:
        """[choice, label]: what an answer adds to each label's log posterior.

        Real people give answers that the model's workers never would. Such an answer counts as the average belief
        for which it pays best.
        """
        return self._evidence.copy()

    def belief_evidence(self, beliefs: Floats) -> Floats:
        """[report, label]: what each slider report adds. A 0% is read as half a percent, or less for a rare label."""
        prior = np.asarray(self.prior)
        return log(np.maximum(beliefs, np.minimum(0.005, prior / 4)) / prior)

    def pay_for(self, answer: Answer, label: str) -> float | Fraction:
        """What an answer to a gold item earns: cents, or under the multiplicative rule the share that it keeps."""
        truth = _position(self.labels, label, "label")
        if self.kind != "slider":
            row = _position([choice.id for choice in self.choices], answer, "choice")
            return (self.factors or self.table)[row][truth]
        report = np.asarray([] if isinstance(answer, str) else answer, float)
        if report.shape != (len(self.labels),) or not (report >= 0).all() or not 0 < report.sum() < math.inf:
            raise CrowdUIError(f"A slider's answer is a chance for each of {', '.join(self.labels)}, not {answer!r}.")
        return self.max_bonus * float(rules.slider_shares(self.rule, report / report.sum())[truth])

    def total_bonus(self, scored: Iterable[tuple[Answer, str]]) -> int:
        """The whole cents earned by one worker's (answer, true label) pairs."""
        amounts = [Fraction(self.pay_for(answer, label)) for answer, label in scored]
        if self.rule == "multiplicative":
            return rules.round_cents(rules.multiplicative_total(amounts, self.max_bonus))
        return rules.round_cents(sum(amounts))

    def _paying_table(self) -> Table:
        if self.kind == "slider":
            raise CrowdUIError("A slider has no choices. This needs a multiple-choice design.")
        return self.table

    def _settle(self, best: partition.Mask) -> Floats:
        return partition.settle(best, [choice.rank for choice in self.choices])

    @cached_property
    def _likelihood(self) -> Floats:
        return self.likelihood(self.model)

    @cached_property
    def _evidence(self) -> Floats:
        evidence = log(self._likelihood)
        unreached = np.flatnonzero(~self._likelihood.any(axis=1))
        if unreached.size:
            rng, labels = np.random.default_rng(0), len(self.labels)
            beliefs = np.vstack([np.eye(labels), rng.dirichlet(np.full(labels, 2 / labels), 4000)])
            totals = self.respond(beliefs).T[unreached] @ beliefs + 0.1 * np.asarray(self.prior)
            evidence[unreached] = self.belief_evidence(totals / totals.sum(axis=1, keepdims=True))
        return evidence


def as_design(design: Design | StrPath) -> Design:
    """A design, from itself or from its file."""
    if isinstance(design, Design):
        return design
    if not isinstance(design, str) and not hasattr(design, "__fspath__"):
        raise CrowdUIError(f"Expected a design or the path of a design.json, but got {type(design).__name__}.")
    return Design.load(design)


def _position(names: Sequence[str], name: object, what: str) -> int:
    if str(name) not in names:  # labels may be given as numbers, here as in the prior
        raise CrowdUIError(f"{name!r} is no {what} of this design. It has: {', '.join(names)}.")
    return names.index(str(name))
