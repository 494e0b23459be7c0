"""Ratings on an ordered scale: the polytomous Rasch model of Paul Mineiro's "Ordered Values and Mechanical Turk".

For worker i, item j with true level Z, and levels 0 … K−1:

    γ_k ~ N(k − ½, 1)    τ_ik ~ N(γ_k, 1)       the crowd's thresholds, and the worker's
    κ ~ N(1, 1)          log α_j ~ N(κ, 1)      how clear the item is
    ρ ~ N(0, 1)          log λ_i ~ N(ρ, 1)      how consistent the worker is
    P(rating l | Z) ∝ exp(Σ_{k=1..l} α_j λ_i (Z − τ_ik))

EM sums out Z, and also α, on a grid: a few ratings cannot pin it down, and the M step then sees only counts.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_softmax, logsumexp

from crowdui.aggregation.em import Rounds, converge
from crowdui.aggregation.posterior import Estimate, Tempering
from crowdui.aggregation.tempering import temper
from crowdui.aggregation.votes import NONE, Votes
from crowdui.base.arrays import Floats, chunks, log, softmax
from crowdui.base.errors import CrowdUIError

CLARITY = np.linspace(-2.4, 2.4, 7)  # the grid for log α − κ
CLARITY_LOG_WEIGHT = log_softmax(-(CLARITY**2) / 2)
ROUNDS, STEPS = 40, 8  # of EM, and of the search within each M step
TOLERANCE = 1e-3  # the gain in log likelihood, for each answer, below which the scale only drifts
MAX_CELLS = 20_000_000  # workers × levels² × grid points
LEVEL_PSEUDO_COUNT = 5.0  # added to the gold tasks at each level
USUAL_TEMPERING = Tempering(0.1, 0.03, firm_prior=False)  # summing out α already allows for part of the dependence


@dataclass(frozen=True)
class Raters:
    """The model's parameters. γ and ρ are at their most probable values, given the workers'."""

    tau: Floats  # [worker, threshold]
    log_lambda: Floats  # [worker]
    kappa: float

    @property
    def gamma(self) -> Floats:
        return np.asarray((np.arange(self.tau.shape[1]) + 0.5 + self.tau.sum(axis=0)) / (len(self.tau) + 1))

    @property
    def rho(self) -> float:
        return float(self.log_lambda.sum() / (len(self.tau) + 1))

    @property
    def sharpness(self) -> Floats:
        """[worker, grid point]: αλ."""
        return np.asarray(np.exp(self.kappa + self.log_lambda[:, None] + CLARITY))

    def logits(self) -> Floats:
        """[rating, worker, grid point, Z]."""
        levels = np.arange(self.tau.shape[1] + 1)
        passed = np.pad(self.tau.cumsum(axis=1), ((0, 0), (1, 0))).T
        merit = levels[:, None, None] * levels - passed[:, :, None]
        return np.asarray(merit[:, :, None, :] * self.sharpness[:, :, None])

    def log_prior(self) -> float:
        gaps = (self.tau - self.gamma, self.gamma - np.arange(len(self.gamma)) - 0.5, self.log_lambda - self.rho)
        return -float(sum((gap**2).sum() for gap in gaps) + self.rho**2 + (self.kappa - 1) ** 2) / 2


@dataclass(frozen=True)
class OrdinalFit:
    """The fitted workers, and what they make of each task before gold overrules them."""

    raters: Raters
    logs: Floats  # [task, level]
    log_alpha: Floats  # [task]: its posterior mean
    objective: tuple[float, ...]  # the log posterior after each round, which never falls
    converged: bool = False


def ordinal(votes: Votes, *, with_lambda: bool = True) -> Estimate:
    """The whole distribution of each task's level."""
    if not ordinal_fits(votes):
        raise CrowdUIError(
            f"The ordinal model takes at most {MAX_CELLS // len(CLARITY):,} workers × levels², and this has "
            f"{votes.n_workers:,} workers and {votes.n_labels} levels. Use the method auto, or fewer levels."
        )
    rated, prior = votes.as_ratings(), _level_prior(votes)
    fit = fit_ordinal(rated, prior, with_lambda=with_lambda)
    return Estimate(temper(rated, fit.logs, prior, USUAL_TEMPERING), prior, converged=fit.converged).from_ratings(votes)


def ordinal_fits(votes: Votes) -> bool:
    """Whether the model's tables are within the stated limit."""
    return votes.n_workers * votes.n_labels**2 * len(CLARITY) <= MAX_CELLS


def fit_ordinal(rated: Votes, prior: Floats, *, with_lambda: bool = True) -> OrdinalFit:
    """EM on `Votes.as_ratings`. The prior over levels stays fixed: when it is learned, the scale drifts."""
    thresholds = np.tile(np.arange(rated.n_labels - 1) + 0.5, (rated.n_workers, 1))

    def rounds() -> Rounds[OrdinalFit]:
        counts, fit = _expect(rated, prior, Raters(thresholds, np.zeros(rated.n_workers), 1.0), ())
        while True:
            counts, fit = _expect(rated, prior, _maximise(fit.raters, counts, with_lambda), fit.objective)
            yield fit, (fit.objective[-1] - fit.objective[-2]) / max(len(rated.task), 1)

    fit, converged = converge(rounds(), most=ROUNDS, tolerance=TOLERANCE, what="Fitting the rating scale")
    return replace(fit, converged=converged)


def _level_prior(votes: Votes) -> Floats:
    """The design's prior, or else an even one that gold can move."""
    assert votes.order is not None
    if votes.design:
        return votes.told_prior[votes.order]
    counts = np.bincount(votes.gold[votes.known], minlength=votes.n_labels)[votes.order] + LEVEL_PSEUDO_COUNT
    return np.asarray(counts / counts.sum())


def _expect(rated: Votes, prior: Floats, raters: Raters, history: tuple[float, ...]) -> tuple[Floats, OrdinalFit]:
    """The E step: expected counts shaped like the logits, and each task's posterior."""
    pairs, levels, table = rated.pairs, rated.n_labels, log_softmax(raters.logits(), axis=0)
    width = len(CLARITY) * levels
    by_pair = table[pairs.choice, pairs.worker].reshape(-1, width)
    before = (CLARITY_LOG_WEIGHT[:, None] + log(prior)).ravel()
    expected, total = np.zeros_like(by_pair), raters.log_prior()
    logs, clarity = np.empty((rated.n_tasks, levels)), np.empty(rated.n_tasks)
    for rows in chunks(rated.n_tasks, width):
        answers, gold = pairs.by_task[rows], rated.gold[rows]
        joint = (answers @ by_pair + before).reshape(-1, len(CLARITY), levels)
        logs[rows] = logsumexp(joint, axis=1)
        known = np.flatnonzero(gold != NONE)
        joint[known] += np.where(np.arange(levels) == gold[known, None], 0, -np.inf)[:, None, :]
        flat = joint.reshape(-1, width)
        posterior = softmax(flat)
        total += (flat.max(axis=1) - np.log(posterior.max(axis=1))).sum()
        clarity[rows] = posterior @ np.repeat(CLARITY, levels)
        expected += answers.T @ posterior
    counts = np.zeros_like(table)
    counts[pairs.choice, pairs.worker] = expected.reshape(-1, len(CLARITY), levels)
    return counts, OrdinalFit(raters, logs, raters.kappa + clarity, (*history, float(total)))


def _maximise(start: Raters, counts: Floats, with_lambda: bool) -> Raters:
    """The M step: a few quasi-Newton steps, on parameters scaled by how much data each has."""
    from scipy.optimize import minimize  # slow to import, and most answers do without it

    totals = counts.sum(axis=0)
    answers = totals.sum(axis=(1, 2))
    unit, kappa_unit = (1 + answers) ** -0.5, (1 + answers.sum()) ** -0.5

    def moved(point: Floats) -> Raters:
        step = point[1:].reshape(len(unit), -1) * unit[:, None]
        return Raters(start.tau + step[:, 1:], start.log_lambda + step[:, 0], start.kappa + point[0] * kappa_unit)

    def loss(point: Floats) -> tuple[float, Floats]:
        raters = moved(point)
        logits = raters.logits()
        logs = log_softmax(logits, axis=0)
        miss = counts - totals * np.exp(logs)
        sharper = np.einsum("lwgz,lwgz->w", miss, logits)
        passed = np.einsum("lwgz,wg->wl", miss, raters.sharpness)
        tau = raters.gamma - raters.tau - passed[:, ::-1].cumsum(axis=1)[:, -2::-1]
        log_lambda = (sharper + raters.rho - raters.log_lambda) * with_lambda
        workers = np.column_stack([log_lambda, tau]) * unit[:, None]
        gradient = np.append((sharper.sum() + 1 - raters.kappa) * kappa_unit, workers)
        return -float(np.vdot(counts, logs)) - raters.log_prior(), -gradient

    origin = np.zeros(1 + len(unit) * len(counts))
    return moved(minimize(loss, origin, jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x)
