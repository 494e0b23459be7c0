"""Do the arms' answers differ? A test in which each worker counts once, however many answers they gave.

Each answer is compared with all answers to the same item, so that it does not matter which arm saw which items
more. A worker's deviations are summed. If the arms do not differ, each sum is as likely to have the other sign, and
the p-value is the share of random sign changes that set the arms as far apart as observed: the wild score bootstrap.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from crowdui.aggregation.votes import NONE, sum_by
from crowdui.base.arrays import Floats, Ints, chunks
from crowdui.pilot.arms import PilotArm

FLIPS = 9_999


@dataclass(frozen=True)
class ShareTest:
    """One pair of arms. `p` allows for the number of pairs, and is NaN where `obstacle` says why there is none."""

    first: str
    second: str
    by_choice: bool  # both offer the same choices; if not, answers are compared by the label that they count for
    p: float
    obstacle: str = ""


def share_tests(arms: Sequence[PilotArm], rng: np.random.Generator) -> list[ShareTest]:
    tests = [_test(first, second, rng) for first, second in combinations(arms, 2)]
    adjusted = holm(np.array([test.p for test in tests]))
    return [replace(test, p=float(p)) for test, p in zip(tests, adjusted, strict=True)]


def holm(p: Floats) -> Floats:
    """Holm's adjustment, under which the chance of any false alarm among the tests is the stated one."""
    order = np.argsort(p)[: np.isfinite(p).sum()]
    adjusted = p.copy()
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def _counted_for(arm: PilotArm, labels: Sequence[str]) -> Ints:
    """[answer]: the place in `labels` of the label that it counts for, or the place after the last for none."""
    places = [len(labels) if at == NONE else labels.index(arm.design.labels[at]) for at in arm.votes.votes_for]
    return np.asarray(np.array(places)[arm.votes.choice])


def _test(first: PilotArm, second: PilotArm, rng: np.random.Generator) -> ShareTest:
    ids = [[choice.id for choice in arm.design.choices] for arm in (first, second)]
    by_choice = bool(ids[0]) and set(ids[0]) == set(ids[1])
    if by_choice:
        kinds = [first.votes.choice, np.array([ids[0].index(name) for name in ids[1]])[second.votes.choice]]
    else:
        kinds = [_counted_for(arm, first.design.labels) for arm in (first, second)]
    shared = (first.votes.per_task > 0) & (second.votes.per_task > 0)
    rows = [shared[arm.votes.task] for arm in (first, second)]
    workers = [arm.votes.worker[kept] for arm, kept in zip((first, second), rows, strict=True)]
    if not shared.any() or min(len(np.unique(people)) for people in workers) < 2:
        why = "an arm has only one worker on the items that they share" if shared.any() else "they share no item"
        return ShareTest(first.name, second.name, by_choice, np.nan, why)
    p = _sign_flip_test(
        task=np.concatenate([first.votes.task[rows[0]], second.votes.task[rows[1]]]),
        worker=np.concatenate(workers),
        kind=np.concatenate([kinds[0][rows[0]], kinds[1][rows[1]]]),
        second=np.repeat([0, 1], [len(people) for people in workers]),
        rng=rng,
    )
    return ShareTest(first.name, second.name, by_choice, p)


def _sign_flip_test(*, task: Ints, worker: Ints, kind: Ints, second: Ints, rng: np.random.Generator) -> float:
    """The p-value for answers of each `kind`, of which `second` marks one arm's. Every task is in both arms."""
    task, worker, kind = (np.unique(values, return_inverse=True)[1] for values in (task, worker, kind))
    size, people = np.bincount(task)[task], int(worker.max()) + 1
    contrast = second - np.bincount(task, second)[task] / size
    # In an item's mean, an arm counts by its workers, so that a few busy ones do not set their own standard.
    weight = np.array([len(np.unique(worker[second == arm])) / (second == arm).sum() for arm in (0, 1)])[second]
    weight /= np.bincount(task, weight)[task]
    # An answer pulls that mean towards itself, which hides part of the worker's deviation. This puts that part back.
    restored = contrast / (1 - weight) * np.sqrt((people - 1) / people)
    gaps, scores = [], []
    for given in (kind == one for one in range(kind.max() + 1)):
        deviation = given - np.bincount(task, weight * given)[task]
        gaps.append(contrast @ deviation)
        scores.append(sum_by(worker, restored * deviation, people))
    spread = np.sqrt(np.square(scores).sum(axis=1)) + 1e-9
    scaled, observed = np.transpose(scores) / spread, np.square(gaps / spread).sum()
    as_far = 0
    for part in chunks(FLIPS, people):
        signs = rng.integers(2, size=(len(range(FLIPS)[part]), people)) * 2.0 - 1
        as_far += int((np.square(signs @ scaled).sum(axis=1) >= observed - 1e-9).sum())
    return (as_far + 1) / (FLIPS + 1)
