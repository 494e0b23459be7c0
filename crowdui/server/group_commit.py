"""Group commit: requests that arrive together share one write to disk, and none is answered before it."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from crowdui.store.store import Store

T = TypeVar("T")


class GroupCommit:
    """Runs jobs one at a time on the event loop, so no two workers can be given an item's last place.

    Requests pile up while the disk is busy, and so a slow disk makes larger batches rather than a slow server.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: list[tuple[Callable[[], Any], asyncio.Future[Any]]] = []

    async def run(self, job: Callable[[], T]) -> T:
        """The job's result, once its changes are on disk. If it raises, they are undone."""
        loop = asyncio.get_running_loop()
        future: asyncio.Future[T] = loop.create_future()
        if not self._waiting:
            loop.call_soon(self._commit)
        self._waiting.append((job, future))
        return await future

    def _commit(self) -> None:
        batch, self._waiting = self._waiting, []
        try:
            with self._store.transaction():
                outcomes = [self._attempt(job) for job, _ in batch]
        except Exception as error:
            outcomes = [error] * len(batch)
        for (_, future), outcome in zip(batch, outcomes, strict=True):
            if future.cancelled():
                continue
            if isinstance(outcome, Exception):
                future.set_exception(outcome)
            else:
                future.set_result(outcome)

    def _attempt(self, job: Callable[[], Any]) -> Any:
        try:
            with self._store.transaction():
                return job()
        except Exception as error:
            return error
