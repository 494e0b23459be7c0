"""Deal gold to workers, and draw the answers that are scored."""

import json
import math
import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import accumulate

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.numbers import exact
from crowdui.base.text import listing
from crowdui.design.design import Design

LEAST_COVERED = 10  # labels. With fewer, always giving one of them would earn too much
CLOSE_SHARE = 0.01  # a label's share of the gold in use is close enough, if this near to its prior
_RARE_SHORTAGE = 0.001  # how often independent labels may need more gold than there is, and be drawn again


class GoldDealer:
    """Deals gold so that each dealt item's label follows the design's prior, whatever the mix of labels in the gold.

    A worker whose paid items hold label θ in share g(θ) in effect faces the bonus table times g(θ)/p(θ), which
    moves every threshold. So the labels are drawn first, from the prior, and the items after.

    The plain question has no threshold to move. With many labels, its gold may lack some, and `prior` is then that of
    the rest.
    """

    def __init__(self, design: Design, gold: Mapping[str, str], *, seed: int = 0) -> None:
        # Exact fractions, so that 80% of five items is exactly four.
        shares = {label: exact(p) for label, p in zip(design.labels, design.prior, strict=True) if p}
        covered = set(gold.values()) & shares.keys()
        if design.family == "plain" and design.rule == "table" and len(covered) >= LEAST_COVERED:
            shares = {label: p for label, p in shares.items() if label in covered}
        total = sum(shares.values())
        self.prior = {label: p / total for label, p in shares.items()}
        self.pools: dict[str, list[str]] = {label: [] for label in self.prior}
        for task in sorted(gold):
            self.pools.get(gold[task], []).append(task)
        for label, pool in self.pools.items():
            seeded(seed, "pool", label).shuffle(pool)
        self._edges = list(accumulate(self.prior.values()))
        self._independent = design.rule == "multiplicative"
        self._design, self._gold, self._seed = design, gold, seed
        self._sizes: dict[int, int] = {}

    def without(self, tasks: Collection[str]) -> "GoldDealer":
        """The dealer for a worker who has seen these tasks."""
        if not any(task in self._gold for task in tasks):
            return self
        left = {task: self._gold[task] for task in self._gold.keys() - set(tasks)}
        return GoldDealer(self._design, left, seed=self._seed)

    def needs(self, count: int) -> dict[str, int]:
        """How many gold items of each label it takes to deal `count` to one worker."""
        return {label: count if self._independent else math.ceil(count * p) for label, p in self.prior.items()}

    def lacking(self, count: int) -> dict[str, int]:
        """How many more it takes than there are."""
        return {label: more for label, n in self.needs(count).items() if (more := n - len(self.pools[label])) > 0}

    @cached_property
    def capacity(self) -> int:
        """The most gold that one worker can be dealt, with no item twice. It is 0 if a label has none."""
        return min(map(len, self.pools.values())) if self._independent else self._in_proportion

    def check(self, wanted: int, about: str = "") -> int:
        """As much of `wanted` gold as can follow the prior. Less draws a warning, and none is refused."""
        if not self.capacity:
            lacking = self.lacking(1)
            named = " or ".join(map(repr, lacking)) if len(lacking) < 4 else listing(lacking)
            is_many = self._design.family == "plain" and len(self.prior) > LEAST_COVERED
            enough = f"at least {LEAST_COVERED} labels" if is_many else "every label"
            raise CrowdUIError(
                f"No gold item{about} has the label {named}, so the bonus would pay workers never to give it. Add "
                f"gold of {enough}, or run without gold and without a bonus."
            )
        if len(self.prior) < sum(map(bool, self._design.prior)):
            warn(
                f"The gold{about} has {len(self.prior):,} of the {len(self._design.labels):,} labels, so only those "
                "are checked. Keep secret which they are: a worker who knew could earn more by giving no others."
            )
        if wanted > self.capacity:
            warn(
                f"Each worker gets {self.capacity} gold item(s){about}, not {wanted}: gold is dealt in the prior's "
                f"proportions, with no item twice. For {wanted}, add {self._to_add(wanted)}."
            )
        return min(wanted, self.capacity)

    def _to_add(self, count: int) -> str:
        """What is `lacking`, in words."""
        more = [f"{n:,} more {label!r}" for label, n in self.lacking(count).items()]
        return " and ".join(more if len(more) < 5 else [*more[:3], f"more of {len(more) - 3:,} other labels"])

    def deal(self, count: int, key: str) -> list[str]:
        """One set of distinct items, for a worker who meets none twice. The same key always gets the same one."""
        self._allow(count)
        rng, dealt = seeded(self._seed, "deal", key), []
        turn = {label: rng.randrange(len(pool) or 1) for label, pool in self.pools.items()}
        for label in self._labels(count, rng):
            turn[label] += 1
            dealt.append(self.pools[label][turn[label] % len(self.pools[label])])
        rng.shuffle(dealt)
        return dealt

    def cycle(self, count: int, rng: random.Random) -> list[str]:
        """The items that repeated deals of `count` use, in a cycle on which any `count` evenly spaced ones are a deal.

        If all the gold were used, the items of a label that has more than its share would return less often, and
        that would tell their label. Here every place has the prior's chances of each label, whatever happens to it.
        """
        self._allow(count)
        size = self._independent_size() if self._independent else self.in_use(count)
        counts = Counter(labels := self._labels(size, rng))
        while any(n > len(self.pools[label]) for label, n in counts.items()):
            counts = Counter(labels := self._labels(size, rng))
        items = {label: rng.sample(self.pools[label][:n], n) for label, n in counts.items()}
        start = rng.randrange(size)
        return [items[label].pop() for label in labels[start:] + labels[:start]]

    def in_use(self, count: int) -> int:
        """How many items to use for deals of `count`: the most whose shares round well, and at least half that fit."""
        if count not in self._sizes:
            best, least = count, math.inf
            for size in range(self._in_proportion, max(count - 1, self._in_proportion // 2), -1):
                if (error := self.rounding(size)) < least and self._divides_fairly(size, count):
                    best, least = size, error
                    if error <= CLOSE_SHARE:
                        break
            self._sizes[count] = best
        return self._sizes[count]

    def rounding(self, size: int) -> float:
        """How far a label's share of `size` items is expected to be from its prior, for the label that rounds worst."""
        parts = (float(size * p % 1) for p in set(self.prior.values()))
        return max(2 * part * (1 - part) for part in parts) / size

    def _divides_fairly(self, size: int, count: int) -> bool:
        """Whether any `count` evenly spaced ones of `size` items have each label's expectation, rounded up or down."""
        return all(
            math.floor(count * p) * size <= math.floor(size * p) * count
            and math.ceil(size * p) * count <= math.ceil(count * p) * size
            for p in set(self.prior.values())
        )

    @cached_property
    def _in_proportion(self) -> int:
        return min(len(self.pools[label]) // p for label, p in self.prior.items())

    def _independent_size(self) -> int:
        """The most independent labels for which there is nearly always gold enough."""
        from scipy.special import bdtrc  # slow to import

        def shortage(size: int) -> float:
            have = {label: len(pool) for label, pool in self.pools.items() if len(pool) < size}
            return float(sum(bdtrc(n, size, float(self.prior[label])) for label, n in have.items()))

        return bisect_right(range(self._in_proportion + 1), _RARE_SHORTAGE, key=shortage) - 1

    def _allow(self, count: int) -> None:
        if count > self.capacity:
            raise ValueError(f"cannot deal {count} gold items: the capacity is {self.capacity}")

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
        labels = list(self.prior)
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
