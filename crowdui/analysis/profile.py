"""The worker models that explain a pilot, by profile likelihood.

A belief jumps from one choice to another as the noise moves, so the likelihood is a step function of the noise, with
several peaks. Every model on a grid is therefore tried, each with its own best mix of labels. The intervals hold all
that come near enough to the best.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, stdtrit

from crowdui.analysis.tallies import Tallies, cell_likelihoods
from crowdui.base.progress import progress
from crowdui.design.design import Design
from crowdui.design.model import WorkerModel, parse_samples
from crowdui.design.numbers import Floats, count_histograms, log, softmax

NOISES = np.arange(1, 100) / 100
_SAMPLES = ("1-5", "1-3", "1-10", "1", "2", "3", "4", "5", "7", "10", "1:0.5,5:0.5")
_TRIED_ENTRIES = 40_000  # count vectors × labels, beyond which other numbers of samples are not tried
_PSEUDO_ITEMS = 0.5  # of each label, which keeps a label that was never seen possible
_HOPELESS = 200  # a model this far below the best log likelihood needs no exact figure


@dataclass(frozen=True)
class Curve:
    """One distribution of samples and one prior in the workers' minds, at every noise."""

    design: Design
    samples: tuple[tuple[int, float], ...]
    likelihood: Floats  # [noise, cell, label]
    prior: Floats  # [noise, label]: the items' likeliest mix
    fit: Floats  # [noise]: the log likelihood

    @property
    def peak(self) -> int:
        return int(self.fit.argmax())

    def model(self, at: int) -> WorkerModel:
        return WorkerModel(float(NOISES[at]), self.samples)


@dataclass(frozen=True)
class Profile:
    """Every curve, the one to go on with, and how far below the best a plausible model can lie."""

    tallies: Tallies
    curves: tuple[Curve, ...]
    chosen: Curve
    inflation: Floats  # of the variance of the noise, then of each label's share, from workers who answer many items
    critical: float  # twice the fall in log likelihood at the edge of a 95% interval, before inflation

    @classmethod
    def search(cls, tallies: Tallies, designs: Sequence[Design]) -> "Profile":
        """`designs` are the questions that may have been asked. The first, with its samples, has the benefit of doubt."""
        curves: list[Curve] = []
        for design in designs:
            families = _families(design)
            single = _at_every_noise(design, sorted({n for family in families for n, _ in family}))
            for family in families:
                likelihood = np.sum([share * single[n] for n, share in family], axis=0)
                best = max((curve.fit.max() for curve in curves), default=-np.inf)
                curves.append(Curve(design, family, likelihood, *_best_mixes(tallies, likelihood, best)))
        inflation = _inflation(tallies, max(curves, key=lambda curve: curve.fit.max()))
        critical = float(stdtrit(max(int(tallies.worker.max()), 3), 0.975) ** 2)

        def merit(curve: Curve) -> float:
            changes = (curve.samples != curves[0].samples) + (curve.design is not designs[0]) / 2
            return float(curve.fit.max() - changes * inflation[0] * critical / 2)

        return cls(tallies, tuple(curves), max(curves, key=merit), inflation, critical)

    @property
    def best_fit(self) -> float:
        return max(float(curve.fit.max()) for curve in self.curves)

    def plausible(self, curve: Curve) -> list[int]:
        """The noises at which the answers do not reject the curve. The chosen one is held against its own peak."""
        top = curve.fit.max() if curve is self.chosen else self.best_fit
        return list(map(int, np.flatnonzero(2 * (top - curve.fit) <= self.critical * self.inflation[0])))

    def prior_bounds(self) -> Floats:
        """[label, low or high]: over the plausible models, each with the room that it has left."""
        ends = []
        for curve in self.curves:
            for at in self.plausible(curve):
                top = curve.fit.max() if curve is self.chosen else self.best_fit
                room = np.maximum(self.critical * self.inflation[1:] - 2 * (top - curve.fit[at]), 0)
                prior = curve.prior[at]
                variance = _mix_variance(self.tallies, curve.likelihood[at], prior)
                reach = np.sqrt(room * variance / (4 * prior * (1 - prior)))  # on the arcsine scale, for rare labels
                ends += [
                    np.sin(np.clip(np.arcsin(np.sqrt(prior)) + step, 0, np.pi / 2)) ** 2 for step in (-reach, reach)
                ]
        return np.column_stack([np.min(ends, axis=0), np.max(ends, axis=0)])


def affordable_samples(labels: int) -> list[str]:
    """The distributions of samples that are quick to try with this many labels, the usual ones first."""
    return [
        text for text in _SAMPLES if labels * count_histograms(parse_samples(text)[-1][0], labels) <= _TRIED_ENTRIES
    ]


def _families(design: Design) -> list[tuple[tuple[int, float], ...]]:
    return list(dict.fromkeys([design.model.samples, *map(parse_samples, affordable_samples(len(design.labels)))]))


def _at_every_noise(design: Design, sizes: list[int]) -> dict[int, Floats]:
    """For each number of samples, [noise, cell, label]."""
    noises = progress(NOISES.tolist(), "Trying each noise")
    found = np.stack([cell_likelihoods(design, WorkerModel(noise, 1), sizes) for noise in noises], axis=1)
    return dict(zip(sizes, found, strict=True))


def _best_mixes(tallies: Tallies, likelihood: Floats, best: float) -> tuple[Floats, Floats]:
    """For each model, the mix of labels that EM finds and its log likelihood.

    The problem is concave, so the gradient bounds what is left to gain. A model is dropped once that is nothing, or
    too little to bring it near `best`.
    """
    logs = tallies.log_likelihoods(likelihood)
    top = logs.max(axis=2)
    chances, fixed = np.exp(logs - top[..., None]), top @ tallies.items
    total = tallies.typical.sum() + _PSEUDO_ITEMS * tallies.labels
    prior, fit = np.full((len(logs), tallies.labels), 1 / tallies.labels), np.empty(len(logs))
    active = np.arange(len(logs))
    for _ in range(300):
        mixed = (chances @ prior[active, :, None])[..., 0]
        fit[active] = (
            fixed[active] + np.log(mixed) @ tallies.typical + _PSEUDO_ITEMS * np.log(prior[active]).sum(axis=1)
        )
        gradient = (((tallies.typical / mixed)[:, None] @ chances)[:, 0] + _PSEUDO_ITEMS / prior[active]) / total
        prior[active] *= gradient
        left = total * np.log(gradient.max(axis=1))
        going = (left > 0.01) & (fit[active] + left > max(best, fit.max()) - _HOPELESS)
        if not going.any():
            break
        if not going.all():
            active, chances = active[going], chances[going]
    return prior, fit


def _mix_variance(tallies: Tallies, likelihood: Floats, prior: Floats) -> Floats:
    """The variance of each label's share if the workers are known, from the observed information."""
    ratios = softmax(tallies.log_likelihoods(likelihood) + log(prior)) / prior
    information = ratios.T @ (ratios * tallies.typical[:, None]) + np.diag(_PSEUDO_ITEMS / prior**2)
    return np.asarray(np.maximum(np.linalg.inv(information).diagonal() - prior**2 / (prior @ information @ prior), 0))


def _inflation(tallies: Tallies, curve: Curve) -> Floats:
    """How much wider the variances are than for independent items, by a sandwich estimate clustered on workers.

    An answer's part in its item's score is what the score loses without it. One worker's parts pull the same way.
    """
    at, prior = curve.peak, curve.prior[curve.peak]
    near = curve.likelihood[[at, max(at - 3, 0), min(at + 3, len(NOISES) - 1)]]
    logs = tallies.log_likelihoods(near) + log(prior)

    def scores(joint: Floats, typical: Floats) -> Floats:
        slope = logsumexp(joint[2], axis=1) - logsumexp(joint[1], axis=1)
        return np.column_stack([slope, (softmax(joint[0]) - prior) * (typical > 0)[:, None]])

    whole = scores(logs, tallies.typical)
    parts = whole[tallies.row] - scores(
        logs[:, tallies.row] - np.log(near)[:, tallies.cell], tallies.typical[tallies.row]
    )
    parts -= parts.mean(axis=0)
    by_worker = np.column_stack([np.bincount(tallies.worker, column) for column in parts.T])
    inverse = np.linalg.pinv(whole.T @ (whole * tallies.items[:, None]), hermitian=True, rtol=1e-9)
    extra = inverse @ (by_worker.T @ by_worker - parts.T @ parts) @ inverse
    return np.asarray(1 + np.maximum(extra.diagonal(), 0) / np.maximum(inverse.diagonal(), 1e-300))
