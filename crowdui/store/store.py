"""The store of a study's answers: one SQLite file, shared by the server and any number of notebook annotators."""

import json
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Any, NamedTuple

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, as_path
from crowdui.base.text import listing
from crowdui.design.base_design import Answer
from crowdui.design.kinds import kind_of
from crowdui.store.database import connect, explained, is_served, migrate, take_server_lock, transaction
from crowdui.store.restart_checks import content_digest, enrol, stored_designs
from crowdui.study.dealing import seeded
from crowdui.study.study import Study

OWN_ASSIGNMENT = "#"  # marks an assignment id that we made up; a platform's cannot hold it
NOTEBOOK = "notebook"


class Worker(NamedTuple):
    """A row of the workers table."""

    name: str
    arm: str
    source: str
    assignment: str
    stage: str
    practised: int
    failed_checks: int
    sitting: int
    joined: float
    seen: float
    language: str
    cut_short: str = ""  # why the present sitting lost items: "away" or "unwanted"


class Store(AbstractContextManager["Store"]):
    """Records answers to `study` in the database at `path`, which is made if need be.

    A change is on disk when its method returns. A study that would not fit the answers already there is refused.
    Only one store at a time may be `serving`.
    """

    def __init__(self, path: StrPath, study: Study, *, serving: bool = False) -> None:
        self.path, self.study = as_path(path), study
        self._thread_lock = threading.RLock()
        self.db = connect(self.path, create=True)
        self._server_lock = None
        try:
            if serving:
                self._server_lock = take_server_lock(self.path, wait=1)
                if self._server_lock is None:
                    raise CrowdUIError(f"Another server is running on {path}. Stop it, or use another database (`db`).")
            with self.transaction():
                migrate(self.db)
                enrol(self.db, study, self.path, served=not serving and is_served(self.path))
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._thread_lock:
            self.db.close()
            if self._server_lock is not None:
                self._server_lock.close()

    def keep_in_one_file(self) -> None:
        """Leave no answer only in the log beside the database, for those who copy the file while it is open."""
        self.db.execute("PRAGMA wal_autocheckpoint = 1")

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        with self._thread_lock, explained(self.path), transaction(self.db, write=write):
            yield

    def join(self, worker: str, *, arm: str | None = None, source: str = NOTEBOOK, assignment: str = "") -> Worker:
        """A worker's row. A newcomer is put in `arm`, or at random in one of those with the fewest workers."""
        if not worker.strip() or not worker.isprintable():
            raise CrowdUIError(f"{worker!r} cannot be a worker's name. Give some visible text.")
        if arm is not None and arm not in self.study.arms:
            raise CrowdUIError(f"The study has no arm {arm!r}. Use one of {listing(self.study.arms)}.")
        with self.transaction():
            if found := self.find(worker):
                if arm not in (None, found.arm):
                    raise CrowdUIError(
                        f"{worker!r} is already in the arm {found.arm!r}. Use that arm, or another name."
                    )
                return found
            arm = arm or self.emptiest_arms()[0]
            # Without an id of its own, a ledger would take this work for work in another database that it has paid.
            assignment = assignment or f"{worker}{OWN_ASSIGNMENT}{secrets.token_hex(4)}"
            now, language = time.time(), self.study.languages[0].code
            row = Worker(worker, arm, source, assignment, "annotating", 0, 0, 1, now, now, language)
            self.db.execute("INSERT INTO workers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            return row

    def find(self, name: str) -> Worker | None:
        row = self.db.execute("SELECT * FROM workers WHERE name = ?", (name,)).fetchone()
        return None if row is None else Worker(*row)

    def update(self, worker: Worker, **changes: Any) -> Worker:
        columns = ", ".join(f"{name} = ?" for name in changes)
        self.db.execute(f"UPDATE workers SET {columns} WHERE name = ?", (*changes.values(), worker.name))
        return worker._replace(**changes)

    def emptiest_arms(self) -> list[str]:
        """The arms by rising number of workers, ties in a seeded random order. Those screened out do not count."""
        if len(self.study.arms) == 1:
            return list(self.study.arms)
        with self.transaction(write=False):
            sizes = dict(self.db.execute("SELECT arm, sum(stage != 'screened') FROM workers GROUP BY arm"))
            joined = self.db.value("SELECT count(*) FROM workers")
        rng = seeded(self.study.seed, "arm", joined)
        return sorted(self.study.arms, key=lambda arm: (sizes.get(arm, 0), rng.random()))

    def record(self, worker: str, task: str, answer: Answer, *, seconds: float | None = None) -> None:
        """Save or change a worker's answer: a choice's id, or a slider's whole percents in label order."""
        with self.transaction():
            self.put(worker, self.join(worker).arm, task, "answered", answer, seconds)

    def skip(self, worker: str, task: str) -> None:
        """Note that the worker passed over an item, in place of any answer."""
        with self.transaction():
            self.put(worker, self.join(worker).arm, task, "skipped", None, None)

    def answers_of(self, worker: str) -> dict[str, Answer | None]:
        """The worker's answers by task, in the order last given. A skipped item has None."""
        with self.transaction(write=False):
            rows = self.db.execute("SELECT task, label, percents FROM answers WHERE worker = ? ORDER BY id", (worker,))
            return {task: decode(label, percents) for task, label, percents in rows}

    def labelling_version(self) -> object:
        """A value that changes with every answer and every correction. Call it inside a transaction."""
        corrections = self.db.execute("SELECT task, label FROM known WHERE role = 'correction' ORDER BY task")
        return corrections.fetchall(), self.db.value("SELECT max(id) FROM answers")

    def put(self, worker: str, arm: str, task: str, status: str, answer: Answer | None, seconds: float | None) -> None:
        """Write one row, inside the caller's transaction. Only the status "answered" counts towards labels and pay."""
        if task not in self.study.items:
            raise CrowdUIError(f"The study has no item {task!r}. Check the task's id.")
        label, percents = (None, None) if answer is None else kind_of(self.study.arms[arm]).stored(answer)
        self.db.execute(
            "INSERT OR REPLACE INTO answers VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (worker, arm, task, status, label, percents and json.dumps(percents), seconds, time.time()),
        )
        if status == "answered" and not self.db.value("SELECT 1 FROM contents WHERE task = ?", task):
            self.db.execute("INSERT INTO contents VALUES (?, ?)", (task, content_digest(self.study.items[task])))


def decode(label: str | None, percents: str | None) -> Answer | None:
    return label if percents is None else tuple(json.loads(percents))


def save_correction(path: StrPath, task: str, label: str | None) -> None:
    """Keep a reviewer's label for an item, or with None drop it. It is gold for labelling, and never changes pay."""
    with closing(connect(file := as_path(path))) as db, explained(file), transaction(db):
        labels = next(iter(stored_designs(db).values()))["labels"]
        if label is None:
            db.execute("DELETE FROM known WHERE role = 'correction' AND task = ?", (task,))
        elif label in labels:
            db.execute("INSERT OR REPLACE INTO known VALUES (?, 'correction', ?)", (task, label))
        else:
            raise CrowdUIError(f"{label!r} is not a label. Use one of {listing(labels)}.")
