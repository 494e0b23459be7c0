"""The families that the annealing search explores. Each is a vector of whole numbers that defines a table."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from crowdui.base.arrays import Floats, Ints, Mask
from crowdui.design import questions
from crowdui.design.alike import alike_labels
from crowdui.design.base_design import BaseDesign
from crowdui.design.questions import Question

CLEAR_LEAD = 0.2  # of the way to certainty: with two equally common labels, a belief of 60%


class Family(Protocol):
    """Arrays of points are [candidate, parameter]."""

    @property
    def extra(self) -> int:
        """Its choices beyond one for each label."""

    @property
    def twins(self) -> tuple[Ints, Ints]:
        """For each parameter and for each choice, the first one that is the same but for an alike label."""

    def starts(self, rng: np.random.Generator, count: int) -> Floats:
        """Plausible points, before rounding."""

    def tables(self, points: Ints) -> tuple[Floats, Mask]:
        """[candidate, choice, label] with one row for each label first, and which candidates are allowed."""

    def question(self, point: Ints, reached: Mask) -> Question:
        """The question, less any extra choice that no reachable belief picks."""


def _tilts(base: BaseDesign, rng: np.random.Generator, count: int) -> Floats:
    """Each label's weight, from nearly even to the prior's, with a little jitter."""
    power = rng.uniform(0.2, 1.05, (count, 1))
    return np.asarray(np.array(base.prior) ** power * rng.lognormal(0, 0.08, (count, len(base.prior))))


@dataclass(frozen=True)
class Shadow:
    """A point is the reference point's weights, each plus 1: a rare label's best mark can be 0."""

    base: BaseDesign
    extra = 0

    @cached_property
    def twins(self) -> tuple[Ints, Ints]:
        return alike_labels(self.base), alike_labels(self.base)

    def starts(self, rng: np.random.Generator, count: int) -> Floats:
        tilts = _tilts(self.base, rng, count)
        room = tilts.sum(axis=1) + np.ptp(tilts, axis=1)
        return np.asarray(0.5 + tilts * (self.base.max_bonus * rng.uniform(0.4, 1, count) / room)[:, None])

    def tables(self, points: Ints) -> tuple[Floats, Mask]:
        weights = points - 1
        tables = weights.sum(axis=1)[:, None, None] * np.eye(points.shape[1]) - weights[:, :, None]
        tables -= tables.min(axis=1, keepdims=True)
        return tables, (tables.max(axis=(1, 2)) <= self.base.max_bonus) & (weights.max(axis=1) < weights.sum(axis=1))

    def question(self, point: Ints, reached: Mask) -> Question:
        return questions.shadow(self.base.labels, (point - 1).tolist())


@dataclass(frozen=True)
class Priced:
    """A point is each label's price, then the pay if right and the pay if wrong for each "not sure", then the flat pay.

    Up to `most_split` labels may have a "not sure": the commonest, and alike labels all or none. One whose pays are out
    of order is not offered, nor one that would make the words "sure" and "not sure" untrue.
    """

    base: BaseDesign
    most_split: int = 0
    flat: bool = False

    @property
    def extra(self) -> int:
        return self.split + self.flat

    @property
    def split(self) -> int:
        return len(self._split_labels)

    @cached_property
    def twins(self) -> tuple[Ints, Ints]:
        prices = alike_labels(self.base)
        groups = prices[self._split_labels].tolist()
        unsure, flat = len(prices) + np.array(list(map(groups.index, groups)), int), np.arange(int(self.flat))
        wrong = np.full(self.split, len(prices) + self.split)
        parameters = [prices, unsure, wrong, flat + len(prices) + 2 * self.split]
        return np.concatenate(parameters), np.concatenate([prices, unsure, flat + len(prices) + self.split])

    @cached_property
    def _split_labels(self) -> Ints:
        alike, chosen = alike_labels(self.base), np.zeros(0, int)
        for first in dict.fromkeys(alike[np.argsort(-np.array(self.base.prior), kind="stable")]):
            if len(more := np.append(chosen, np.flatnonzero(alike == first))) <= self.most_split:
                chosen = more
        return chosen

    def _parts(self, points: Ints) -> list[Ints]:
        return np.split(points, len(self.base.labels) + np.array([0, self.split, 2 * self.split]), axis=-1)

    def starts(self, rng: np.random.Generator, count: int) -> Floats:
        tilts = _tilts(self.base, rng, count)
        prices = self.base.max_bonus * rng.uniform(0.75, 1, (count, 1)) * tilts.min(axis=1, keepdims=True) / tilts
        level = 1 / (1 / prices).sum(axis=1, keepdims=True)  # what every label earns where all earn the same
        cheapest = prices.min(axis=1, keepdims=True)
        all_split = self.split == len(self.base.labels)
        wrong = rng.uniform(0.4, 0.9, (count, 1)) * cheapest if all_split else rng.uniform(0.9, 1.5, (count, 1)) * level
        wrong = wrong * np.ones(self.split)
        right = prices[:, self._split_labels] - wrong * rng.uniform(0.15, 0.9, (count, 1))
        flat = level * rng.uniform(1.1, 1 + len(self.base.labels) / 4, (count, int(self.flat)))
        return np.hstack([prices, right, wrong, flat])

    def tables(self, points: Ints) -> tuple[Floats, Mask]:
        prices, right, wrong, flat = self._parts(points)
        own, lowest = np.eye(prices.shape[1]), prices.min(axis=1, keepdims=True)
        offered = (wrong < right) & (right < prices[:, self._split_labels]) & (wrong < lowest)
        offered = self._truly_worded(prices, right, wrong, offered) if self.split else offered
        unsure = wrong[:, :, None] + (right - wrong)[:, :, None] * own[self._split_labels]
        cant_tell = (flat * (flat < lowest))[:, :, None] * np.ones(len(own))
        tables = np.concatenate([prices[:, :, None] * own, unsure * offered[:, :, None], cant_tell], axis=1)
        return tables, points.max(axis=1) <= self.base.max_bonus

    def _truly_worded(self, prices: Ints, right: Ints, wrong: Ints, offered: Mask) -> Mask:
        """Those "not sure" choices that leave the wording true.

        "Sure" must take more than an even chance. "X, not sure" must not pay best for a worker who has ruled X out, nor
        for one who finds another label clearly likelier than X, and likelier than usual.
        """
        split, prior = self._split_labels, np.array(self.base.prior)
        offered = offered & (wrong > prices[:, split] - right)
        even = np.maximum(0.5, prior / (prior + prior[split, None]))
        lead = even + CLEAR_LEAD * (1 - even)  # [not sure, other label]
        other = np.arange(len(prior)) != split[:, None]
        floor = wrong[:, :, None].astype(float)
        against_lead = floor + (right - wrong)[:, :, None] * (1 - lead)
        while True:
            base, gain = np.zeros((2, len(prices), 1, len(prior)))  # of each label's own "not sure"
            base[:, 0, split], gain[:, 0, split] = wrong * offered, (right - wrong) * offered
            steals = (against_lead >= np.maximum(prices[:, None] * lead, base + gain * lead)) & other
            # The most chance that each other label can have, while its choices pay no more than this one's floor.
            room = np.minimum(floor / prices[:, None], (floor - base) / np.maximum(gain, 1e-9))
            room = np.where(other, room, 0)
            untrue = offered & (steals.any(axis=2) | ((room.min(axis=2) >= 0) & (room.sum(axis=2) >= 1)))
            if not untrue.any():
                return offered
            offered = offered & ~untrue

    def question(self, point: Ints, reached: Mask) -> Question:
        prices, right, wrong, flat = self._parts(point)
        extra = reached[len(prices) :]
        unsure = np.zeros((len(prices), 2), int)
        unsure[self._split_labels] = np.column_stack([right, wrong]) * extra[: self.split, None]
        return questions.priced(self.base.labels, prices.tolist(), unsure.tolist(), int(flat @ extra[self.split :]))
