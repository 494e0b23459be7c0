"""The likelihood of a pilot when each worker keeps one number of samples from item to item.

Pooled answers to a two-choice question say little about p(n), and confuse a skewed prior with a crowd that happens to
hold many hasty workers. How workers differ settles both. The sum over every n and every label has no closed form, so
this is its Bethe approximation, by belief propagation between workers and items.
"""

from operator import itemgetter

import numpy as np
from scipy.sparse import csr_array

from crowdui.aggregation.em import Rounds, converge
from crowdui.base.arrays import Floats, Ints
from crowdui.fitting.tallies import PSEUDO_ITEMS, Tallies, allow_slips

_ROUNDS = 12
_PRIOR_STEPS = 6
_MISFIT_SHARES = (0.1, 0.4, 0.8)  # shares of workers who are not the model's: the fit takes the best
_HABITS = 4  # the commonest answers, which a misfit may lean to or always give
_LEAN = 4


class WorkerSamples:
    """Fits one pilot under model after model. Arrays have answers, items or workers along their last axis."""

    def __init__(self, tallies: Tallies) -> None:
        self._tallies = tallies
        self._by_item, self._by_worker = _adder(tallies.item), _adder(tallies.worker)
        rows = tallies.row[np.unique(tallies.item, return_index=True)[1]]
        self._ruled_out, self._typical = tallies.ruled_out[rows].T, tallies.typical[rows] > 0

    def fit(self, likelihoods: Floats, shares: Floats, prior: Floats) -> tuple[Floats, float]:
        """The best mix of labels from this start, and the log likelihood. `likelihoods` is [n, cell, label]."""
        return converge(self._rounds(likelihoods, shares, prior), most=_ROUNDS, tolerance=0.05)[0]

    def _rounds(self, likelihoods: Floats, shares: Floats, prior: Floats) -> Rounds[tuple[Floats, float]]:
        tallies, before = self._tallies, -np.inf
        misfits = self._misfits(np.einsum("n,nck->ck", shares, likelihoods))
        likelihoods = np.concatenate([likelihoods, misfits])
        mixes = np.array(
            [np.append((1 - part) * shares, np.full(len(misfits), part / len(misfits))) for part in _MISFIT_SHARES]
        )
        given = np.ascontiguousarray(likelihoods.transpose(0, 2, 1)).take(tallies.cell, axis=2)  # [n, label, answer]
        its_worker = np.tile(mixes[0][:, None], len(tallies.cell))  # from the worker's other answers
        while True:
            to_item = np.einsum("na,nka->ka", its_worker, given)
            labels, items_fit = _normalised((self._by_item @ np.log(to_item).T).T + self._ruled_out)
            prior, mix_fit = self._best_mix(labels, prior)
            its_label = (labels * prior[:, None]).take(tallies.item, axis=1) / to_item  # from its other answers
            its_label /= its_label.sum(axis=0)
            to_worker = np.einsum("ka,nka->na", its_label, given)
            by_kind = (self._by_worker @ np.log(to_worker).T).T
            sizes, workers_fit = max((_normalised(by_kind + np.log(mix)[:, None]) for mix in mixes), key=itemgetter(1))
            its_worker = sizes.take(tallies.worker, axis=1) / to_worker
            its_worker /= its_worker.sum(axis=0)
            fit = items_fit + mix_fit + workers_fit - float(np.log((its_worker * to_worker).sum(axis=0)).sum())
            yield (prior, fit), fit - before
            before = fit

    def _misfits(self, usual: Floats) -> Floats:
        """Workers who lean, always give one answer, or click at random. Left out, a few would bend the whole fit."""
        favourites = np.eye(len(usual))[np.argsort(-np.bincount(self._tallies.cell), kind="stable")[:_HABITS], :, None]
        kinds = np.concatenate([usual * _LEAN**favourites, favourites * np.ones_like(usual), [np.ones_like(usual)]])
        return allow_slips(kinds / kinds.sum(axis=1, keepdims=True))

    def _best_mix(self, labels: Floats, prior: Floats) -> tuple[Floats, float]:
        typical = labels[:, self._typical]
        for _ in range(_PRIOR_STEPS):
            counts = prior * (typical @ (1 / (prior @ typical))) + PSEUDO_ITEMS
            prior = counts / counts.sum()
        return prior, float(np.log(prior @ typical).sum() + PSEUDO_ITEMS * np.log(prior).sum())


def _adder(group: Ints) -> csr_array:
    return csr_array((np.ones(len(group)), (group, np.arange(len(group)))))


def _normalised(logs: Floats) -> tuple[Floats, float]:
    """Columns of log weights as probabilities, and the sum of the logs of their totals."""
    logs = np.ascontiguousarray(logs)
    top = logs.max(axis=0)
    weights = np.exp(logs - top)
    totals = weights.sum(axis=0)
    return weights / totals, float((top + np.log(totals)).sum())
