"""What a new sitting would hold, and whether there is room for one."""

import math
import secrets
import time
from typing import NamedTuple

from crowdui.store.demand import Demand
from crowdui.store.erasure import erased_counts
from crowdui.store.holds import COMPLETED, RECRUITED, lapse
from crowdui.store.store import Store
from crowdui.study.checks import Deal

FIRST_ANSWER_SECONDS = 300  # the least time without progress that a worker with no answer yet may hold items
_SLOW_READER = 3  # times the predicted time

_HAS_ANSWERED = """EXISTS (
    SELECT 1 FROM slots s JOIN answers USING (worker, task)
    WHERE s.worker = t.worker AND s.sitting = t.number AND status = 'answered')"""
_TAKEN = "(holding OR ending IN ('completed', 'not_loaded'))"  # it fills a place on a platform
_SILENT = f"""
    SELECT worker FROM sittings t INDEXED BY holding_sittings JOIN workers ON name = worker
    WHERE holding AND active <= :short AND (active <= :long OR ({RECRUITED} AND NOT {_HAS_ANSWERED}))"""
_READER = f"""
    SELECT worker FROM sittings INDEXED BY holding_sittings JOIN workers ON name = worker
    WHERE holding AND terms != '' AND stage = 'instructions' AND {RECRUITED} ORDER BY active LIMIT 1"""
_PLACES = f"""
    SELECT total({_TAKEN}), total({_TAKEN} AND spare), total(NOT {_TAKEN} AND {RECRUITED} AND {_HAS_ANSWERED})
    FROM sittings t JOIN workers ON name = worker"""


class Offer(NamedTuple):
    """A sitting's ordinary items and its gold. In a `spare` one, the items have all their answers or holders."""

    work: list[str]
    gold: Deal
    spare: bool = False

    @property
    def tasks(self) -> list[str]:
        return [*self.work, *self.gold.tasks]


class Offers:
    """Call every method inside a transaction."""

    def __init__(self, store: Store, demand: Demand) -> None:
        self._db, self._study, self._demand = store.db, store.study, demand
        self.hold_seconds = 60 * self._study.hold_minutes
        reading = _SLOW_READER * (self._study.times.reading + self._study.times.item)
        self._first_answer_seconds = min(self.hold_seconds, max(FIRST_ANSWER_SECONDS, reading))

    def offer(self, name: str, arm: str, *, spare: bool = False) -> Offer | None:
        """None if there is no work for this worker, or no budget."""
        self.free_lapsed()
        gold = self._study.deal(arm, secrets.token_hex(16), self._demand.seen_gold(name))
        room = self._demand.budget_left() - len(gold.tasks)
        if not self._demand.total:
            wanted = gold.tasks and room >= 0 and (spare or self._gold_sittings_wanted(arm))
            return Offer([], gold, spare) if wanted else None
        pick = self._demand.least_answered if spare else self._demand.neediest
        work = pick(arm, name, int(min(self._study.items_per_worker - len(gold.tasks), room)))
        return Offer(work, gold, spare) if work else None

    def free_lapsed(self) -> None:
        """Only progress keeps a hold. Loading the page again does not."""
        now = time.time()
        cutoffs = {"short": now - self._first_answer_seconds, "long": now - self.hold_seconds}
        for (worker,) in self._db.execute(_SILENT, cutoffs).fetchall():
            lapse(self._db, worker)
        self._demand.refresh()

    def longest_reader(self) -> str | None:
        """Of those who hold items and have done no more than consent, the one who came first."""
        return next(iter(self._db.column(_READER)), None)

    def places_left_by_leavers(self) -> int:
        """How many of the places that were announced would stay open, because leavers did the work meant for them."""
        if self._study.stop_at:
            return 0
        taken, spare, leavers = self._db.execute(_PLACES).fetchone()
        announced = self._study.sittings(fixed=False) * len(self._study.arms)
        return int(max(min(announced - taken - erased_counts(self._db)["completed"], leavers - spare), 0))

    def closed(self) -> str:
        """Why a newcomer would find no work: "held", "budget", "broken" or "done". It is empty if there is some."""
        study, demand, holding = self._study, self._demand, self.head_count()[0]
        if not demand.total:
            wanted = any(map(self._gold_sittings_wanted, study.arms))
            if wanted and demand.budget_left() >= study.gold_per_worker:
                return ""
            return "held" if holding else "budget" if wanted else "done"
        if any(demand.neediest(arm, "", 1) for arm in study.arms):
            return "" if demand.budget_left() > study.gold_per_worker else "held" if holding else "budget"
        return "held" if demand.count("held") else "broken" if demand.count("broken") else "done"

    def head_count(self) -> tuple[int, int]:
        """The sittings that are under way, and those that workers from a platform have completed."""
        completed = f"SELECT count(*) FROM sittings JOIN workers ON name = worker WHERE ending = ? AND {RECRUITED}"
        at_work = self._db.value("SELECT count(*) FROM sittings WHERE holding")
        return at_work, self._db.value(completed, COMPLETED) + erased_counts(self._db)["completed"]

    def sittings_wanted(self) -> int:
        """How many more sittings the open work needs, as far as the budget goes."""
        study, demand = self._study, self._demand
        size, gold = study.items_per_worker, study.gold_per_worker
        if demand.total:
            # A worker answers an item only once, so the neediest item may take more sittings than the sum does.
            needs = map(demand.answers_wanted, study.arms)
            wanted = sum(max(math.ceil(total / (size - gold)), most) for total, most in needs)
        else:
            wanted = sum(map(self._gold_sittings_wanted, study.arms))
        if study.max_answers is None:
            return wanted
        full, rest = divmod(int(demand.budget_left()), min(size, demand.total + gold))
        return min(wanted, full + (rest > gold))

    def _gold_sittings_wanted(self, arm: str) -> int:
        """When every item is gold, the prior decides who sees which. So they get their answers on average."""
        begun = self._db.value(
            "SELECT count(*) FROM sittings a JOIN workers ON name = worker WHERE arm = ?"
            " AND (holding OR ending = 'completed') AND worker NOT IN (SELECT worker FROM blocks)",
            arm,
        )
        return max(self._study.sittings(fixed=False) - int(begun), 0)
