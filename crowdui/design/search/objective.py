"""What the searches minimise: the expected cost of mistakes, for many candidate questions at once.

It is the mean over the crowds that may answer: a grid of the range of noise, if there is one, and a smooth crowd.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from statistics import fmean

import numpy as np

from crowdui.base.arrays import Floats, Ints, log
from crowdui.design.accuracy import DRAWS, Setting
from crowdui.design.base_design import BaseDesign
from crowdui.design.histograms import count_histograms, histograms
from crowdui.design.search.smooth import smooth_crowd
from crowdui.design.wording import is_percent
from crowdui.design.worker_model import WorkerModel, reachable

RANGE_POINTS = 5
WORTHWHILE = 0.015  # the share of the plain question's mistakes that another must save, where items differ
MAX_ENTRIES = 10_000_000  # crowds × beliefs × looks
CHUNK = 60_000  # array entries worked on at a time


def models_of(design: BaseDesign, points: int = RANGE_POINTS) -> list[WorkerModel]:
    if design.noise_range is None:
        return [design.model]
    return [replace(design.model, noise=round(noise, 6)) for noise in np.linspace(*design.noise_range, points)]


def handicap(design: BaseDesign, cut: Fraction) -> float:
    """The share by which a cut such as 8 in 11 must beat a round one. Where items differ, less is no real gain."""
    return 0.015 if design.model.hard_items and not is_percent(cut, 0.1) else 0


@dataclass(frozen=True)
class Objective:
    """Likelihoods here are arrays of [candidate, crowd, choice, look]."""

    setting: Setting
    beliefs: Floats  # [belief, label]
    mass: Floats  # [crowd, belief, look]
    looks: Floats  # [look, label]
    hard_items: float
    to_beat: Floats | float = np.inf  # [crowd]: a candidate that costs more with any crowd comes last

    @classmethod
    def of(cls, design: BaseDesign, *, smooth: bool = False) -> "Objective":
        """With `smooth`, and items that differ, a crowd with smooth beliefs joins the design's own."""
        reaches = [reachable(design.prior, model) for model in models_of(design)]
        looks, hard_items = design.model.looks(len(design.labels)), design.model.hard_items
        if hard_items and len(reaches[0].beliefs) * len(looks) * len(reaches) ** 2 < MAX_ENTRIES:
            masses = [np.hstack(list(reach.by_level())) for reach in reaches]
        else:  # with very many beliefs, the search takes answers for independent, and only its result is forecast
            masses, looks = [reach.mass for reach in reaches], np.eye(len(design.labels))
        beliefs = [reach.beliefs for reach in reaches]
        if hard_items and smooth:  # its items have looks of their own
            other = smooth_crowd(design.prior, design.model)
            masses = [np.pad(mass, ((0, 0), (0, len(other.looks)))) for mass in masses]
            masses.append(np.pad(other.mass, ((0, 0), (len(looks), 0))))
            beliefs, looks = [*beliefs, other.beliefs], np.vstack([looks, other.looks])
        alone = np.eye(len(masses))[:, :, None, None]  # each crowd has beliefs of its own
        mass = np.concatenate([alone[i] * mass for i, mass in enumerate(masses)], axis=1)
        setting = Setting(design.prior, design.workers, design.costs)
        return cls(setting, np.concatenate(beliefs), mass, looks, hard_items)

    def beating(self, plain: BaseDesign) -> "Objective":
        """The same, for a question that must be worth more than the plain one with every crowd."""
        costs = self._by_crowd(plain.respond(self.beliefs).T @ self.mass, DRAWS)
        return replace(self, to_beat=(1 - WORTHWHILE) * np.array(costs))

    def thinned(self, size: int) -> "Objective":
        """About `size` beliefs: all the common ones, and a seeded, reweighted sample of the rest."""
        if len(self.beliefs) <= size:
            return self
        weight = self.mass.sum(axis=(0, 2))
        kept_chance = np.minimum(1, size * weight / weight.sum())
        kept = np.random.default_rng(0).random(len(weight)) < kept_chance
        mass = self.mass[:, kept] / kept_chance[kept, None]
        return replace(
            self, beliefs=self.beliefs[kept], mass=mass / np.maximum(mass.sum(axis=1, keepdims=True), 1e-300)
        )

    def exact_work(self, choices: int) -> int:
        """The array entries that one exact cost takes."""
        return count_histograms(self.setting.workers, choices) * sum(map(len, self._own_looks))

    def exact(self, likelihoods: Floats) -> Floats:
        """The cost with MAP, summed over every histogram of answers."""
        parts = enumerate(self._own_looks)
        costs = np.column_stack([self._exact(likelihoods[:, at][..., own], self.looks[own]) for at, own in parts])
        return np.asarray(costs.mean(axis=1) + (costs > self.to_beat).any(axis=1) * self.setting.loss.max())

    def _exact(self, likelihoods: Floats, looks: Floats) -> Floats:
        """For one crowd, with likelihoods as [candidate, choice, look]."""
        counts, ways = histograms(self.setting.workers, likelihoods.shape[1])
        logs = log(likelihoods).swapaxes(-1, -2)
        loss = self.setting.loss.T * self.setting.prior @ looks.T  # [given, look]
        step, costs = max(1, CHUNK // (len(counts) * len(looks))), []
        for start in range(0, len(logs), step):
            part = logs[start : start + step]
            scores = (part.reshape(-1, counts.shape[1]) @ counts.T).reshape(*part.shape[:-1], -1)
            if len(looks) == 2:  # the smaller of two products needs only one exponential
                least = np.minimum(scores[:, 0] + np.log(loss[1, 0]), scores[:, 1] + np.log(loss[0, 1]))
                risk = np.exp(np.maximum(least + ways, -700))
            else:
                risk = (loss @ np.exp(np.maximum(scores + ways, -300))).min(axis=1)
            costs.append(risk.sum(axis=-1))
        return np.concatenate(costs)

    @cached_property
    def _own_looks(self) -> list[Ints]:
        """Each crowd's looks, among those of all."""
        return [np.flatnonzero(mass.any(axis=0)) for mass in self.mass]

    def rough(self, likelihoods: Floats) -> Floats:
        """A quick guide: the sum over pairs of labels of the cost of confusing the two, with normal log odds."""
        from scipy.special import ndtr  # slow to import, and two labels do without it

        first, second, one, other = self._pairs
        roots, answers = np.sqrt(likelihoods @ self.looks), self.setting.workers
        workers = answers / (1 + self.hard_items * (answers - 1))  # about as many independent answers as they are worth
        overlap = (roots.swapaxes(-1, -2) @ roots)[..., first, second]  # the Bhattacharyya coefficient
        apart = np.sqrt(-8 * workers * np.log(np.clip(overlap, 1e-30, 1 - 1e-12)))
        lean = np.log(one / other) / apart
        risk = one * ndtr(-apart / 2 - lean) + other * ndtr(lean - apart / 2)
        return np.asarray(risk.sum(axis=-1).mean(axis=-1) + 1e-300)

    @cached_property
    def _pairs(self) -> tuple[Ints, Ints, Floats, Floats]:
        """Each pair of labels, and what is at stake in taking each for the other."""
        first, second = np.triu_indices(len(self.setting.prior), 1)
        stakes = self.setting.loss * np.asarray(self.setting.prior)[:, None]
        return first, second, stakes[first, second], stakes[second, first]

    def measured(self, likelihood: Floats, draws: int) -> float:
        """One candidate's cost: exact if that is cheap, and otherwise a seeded estimate."""
        return fmean(self._by_crowd(likelihood, draws))

    def _by_crowd(self, likelihood: Floats, draws: int) -> list[float]:
        parts = ((one[:, own], self.looks[own]) for one, own in zip(likelihood, self._own_looks, strict=True))
        return [self.setting.of_choices(one, looks=looks, draws=draws).cost for one, looks in parts]
