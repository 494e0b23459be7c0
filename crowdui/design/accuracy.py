"""How often m workers' answers lead to each label.

Answers are exchangeable, so the sum runs over histograms. Where those are too many, a seeded sample stands in.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from crowdui.base.arrays import Floats, Ints, log, softmax
from crowdui.design.histograms import count_histograms, histograms
from crowdui.design.mistake_costs import Matrix, decide
from crowdui.design.worker_model import WorkerModel, reachable

EXACT_ENTRIES = 6_000_000  # histograms × (choices + labels) up to which the sum is exact
DRAWS = 100_000

Decision = Callable[[Floats], Ints]  # from histograms to labels


@dataclass(frozen=True)
class Performance:
    """A prediction. `stderr` is that of the error, and is 0 where the sum was exact."""

    error: float
    stderr: float
    cost: float  # expected, for each item; with no costs it is the error
    recall: tuple[float, ...]
    precision: tuple[float, ...]  # NaN for a label that is never given

    @property
    def accuracy(self) -> float:
        return 1 - self.error


@dataclass(frozen=True)
class Setting:
    """The items' mix of labels, the answers that each gets, and what mistakes cost."""

    prior: tuple[float, ...]
    workers: int
    costs: Matrix | None = None

    @property
    def loss(self) -> Floats:
        return 1 - np.eye(len(self.prior)) if self.costs is None else np.asarray(self.costs)

    def trusting(self, evidence: Floats) -> Decision:
        """The decision that adds up `evidence` [choice, label] over the answers."""
        return lambda counts: decide(softmax(log(self.prior) + counts @ evidence), self.prior, self.costs)

    def of_choices(self, likelihood: Floats, decision: Decision | None = None, *, draws: int = DRAWS) -> Performance:
        """The performance of a question with this p(choice | label): with MAP, unless another decision is given."""
        used = likelihood.any(axis=1)
        reached = likelihood[used]

        def decide_used(counts: Floats) -> Ints:
            every = np.zeros((len(counts), len(likelihood)))
            every[:, used] = counts
            return (decision or self.trusting(log(likelihood)))(every)

        if count_histograms(self.workers, len(reached)) * sum(reached.shape) > EXACT_ENTRIES * draws / DRAWS:
            return self._sampled(reached, np.eye(1, self.workers + 1, self.workers)[0], decide_used, draws)
        counts, ways = histograms(self.workers, len(reached))
        return self._summed(np.exp(ways[:, None] + counts @ log(reached)) * self.prior, decide_used(counts))

    def ceiling(self, model: WorkerModel) -> Performance:
        """The performance given every sample of every worker, which full-distribution reports reveal."""
        labels = len(self.prior)
        sample = model.sample_likelihood(labels)
        decision = self.trusting(log(sample))
        if labels == 2:  # only the difference of the two counts matters
            reach, most = reachable(self.prior, model), model.most_samples
            steps = np.zeros((2 * most + 1, 2))
            steps[reach.counts[:, 0] - reach.counts[:, 1] + most] = reach.mass
            mass = np.column_stack([_sum_of(column, self.workers) for column in steps.T])
            lead = np.arange(len(mass)) - most * self.workers
            return self._summed(mass * self.prior, decision(np.column_stack([lead, np.zeros(len(lead))])))
        sizes = np.zeros(model.most_samples + 1)
        sizes[[n for n, _ in model.samples]] = [share for _, share in model.samples]
        totals = _sum_of(sizes, self.workers)
        possible = np.flatnonzero(totals).tolist()
        if sum(count_histograms(n, labels) for n in possible) * 2 * labels > EXACT_ENTRIES:
            return self._sampled(sample, totals, decision, DRAWS)
        parts = [histograms(n, labels) for n in possible]
        counts = np.concatenate([rows for rows, _ in parts])
        ways = np.concatenate([part + np.log(totals[n]) for n, (_, part) in zip(possible, parts, strict=True)])
        return self._summed(np.exp(ways[:, None] + counts @ log(sample)) * self.prior, decision(counts))

    def _sampled(self, likelihood: Floats, totals: Floats, decision: Decision, draws: int) -> Performance:
        """Draw histograms for each label, and score each by its posterior, which varies less than right or wrong."""
        rng, prior = np.random.default_rng(0), np.asarray(self.prior)
        joints, given, variance = [], [], 0.0
        for share, column in zip(prior, likelihood.T, strict=True):
            size = int(draws * (share + 1 / len(prior)) / 2)
            sums = rng.choice(len(totals), size, p=totals / totals.sum())
            counts = rng.multinomial(sums, column / column.sum()).astype(float)
            posterior = softmax(log(prior) + counts @ log(likelihood))
            given.append(decision(counts))
            joints.append(posterior * share / size)
            variance += share**2 * posterior[np.arange(size), given[-1]].var() / size
        return self._summed(np.concatenate(joints), np.concatenate(given), float(np.sqrt(variance)))

    def _summed(self, joint: Floats, given: Ints, stderr: float = 0.0) -> Performance:
        labels = len(self.prior)
        confusion = np.array([np.bincount(given, column, labels) for column in joint.T])  # [true, given]
        with np.errstate(invalid="ignore"):
            recall, precision = (confusion.diagonal() / confusion.sum(axis=axis) for axis in (1, 0))
        error, cost = (float((confusion * loss).sum()) for loss in (1 - np.eye(labels), self.loss))
        return Performance(error, stderr, cost, tuple(recall.tolist()), tuple(precision.tolist()))


def _sum_of(chances: Sequence[float] | Floats, count: int) -> Floats:
    """The distribution of the sum of `count` draws from a distribution on 0, 1, 2, ..."""
    size = (len(chances) - 1) * count + 1
    total = np.fft.irfft(np.fft.rfft(chances, size) ** count, size)
    return np.where(total > 1e-15, total, 0)  # below this it is the transform's rounding
