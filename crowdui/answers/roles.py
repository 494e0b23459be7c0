"""Which columns could be the task, the worker and the label of a table that has a row for each answer.

It all follows from counting the pairs of rows that are equal in some columns. Rows of one item are equal in the item's
own fields, and rows of one worker in the worker's. Few rows share both an item and a worker. An answer is neither.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from crowdui.answers.evidence import content_of, is_prose
from crowdui.tables.cells import distinct, tally
from crowdui.tables.columns import CONTENT_NAMES, LABEL_NAMES, TASK_NAMES, WORKER_NAMES, column_key, words

_ROWS, _COLUMNS, _MOST_JOINED = 20_000, 10, 4
_IDS = {"id", "ids", "uid", "idx", "nr", "no", "number", "name", "code"}
_ITEMS = {*TASK_NAMES, *CONTENT_NAMES}
_PEOPLE = {*WORKER_NAMES, "subject", "subj", "turk"}
_WORKER_KEYS = set(map(column_key, WORKER_NAMES))
_OCCASION = re.compile(r"trial|round|session|attempt|repe|assignment|batch|block|phase|time|date|order|index|second")


def names_a_worker(name: str) -> bool:
    """Whether a name such as `Participant Private ID` says who answered, which `annotator_age` does not."""
    parts = words(name)
    return column_key(name) in _WORKER_KEYS or (not _PEOPLE.isdisjoint(parts) and parts[-1] in _IDS | _PEOPLE)


def names_a_label(name: str) -> bool:
    return not {*LABEL_NAMES, "winner", "preference", "chosen"}.isdisjoint(words(name))


def _names_an_item(name: str) -> bool:
    return not names_a_worker(name) and not (_ITEMS | _IDS).isdisjoint(words(name))


class Roles:
    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table.head(_ROWS)
        self._codes: dict[str, np.ndarray] = {}
        self._pairs: dict[tuple[str, ...], int] = {}

    def pairs(self, *names: str) -> int:
        """How many pairs of rows are equal in all of these columns."""
        if names not in self._pairs:
            group = np.zeros(len(self.table), np.int64)
            for name in names:
                if name not in self._codes:
                    self._codes[name] = distinct(self.table[name])[0]
                group = pd.factorize(group * len(group) + self._codes[name])[0]
            sizes = np.bincount(group)
            self._pairs[names] = int(sizes @ (sizes - 1)) // 2
        return self._pairs[names]

    def describes(self, name: str, *key: str, fewest: int = 1) -> bool:
        """Whether a column never differs between rows of one key, in at least so many pairs of rows."""
        return self.pairs(*key, name) == self.pairs(*key) >= fewest

    def repeated(self, *names: str) -> float:
        return float(self.table.duplicated(list(names)).mean())

    def fields(self, worker: str, names: Iterable[str]) -> list[str]:
        """The columns that may tell items apart, the likeliest first."""
        found = [
            name
            for name in names
            if self.pairs(name)
            and not (self.describes(name, worker) or self._is_worker(name) or _OCCASION.search(name.lower()))
            and self._content(name) != "times"
        ]
        return sorted(found, key=lambda name: (not _names_an_item(name), self.pairs(name)))

    def item(self, worker: str, names: Iterable[str], *, join: bool = True) -> tuple[str, ...]:
        """The column, or else the fewest columns together, naming what several workers answer and each about once."""
        fields = self.fields(worker, names)[: 3 * _COLUMNS]
        parts = [name for name in fields if join and not names_a_label(name) and self._content(name) != "JSON"][
            :_COLUMNS
        ]
        for size in range(1, _MOST_JOINED + 1):
            if keys := [key for key in combinations(parts if size > 1 else fields, size) if self.crosses(key, worker)]:
                best = max(keys, key=lambda key: (sum(self.describes(n, *key) for n in fields), self.pairs(*key)))
                return tuple(name for name in self.table.columns if name in best)
        return ()

    def crosses(self, key: Sequence[str], worker: str) -> bool:
        """Whether a worker meets an item again far less often than by chance, or just seldom if the names fit."""
        again, by_chance = self.pairs(*key, worker), self.pairs(*key) * self.pairs(worker) / max(self.pairs(), 1)
        if by_chance and len(key) == 1 and _names_an_item(key[0]) and names_a_worker(worker):
            return self.repeated(*key, worker) <= 0.1
        return by_chance >= min(2, len(self.table) / 10) + 4 * again and again <= 0.02 * len(self.table)

    def is_given(self, name: str, key: Sequence[str], worker: str | None, fewest: int = 1) -> bool:
        """Whether a column describes the item or the worker, and so is no question."""
        return self.describes(name, *key, fewest=fewest) or bool(worker and self.describes(name, worker, fewest=20))

    def has_choices(self, name: str) -> bool:
        return self.pairs() / 100 < self.pairs(name) < self.pairs() and not self._content(name)

    def questions(self, key: Sequence[str], worker: str | None, names: Iterable[str]) -> list[str]:
        """The columns of choices that are not given, first those that an item's workers most agree on."""

        def agreement(name: str) -> float:
            chance = self.pairs(name) / self.pairs()
            return (self.pairs(*key, name) / max(self.pairs(*key), 1) - chance) / (1 - chance)

        found = [name for name in names if self.has_choices(name) and not self.is_given(name, key, worker)]
        return sorted(found, key=agreement, reverse=True)

    def workers(self) -> list[str]:
        """The columns named for workers, or failing those any that repeat and hold no sentences."""
        names = [name for name in self.table.columns if 0 < self.pairs(name) < self.pairs()]
        if found := list(filter(self._is_worker, self.table.columns)):
            return sorted((name for name in found if name in names), key=self.pairs)
        others = [name for name in names if not names_a_label(name) and _ITEMS.isdisjoint(words(name))]
        short = [name for name in others if not self._is_prose(name)][:_COLUMNS]
        order = [*self.table.columns[1:], self.table.columns[0]]  # it is usually task, worker, label
        return sorted(short, key=lambda name: (name == self.table.columns[-1], -self.pairs(name), order.index(name)))

    def _content(self, name: str) -> str | None:
        return content_of(tally(self.table[name].head(50)))

    def _is_worker(self, name: str) -> bool:
        return names_a_worker(name) and not self._is_prose(name)

    def _is_prose(self, name: str) -> bool:
        return is_prose(tally(self.table[name].head(50)))
