"""The worker models that explain a pilot, by profile likelihood.

A belief jumps from one choice to another as the noise moves, so the likelihood is a step function of the noise, with
several peaks. Every model on a grid is therefore tried, each with its own best mix of labels. The intervals hold all
that come near enough to the best.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logsumexp, stdtrit

from crowdui.aggregation.em import Rounds, converge
from crowdui.aggregation.posterior import log_joint, posterior_of
from crowdui.base.arrays import Floats, Ints, softmax
from crowdui.base.progress import progress
from crowdui.design.design import Design
from crowdui.design.histograms import count_histograms
from crowdui.design.worker_model import WorkerModel, parse_samples
from crowdui.fitting.tallies import PSEUDO_ITEMS, Tallies, cell_likelihoods
from crowdui.fitting.worker_samples import WorkerSamples

NOISES = np.arange(1, 100) / 100
_SAMPLES = ("1-5", "1-3", "1-10", "1", "2", "3", "4", "5", "7", "10", "1:0.5,5:0.5")
_TRIED_ENTRIES = 40_000  # count vectors × labels, beyond which other numbers of samples are not tried
_SCREEN = 3  # times the critical value: models further below the best pooled fit are not fitted worker by worker
_MOST_REFITTED = 160
_ALIKE = 1.5  # the most log likelihood that a model loses because its workers do not differ
_DOUBT = 4.5  # the log likelihood that other samples must gain to replace the design's
_HOPELESS = 200  # a model this far below the best log likelihood needs no exact figure


@dataclass(frozen=True)
class Curve:
    """One distribution of samples and one prior in the workers' minds, at every noise."""

    design: Design
    samples: tuple[tuple[int, float], ...]
    by_size: Floats  # [noise, n, cell, label]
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
    pooled_fit: float  # the best log likelihood with no regard to who gave each answer
    inflation: Floats  # of the variance of the noise, then of each label's share, from workers who answer many items
    critical: float  # twice the fall in log likelihood at the edge of a 95% interval, before inflation

    @classmethod
    def search(cls, tallies: Tallies, designs: Sequence[Design]) -> "Profile":
        """`designs` are the questions that may have been asked, the likeliest first."""
        curves: list[Curve] = []
        for design in designs:
            families = _families(design)
            single = _at_every_noise(design, sorted({n for family in families for n, _ in family}))
            for family in families:
                by_size = np.stack([single[n] for n, _ in family], axis=1)
                likelihood = np.einsum("n,enck->eck", [share for _, share in family], by_size)
                best = max((curve.fit.max() for curve in curves), default=-np.inf)
                curves.append(Curve(design, family, by_size, likelihood, *_best_mixes(tallies, likelihood, best)))
        pooled = max(curves, key=lambda curve: curve.fit.max())
        inflation = _inflation(tallies, pooled)
        critical = float(stdtrit(max(int(tallies.worker.max()), 3), 0.975) ** 2)
        curves = _with_worker_samples(tallies, curves, pooled.fit.max() - _SCREEN * critical * inflation.max())

        return cls(tallies, tuple(curves), _choose(curves), float(pooled.fit.max()), inflation, critical)

    @property
    def best_fit(self) -> float:
        return max(float(curve.fit.max()) for curve in self.curves)

    def plausible(self, curve: Curve) -> list[int]:
        """The noises at which the answers do not reject the curve. The chosen one is held against its own peak."""
        top = curve.fit.max() if curve is self.chosen else self.best_fit
        return list(map(int, np.flatnonzero(2 * (top - curve.fit) <= self.critical * self.inflation[0])))

    def ends(self, curve: Curve) -> list[WorkerModel]:
        """The curve's plausible models with the least and the most noise, if it has any."""
        plausible = self.plausible(curve)
        return [curve.model(at) for at in plausible[:1] + plausible[-1:]]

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


def _choose(curves: list[Curve]) -> Curve:
    """The best curve, with the benefit of the doubt for the first one's samples and prior."""

    def merit(curve: Curve) -> float:
        changes = _DOUBT * (curve.samples != curves[0].samples) + (curve.design is not curves[0].design)
        return float(curve.fit.max() - changes)

    return max(curves, key=merit)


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
    total = tallies.typical.sum() + PSEUDO_ITEMS * tallies.labels
    prior, fit = np.full((len(logs), tallies.labels), 1 / tallies.labels), np.empty(len(logs))

    def rounds(active: Ints, chances: Floats) -> Rounds[tuple[Floats, Floats]]:
        while True:
            mixed, smoothing = (chances @ prior[active, :, None])[..., 0], PSEUDO_ITEMS * np.log(prior[active])
            fit[active] = fixed[active] + np.log(mixed) @ tallies.typical + smoothing.sum(axis=1)
            gradient = (((tallies.typical / mixed)[:, None] @ chances)[:, 0] + PSEUDO_ITEMS / prior[active]) / total
            prior[active] *= gradient
            left = total * np.log(gradient.max(axis=1))
            going = (left > 0.01) & (fit[active] + left > max(best, fit.max()) - _HOPELESS)
            yield (prior, fit), going.sum()
            if not going.all():
                active, chances = active[going], chances[going]

    return converge(rounds(np.arange(len(logs)), chances), most=300, tolerance=1)[0]


def _with_worker_samples(tallies: Tallies, curves: list[Curve], floor: float) -> list[Curve]:
    """Fit the promising models again, now with each worker's own n.

    Ids need not mark skill, as when accounts are shared. So workers who do not differ count only a little against a
    model in which they do.
    """
    own, refitted = WorkerSamples(tallies), []
    merits = np.array([curve.fit - _DOUBT * (curve.samples != curves[0].samples) for curve in curves])
    promising = merits >= np.sort(merits, axis=None)[-_MOST_REFITTED:][0]
    for curve, tried in progress(list(zip(curves, promising, strict=True)), "Fitting each worker"):
        shares, prior = np.array(curve.samples)[:, 1], curve.prior.copy()
        fit = curve.fit - _ALIKE * (len(shares) > 1)
        for at in np.flatnonzero(tried & (curve.fit >= floor)):
            mix, value = own.fit(curve.by_size[at], shares, prior[at])
            if value > fit[at]:
                prior[at], fit[at] = mix, value
        refitted.append(replace(curve, prior=prior, fit=fit))
    return refitted


def _mix_variance(tallies: Tallies, likelihood: Floats, prior: Floats) -> Floats:
    """The variance of each label's share if the workers are known, from the observed information."""
    ratios = posterior_of(tallies.log_likelihoods(likelihood), prior) / prior
    information = ratios.T @ (ratios * tallies.typical[:, None]) + np.diag(PSEUDO_ITEMS / prior**2)
    return np.asarray(np.maximum(np.linalg.inv(information).diagonal() - prior**2 / (prior @ information @ prior), 0))


def _inflation(tallies: Tallies, curve: Curve) -> Floats:
    """How much wider the variances are than for independent items, by a cluster-robust estimate over workers.

    An answer's part in its item's score is what the score loses without it.
    """
    at, prior = curve.peak, curve.prior[curve.peak]
    near = curve.likelihood[[at, max(at - 3, 0), min(at + 3, len(NOISES) - 1)]]
    logs = log_joint(tallies.log_likelihoods(near), prior)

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
