"""Deal gold to workers, and draw the answers that are scored."""

import json
import math
import random
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import accumulate

from crowdui.base.numbers import exact
from crowdui.design.design import Design


class GoldDealer:
    """Deals gold so that each dealt item's label follows the design's prior, whatever the mix of labels in the gold.

    A worker whose paid items hold label θ in share g(θ) in effect faces the bonus table times g(θ)/p(θ), which
    moves every threshold. So the labels are drawn first, from the prior, and the items after.
    """

    def __init__(self, design: Design, gold: Mapping[str, str], *, seed: int = 0) -> None:
        # Exact fractions, so that 80% of five items is exactly four.
        shares = [exact(p) for p in design.prior]
        self._prior = {label: p / sum(shares) for label, p in zip(design.labels, shares, strict=True) if p}
        self._edges = list(accumulate(self._prior.values()))
        self._pools = {label: sorted(task for task in gold if gold[task] == label) for label in self._prior}
        self._independent = design.rule == "multiplicative"
        self._seed = seed
        for label, pool in self._pools.items():
            seeded(seed, "pool", label).shuffle(pool)

    def needs(self, count: int) -> dict[str, int]:
        """How many gold items of each label it takes to deal `count` to one worker."""
        return {label: count if self._independent else math.ceil(count * p) for label, p in self._prior.items()}

    def lacking(self, count: int) -> dict[str, int]:
        """How many more it takes than there are."""
        return {label: more for label, n in self.needs(count).items() if (more := n - len(self._pools[label])) > 0}

    @property
    def capacity(self) -> int:
        """The most gold that one worker can be dealt, with no item twice. It is 0 if a label has none."""
        return min(len(self._pools[label]) // (1 if self._independent else p) for label, p in self._prior.items())

    def deals(self, count: int, key: str = "") -> Iterator[list[str]]:
        """Endless sets of `count` distinct items. A label's items are all used before any comes round again."""
        if count > self.capacity:
            raise ValueError(f"cannot deal {count} gold items: the capacity is {self.capacity}")
        rng = seeded(self._seed, "deal", key)
        turn = {label: rng.randrange(len(pool) or 1) for label, pool in self._pools.items()}
        while True:
            dealt = []
            for label in self._labels(count, rng):
                turn[label] += 1
                dealt.append(self._pools[label][turn[label] % len(self._pools[label])])
            rng.shuffle(dealt)
            yield dealt

    def deal(self, count: int, key: str) -> list[str]:
        """One set. The same key, such as a worker's id, always gets the same one."""
        return next(self.deals(count, key))

    def _labels(self, count: int, rng: random.Random) -> list[str]:
        """Evenly spaced points from a random start: each label's count is its expectation, rounded up or down.

        That is all a sum of bonuses needs, and it keeps luck out of pay. A product of them stays truthful only
        if the labels are independent as well.
        """
        if self._independent:
            points = [Fraction(rng.random()) for _ in range(count)]
        else:
            start = Fraction(rng.random())
            points = [(start + step) / count for step in range(count)]
        labels = list(self._prior)
        return [labels[bisect_right(self._edges, point)] for point in points]


def draw_scored(tasks: Iterable[str], count: int | None, *, seed: int, key: str) -> list[str]:
    """The gold items of one HIT or sitting that the bonus is paid on: `count` at random, or all for None.

    The draw ignores the labels and the order given, so dealt gold still follows the prior, and reruns agree.
    """
    ranked = sorted(set(tasks), key=lambda task: seeded(seed, "scored", key, task).random())
    return sorted(ranked[:count])


def seeded(*parts: object) -> random.Random:
    """A generator of its own for each purpose, the same in every process."""
    return random.Random(json.dumps([str(part) for part in parts]))
