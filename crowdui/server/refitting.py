"""Keep a study's stopping rule fitted to its answers, in a thread of its own."""

import logging
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pandas as pd

from crowdui.server.reputation import known_labels, usable_answers
from crowdui.server.rounds import Rounds
from crowdui.stopping.live import LiveRule, ScreenRule
from crowdui.store.database import BusyError
from crowdui.store.demand import Answers, Demand
from crowdui.store.snapshot import StoredStudy, read_store
from crowdui.store.store import Store

LEAST_PAUSE_SECONDS = 1.0
PAUSE_PER_FIT = 9  # fits share the interpreter with the server, so they get a tenth of its time at most
STOP_SECONDS = 5.0  # a fit that takes longer to end is abandoned, and its result is never used
ITEMS_AT_ONCE = 200  # recounted in one transaction, while requests wait
_log = logging.getLogger("crowdui.server")


class Refitter:
    """The latest fit for each arm, in `rules`. Make it outside any transaction, since it makes the first fit."""

    def __init__(self, store: Store, rounds: Rounds = Rounds()) -> None:  # noqa: B008 (it is frozen)
        self._store, self._rounds = store, rounds
        self._stopping, self._using_store = threading.Event(), threading.Lock()
        self._fitted_to: object = None
        self.rules = {arm: self._fit(arm, None) for arm in store.study.arms}
        self.failed = False  # whether the last fit did, so that an older one is in use
        self.refit(None)

    def judge(self, arm: str, task: str, answers: Mapping[str, Answers]) -> tuple[str, float]:
        """An item's state and gain, by the latest fit and any answers since."""
        return self.rules[arm].judge(task, answers)

    def unseen(self, arm: str) -> "pd.Index[str]":
        return self.rules[arm].unseen

    def by_models(self, arm: str) -> int:
        return self.rules[arm].by_models

    @contextmanager
    def running(self, demand: Demand) -> Iterator[None]:
        """Refit in the background. Once this ends, the store is not touched again."""
        thread = threading.Thread(target=self._run, args=(demand,), name="crowdui refit", daemon=True)
        thread.start()
        try:
            yield
        finally:
            with self._using_store:
                self._stopping.set()
            thread.join(STOP_SECONDS)

    def refit(self, demand: Demand | None) -> None:
        """Fit again if there is news, then close and reopen items. A failure leaves the last fit in use."""
        try:
            with self._transaction(write=False):
                version = self._store.labelling_version()
            if version == self._fitted_to:
                return
            stored = read_store(self._store.path)
            for arm, last in self.rules.items():
                if not last.answers and arm not in stored.answers["arm"].unique():
                    continue
                rule = self._fit(arm, stored)
                if demand:
                    self._apply(demand, arm, rule)
                else:
                    self.rules[arm] = rule
            self._fitted_to, self.failed = version, False
        except (_StoppedError, BusyError):  # after the second, the next turn fits again
            pass
        except Exception:
            if not self.failed:
                _log.exception("Stopping could not be fitted again, so it keeps its last fit. It will try again.")
            self.failed = True

    def _fit(self, arm: str, stored: StoredStudy | None) -> ScreenRule:
        """Answers to the same design in earlier rounds teach it about the workers who return."""
        rules = {}
        for name, part in self._store.study.parts.items():
            design, known = part.arms[arm], {**part.practice, **part.gold}
            frames, known_before = ([], {}) if part.models else self._rounds.evidence(name, design)
            if stored:
                own, known = usable_answers(stored.parts[name]), known_labels(stored.parts[name])
                frames.append(own[own["arm"] == arm])
            answers = pd.concat(frames, ignore_index=True) if frames else None
            rules[name] = LiveRule(design, part, answers, known_before | known, part.models)
        return ScreenRule(rules)

    def _run(self, demand: Demand) -> None:
        seconds = 0.0
        while not self._stopping.wait(max(LEAST_PAUSE_SECONDS, PAUSE_PER_FIT * seconds)):
            began = time.perf_counter()
            self.refit(demand)
            seconds = time.perf_counter() - began

    def _apply(self, demand: Demand, arm: str, rule: ScreenRule) -> None:
        """Put a fit to use, and recount the items whose state or turn it may have changed."""
        after, ranked = "", bool(self._store.study.models)
        with self._transaction(write=True):
            self.rules[arm] = rule
            if ranked:
                demand.rank_again(arm)
        while True:
            with self._transaction(write=True):
                items = demand.under_way(arm, after, ITEMS_AT_ONCE)
                for task, answers, state in items:
                    if rule.fitted_state(task, answers) != state or (ranked and state == "open"):
                        demand.recount(arm, task)
            if not items:
                return
            after = items[-1][0]
            time.sleep(0.001)  # a lock is not fair: without this, a waiting request might never get it

    @contextmanager
    def _transaction(self, *, write: bool) -> Iterator[None]:
        with self._using_store:
            if self._stopping.is_set():
                raise _StoppedError
            with self._store.transaction(write=write):
                yield


class _StoppedError(Exception):
    """The server is stopping, so the store may be closed."""
