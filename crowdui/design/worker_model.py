"""The worker model of Ho, Frongillo and Chen (NeurIPS 2016), and the beliefs that it can reach.

A worker draws n noisy samples of the true label. Each is the true label with probability 1 − ε + ε/k, and any one
other label with probability ε/k. Her belief is the posterior given those samples and the prior that she was told.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from crowdui.base.arrays import Floats, Ints, log, softmax
from crowdui.base.errors import CrowdUIError
from crowdui.base.numbers import chance, distribution, exact, whole
from crowdui.design.histograms import count_histograms, histograms

MAX_SAMPLES = 100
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
    """How much workers can tell: the noise ε of a sample, and the share of workers who draw each n."""

    noise: float
    samples: tuple[tuple[int, float], ...]

    def __init__(self, noise: float, samples: Samples = "1-5") -> None:
        object.__setattr__(self, "noise", chance(noise, "The noise"))
        object.__setattr__(self, "samples", parse_samples(samples))

    @classmethod
    def from_accuracy(cls, accuracy: float, labels: int, samples: Samples = "1-5") -> "WorkerModel":
        """The workers who are this often right at the plain question, on an even mix of labels."""
        from scipy.optimize import brentq

        target = chance(accuracy, "The workers' accuracy")
        low, high = 1e-4, 1 - 1e-4
        if target <= cls(high, samples).plain_accuracy(labels):
            raise CrowdUIError(
                f"With {labels} labels, guessing is {1 / labels:.0%} right, so the workers' accuracy must be higher "
                f"than that, but got {target:.0%}. It is their accuracy on an even mix of labels."
            )
        if target >= cls(low, samples).plain_accuracy(labels):
            return cls(low, samples)
        noise = brentq(lambda value: cls(value, samples).plain_accuracy(labels) - target, low, high, xtol=1e-6)
        return cls(round(noise, 4), samples)

    @property
    def most_samples(self) -> int:
        return self.samples[-1][0]

    def describe_samples(self) -> str:
        """The samples as `optimize` takes them."""
        low, high = self.samples[0][0], self.most_samples
        if self.samples == parse_samples(f"{low}-{high}"):
            return str(low) if low == high else f"{low}-{high}"
        return ",".join(f"{n}:{share:.3g}" for n, share in self.samples)

    def sample_likelihood(self, labels: int) -> Floats:
        """p(sample | label), as [sample, label]."""
        return self.noise / labels + (1 - self.noise) * np.eye(labels)

    def beliefs(self, prior: Sequence[float], counts: Floats | Ints) -> Floats:
        """The belief after each row of sample counts."""
        return softmax(log(prior) + counts * self.log_ratio(len(prior)))

    def log_ratio(self, labels: int) -> float:
        """What one sample adds to its label's log odds."""
        return float(np.log1p(labels * (1 - self.noise) / self.noise))

    def plain_accuracy(self, labels: int) -> float:
        """One worker's accuracy at the plain question, on an even mix of labels."""
        return float(reachable((1 / labels,) * labels, self).mass.max(axis=1).sum() / labels)


@dataclass(frozen=True)
class Reachable:
    """Every belief that a worker can hold, a row each."""

    prior: tuple[float, ...]
    ratio: Fraction  # what one sample multiplies its label's odds by
    counts: Ints  # samples of each label, less the smallest count
    beliefs: Floats
    mass: Floats  # p(this belief | label)


def check_size(labels: int, model: WorkerModel) -> None:
    """Refuse a model with too many beliefs to certify."""

    def fits(most: int) -> bool:
        return labels * sum(count_histograms(n, labels) for n, _ in model.samples if n <= most) <= MAX_BELIEF_ENTRIES

    if not fits(model.most_samples):
        most = max(n for n in range(1, MAX_SAMPLES) if labels * count_histograms(n, labels + 1) <= MAX_BELIEF_ENTRIES)
        raise CrowdUIError(
            f"With {labels} labels and up to {model.most_samples} samples, workers can hold too many beliefs to "
            f"certify the bonus at each. Use `samples='1-{most}'`, with less noise if they are better than that."
        )


@lru_cache(maxsize=8)
def reachable(prior: tuple[float, ...], model: WorkerModel) -> Reachable:
    """The beliefs of workers who were told `prior`."""
    labels = len(prior)
    check_size(labels, model)
    log_sample = log(model.sample_likelihood(labels))
    parts = [(*histograms(n, labels), share) for n, share in model.samples]
    counts = np.concatenate([rows - rows.min(axis=1, keepdims=True) for rows, _, _ in parts]).astype(np.int64)
    mass = np.concatenate([share * np.exp(ways[:, None] + rows @ log_sample) for rows, ways, share in parts])
    if model.most_samples >= labels:  # one more sample of every label leaves the belief as it was
        counts, row = np.unique(counts, axis=0, return_inverse=True)
        mass = np.column_stack([np.bincount(row.ravel(), column) for column in mass.T])
    noise = exact(model.noise)
    return Reachable(prior, 1 + labels * (1 - noise) / noise, counts, model.beliefs(prior, counts), mass)
