"""Known labels: reading them, dealing gold to workers, and drawing the answers that are scored."""

import json
import math
import os
import random
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Any, TypeAlias

import pandas as pd

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath
from crowdui.base.labels import label_matcher, listing
from crowdui.design.design import Design
from crowdui.design.numbers import exact
from crowdui.study.items import TASK_NAMES, Items, has_content, items_in
from crowdui.tables.read import Table, read_table

LabelSource: TypeAlias = "StrPath | pd.DataFrame | pd.Series[Any] | Mapping[Any, Any]"
_LABEL_NAMES = ("label", "gold", "truth", "true_label", "gold_label", "ground_truth", "answer", "class")


def read_labels(source: LabelSource, labels: Sequence[str] | None = None, *, name: str = "the gold") -> dict[str, str]:
    """`{task: label}` from a `task,label` file or frame, a Series or a mapping.

    With `labels`, each is matched to one of them despite case and spaces. `name` is what messages call a frame.
    """
    return _labels_in(_label_table(source, name), labels)


def read_known_items(
    source: "LabelSource | None", items: Items, labels: Sequence[str], what: str
) -> tuple[Items, dict[str, str]]:
    """The labels of gold or practice items, and `items` with any whose content only that table gives."""
    if source is None:
        return items, {}
    table = _label_table(source, f"the {what}")
    known, tasks = _labels_in(table, labels), table[table.require(*TASK_NAMES)]
    new = tasks.where(lambda task: task in known and task not in items)
    if not new.any():
        return items, known
    if has_content(table):
        return items.joined(items_in(table.take(new), source)), known
    whole = _whole_names(items)
    for at in new.nonzero()[0].tolist():
        if tasks[at] not in whole or whole[tasks[at]] in known:
            raise CrowdUIError(
                f"{table.where(at)}: the {what} task {tasks[at]!r} is not among the items "
                f"({listing(items.tasks, most=3)}). Correct it, add it to the items, or give its content here."
            )
    short = tasks[int(new.argmax())]
    warn(f"{table.name}: took {short!r} for {whole[short]!r}, and so on. Results name each item in full.")
    return items, {task if task in items else whole[task]: label for task, label in known.items()}


def _whole_names(items: Items) -> dict[str, str]:
    """Each file's task by its name without the folder, the extension or both, where only one file has that name."""
    found: dict[str, set[str]] = {}
    for task in items.tasks:
        stem, suffix = os.path.splitext(task)  # noqa: PTH122 (a task is text, and need not be a path)
        if suffix[1:2].isalpha():
            for short in (stem, stem.rpartition("/")[2], task.rpartition("/")[2]):
                found.setdefault(short, set()).add(task)
    return {short: tasks.pop() for short, tasks in found.items() if len(tasks) == 1}


def _label_table(source: LabelSource, name: str) -> Table:
    if isinstance(source, Mapping | pd.Series):
        source = pd.DataFrame(list(source.items()), columns=["task", "label"], dtype=object)
    if not isinstance(source, pd.DataFrame | str | os.PathLike):
        raise CrowdUIError(f"Give {name} as a file, a DataFrame or {{task: label}}, not {type(source).__name__}.")
    return read_table(source, expect=[*TASK_NAMES, *_LABEL_NAMES], name=name)


def _labels_in(table: Table, labels: Sequence[str] | None) -> dict[str, str]:
    tasks, typed = table[table.require(*TASK_NAMES)], table[table.require(*_LABEL_NAMES)]
    match = label_matcher(typed.values if labels is None else labels)
    meanings = {text: match(text) for text in typed.values}
    known: dict[str, str] = {}
    for at, (task, text) in enumerate(zip(tasks.tolist(), typed.tolist(), strict=True)):
        if not text:  # people label a few rows of the items file, and leave the rest empty
            continue
        if not task:
            raise CrowdUIError(f"{table.where(at)}: the task is empty. Fill it in, or remove the row.")
        if (label := meanings[text]) is None:
            raise CrowdUIError(f"{table.where(at)}: {text!r} is not a label. Use one of {listing(labels or ())}.")
        if (earlier := known.setdefault(task, label)) != label:
            raise CrowdUIError(f"{table.where(at)}: {task!r} is {label!r} here and {earlier!r} above. Keep one.")
    if len(table) and not known:
        raise CrowdUIError(f"{table.name} has no labels. Fill in its label column.")
    return known


class GoldDealer:
    """Deals gold so that each dealt item's label follows the design's prior, however enriched the gold is.

    A worker whose paid items hold label θ in share g(θ) in effect faces the bonus table times g(θ)/p(θ), which
    moves every threshold. So the labels are drawn first, from the prior, and the items after.
    """

    def __init__(self, design: Design, gold: Mapping[str, str], *, seed: int = 0) -> None:
        # Exact fractions, so that 80% of five items is four and never a hair more.
        shares = [exact(p) for p in design.prior]
        self._prior = {label: p / sum(shares) for label, p in zip(design.labels, shares, strict=True) if p}
        self._edges = list(accumulate(self._prior.values()))
        self._pools = {label: sorted(task for task in gold if gold[task] == label) for label in self._prior}
        self._independent = design.rule == "multiplicative"
        self._seed = seed
        for label, pool in self._pools.items():
            seeded(seed, "pool", label).shuffle(pool)

    def lacking(self, count: int) -> dict[str, int]:
        """How many more gold items of each label it takes to deal `count` to one worker."""
        needs = {label: count if self._independent else math.ceil(count * p) for label, p in self._prior.items()}
        return {label: n - len(self._pools[label]) for label, n in needs.items() if n > len(self._pools[label])}

    @property
    def capacity(self) -> int:
        """The most gold that one worker can be dealt, with no item twice. It is 0 if a label has none."""
        return min(len(self._pools[label]) // (1 if self._independent else p) for label, p in self._prior.items())

    def hands(self, count: int, key: str = "") -> Iterator[list[str]]:
        """Endless hands of `count` distinct items. A label's items are all used before any comes round again."""
        if count > self.capacity:
            raise ValueError(f"cannot deal {count} gold items: the capacity is {self.capacity}")
        rng = seeded(self._seed, "deal", key)
        turn = {label: rng.randrange(len(pool) or 1) for label, pool in self._pools.items()}
        while True:
            hand = []
            for label in self._labels(count, rng):
                turn[label] += 1
                hand.append(self._pools[label][turn[label] % len(self._pools[label])])
            rng.shuffle(hand)
            yield hand

    def deal(self, count: int, key: str) -> list[str]:
        """One hand. The same key, such as a worker's id, always gets the same one."""
        return next(self.hands(count, key))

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
