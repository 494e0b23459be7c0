"""How often m workers' answers lead to each label.

Answers are exchangeable, so the sum runs over histograms. Where those are too many, a seeded sample stands in.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from crowdui.base.arrays import Floats, Ints, log, softmax
from crowdui.base.errors import CrowdUIError
from crowdui.design.hard_items import over_looks
from crowdui.design.histograms import count_histograms, histograms, weighted_rows
from crowdui.design.mistake_costs import Matrix, decide
from crowdui.design.names import MAX_TABLE_LABELS
from crowdui.design.recall import costs_for
from crowdui.design.worker_model import WorkerModel, reachable

EXACT_ENTRIES = 6_000_000  # histograms × (choices + labels) up to which the sum is exact
DRAWS = 100_000
SIMULATED_ENTRIES = 2_000_000  # items × labels, with hundreds of labels

Decision = Callable[[Floats], Ints]  # from histograms to labels


@dataclass(frozen=True)
class Performance:
    """A prediction. `stderr` is that of the error, and is 0 where the sum was exact."""

    error: float
    stderr: float
    cost: float  # expected, for each item; with no costs, or with a recall to reach, it is the error
    recall: tuple[float, ...]  # NaN, like the precision, with hundreds of labels
    precision: tuple[float, ...]  # NaN for a label that is never given
    costs: Matrix | None = None  # those that the labels were chosen by

    @property
    def accuracy(self) -> float:
        return 1 - self.error


@dataclass(frozen=True)
class Setting:
    """The items' mix of labels, the answers that each gets, and what mistakes cost or the recall to reach."""

    prior: tuple[float, ...]
    workers: int
    costs: Matrix | None = None
    recall: tuple[float, ...] = ()
    mirror: tuple[int, ...] = ()  # of a pair: the label that each becomes when the sides are swapped

    @property
    def loss(self) -> Floats:
        return 1 - np.eye(len(self.prior)) if self.costs is None else np.asarray(self.costs)

    def deciding(self, evidence: Callable[[Floats], Floats]) -> Decision:
        """The decision that takes `evidence` of the histograms for their log likelihoods."""
        return lambda counts: decide(softmax(log(self.prior) + evidence(counts)), self.prior, self.costs)

    def trusting(self, evidence: Floats) -> Decision:
        """The decision that adds up `evidence` [choice, label] over the answers."""
        return self.deciding(lambda counts: counts @ evidence)

    def of_choices(
        self, likelihood: Floats, decision: Decision | None = None, *, looks: Floats | None = None, draws: int = DRAWS
    ) -> Performance:
        """The performance of a question with this p(choice | look): with MAP, unless another decision is given.

        `looks` is p(look | label). Without it, a look is a label.
        """
        used = likelihood.any(axis=1)
        reached = likelihood[used]

        def decide_used(counts: Floats) -> Ints:
            assert decision
            every = np.zeros((len(counts), len(likelihood)))
            every[:, used] = counts
            return decision(every)

        totals = np.eye(1, self.workers + 1, self.workers)[0]
        if len(self.prior) > MAX_TABLE_LABELS:
            return self._simulated(likelihood, looks, decision, draws)
        return self._of_totals(reached, looks, totals, decision and decide_used, draws)

    def ceiling(self, model: WorkerModel) -> Performance:
        """The performance given every sample of every worker, which full-distribution reports reveal."""
        labels = len(self.prior)
        if labels > MAX_TABLE_LABELS:
            raise CrowdUIError(f"No ceiling is forecast for more than {MAX_TABLE_LABELS} labels.")
        if labels == 2 and not model.hard_items:  # only the difference of the two counts matters
            reach, most = reachable(self.prior, model), model.most_samples
            steps = np.zeros((2 * most + 1, 2))
            steps[reach.counts[:, 0] - reach.counts[:, 1] + most] = reach.mass
            return self.of_joint(np.column_stack([_sum_of(column, self.workers) for column in steps.T]) * self.prior)
        sizes = np.zeros(model.most_samples + 1)
        sizes[[n for n, _ in model.samples]] = [share for _, share in model.samples]
        return self._of_totals(model.sample_likelihood(labels), model.looks(labels), _sum_of(sizes, self.workers))

    def floor(self, model: WorkerModel) -> Performance:
        """The performance that more and more workers approach: they reveal an item's look, and no more."""
        return self.of_joint(model.looks(len(self.prior)) * self.prior)

    def _of_totals(
        self,
        likelihood: Floats,
        looks: Floats | None,
        totals: Floats,
        decision: Decision | None = None,
        draws: int = DRAWS,
    ) -> Performance:
        """For histograms of n draws from p(cell | look), where `totals` has the chance of each n."""
        looks = np.eye(len(self.prior)) if looks is None else looks
        possible, cells = np.flatnonzero(totals).tolist(), len(likelihood)
        if sum(count_histograms(n, cells) for n in possible) * sum(likelihood.shape) > EXACT_ENTRIES * draws / DRAWS:
            return self._sampled(likelihood, looks, totals, decision, draws)
        parts = [histograms(n, cells) for n in possible]
        counts = np.concatenate([rows for rows, _ in parts])
        ways = np.concatenate([part + np.log(totals[n]) for n, (_, part) in zip(possible, parts, strict=True)])
        joint = np.exp(ways[:, None] + counts @ log(likelihood)) @ looks * self.prior
        return self.of_joint(joint, decision and decision(counts))

    def _sampled(
        self, likelihood: Floats, looks: Floats, totals: Floats, decision: Decision | None, draws: int
    ) -> Performance:
        """Draw histograms for each label, and score each by its posterior, which varies less than right or wrong."""
        rng, prior, chances = np.random.default_rng(0), np.asarray(self.prior), (likelihood / likelihood.sum(axis=0)).T
        sizes = (draws * (prior + 1 / len(prior)) / 2).astype(int)
        joints, given = [], []
        for share, size, column in zip(prior, sizes, looks.T, strict=True):
            sums = rng.choice(len(totals), size, p=totals / totals.sum())
            look = np.searchsorted(column.cumsum(), (np.arange(size) + 0.5) / size)
            counts = rng.multinomial(sums, chances[look]).astype(float)
            joints.append(softmax(log(prior) + over_looks(counts @ log(likelihood), looks)) * share / size)
            given += [decision(counts)] if decision else []
        return self.of_joint(np.concatenate(joints), np.concatenate(given) if given else None, sizes)

    def _simulated(
        self, likelihood: Floats, looks: Floats | None, decision: Decision | None, draws: int
    ) -> Performance:
        """Hundreds of labels: draw items from the prior. They are too few for any one label's recall."""
        rng, labels = np.random.default_rng(0), len(self.prior)
        looks, size = np.eye(labels) if looks is None else looks, SIMULATED_ENTRIES * draws // DRAWS // labels + 2
        look = rng.choice(len(looks), size, p=looks @ self.prior / sum(self.prior))
        counts = rng.multinomial(self.workers, (likelihood / likelihood.sum(axis=0)).T[look]).astype(float)
        posterior = softmax(log(self.prior) + over_looks(weighted_rows(counts, log(likelihood)), looks))
        given = decision(counts) if decision else decide(posterior, self.prior)
        wrong, unknown = 1 - posterior[np.arange(size), given], (math.nan,) * labels
        return Performance(float(wrong.mean()), math.sqrt(wrong.var() / size), float(wrong.mean()), unknown, unknown)

    def of_joint(self, joint: Floats, given: Ints | None = None, strata: Ints | None = None) -> Performance:
        """From p(answers, label). By default the labels are MAP's. `strata` are the sizes of a sample's parts."""
        labels, costs = len(self.prior), self.costs
        if given is None:
            costs = costs_for(joint, self.recall) if self.recall else costs
            given = decide(joint, self.prior, costs)
        confusion = np.array([np.bincount(given, column, labels) for column in joint.T])  # [true, given]
        if self.mirror:  # a tie goes to either side alike
            confusion = (confusion + confusion[np.ix_(self.mirror, self.mirror)]) / 2
        with np.errstate(invalid="ignore"):
            recall, precision = (confusion.diagonal() / confusion.sum(axis=axis) for axis in (1, 0))
        error = float((confusion * (1 - np.eye(labels))).sum())
        cost = error if self.recall else float((confusion * self.loss).sum())
        parts = [] if strata is None else np.split(joint[np.arange(len(joint)), given], strata.cumsum()[:-1])
        stderr = math.sqrt(sum(len(part) * part.var() for part in parts))
        return Performance(error, stderr, cost, tuple(recall.tolist()), tuple(precision.tolist()), costs)


def _sum_of(chances: Sequence[float] | Floats, count: int) -> Floats:
    """The distribution of the sum of `count` draws from a distribution on 0, 1, 2, ..."""
    size = (len(chances) - 1) * count + 1
    total = np.fft.irfft(np.fft.rfft(chances, size) ** count, size)
    return np.where(total > 1e-15, total, 0)  # below this it is the transform's rounding
