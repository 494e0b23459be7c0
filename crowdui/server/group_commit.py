"""Group commit: requests that arrive together share one write to disk, and none is answered before it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from crowdui.store.database import BusyError
from crowdui.store.store import Store

LOCK_SECONDS = 10.0  # then the page is told to try again
_PAUSE_SECONDS = 0.025
T = TypeVar("T")


class GroupCommit:
    """Runs jobs one at a time on the event loop, so no two workers can be given an item's last place.

    Requests pile up while the disk is busy, and so a slow disk makes larger batches rather than a slow server.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._jobs: list[Callable[[], Any]] = []

    async def run(self, job: Callable[[], T]) -> T:
        """The job's result, once its changes are on disk. If it raises, they are undone."""
        if not self._jobs:
            self._batch = asyncio.create_task(self._commit())
        position = len(self._jobs)
        self._jobs.append(job)
        outcomes = await asyncio.shield(self._batch)  # a request that is cancelled must not cancel the others
        outcome: T | Exception = outcomes[position]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def _commit(self) -> list[Any]:
        jobs, self._jobs = self._jobs, []
        for _ in range(round(LOCK_SECONDS / _PAUSE_SECONDS)):
            with suppress(BusyError):
                return self._write(jobs)
            await asyncio.sleep(_PAUSE_SECONDS)  # another program is writing. All else is served meanwhile
        return self._write(jobs)

    def _write(self, jobs: list[Callable[[], Any]]) -> list[Any]:
        with self._store.transaction():
            return [self._attempt(job) for job in jobs]

    def _attempt(self, job: Callable[[], Any]) -> Any:
        try:
            with self._store.transaction():
                return job()
        except Exception as error:
            return error
