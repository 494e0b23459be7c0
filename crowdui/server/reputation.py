"""Whose answers add nothing: the workers that `aggregate` would flag as spammers."""

import logging
import threading
from collections import Counter
from collections.abc import Collection

import pandas as pd

from crowdui.aggregation.encode import encode
from crowdui.aggregation.workers import worker_table
from crowdui.stopping.assessment import assess
from crowdui.store.snapshot import StoredStudy, read_store
from crowdui.store.store import Store

_log = logging.getLogger("crowdui.server")


class NotJudgedError(Exception):
    """A worker has answered since the last verdict. Call `Reputation.update` outside the transaction, and try again."""


class Reputation:
    """It is worked out only when someone asks for another sitting, since that takes as long as `aggregate`."""

    def __init__(self, store: Store, from_earlier_rounds: Collection[str] = ()) -> None:
        self._store, self._earlier = store, frozenset(from_earlier_rounds)
        self.adding_nothing = self._earlier
        self._judged_up_to, self._updating = 0, threading.Lock()

    def require(self, worker: str) -> None:
        if self._store.last_answer(worker) > self._judged_up_to:
            raise NotJudgedError

    def update(self) -> None:
        """If it fails, the last verdict stands: nobody should be turned away for our fault."""
        with self._updating:
            with self._store.transaction(write=False):
                last = self._store.last_answer()
            if last == self._judged_up_to:
                return
            try:
                self.adding_nothing = self._earlier | spammers_in(read_store(self._store.path))
            except Exception:
                _log.exception("The workers could not be judged, so those who ask for another sitting get one.")
            self._judged_up_to = last


def spammers_in(stored: StoredStudy) -> frozenset[str]:
    """With several questions, those who are flagged on at least half."""
    flags: Counter[str] = Counter()
    for part in stored.parts.values():
        for arm, answers in usable_answers(part).groupby("arm"):
            known, answered = known_labels(part), set(answers["task"].unique())
            gold = {task: known[task] for task in known if task in answered}
            encoded = encode(answers, {"": part.arms[str(arm)]}, gold=gold)
            (only,) = encoded.arms
            workers = worker_table(only, assess(only.votes).found.posterior, encoded.workers)
            flags.update(workers["worker"][workers["spammer"]])
    return frozenset(worker for worker, count in flags.items() if 2 * count >= len(stored.parts))


def usable_answers(part: StoredStudy) -> pd.DataFrame:
    return part.answers[~part.answers["worker"].isin(part.blocked)]


def known_labels(part: StoredStudy) -> dict[str, str]:
    return {**part.practice, **part.gold, **part.corrections}
