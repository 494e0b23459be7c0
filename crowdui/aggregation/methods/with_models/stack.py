"""From all the models' claims to one prior for each task, by multinomial logistic regression.

    log p(label | claims) = bias + Σ over views of (scale × view + view · matrix), up to a constant

A view is a model's log probabilities or, for ordered labels, its expected level times each label's level. The models
are weighed together, so those that repeat each other share one weight. The scales start near the models' own word, and
the matrices, which let one label stand for another, have a firm prior of zero.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crowdui.aggregation.claims import Claims
from crowdui.base.arrays import Floats, Ints, chunks, softmax

# Chosen on the four sets with models of docs/benchmarks.md, and on sets made from the public crowds.
TRUST = 0.6  # the power to which unchecked probabilities are raised
SCALE_SPREAD = 1.0  # the prior's standard deviation of a scale, for a view whose root mean square is 1
MATRIX_SPREAD = 0.2
BIAS_SPREAD = 1.0
MOST_MATRIX_LABELS = 30  # past this, there are no matrices
_SAMPLE = 20_000  # tasks, to standardise the views on


@dataclass(frozen=True, eq=False)
class Stack:
    """The regression's shape. Its weights are one flat array, in units of their prior's standard deviation."""

    models: Sequence[Claims]
    levels: Ints | None  # [label]: its place in the order
    usual: Floats  # [label]: the mix of labels to start from, for a model that states no probabilities

    def views(self, tasks: Ints) -> Floats:
        """[task, view, label]: standardised, and 0 where a model made no prediction."""
        views, made = self._raw(tasks)
        views -= self._standard[0] * made
        views /= self._standard[1][:, None]
        return views

    @property
    def size(self) -> int:
        views, labels = self._standard[0].shape
        return int(labels + views + views * labels**2 * (labels <= MOST_MATRIX_LABELS))

    def logits(self, weights: Floats, views: Floats) -> Floats:
        """[task, label]. With weights of 0, the models are taken nearly at their word."""
        count, labels = views.shape[1:]
        bias, scales, matrices = np.split(weights, [labels, labels + count])
        start_bias, start_scales = self._start
        scales = start_scales + self._spreads[0] * scales
        if not len(matrices):
            return np.asarray(start_bias + BIAS_SPREAD * bias + np.einsum("ivk,v->ik", views, scales))
        whole = self._spreads[1] * matrices.reshape(count, labels, labels) + scales[:, None, None] * np.eye(labels)
        return np.asarray(
            start_bias + BIAS_SPREAD * bias + views.reshape(-1, count * labels) @ whole.reshape(-1, labels)
        )

    def gradient(self, views: Floats, slopes: Floats) -> Floats:
        """Of a function with respect to the weights, given its `slopes` with respect to the logits."""
        count, labels = views.shape[1:]
        bias = BIAS_SPREAD * slopes.sum(axis=0)
        if labels > MOST_MATRIX_LABELS:
            return np.concatenate([bias, self._spreads[0] * np.einsum("ivk,ik->v", views, slopes)])
        whole = (views.reshape(-1, count * labels).T @ slopes).reshape(count, labels, labels)
        return np.concatenate([bias, self._spreads[0] * whole.trace(0, 1, 2), self._spreads[1] * whole.ravel()])

    def logits_of(self, weights: Floats, tasks: Ints) -> Floats:
        logits = np.empty((len(tasks), len(self.usual)))
        for rows in chunks(len(tasks), self._standard[0].size):
            logits[rows] = self.logits(weights, self.views(tasks[rows]))
        return logits

    @cached_property
    def sample(self) -> Ints:
        """Tasks that stand for all those that have a prediction."""
        tasks = np.flatnonzero(np.any([model.made for model in self.models], axis=0))
        most = min(_SAMPLE, max(_SAMPLE * 20 // (len(self.usual) * len(self.models)), 200))
        return np.sort(np.random.default_rng(0).permutation(tasks)[:most])

    @cached_property
    def _distinct(self) -> list[Claims]:
        """An exact copy of a model adds nothing, and must not change the prior of the weights."""
        kept: list[Claims] = []
        for model in self.models:
            if not any(np.array_equal(model.logs, other.logs) for other in kept):
                kept.append(model)
        return kept

    def _raw(self, tasks: Ints) -> tuple[Floats, Floats]:
        """The views, with each model's log probabilities first, and where they exist."""
        views = [(model.logs[tasks].astype(float), model.made[tasks]) for model in self._distinct]
        if self.levels is not None and len(self.levels) > 2:
            level = self.levels - self.levels.mean()
            views += [(np.outer(softmax(logs) @ level, level), made) for logs, made in views]
        values, where = (np.stack(part, axis=1) for part in zip(*views, strict=True))
        return values, where[..., None]

    @cached_property
    def _standard(self) -> tuple[Floats, Floats]:
        """Each view's mean for each label, and its root mean square about that."""
        views, made = self._raw(self.sample)
        count = np.maximum(made.sum(axis=0), 1)
        mean = views.sum(axis=0) / count
        squares = (((views - mean) * made) ** 2).sum(axis=0) / count
        return mean, np.where(squares.max(axis=1) > 1e-12, np.sqrt(squares.mean(axis=1)), 1.0)

    @cached_property
    def _spreads(self) -> tuple[float, float]:
        return SCALE_SPREAD / np.sqrt(len(self._distinct)), MATRIX_SPREAD / np.sqrt(len(self._distinct))

    @cached_property
    def _start(self) -> tuple[Floats, Floats]:
        """The mean of the models' claims, flattened, with the bias that leaves their own mix of labels as it is."""
        (mean, spread), models = self._standard, self._distinct
        trust = [(TRUST if model.form == "probabilities" else 1) / len(models) for model in models]
        scales = np.pad(trust, (0, len(mean) - len(models))) * spread
        mixes = [self._mix(model) for model in models]
        mix, logits = np.mean(mixes, axis=0), np.einsum("ivk,v->ik", self.views(self.sample), scales)
        bias = np.log(mix)
        for _ in range(30):
            bias += np.log(mix / softmax(logits + bias).mean(axis=0).clip(1e-12))
        return bias, scales

    def _mix(self, model: Claims) -> Floats:
        logs = model.logs[self.sample[model.made[self.sample]]].astype(float)
        if model.form == "scores":
            return self.usual
        chances = softmax(logs) if model.form == "probabilities" else logs == logs.max(axis=1, keepdims=True)
        return np.asarray((chances.sum(axis=0) + self.usual) / (chances.sum() + 1))
