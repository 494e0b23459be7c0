"""A worker's sitting: the items that are held for the worker, their order, and what becomes of the answers."""

import random
import secrets
import time
from typing import NamedTuple

from crowdui.design.base_design import Answer
from crowdui.store.demand import Demand, Judge
from crowdui.store.store import Store, Worker, decode
from crowdui.study.dealing import GoldDealer


class Progress(NamedTuple):
    """A worker's present sitting: the slots done, all the slots, and the gold among them."""

    done: int
    size: int
    gold: int


class Slot(NamedTuple):
    """A place in a sitting. The browser knows it only by its ticket, which is random."""

    ticket: str
    task: str
    gold: bool
    state: str


class Given(NamedTuple):
    """A slot that has been answered. `answer` is None for "did not load"."""

    ticket: str
    task: str
    gold: bool
    place: int
    number: int  # in its sitting, from 1
    browser: str
    status: str
    seconds: float
    answer: Answer | None


_GIVEN = """
    SELECT ticket, task, gold, place,
        (SELECT count(*) FROM slots t WHERE t.worker = s.worker AND t.sitting = s.sitting AND t.place <= s.place),
        browser, status, coalesce(seconds, 0), label, percents
    FROM slots s JOIN answers USING (worker, task)
    WHERE worker = ? AND sitting = ? AND state = 'done' AND {} ORDER BY place DESC LIMIT 1"""


class Sittings:
    """Holds a whole sitting for each worker, so that nobody is let in for work that has gone to others.

    A hold lapses when its worker has been silent too long. Gold never lapses: its bonus was promised.
    Call every method inside a transaction.
    """

    def __init__(self, store: Store, judge: Judge | None) -> None:
        self._store, self._db, self._study = store, store.db, store.study
        self.demand = Demand(store, judge)
        self._hold_seconds = 60 * self._study.hold_minutes
        self._next_lapse = 0.0

    def offer(self, name: str, arm: str) -> tuple[list[str], list[str]] | None:
        """The ordinary items and the gold that a new sitting would hold, or None if no work is left."""
        self.free_lapsed()
        gold = self._gold(name, arm)
        room = self.demand.budget_left() - len(gold)
        if not self.demand.total:
            return ([], gold) if gold and room >= 0 and self._needs_sittings(arm) else None
        work = self.demand.neediest(arm, name, int(min(self._study.items_per_worker - len(gold), room)))
        return (work, gold) if work else None

    def begin(self, worker: Worker, work: list[str], gold: list[str]) -> None:
        tasks = [*work, *gold]
        random.SystemRandom().shuffle(tasks)  # with a seed, a worker could work out where the gold is
        last = self._db.value("SELECT coalesce(max(place), 0) FROM slots WHERE worker = ?", worker.name)
        for place, task in enumerate(tasks, last + 1):
            row = (worker.name, place, worker.sitting, _ticket(), task, task in gold)
            self._db.execute("INSERT INTO slots VALUES (?, ?, ?, ?, ?, ?, 'held', '')", row)
        for task in work:
            self.demand.recount(worker.arm, task)

    def cancel(self, worker: Worker) -> None:
        """Free all that is held for the worker."""
        slots = self.waiting(worker)
        self._db.execute("DELETE FROM slots WHERE worker = ? AND state != 'done'", (worker.name,))
        for slot in slots:
            self.demand.recount(worker.arm, slot.task)

    def waiting(self, worker: Worker, limit: int = -1) -> list[Slot]:
        """The worker's slots that have no answer yet, in order."""
        rows = self._db.execute(
            "SELECT ticket, task, gold, state FROM slots WHERE worker = ? AND state != 'done' ORDER BY place LIMIT ?",
            (worker.name, limit),
        )
        return list(map(Slot._make, rows))

    def upcoming(self, worker: Worker) -> list[Slot]:
        """The slot to show and the one after, once those that are no longer wanted are swapped or dropped."""
        slots = self.waiting(worker, 2)
        if any(slot.state == "lapsed" for slot in slots):
            for slot in self.waiting(worker):
                if slot.state == "lapsed" and self._has_place(worker, slot):
                    self._set_state(worker.arm, slot.task, slot.ticket, "held")
                elif slot.state == "lapsed":
                    self._swap(worker, slot)
            slots = self.waiting(worker, 2)
        while slots and not self._is_wanted(worker, slots[0]):
            self._swap(worker, slots[0])
            slots = self.waiting(worker, 2)
        return slots

    def progress(self, worker: Worker) -> Progress:
        done, size, gold = self._db.execute(
            "SELECT total(state = 'done'), count(*), total(gold) FROM slots WHERE worker = ? AND sitting = ?",
            (worker.name, worker.sitting),
        ).fetchone()
        return Progress(int(done), size, int(gold))

    def answer(self, worker: Worker, slot: Slot, answer: Answer | None, browser: str = "") -> None:
        """Store an answer from a browser, or with None a report that the item did not load.

        If the item's places have gone to others, the answer is kept as "late": it counts for this sitting alone.
        """
        status = "broken" if answer is None else "answered" if self._has_place(worker, slot) else "late"
        if slot.task in self._study.items:  # a restart may have taken away the item on the worker's screen
            self._store.put(worker.name, worker.arm, slot.task, status, answer, round(time.time() - worker.seen, 2))
        self._db.execute("UPDATE slots SET state = 'done', browser = ? WHERE ticket = ?", (browser, slot.ticket))
        self.demand.recount(worker.arm, slot.task)

    def given(self, worker: Worker, ticket: str) -> Given | None:
        """The answered slot with this ticket, if it is in the worker's present sitting."""
        return self._given(worker, "ticket = ?", ticket)

    def given_before(self, worker: Worker, later: Given | None = None) -> Given | None:
        """The latest answered slot of the present sitting, or the one before `later`."""
        return self._given(worker, "place < ?", later.place if later else float("inf"))

    def change(self, worker: Worker, given: Given, answer: Answer | None) -> None:
        """Replace an answer. One that counted keeps its place, and any other takes a place only if one is free."""
        if answer == given.answer or given.task not in self._study.items:
            return
        free = self.demand.budget_left() > 0 and (given.gold or self.demand.recount(worker.arm, given.task) == "open")
        status = "broken" if answer is None else "answered" if given.status == "answered" or free else "late"
        seconds = round(given.seconds + time.time() - worker.seen, 2)
        self._store.put(worker.name, worker.arm, given.task, status, answer, seconds)
        self.demand.recount(worker.arm, given.task)

    def was_away(self, worker: Worker) -> bool:
        """Whether the worker was silent for long enough to lose a hold. It does not depend on which items are gold."""
        return time.time() - worker.seen >= self._hold_seconds

    def is_done(self, worker: Worker, ticket: str) -> bool:
        done = "SELECT 1 FROM slots WHERE ticket = ? AND worker = ? AND state = 'done'"
        return bool(self._db.value(done, ticket, worker.name))

    def task_of(self, ticket: str) -> str | None:
        return next(iter(self._db.column("SELECT task FROM slots WHERE ticket = ?", ticket)), None)

    def any_held(self) -> bool:
        """Whether some items may yet come free."""
        return bool(self._db.value("SELECT 1 FROM slots WHERE state = 'held' AND NOT gold"))

    def free_lapsed(self) -> None:
        now = time.time()
        if now < self._next_lapse:
            return
        holds = self._db.execute(
            "SELECT ticket, arm, task, seen FROM slots JOIN workers ON name = worker WHERE state = 'held' AND NOT gold"
        ).fetchall()
        cutoff = now - self._hold_seconds
        for ticket, arm, task, seen in holds:
            if seen <= cutoff:
                self._set_state(arm, task, ticket, "lapsed")
        self._next_lapse = min((seen for *_, seen in holds if seen > cutoff), default=now) + self._hold_seconds

    def _given(self, worker: Worker, condition: str, value: object) -> Given | None:
        row = self._db.execute(_GIVEN.format(condition), (worker.name, worker.sitting, value)).fetchone()
        return None if row is None else Given._make((*row[:-2], decode(*row[-2:])))

    def _gold(self, name: str, arm: str) -> list[str]:
        """The gold for a new sitting. Its key is random, since a known key's labels could be worked out."""
        seen = set(self._db.column("SELECT task FROM answers WHERE worker = ?", name))
        if not seen:
            return self._study.deal_gold(arm, _ticket()) if self._study.gold else []
        unseen = {task: label for task, label in self._study.dealt_gold.items() if task not in seen}
        dealer = GoldDealer(self._study.arms[arm], unseen)
        return dealer.deal(min(self._study.gold_per_worker, dealer.capacity), _ticket())

    def _needs_sittings(self, arm: str) -> bool:
        """When every item is gold, the prior decides who sees which. So they get their answers on average."""
        (begun,) = self._db.execute(
            "SELECT total(sitting) FROM workers WHERE arm = ? AND stage NOT IN ('screened', 'annotating')"
            " AND (stage = 'finished' OR seen > ?)",
            (arm, time.time() - self._hold_seconds),
        ).fetchone()
        return bool(begun < self._study.sittings(fixed=False))

    def _is_wanted(self, worker: Worker, slot: Slot) -> bool:
        if slot.gold:
            return slot.task in self._study.items
        return slot.state == "held" and self.demand.recount(worker.arm, slot.task) in ("open", "held")

    def _has_place(self, worker: Worker, slot: Slot) -> bool:
        if slot.gold:
            return True
        state = self.demand.recount(worker.arm, slot.task)
        return state != "full" if slot.state == "held" else state == "open" and self.demand.budget_left() > 0

    def _set_state(self, arm: str, task: str, ticket: str, state: str) -> None:
        self._db.execute("UPDATE slots SET state = ? WHERE ticket = ?", (state, ticket))
        self.demand.recount(arm, task)

    def _swap(self, worker: Worker, slot: Slot) -> None:
        """Put another item in a slot. When there is none, the sitting is one item shorter."""
        self.free_lapsed()
        self._db.execute("UPDATE slots SET state = 'lapsed' WHERE ticket = ?", (slot.ticket,))
        others = self.demand.neediest(worker.arm, worker.name, int(min(1, self.demand.budget_left())))
        if others:
            self._db.execute(
                "UPDATE slots SET ticket = ?, task = ?, gold = 0, state = 'held' WHERE ticket = ?",
                (_ticket(), others[0], slot.ticket),
            )
        else:
            self._db.execute("DELETE FROM slots WHERE ticket = ?", (slot.ticket,))
            self._store.update(worker, cut_short="away" if slot.state == "lapsed" else "unwanted")
        for task in (slot.task, *others):
            self.demand.recount(worker.arm, task)


def _ticket() -> str:
    return secrets.token_hex(16)
