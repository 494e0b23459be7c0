"""Which items still need answers, in each arm."""

import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from crowdui.base.progress import progress
from crowdui.base.text import listing
from crowdui.design.base_design import Answer
from crowdui.store.admission import admission_of
from crowdui.store.blocks import UNBLOCKED
from crowdui.store.erasure import erased_counts
from crowdui.store.store import SCREEN, Store, decode

Answers = tuple[tuple[str, Answer], ...]  # to one item, each with its worker


class Judge(Protocol):
    """What stopping makes of the items."""

    def judge(self, arm: str, task: str, answers: Mapping[str, Answers]) -> tuple[str, float]:
        """Whether an item is "open", "settled" or "given up" by each question's answers, and another's gain."""

    def unseen(self, arm: str) -> "pd.Index[str]":
        """With models: the items that are wanted and have no answer, the most useful first."""

    def by_models(self, arm: str) -> int:
        """How many items are settled with no answer."""


SET_ASIDE_AFTER = 3  # reports of "did not load", beyond the answers that an item did get

# Temporary tables roll back with the answers that they describe, and are no part of the stored format.
_TABLES = (
    """CREATE TEMP TABLE demand (
        arm TEXT, task TEXT, answered INTEGER, taken INTEGER, state TEXT, turn REAL, tiebreak INTEGER,
        PRIMARY KEY (arm, task)) WITHOUT ROWID""",
    "CREATE INDEX temp.open_demand ON demand (arm, turn, tiebreak) WHERE state = 'open'",
    "CREATE INDEX temp.untaken_demand ON demand (arm) WHERE state = 'open' AND taken = 0",
    "CREATE TEMP TABLE opened (arm TEXT PRIMARY KEY, upto INTEGER)",
    "CREATE TEMP TABLE seen_before (worker TEXT, task TEXT, PRIMARY KEY (worker, task)) WITHOUT ROWID",
)
_NEW_TO_WORKER = """
    arm = :arm AND task NOT IN (SELECT task FROM answers WHERE worker = :worker)
        AND task NOT IN (SELECT task FROM seen_before WHERE worker = :worker)
        AND task NOT IN (SELECT task FROM slots WHERE worker = :worker)"""
_NEEDIEST = f"""
    SELECT task FROM demand INDEXED BY open_demand WHERE state = 'open' AND {_NEW_TO_WORKER}
    ORDER BY turn, tiebreak LIMIT :count"""
_UNTAKEN = f"""
    SELECT task FROM demand INDEXED BY untaken_demand WHERE state = 'open' AND taken = 0 AND {_NEW_TO_WORKER}
    LIMIT :count"""
_LEAST_ANSWERED = f"""
    SELECT task FROM demand WHERE state != 'broken' AND {_NEW_TO_WORKER}
    ORDER BY state = 'settled', taken, tiebreak LIMIT :count"""
_ANSWERED = f"""
    SELECT total(status = 'answered'), total(status = 'broken' AND at >= ?) FROM answers a
    WHERE task = ? AND arm = ? AND {UNBLOCKED}"""
# Without a list of ids, anyone can make some up and report items. Then one report must be from a colleague, or from
# a worker who completed a sitting.
_BELIEVED = f"""
    SELECT 1 FROM answers a JOIN workers w ON w.name = a.worker
    WHERE task = ? AND a.arm = ? AND status = 'broken' AND {UNBLOCKED} AND (source IN ('colleague', 'notebook')
        OR EXISTS (SELECT 1 FROM sittings WHERE worker = a.worker AND ending = 'completed'))"""
# Gold that did not load keeps its share of the budget, for as long as the worker may go back and answer it.
_SPENT = """
    SELECT count(*) FROM answers WHERE status = 'answered' OR (status = 'broken'
        AND task IN (SELECT task FROM known WHERE role = 'gold')
        AND worker IN (SELECT worker FROM sittings WHERE holding))"""
_WANTED = """
    SELECT total(more), coalesce(max(more), 0), count(*), total(answered = 0) FROM (
        SELECT answered, iif(state = 'open', max(:least - taken, taken = answered), 0) AS more
        FROM demand WHERE arm = :arm)"""
_HELD = """
    SELECT count(*) FROM slots s JOIN workers w ON w.name = s.worker
    WHERE s.task = ? AND s.state = 'held' AND w.arm = ?"""
_PROGRESS = """
    SELECT count(*) FILTER (WHERE state IN ('full', 'settled', 'given up')),
        count(*) FILTER (WHERE state = 'settled'), count(*) FILTER (WHERE state = 'given up'),
        total(answered) FILTER (WHERE state NOT IN ('full', 'settled', 'given up'))
    FROM demand WHERE arm = ? AND answered > 0"""
_UNDER_WAY = """
    SELECT task, answered, iif(state IN ('settled', 'given up'), state, 'open') FROM demand
    WHERE arm = ? AND task > ? AND answered > 0 AND state != 'full' ORDER BY task LIMIT ?"""


class ArmProgress(NamedTuple):
    """How far one arm's items have got."""

    name: str
    total: int
    done: int
    settled: int
    by_models: int
    given_up: int
    share: float  # of the work, counting items that have only some of their answers
    broken: str


class Demand:
    """Gives out the items with the fewest answers first, in a random order. Call it inside a transaction.

    With models, it gives out first those that no worker holds, in the order of their gain.

    An item is "open", "held" (its last places are with workers), or closed: "full", "settled", "given up" or
    "broken". With no `judge`, none stops early. Items get a row only when they are first needed, so a million cost
    no more to serve than a thousand.
    """

    def __init__(self, store: Store, judge: Judge | None) -> None:
        self._db, self._study = store.db, store.study
        self._started = time.time()
        self._judge = judge
        self._ranker = judge if self._study.models else None
        self._order = np.random.default_rng(self._study.seed).permutation(len(self._study.items))
        self.total = len(self._study.items) - len(self._study.gold) - len(self._study.practice)
        for statement in _TABLES:
            self._db.execute(statement)
        self._db.executemany("INSERT INTO opened VALUES (?, 0)", [(arm,) for arm in self._study.arms])
        self._db.execute("DELETE FROM stale")
        begun = self._db.execute(
            "SELECT arm, task FROM answers UNION SELECT arm, task FROM slots JOIN workers ON name = worker"
        ).fetchall()
        for arm, task in progress(begun, "Counting answers"):
            self.recount(arm, task)

    def recount(self, arm: str, task: str) -> str:
        """Bring an item's row up to date with the stored answers and holds, and return its state."""
        if task not in self._study.items or task in self._study.gold or task in self._study.practice:
            return "full"
        # A restart tries a broken item again, for it may have been mended.
        answered, broken = self._db.execute(_ANSWERED, (self._started, task, arm)).fetchone()
        taken = answered + self._db.value(_HELD, task, arm)
        full = answered >= self._study.answers_per_item
        verdict, gain = self._verdict(arm, task) if not full and (answered or self._ranker) else ("open", 0.0)
        turn = taken - answered - gain / (1 + gain) if self._ranker else taken
        if full:
            state = "full"
        elif verdict != "open":
            state = verdict
        elif broken >= answered + SET_ASIDE_AFTER and (admission_of(self._db) or self._db.value(_BELIEVED, task, arm)):
            state = "broken"
        else:
            state = "open" if taken < self._study.answers_per_item else "held"
        self._db.execute(
            "INSERT OR REPLACE INTO demand VALUES (?, ?, ?, ?, ?, ?, random())",
            (arm, task, answered, taken, state, turn),
        )
        return state

    def refresh(self) -> None:
        """Count again the items that were marked stale, here or by another process."""
        if stale := self._db.execute("SELECT arm, task FROM stale").fetchall():
            self._db.execute("DELETE FROM stale")
            for arm, task in stale:
                self.recount(arm, task)

    def remember(self, seen: Iterable[tuple[str, str]]) -> None:
        """Give no worker an item that the worker saw in an earlier round. Each of `seen` is a worker and a task."""
        self._db.executemany("INSERT OR IGNORE INTO seen_before VALUES (?, ?)", seen)

    def seen_gold(self, worker: str) -> set[str]:
        seen = "SELECT task FROM answers WHERE worker = ? UNION SELECT task FROM seen_before WHERE worker = ?"
        return {task for task in self._db.column(seen, worker, worker) if task in self._study.gold}

    def neediest(self, arm: str, worker: str, count: int) -> list[str]:
        """Up to `count` open items that `worker` has not been given."""
        if count <= 0:
            return []
        wanted = {"arm": arm, "worker": worker, "count": count}
        while True:
            if self._open_more(arm, count - len(self._db.execute(_UNTAKEN, wanted).fetchall())):
                continue
            tasks = [task for (task,) in self._db.execute(_NEEDIEST, wanted)]
            # An annotator in a notebook may have answered since these rows were counted.
            if all(self.recount(arm, task) == "open" for task in tasks):
                return tasks

    def least_answered(self, arm: str, worker: str, count: int) -> list[str]:
        """The same among all items, whether or not they need another answer."""
        wanted = {"arm": arm, "worker": worker, "count": max(count, 0)}
        return [task for (task,) in self._db.execute(_LEAST_ANSWERED, wanted)]

    def answers_wanted(self, arm: str) -> tuple[int, int]:
        """The answers that nobody holds yet, in all and for the neediest item. With stopping, a lower bound."""
        if not self.neediest(arm, "", 1):
            return 0, 0
        least = max(self._study.min_answers, 1) if self._judge else self._study.answers_per_item
        total, most, rows, unanswered = self._db.execute(_WANTED, {"arm": arm, "least": least}).fetchone()
        unopened = max(len(self._ranker.unseen(arm)) - unanswered if self._ranker else self.total - rows, 0)
        return int(total + unopened * least), max(most, least if unopened else 0)

    def answers(self) -> int:
        return int(self._db.value("SELECT count(*) FROM answers WHERE status = 'answered'"))

    def count(self, state: str) -> int:
        return int(self._db.value("SELECT count(*) FROM demand WHERE state = ?", state))

    def rank_again(self, arm: str) -> None:
        """After a new fit with models, start again from the top of the items that have no answer."""
        self._db.execute("DELETE FROM demand WHERE arm = ? AND taken = 0 AND state != 'broken'", (arm,))
        self._db.execute("UPDATE opened SET upto = 0 WHERE arm = ?", (arm,))

    def under_way(self, arm: str, after: str, count: int) -> list[tuple[str, int, str]]:
        """The next `count` tasks past `after` that have some of their answers: how many, and the judge's verdict."""
        return self._db.execute(_UNDER_WAY, (arm, after, count)).fetchall()

    def budget_left(self) -> float:
        """How many more answers may be asked for, gold included."""
        if self._study.max_answers is None:
            return float("inf")
        answered = self._db.value(_SPENT)
        held = self._db.value("SELECT count(*) FROM slots WHERE state = 'held'")
        return self._study.max_answers - int(answered + held) - erased_counts(self._db)["answers"]

    def progress(self, arm: str) -> ArmProgress:
        done, settled, given_up, unfinished_answers = self._db.execute(_PROGRESS, (arm,)).fetchone()
        by_models = self._ranker.by_models(arm) if self._ranker else 0
        done = min(done + by_models, self.total)
        share = (done + unfinished_answers / self._study.answers_per_item) / self.total
        broken = self._db.column("SELECT task FROM demand WHERE arm = ? AND state = 'broken'", arm)
        return ArmProgress(arm, self.total, done, settled, by_models, given_up, share, listing(broken))

    def _open_more(self, arm: str, count: int) -> bool:
        """Give rows to the next `count` items of the list. False when none was wanted, or none is left."""
        if count <= 0:
            return False
        upto = self._db.value("SELECT upto FROM opened WHERE arm = ?", arm)
        if self._ranker:
            tasks = self._ranker.unseen(arm)[upto : upto + count].tolist()
        else:
            tasks = [self._study.items.tasks[at] for at in self._order[upto : upto + count].tolist()]
        for task in tasks:
            self.recount(arm, task)
        if tasks:
            self._db.execute("UPDATE opened SET upto = ? WHERE arm = ?", (upto + count, arm))
        return bool(tasks)

    def _verdict(self, arm: str, task: str) -> tuple[str, float]:
        if self._judge is None:
            return "open", 0.0
        corrected = self._db.column("SELECT question FROM known WHERE role = 'correction' AND task = ?", task)
        rows = self._db.execute(
            f"SELECT worker, {SCREEN} FROM answers a"
            f" WHERE task = ? AND arm = ? AND status = 'answered' AND {UNBLOCKED}",
            (task, arm),
        )
        screens = [(worker, screen) for worker, *cells in rows if (screen := decode(*cells))]
        asked = [name for name in self._study.parts if name not in corrected]
        answers = {name: tuple((worker, screen[name]) for worker, screen in screens) for name in asked}
        return self._judge.judge(arm, task, answers) if answers else ("settled", 0.0)
