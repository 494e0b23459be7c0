"""The worker model of Ho, Frongillo and Chen (NeurIPS 2016), and the beliefs that it can reach.

A worker draws n noisy samples of the true label. Each is the true label with probability 1 − ε + ε/k, and any one
other label with probability ε/k. The worker's belief is the posterior given those samples and the prior that the page
tells. Where items differ (see `hard_items`), the samples follow the item's look, but lead to the same beliefs.
"""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from crowdui.base.arrays import Floats, Ints, log, softmax
from crowdui.base.errors import CrowdUIError
from crowdui.base.numbers import chance, distribution, exact, whole, within
from crowdui.design.hard_items import TYPICAL_SHARE, clarities, looks_from, mixed_over
from crowdui.design.histograms import count_histograms, histograms
from crowdui.design.names import MANY_LABELS

USUAL_SAMPLES = "1-5"
MAX_SAMPLES = 100
NOISE_STEPS = 10_000  # a noise that is found from an accuracy has four decimals
MAX_HARD_ITEMS = 0.45
MAX_BELIEF_ENTRIES = 10_000_000  # count vectors × labels: every one is certified, so all must fit in memory

Samples = int | str | Mapping[int, float] | Sequence[tuple[int, float]]


def parse_samples(samples: Any) -> tuple[tuple[int, float], ...]:
    """Pairs of n and its share, from 4, "1-5", "1:0.7,5:0.3", a range or a mapping."""
    if isinstance(samples, str) and ":" in samples:
        samples = [part.partition(":")[::2] for part in samples.split(",")]
    if isinstance(samples, range) and samples.step == 1:
        samples = f"{samples.start}-{samples.stop - 1}"
    pairs = list(samples.items()) if isinstance(samples, Mapping) else samples
    if isinstance(pairs, list | tuple) and all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        sizes = [whole(n, "The number of samples", 1, MAX_SAMPLES) for n, _ in pairs]
        if len(set(sizes)) < len(sizes):
            raise CrowdUIError("The samples name one number twice. Give each number one share.")
        return tuple(sorted(zip(sizes, distribution((share for _, share in pairs), "the samples"), strict=True)))
    match = re.fullmatch(r"\s*(\d+)\s*(?:[-–]\s*(\d+)\s*)?", str(samples))
    if not match or int(match[1]) > int(match[2] or match[1]):
        raise CrowdUIError(f'Samples must look like 4, "1-5" or "1:0.7,5:0.3", but got {samples!r}.')
    low, high = (whole(n, "The number of samples", 1, MAX_SAMPLES) for n in (match[1], match[2] or match[1]))
    return tuple((n, 1 / (high - low + 1)) for n in range(low, high + 1))


@dataclass(frozen=True, init=False)
class WorkerModel:
    """How much workers can tell: the noise ε of a sample, and the share of workers who draw each n.

    `hard_items` is the share of the items that look like another label. With 0, this is the paper's exact model.
    """

    noise: float
    samples: tuple[tuple[int, float], ...]
    hard_items: float

    def __init__(self, noise: float, samples: Samples = "1-5", hard_items: float = 0.0) -> None:
        object.__setattr__(self, "noise", chance(noise, "The noise"))
        object.__setattr__(self, "samples", parse_samples(samples))
        object.__setattr__(self, "hard_items", within(hard_items, "The share of hard items", 0, MAX_HARD_ITEMS))

    @classmethod
    def from_accuracy(
        cls, accuracy: float, labels: int, samples: Samples = "1-5", hard_items: float | None = None
    ) -> "WorkerModel":
        """The workers who are this often right at the plain question, on an even mix of labels.

        By default there are as many hard items as a typical real crowd of that accuracy has.
        """
        target = chance(accuracy, "The workers' accuracy")
        hard = float(f"{TYPICAL_SHARE * (1 - target):.3g}") if hard_items is None else hard_items
        low, high = cls(1e-4, samples, hard), cls(1 - 1e-4, samples, hard)
        if target <= high.plain_accuracy(labels):
            raise CrowdUIError(
                f"With {labels} labels, guessing is {1 / labels:.0%} right, so the workers' accuracy must be higher "
                f"than that, but got {target:.0%}. It is their accuracy on an even mix of labels."
            )
        if target > 1 - low.hard_items:
            raise CrowdUIError(
                f"Workers get hard items wrong, so with {low.hard_items:.0%} of those they cannot be {target:.0%} "
                "right. Lower `hard_items` or `worker_accuracy`."
            )
        if target >= low.plain_accuracy(labels):
            return low

        def too_noisy(step: int) -> bool:
            return replace(low, noise=(step + 0.5) / NOISE_STEPS).plain_accuracy(labels) < target

        return replace(low, noise=bisect_left(range(NOISE_STEPS), True, lo=1, key=too_noisy) / NOISE_STEPS)

    @property
    def most_samples(self) -> int:
        return self.samples[-1][0]

    def describe_samples(self) -> str:
        """The samples as `optimize` takes them."""
        low, high = self.samples[0][0], self.most_samples
        if self.samples == parse_samples(f"{low}-{high}"):
            return str(low) if low == high else f"{low}-{high}"
        return ",".join(f"{n}:{share:.3g}" for n, share in self.samples)

    def looks(self, labels: int) -> Floats:
        """p(look | label), as [look, label]. With no hard items, a look is the label itself."""
        _, right, wrong = clarities(self.hard_items)
        return looks_from(right, wrong, labels)

    def sample_likelihood(self, labels: int) -> Floats:
        """p(sample | look), as [sample, look]."""
        levels = clarities(self.hard_items)[0] * self.log_ratio(labels)
        return np.hstack([softmax(level * np.eye(labels)) for level in levels])

    def beliefs(self, prior: Sequence[float], counts: Floats | Ints) -> Floats:
        """The belief after each row of sample counts."""
        return softmax(log(prior) + counts * self.log_ratio(len(prior)))

    def log_ratio(self, labels: int) -> float:
        """What one sample adds to its label's log odds."""
        return float(np.log1p(labels * (1 - self.noise) / self.noise))

    def plain_accuracy(self, labels: int) -> float:
        """One worker's accuracy at the plain question, on an even mix of labels."""
        draws, (levels, right, wrong) = _draws(labels, self.samples), clarities(self.hard_items)
        first = log(softmax(np.outer(levels * self.log_ratio(labels), np.arange(labels) == 0))).T  # looks like label 0
        named = draws.first_wins @ np.exp(draws.log_ways[:, None] + draws.samples @ first)
        return float(right @ named + wrong @ (1 - named) / (labels - 1))

    def is_typical(self, labels: int) -> bool:
        """Whether it has about as many hard items as a typical real crowd of this accuracy."""
        return math.isclose(self.hard_items, TYPICAL_SHARE * (1 - self.plain_accuracy(labels)), rel_tol=0.05)


@dataclass(frozen=True)
class Reachable:
    """Every belief that a worker can hold, a row each."""

    prior: tuple[float, ...]
    model: WorkerModel
    ratio: Fraction  # what one sample multiplies its label's odds by
    counts: Ints  # samples of each label, less the smallest count
    beliefs: Floats

    @cached_property
    def mass(self) -> Floats:
        """p(this belief | label)."""
        blocks = self.model.looks(len(self.prior)).reshape(-1, len(self.prior), len(self.prior))
        return np.asarray(sum(mixed_over(mass, block) for mass, block in zip(self.by_level(), blocks, strict=True)))

    def by_level(self) -> Iterator[Floats]:
        """p(this belief | look), a level of clarity at a time, since with many labels all would not fit in memory."""
        labels = len(self.prior)
        draws = _draws(labels, self.model.samples)
        for level in log(self.model.sample_likelihood(labels)).T.reshape(-1, labels, labels):
            mass = np.exp(draws.log_ways[:, None] + draws.samples @ level)
            yield mass if draws.row is None else np.column_stack([np.bincount(draws.row, column) for column in mass.T])

    def likelihood(self, responses: Floats) -> Floats:
        """p(choice | look), from each belief's chance of each choice."""
        return np.hstack([responses.T @ mass for mass in (self.by_level() if self.model.hard_items else [self.mass])])


def check_size(labels: int, model: WorkerModel) -> None:
    """Refuse a model with too many beliefs to certify."""
    if labels * sum(count_histograms(n, labels) for n, _ in model.samples) > MAX_BELIEF_ENTRIES:
        raise CrowdUIError(
            f"With {labels} labels and up to {model.most_samples} samples, workers can hold too many beliefs to "
            f"certify the bonus at each. Use `samples='{samples_within(labels, MAX_BELIEF_ENTRIES)}'`, with less "
            "noise if they are better than that."
        )


def usual_samples(labels: int, *, by_accuracy: bool) -> str:
    """The default. The plain question shows only how often a worker is right, and one sample can match any accuracy."""
    if by_accuracy and labels > MANY_LABELS:
        return "1"
    usual = samples_within(labels, MAX_BELIEF_ENTRIES, 5)
    return usual if usual == USUAL_SAMPLES else samples_within(labels, MAX_BELIEF_ENTRIES // 20, 5)


def samples_within(labels: int, entries: int, most: int = MAX_SAMPLES) -> str:
    """The widest range of samples, up to `most`, whose beliefs take no more than so many entries."""
    fitting = [n for n in range(2, most + 1) if labels * count_histograms(n, labels + 1) <= entries]
    return f"1-{fitting[-1]}" if fitting else "1"


@lru_cache(maxsize=8)
def reachable(prior: tuple[float, ...], model: WorkerModel) -> Reachable:
    """The beliefs of workers who were told `prior`."""
    counts, noise = _draws(len(prior), model.samples).counts, exact(model.noise)
    return Reachable(prior, model, 1 + len(prior) * (1 - noise) / noise, counts, model.beliefs(prior, counts))


class _Draws(NamedTuple):
    """Every count of samples that a worker can draw, and the distinct beliefs that they lead to."""

    samples: Floats  # [draw, label]
    log_ways: Floats  # [draw]: with the share of workers who draw that many
    first_wins: Floats  # [draw]: the chance of naming the first label, under an even prior
    counts: Ints  # [belief, label]
    row: Ints | None  # [draw]: its belief, if some share one


@lru_cache(maxsize=8)
def _draws(labels: int, sizes: tuple[tuple[int, float], ...]) -> _Draws:
    check_size(labels, WorkerModel(0.5, sizes))
    samples = np.concatenate([histograms(n, labels)[0] for n, _ in sizes])
    log_ways = np.concatenate([histograms(n, labels)[1] + math.log(share) for n, share in sizes])
    most = samples == samples.max(axis=1, keepdims=True)
    counts, row = (samples - samples.min(axis=1, keepdims=True)).astype(np.int64), None
    if sizes[-1][0] >= labels:  # one more sample of every label leaves the belief as it was
        counts, row = np.unique(counts, axis=0, return_inverse=True)
    return _Draws(samples, log_ways, most[:, 0] / most.sum(axis=1), counts, None if row is None else row.ravel())
