"""A pool of simulated workers, and the answers that they give."""

import zlib
from dataclasses import dataclass

import numpy as np

from crowdui.base.arrays import Floats, Ints, chunks, log, softmax, whole_shares
from crowdui.design.design import Design
from crowdui.design.worker_model import WorkerModel


@dataclass(frozen=True)
class Crowd:
    """Workers who were told the design's prior. Each keeps the same traits from item to item."""

    design: Design
    model: WorkerModel
    samples: Ints  # [worker]: the n of each
    lean: Floats  # [worker, label]: what each adds to each label's log odds
    habit: Floats  # [worker, choice or label]: a spammer's chance of each answer, and zeros for the rest

    @classmethod
    def recruit(
        cls,
        design: Design,
        model: WorkerModel,
        size: int,
        rng: np.random.Generator,
        *,
        bias: float,
        spammers: float,
        people: np.random.Generator | None = None,
    ) -> "Crowd":
        """`size` workers, whose n follow the model's shares as closely as that many can.

        `people` draws who is skilled and who spams, so that the same people can meet several questions.
        """
        people = people or rng
        sizes, shares = zip(*model.samples, strict=True)
        ranks = (people.permutation(size) + people.random()) / size
        samples = np.array(sizes)[np.searchsorted(np.cumsum(shares)[:-1], ranks, side="right")]
        lean = bias * rng.standard_normal((size, len(design.labels)))
        options = len(design.choices or design.labels)
        habit = np.zeros((size, options))
        spamming = people.permutation(size)[: round(spammers * size)]
        habit[spamming[::2]] = 1 / options
        habit[spamming[1::2], rng.integers(options, size=len(spamming) // 2)] = 1
        return cls(design, model, samples, lean, habit)

    def looks(self, truth: Ints) -> Ints:
        """How each item looks to every worker. The labels seed it, so that two questions meet the same hard items."""
        if not self.model.hard_items:
            return truth
        rng = np.random.default_rng(zlib.crc32(truth.astype("<i4").tobytes()))
        chances = self.model.looks(len(self.design.labels)).T
        return np.concatenate([draw(chances[truth[part]], rng) for part in chunks(len(truth), chances.shape[1])])

    def choose(self, worker: Ints, look: Ints, rng: np.random.Generator) -> Ints:
        """For each answer, the choice that pays best under the worker's belief."""
        return np.concatenate(
            [
                self._pick(worker[part], self.design.respond(self._beliefs(worker[part], look[part], rng)), rng)
                for part in self._chunks(len(worker))
            ]
        )

    def state_beliefs(self, worker: Ints, look: Ints, rng: np.random.Generator) -> Floats:
        """[answer, label]: beliefs as a slider gives them. A spammer puts everything on one label."""
        reports = []
        for part in self._chunks(len(worker)):
            beliefs = self._beliefs(worker[part], look[part], rng)
            spam = self.habit[worker[part]].any(axis=1)
            beliefs[spam] = np.eye(beliefs.shape[1])[draw(self.habit[worker[part][spam]], rng)]
            reports.append(whole_shares(beliefs, 100) / 100)
        return np.concatenate(reports)

    def rate(self, worker: Ints, item: Ints, levels: Ints, rng: np.random.Generator) -> Ints:
        """Ratings of items with these true levels, from Mineiro's model with the crowd's own parameters at their means.

        p(rating l) ∝ exp(Σ_{k ≤ l} α_item λ_worker (level − τ_worker,k))
        """
        steps = len(self.design.labels) - 1
        thresholds = rng.normal(np.arange(steps) + 0.5, 1, (len(self.samples), steps))
        clarity, consistency = rng.lognormal(1, 1, len(levels)), rng.lognormal(0, 1, len(self.samples))
        ratings = []
        for part in self._chunks(len(worker)):
            who, what = worker[part], item[part]
            gains = (clarity[what] * consistency[who])[:, None] * (levels[what, None] - thresholds[who])
            logits = np.pad(gains.cumsum(axis=1), ((0, 0), (1, 0)))
            ratings.append(self._pick(who, softmax(logits + self.lean[who]), rng))
        return np.concatenate(ratings)

    def _beliefs(self, worker: Ints, look: Ints, rng: np.random.Generator) -> Floats:
        labels = len(self.design.labels)
        counts = rng.multinomial(self.samples[worker], self.model.sample_likelihood(labels).T[look])
        return softmax(log(self.model.beliefs(self.design.prior, counts)) + self.lean[worker])

    def _pick(self, worker: Ints, honest: Floats, rng: np.random.Generator) -> Ints:
        habit = self.habit[worker]
        return draw(np.where(habit.any(axis=1, keepdims=True), habit, honest), rng)

    def _chunks(self, answers: int) -> list[slice]:
        return chunks(answers, max(len(self.design.choices), len(self.design.labels)))


def assign(items: int, workers: int, pool: int, rng: np.random.Generator) -> Ints:
    """[item, turn]: distinct workers for each item. The pool is shuffled and dealt again and again, for even loads."""
    per_deal = pool // workers
    deals = rng.permuted(np.tile(np.arange(pool), (-(-items // per_deal), 1)), axis=1)
    return deals[:, : per_deal * workers].reshape(-1, workers)[:items]


def draw(chances: Floats, rng: np.random.Generator) -> Ints:
    """One column for each row of probabilities."""
    edges = chances.cumsum(axis=1)
    return np.asarray((edges <= rng.random((len(edges), 1)) * edges[:, -1:]).sum(axis=1))
