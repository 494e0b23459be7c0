"""A worker's sitting: the items that are held for the worker, their order, and what becomes of the answers."""

import random
import secrets
import time
from typing import NamedTuple

from crowdui.store.demand import Demand, Judge
from crowdui.store.holds import COMPLETED, FULL, NOT_LOADED, STOPPED, drop_slots, end_sitting
from crowdui.store.offers import Offer, Offers
from crowdui.store.store import SCREEN, Screen, Store, Worker, checked_cell, decode
from crowdui.study.checks import Terms


class Sitting(NamedTuple):
    """A worker's latest sitting. It has no `terms` if it was begun in an earlier format, and no `ending` until then."""

    terms: str
    spare: bool
    ending: str
    holding: bool
    active: float  # when the worker last made progress

    @property
    def checks(self) -> int:
        return Terms.parse(self.terms).checks if self.terms else 0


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
    """A slot that has been answered. `answers` is None for "did not load"."""

    ticket: str
    task: str
    gold: bool
    place: int
    number: int  # in its sitting, from 1
    browser: str
    status: str
    seconds: float
    answers: Screen | None


_GIVEN = f"""
    SELECT ticket, task, gold, place,
        (SELECT count(*) FROM slots t WHERE t.worker = s.worker AND t.sitting = s.sitting AND t.place <= s.place),
        browser, status, coalesce(seconds, 0), {SCREEN}
    FROM slots s JOIN answers USING (worker, task)
    WHERE worker = ? AND sitting = ? AND state = 'done' AND {{}} ORDER BY place DESC LIMIT 1"""
_OUTCOME = """
    SELECT count(*), total(status = 'broken') FROM slots LEFT JOIN answers USING (worker, task)
    WHERE worker = ? AND sitting = ? AND state = 'done'"""


class Sittings:
    """Holds a whole sitting for each worker, so that nobody is let in for work that has gone to others.

    A sitting with checks never gets shorter while its items can be shown. Otherwise a worker could wait until only
    the gold was left. Call every method inside a transaction.
    """

    def __init__(self, store: Store, judge: Judge | None) -> None:
        self._store, self._db, self._study = store, store.db, store.study
        self.demand = Demand(store, judge)
        self.offers = Offers(store, self.demand)

    def of(self, worker: Worker) -> Sitting:
        query = f"SELECT {', '.join(Sitting._fields)} FROM sittings WHERE worker = ? AND number = ?"
        return Sitting._make(self._db.execute(query, (worker.name, worker.sitting)).fetchone())

    def has_had(self, worker: Worker, assignment: str) -> bool:
        query = "SELECT 1 FROM sittings WHERE worker = ? AND assignment = ?"
        return bool(self._db.value(query, worker.name, assignment))

    def begin(self, worker: Worker, offer: Offer, assignment: str) -> None:
        tasks, now = offer.tasks, time.time()
        random.SystemRandom().shuffle(tasks)  # with a seed, a worker could work out where the gold is
        terms = Terms(self._study.currency, len(offer.gold.checks)).text
        self._db.execute(
            "INSERT OR REPLACE INTO sittings VALUES (?, ?, ?, ?, ?, '', 1, ?, ?)",
            (worker.name, worker.sitting, assignment, terms, offer.spare, now, now),
        )
        last = self._db.value("SELECT coalesce(max(place), 0) FROM slots WHERE worker = ?", worker.name)
        for place, task in enumerate(tasks, last + 1):
            checked = checked_cell(offer.gold, task)
            row = (worker.name, place, worker.sitting, _ticket(), task, task in offer.gold.tasks, checked)
            self._db.execute("INSERT INTO slots VALUES (?, ?, ?, ?, ?, ?, 'held', '', ?)", row)
        for task in offer.work:
            self.demand.recount(worker.arm, task)

    def clear(self, worker: Worker) -> None:
        """Take away the items of a worker who has seen none, so that the sitting can be dealt again."""
        drop_slots(self._db, worker.name)
        self.demand.refresh()

    def end(self, worker: Worker, ending: str) -> Worker:
        end_sitting(self._db, worker.name, ending)
        self.demand.refresh()
        return self._store.find(worker.name) or worker

    def finish(self, worker: Worker) -> Worker:
        """End a sitting that has no item left. It is complete if at least half of its items got an answer."""
        done, not_loaded = self._db.execute(_OUTCOME, (worker.name, worker.sitting)).fetchone()
        if not self.of(worker).terms:
            return self.end(worker, COMPLETED)
        return self.end(worker, FULL if not done else NOT_LOADED if 2 * not_loaded > done else COMPLETED)

    def renew(self, worker: Worker) -> None:
        """Note that the worker has made progress."""
        update = "UPDATE sittings SET active = ? WHERE worker = ? AND number = ?"
        self._db.execute(update, (time.time(), worker.name, worker.sitting))

    def resume(self, worker: Worker) -> Worker:
        """Hold again what is still free, after a lapse. If the budget has no room for its gold, the sitting ends."""
        self.offers.free_lapsed()
        slots, sitting = [slot for slot in self.waiting(worker) if slot.state == "lapsed"], self.of(worker)
        if sitting.terms and sum(slot.gold for slot in slots) > self.demand.budget_left():
            return self.end(worker, STOPPED if self.progress(worker).done else FULL)
        for slot in sorted(slots, key=lambda slot: not slot.gold):
            if self._has_place(worker, sitting, slot):
                self._set_state(worker, slot, "held")
            elif slot != slots[0]:  # that one is on the worker's screen
                self._swap(worker, sitting, slot)
        self._db.execute("UPDATE sittings SET holding = 1 WHERE worker = ? AND ending = ''", (worker.name,))
        return worker

    def waiting(self, worker: Worker, limit: int = -1) -> list[Slot]:
        """The worker's slots that have no answer yet, in order."""
        rows = self._db.execute(
            "SELECT ticket, task, gold, state FROM slots WHERE worker = ? AND state != 'done' ORDER BY place LIMIT ?",
            (worker.name, limit),
        )
        return list(map(Slot._make, rows))

    def upcoming(self, worker: Worker, *, on_screen: bool) -> list[Slot]:
        """The slot to show and the one after, once those that are no longer wanted are swapped or dropped.

        Gold is never swapped. So where there are checks, nor is an item that the worker may have `on_screen`.
        """
        sitting, slots = self.of(worker), self.waiting(worker, 2)
        while slots and not self._is_wanted(worker, sitting, slots[0]):
            if (on_screen and self._must_stay(worker, sitting, slots[0])) or not self._swap(worker, sitting, slots[0]):
                break
            slots = self.waiting(worker, 2)
        return slots

    def progress(self, worker: Worker) -> Progress:
        done, size, gold = self._db.execute(
            "SELECT total(state = 'done'), count(*), total(gold) FROM slots WHERE worker = ? AND sitting = ?",
            (worker.name, worker.sitting),
        ).fetchone()
        return Progress(int(done), size, int(gold))

    def answer(self, worker: Worker, slot: Slot, answers: Screen | None, browser: str = "") -> None:
        """Store answers from a browser, or with None a report that the item did not load.

        If the item's places have gone to others, the answer is kept as "late": it counts for this sitting alone.
        """
        counts = slot.state == "held" or self._has_place(worker, self.of(worker), slot)
        status = "broken" if answers is None else "answered" if counts else "late"
        self._db.execute("UPDATE slots SET state = 'done', browser = ? WHERE ticket = ?", (browser, slot.ticket))
        self.renew(worker)
        if slot.task in self._study.items:  # a restart may have taken away the item on the worker's screen
            self._put(worker, slot.task, status, answers, 0)

    def given(self, worker: Worker, ticket: str) -> Given | None:
        """The answered slot with this ticket, if it is in the worker's present sitting."""
        return self._given(worker, "ticket = ?", ticket)

    def given_before(self, worker: Worker, later: Given | None = None) -> Given | None:
        """The latest answered slot of the present sitting, or the one before `later`."""
        return self._given(worker, "place < ?", later.place if later else float("inf"))

    def change(self, worker: Worker, given: Given, answers: Screen | None) -> None:
        """Replace an answer. One that counted keeps its place, and any other takes a place only if one is free."""
        if answers == given.answers or given.task not in self._study.items:
            return
        free = self._has_place(worker, self.of(worker), Slot(given.ticket, given.task, given.gold, "done"))
        status = "broken" if answers is None else "answered" if given.status == "answered" or free else "late"
        self._put(worker, given.task, status, answers, given.seconds)

    def is_done(self, worker: Worker, ticket: str) -> bool:
        done = "SELECT 1 FROM slots WHERE ticket = ? AND worker = ? AND state = 'done'"
        return bool(self._db.value(done, ticket, worker.name))

    def showing(self, ticket: str) -> tuple[str, str] | None:
        """The worker and the task that a ticket stands for."""
        return next(self._db.execute("SELECT worker, task FROM slots WHERE ticket = ?", (ticket,)), None)

    def _put(self, worker: Worker, task: str, status: str, answers: Screen | None, earlier_seconds: float) -> None:
        seconds = round(earlier_seconds + time.time() - worker.seen, 2)
        self._store.put(worker, task, status, answers, seconds, self._store.is_swapped(worker.name, task))
        self.demand.recount(worker.arm, task)

    def _given(self, worker: Worker, condition: str, value: object) -> Given | None:
        row = self._db.execute(_GIVEN.format(condition), (worker.name, worker.sitting, value)).fetchone()
        return None if row is None else Given._make((*row[:-3], decode(*row[-3:])))

    def _is_wanted(self, worker: Worker, sitting: Sitting, slot: Slot) -> bool:
        if slot.gold or sitting.spare:
            return slot.task in self._study.items
        return slot.state == "held" and self.demand.recount(worker.arm, slot.task) in ("open", "held")

    def _must_stay(self, worker: Worker, sitting: Sitting, slot: Slot) -> bool:
        can_show = slot.task in self._study.items and self.demand.recount(worker.arm, slot.task) != "broken"
        return bool(sitting.checks) and can_show

    def _has_place(self, worker: Worker, sitting: Sitting, slot: Slot) -> bool:
        """For a slot that is not held. Gold always has one, since its bonus was promised."""
        if slot.gold:
            return True
        return self.demand.budget_left() > 0 and (sitting.spare or self.demand.recount(worker.arm, slot.task) == "open")

    def _set_state(self, worker: Worker, slot: Slot, state: str) -> None:
        self._db.execute("UPDATE slots SET state = ? WHERE ticket = ?", (state, slot.ticket))
        self.demand.recount(worker.arm, slot.task)

    def _swap(self, worker: Worker, sitting: Sitting, slot: Slot) -> bool:
        """Put another item in a slot. When there is none, the slot goes, unless it must stay: then this is False."""
        affordable = slot.state == "held" or self.demand.budget_left() > 0
        others = self.demand.neediest(worker.arm, worker.name, int(affordable))
        if others:
            self._db.execute(
                "UPDATE slots SET ticket = ?, task = ?, gold = 0, checked = '[]', state = 'held' WHERE ticket = ?",
                (_ticket(), others[0], slot.ticket),
            )
        elif self._must_stay(worker, sitting, slot):
            return False
        else:
            self._db.execute("DELETE FROM slots WHERE ticket = ?", (slot.ticket,))
            self._store.update(worker, cut_short="away" if slot.state == "lapsed" else "unwanted")
        for task in (slot.task, *others):
            self.demand.recount(worker.arm, task)
        return True


def _ticket() -> str:
    return secrets.token_hex(16)
