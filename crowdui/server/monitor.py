"""Keep a served study's status up to date, and free the items of workers who have gone silent."""

import logging
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from crowdui.base.errors import CrowdUIError
from crowdui.base.text import counted
from crowdui.store.blocks import blocked_workers
from crowdui.store.database import BusyError
from crowdui.store.sittings import Sittings
from crowdui.store.status import Status, save_status
from crowdui.store.store import Store
from crowdui.study.cost import Cost

LEAST_PAUSE_SECONDS = 1.0
PAUSE_PER_COUNT = 50  # requests wait while it counts, so that gets a fiftieth of the time at most
_log = logging.getLogger("crowdui.server")


class Monitor:
    """Make it outside any transaction, since it takes the first count."""

    def __init__(self, store: Store, sittings: Sittings, url: str, codes: Mapping[str, str]) -> None:
        self._store, self._offers, self._demand, study = store, sittings.offers, sittings.demand, store.study
        self._terms: dict[str, Any] = {
            "codes": dict(codes),
            "url": url,
            "title": study.title_in(study.languages[0]),
            "language": study.languages[0].code,
            "top_bonus": max(Cost.of(study, arm).worst_bonus for arm in study.arms) if study.gold else 0,
            **{name: getattr(study, name) for name in ("sitting_seconds", "items_per_worker", "sittings_per_worker")},
            **{name: getattr(study, name) for name in ("base_pay", "currency")},
        }
        self._stopping, self._counting = threading.Event(), threading.Lock()
        self._latest = self._count()

    def status(self) -> Status:
        """As of now. While another program is writing, or once the server has stopped, it is the last one."""
        with self._counting, suppress(BusyError):
            if not self._stopping.is_set():
                self._latest = self._count()
        return replace(self._latest, served=not self._stopping.is_set())

    @contextmanager
    def running(self) -> Iterator[None]:
        """Count in the background. Once this ends, the store is not touched again."""
        thread = threading.Thread(target=self._run, name="crowdui monitor", daemon=True)
        thread.start()
        try:
            yield
        finally:
            with suppress(CrowdUIError):
                self.status()
            with self._counting:
                self._stopping.set()
            thread.join()

    def _run(self) -> None:
        seconds, failure, said = 0.0, "", ""
        while not self._stopping.wait(max(LEAST_PAUSE_SECONDS, PAUSE_PER_COUNT * seconds)):
            began = time.thread_time()
            try:
                status = self.status()
                if status.closed not in ("", "held") and said != (said := status.closed):
                    _log.info("%s", status.why)
            except CrowdUIError as error:
                if failure != (failure := str(error)):
                    _log.error("%s", error)
            seconds = time.thread_time() - began

    def _count(self) -> Status:
        with self._store.transaction():
            self._offers.free_lapsed()
            arms = [self._demand.progress(arm) for arm in self._store.study.arms if self._demand.total]
            closed, (at_work, completed) = self._offers.closed(), self._offers.head_count()
            wanted = 0 if closed else self._offers.sittings_wanted()
            done, total = sum(arm.done for arm in arms), sum(arm.total for arm in arms)
            status = Status(
                closed=closed,
                why=self._why(closed, wanted, total - done),
                places_wanted=wanted,
                at_work=at_work,
                completed=completed,
                answers=self._demand.answers(),
                items_done=done,
                items_total=total,
                blocked=blocked_workers(self._store.db),
                **self._terms,
            )
            save_status(self._store.db, status)
        return status

    def _why(self, closed: str, wanted: int, left: int) -> str:
        study, items = self._store.study, counted(left, "item")
        stop = "If the platform still has open places, stop the study there."
        if closed == "budget" and study.models:  # it is meant to end so, with most items unseen
            budget = f"the budget of {study.max_answers:,} answers is spent, and the models label the other items"
            return f"Done: {budget}. For more answers, raise max_answers and restart. {stop}"
        if closed == "budget":
            lacking = f"{items} still lack{'s' if left == 1 else ''} answers" if left else "work is left"
            budget = f"the budget of {study.max_answers:,} answers has no room for another sitting, and {lacking}"
            return f"Closed: {budget}. To go on, raise max_answers and restart. {stop}"
        if closed == "broken":
            return f"Closed: all is done but {items} that did not load. Mend the files and restart. {stop}"
        if spare := closed and self._offers.places_left_by_leavers():
            stop = (
                f"Workers who left did the work of {counted(spare, 'place')}. So that the platform's places can "
                "fill, newcomers are still let in for those, and give extra answers."
            )
        if closed == "held":
            return (
                "Full for now: those at work hold all the items or budget that is left. What a worker holds comes "
                f"free after {study.hold_minutes:g} minutes with no progress." + (f" {stop}" if spare else "")
            )
        if closed:
            return f"Done: no item needs another answer. {stop}"
        return f"Open: the work needs {'at least ' if study.stop_at else ''}{counted(wanted, 'more sitting')}."
