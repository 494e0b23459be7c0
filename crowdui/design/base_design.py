"""What a design holds, and how honest workers answer it. Forecasts and the search build on this; `Design` on them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

import numpy as np

from crowdui.base.arrays import Floats, Mask, chunks, log
from crowdui.base.errors import CrowdUIError
from crowdui.base.numbers import exact
from crowdui.design import partition
from crowdui.design.hard_items import mixed_over, over_looks
from crowdui.design.histograms import weighted_rows
from crowdui.design.mistake_costs import Matrix
from crowdui.design.names import MANY_LABELS
from crowdui.design.partition import BonusTable
from crowdui.design.worker_model import WorkerModel, reachable

Answer = str | Sequence[float]  # a choice's id, or a slider's chance for each label
D = TypeVar("D", bound="BaseDesign")


@dataclass(frozen=True)
class Choice:
    """One answer that a worker can give."""

    id: str
    text: str
    label: str | None = None  # the label that it counts for in a majority vote
    rank: int = 0  # where two choices pay the same, the wording sends a worker to the higher rank


@dataclass(frozen=True, repr=False)
class BaseDesign:
    labels: tuple[str, ...]
    prior: tuple[float, ...]
    model: WorkerModel
    workers: int
    kind: str
    family: str
    question: str
    choices: tuple[Choice, ...] = ()
    table: BonusTable = ()  # [choice][label]: cents, or under the multiplicative rule the shares' proportions
    rule: str = "table"
    max_bonus: int = 20
    costs: Matrix | None = None
    thresholds: tuple[float, ...] = ()  # rising: cuts on the first label, or confidence levels
    shadow: tuple[float, ...] = ()
    noise_range: tuple[float, float] | None = None
    notes: tuple[str, ...] = field(default=(), compare=False)  # what the search had to say
    recall: tuple[float, ...] = ()  # the least for each label, if that is a goal. Then `costs` are set to reach it
    currency: str | None = None  # that it was designed in, which a study takes unless it names its own
    pair: tuple[str, ...] = ()  # the labels of two sides, if it is worded as a comparison of them
    tag: str = ""  # if it is worded as the question whether this tag applies

    @property
    def many_labels(self) -> bool:
        """Whether there are too many labels to list in a sentence or across a table."""
        return len(self.labels) > MANY_LABELS

    @cached_property
    def flat_bonus(self) -> int | None:
        """The cents for naming the true label, if that is the same for every label and all else earns nothing."""
        cents = self.table[0][0] if self.rule == "table" and self.family in ("plain", "rating") else 0
        return cents if cents and self.table == partition.flat(len(self.labels), cents) else None

    @property
    def factors(self) -> tuple[tuple[Fraction, ...], ...] | None:
        """[choice][label]: the share of the bonus that an answer keeps, under the multiplicative rule."""
        if self.rule != "multiplicative":
            return None
        return tuple(tuple(Fraction(entry, partition.top_pay(self.table)) for entry in row) for row in self.table)

    @property
    def judged_by_cost(self) -> bool:
        """Whether mistakes have costs of the user's own. Those that only serve a recall measure nothing."""
        return self.costs is not None and not self.recall

    @cached_property
    def fingerprint(self) -> str:
        """Identifies what answers mean and what they are paid. Rewording and new guesses about workers keep it."""
        cap = None if self.rule == "table" else self.max_bonus
        prior = [str(exact(share)) for share in self.prior]
        meaning = [self.kind, self.labels, prior, [choice.id for choice in self.choices], self.table, self.rule, cap]
        # It starts with a letter, and so is never taken for a number by a spreadsheet.
        return "d" + hashlib.sha256(json.dumps(meaning).encode()).hexdigest()[:11]

    def respond(self, beliefs: Floats) -> Floats:
        """[belief, choice]: the chance that an honest worker with each belief gives each answer."""
        if self.flat_bonus and self.many_labels:  # the same, without the table
            beliefs = np.atleast_2d(beliefs)
            return self._settle(beliefs >= beliefs.max(axis=1, keepdims=True) - partition.CLOSE)
        return self._settle(partition.nearly_best(self._paying_table(), np.atleast_2d(beliefs)))

    def responses(self, model: WorkerModel | None = None) -> Floats:
        """The same for every reachable belief, in exact arithmetic."""
        return self._settle(partition.exactly_best(self._paying_table(), reachable(self.prior, model or self.model)))

    def likelihood(self, model: WorkerModel | None = None) -> Floats:
        """p(choice | label) as [choice, label], for the design's workers or for others told the same prior."""
        return mixed_over(self.look_likelihood(model), (model or self.model).looks(len(self.labels)))

    def look_likelihood(self, model: WorkerModel | None = None) -> Floats:
        """p(choice | look) as [choice, look]. Given its look, an item's answers are independent."""
        if model is None:
            return self._look_likelihood.copy()
        return reachable(self.prior, model).likelihood(self.responses(model))

    def joint_evidence(self, counts: Floats) -> Floats:
        """[item, label]: the log likelihood of each item's counts of choices. With hard items, answers do not add."""
        if not self.model.hard_items:
            return weighted_rows(counts, self._evidence)
        reached, (by_look, looks) = self._look_likelihood.any(axis=1), self._look_evidence
        parts = (counts[rows, reached] for rows in chunks(len(counts) or 1, len(looks)))
        mixed = [over_looks(weighted_rows(part, by_look), looks) for part in parts]
        if reached.all():
            return np.concatenate(mixed)
        return np.asarray(np.concatenate(mixed) + counts[:, ~reached] @ self._evidence[~reached])

    def evidence(self) -> Floats:
        """[choice, label]: what one answer adds to each label's log posterior.

        Real people give answers that the model's workers never would. Such an answer counts as the average belief
        for which it pays best.
        """
        return self._evidence.copy()

    def belief_evidence(self, beliefs: Floats) -> Floats:
        """[report, label]: what each slider report adds. A 0% is read as half a percent, or less for a rare label."""
        prior = np.asarray(self.prior)
        return log(np.maximum(beliefs, np.minimum(0.005, prior / 4)) / prior)

    def _paying_table(self) -> BonusTable:
        if not self.choices:
            raise CrowdUIError("A slider has no choices. This needs a multiple-choice design.")
        return self.table

    def _settle(self, best: Mask) -> Floats:
        return partition.settle(best, [choice.rank for choice in self.choices])

    @cached_property
    def _look_likelihood(self) -> Floats:
        return self.look_likelihood(self.model)

    @cached_property
    def _look_evidence(self) -> tuple[Floats, Floats]:
        """log p(choice | look) for the choices that are reached, and p(look | label)."""
        return log(self._look_likelihood[self._look_likelihood.any(axis=1)]), self.model.looks(len(self.labels))

    @cached_property
    def _evidence(self) -> Floats:
        evidence = log(self.likelihood())
        unreached = np.flatnonzero(~self._look_likelihood.any(axis=1))
        if unreached.size:
            rng, labels = np.random.default_rng(0), len(self.labels)
            beliefs = np.vstack([np.eye(labels), rng.dirichlet(np.full(labels, 2 / labels), 4000)])
            totals = self.respond(beliefs).T[unreached] @ beliefs + 0.1 * np.asarray(self.prior)
            evidence[unreached] = self.belief_evidence(totals / totals.sum(axis=1, keepdims=True))
        return evidence

    @property
    def bonus_cents(self) -> BonusTable | None:
        """[choice][label]: the pay for an answer to a gold item, where a table pays."""
        return self.table if self.rule == "table" else None
