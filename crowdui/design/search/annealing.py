"""Search a family's whole-cent tables by seeded annealing.

The cost is a step function of the table, on which gradient and simplex searches stall. Many chains move at once,
first on a quick guide and then, where it is affordable, on the exact cost. The work is counted, not timed, so the
result does not depend on the machine's speed.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from crowdui.base.arrays import Floats, Ints, Mask
from crowdui.base.progress import progress
from crowdui.design.partition import CLOSE
from crowdui.design.questions import Question
from crowdui.design.search.families import Family
from crowdui.design.search.objective import Objective

MAX_BELIEFS = 6000
MAX_WORK = 700_000_000  # array entries for the guide, several seconds
EXACT_WORK = 12_000_000
FINALISTS = 6

Measure = Callable[[Floats], Floats]


@dataclass(frozen=True)
class _Search:
    family: Family
    objective: Objective
    every_choice: bool  # whether an extra choice that nobody picks is a fault
    rng: np.random.Generator

    def look(self, points: Ints) -> tuple[Floats, Floats, Mask]:
        """Each point's likelihoods, its faults, and the choices that it reaches.

        A fault under 1 is an unused choice, 1 and over is ties, and infinity is a table over the limit. A tie between
        alike labels is no fault.
        """
        tables, allowed = self.family.tables(points)
        count, choices, labels = tables.shape
        expected = (tables.reshape(-1, labels) @ self.objective.beliefs.T).reshape(count, choices, -1)
        best = expected >= expected.max(axis=1, keepdims=True) - CLOSE * tables.max()
        shares = best.astype(float)
        winners = shares.sum(axis=1, keepdims=True)
        tied = (winners > 1).sum(axis=(1, 2))
        if tied.any():
            groups = np.equal.outer(np.unique(self.family.twins[1]), self.family.twins[1])
            tied = ((groups @ shares > 0).sum(axis=1) > 1).sum(axis=1)
            shares /= winners
        reached = best.any(axis=2)
        faults = np.where(tied, 1 + np.log1p(tied), 0) + self.every_choice * (~reached[:, labels:]).sum(1) / choices
        return shares[:, None] @ self.objective.mass, np.where(allowed, faults, np.inf), reached

    def judge(self, points: Ints, cost: Measure) -> Floats:
        """[point, (faults, log cost)]."""
        likelihoods, faults, _ = self.look(points)
        return np.column_stack([faults, np.log(cost(likelihoods))])

    def ranked(self, points: Ints, marks: Floats, count: int) -> Ints:
        """The best `count` points with different partitions, each the smallest of its kind."""
        marks = marks.round(10)
        order = np.lexsort((points.sum(axis=1), points.max(axis=1), marks[:, 1], marks[:, 0]))
        order = order[np.isfinite(marks[order, 0])]
        new = np.ones(len(order), bool)
        new[1:] = (marks[order[1:]] != marks[order[:-1]]).any(axis=1)
        return np.asarray(points[order[new][:count]])

    def moved(self, points: Ints) -> Ints:
        """Change one number or a few, and now and then the scale of them all."""
        rng, count = self.rng, len(points)
        free = np.unique(self.family.twins[0])
        chosen = rng.random(points.shape) < 0.9 / len(free)
        chosen[np.arange(count), free[rng.integers(len(free), size=count)]] = True
        steps = rng.normal(0, 0.1, points.shape) * points
        scale = np.where(rng.random((count, 1)) < 0.1, rng.lognormal(0, 0.15, (count, 1)), 1)
        moved = np.maximum(1, np.rint(points * scale + chosen * (steps + 0.51 * np.sign(steps))))
        return np.asarray(moved[:, self.family.twins[0]], np.int64)

    def anneal(self, points: Ints, cost: Measure, steps: int, heat: float, keep: int) -> Ints:
        """The best points seen. Faults cost more as it cools, so that chains can cross ties but not end on one."""
        marks = self.judge(points, cost)
        seen = [(points, marks)]
        for done in progress(np.linspace(0, 1, steps), "Searching tables"):
            proposed = self.moved(points)
            new = self.judge(proposed, cost)
            weights = np.array([0.003 * 30**done, 1])
            threshold = heat * 0.04**done * self.rng.exponential(size=len(points))
            accept = np.isfinite(new[:, 0]) & (new @ weights <= marks @ weights + threshold)
            points, marks = np.where(accept[:, None], proposed, points), np.where(accept[:, None], new, marks)
            seen.append((proposed, new))
        return self.ranked(np.concatenate([p for p, _ in seen]), np.concatenate([m for _, m in seen]), keep)

    def simplified(self, point: Ints) -> Ints:
        """The smallest rounded copy of the point that makes the same partition."""
        scales = np.linspace(0, 1, min(int(point.sum()), 100) + 1)[1:, None]
        copies = np.maximum(1, np.rint(scales * point)).astype(np.int64)
        marks = self.judge(copies, self.objective.rough)
        return np.asarray(copies[np.isclose(marks, marks[-1], rtol=0, atol=1e-11).all(axis=1)][0])


def best_in(family: Family, objective: Objective, *, every_choice: bool, effort: float) -> Question | None:
    """The best question found, free of ties if any is. None when no table of the family fits the limit."""
    search = _Search(family, objective.thinned(MAX_BELIEFS), every_choice, np.random.default_rng(0))
    starts: Ints = np.maximum(1, np.rint(family.starts(search.rng, 256))).astype(np.int64)[:, family.twins[0]]
    size, choices = starts.shape[1], family.tables(starts[:1])[0].shape[1]
    work = len(search.objective.beliefs) * (choices + 8) * len(objective.mass)
    looks = effort * min(300 * max(size, 5) ** 2, MAX_WORK / work)
    chains = int(np.clip(min(looks / (25 * size), 200_000 / work), 1, 128))
    starts = starts[: max(32, 8 * chains)]
    marks = np.vstack([search.judge(part, objective.rough) for part in np.array_split(starts, 8)])
    marks[np.isfinite(marks[:, 0]), 0] = 0  # a good start's ties are soon mended
    starts = search.ranked(starts, marks, chains)
    if not len(starts):
        return None
    starts = np.resize(starts, (chains, size))
    points = search.anneal(starts, objective.rough, 1 + int(looks / chains), heat=0.12 / size, keep=1000)

    exact_looks = effort * min(400 * size**2, EXACT_WORK / objective.exact_work(choices))
    if exact_looks >= 4 * FINALISTS:
        points = points[: int(min(exact_looks, looks) / 3)]
        chains = int(np.clip(exact_looks / (10 * size), 1, chains))
        points = search.ranked(points, search.judge(points, objective.exact), chains)
        points = search.anneal(
            points, objective.exact, 1 + int(min(exact_looks, looks) / chains), heat=0.05 / size, keep=1
        )

    if search.objective is objective:
        points = points[: max(1, int(FINALISTS * effort))]
    else:  # look at the leaders again with every belief, since a rare one can hold a tie
        search, points = _Search(family, objective, every_choice, search.rng), points[: 1 + int(3 * effort)]
    looked = [search.look(point[None]) for point in points]
    costs = [objective.measured(likelihoods[0], 30_000) if len(points) > 1 else 0 for likelihoods, _, _ in looked]
    winner = min(range(len(points)), key=lambda i: (looked[i][1][0], costs[i]))
    point = search.simplified(points[winner]) if len(objective.beliefs) <= MAX_BELIEFS else points[winner]
    return family.question(point, looked[winner][2][0])
