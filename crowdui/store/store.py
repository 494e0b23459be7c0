"""The store of a study's answers: one SQLite file, shared by the server and any number of notebook annotators."""

import hmac
import json
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, as_path
from crowdui.base.text import listing
from crowdui.design.base_design import Answer
from crowdui.design.kinds import kind_of
from crowdui.store.database import connect, explained, is_served, migrate, take_server_lock, transaction, writing
from crowdui.store.restart_checks import content_digest, enrol, terms_are_fixed
from crowdui.store.terms import stored_designs, stored_setting
from crowdui.study.checks import Check, Deal, Terms
from crowdui.study.dealing import seeded
from crowdui.study.study import Study

OWN_ASSIGNMENT = "#"  # marks an assignment id that we made up; a platform's cannot hold it
NOTEBOOK = "notebook"
SCREEN = "label, percents, by_question"
Screen = Mapping[str, Answer]  # one worker's answers about one item, by question, and never swapped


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
            served = not serving and is_served(self.path)
            with self.transaction():
                migrate(self.db)
                if study.pay_is_default and terms_are_fixed(self.db, served):
                    self.study = study = replace(study, base_pay=stored_setting(self.db, "base_pay"))
                enrol(self.db, study, self.path, served=served)
                self.secret: str = stored_setting(self.db, "secret")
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

    def never_wait(self) -> None:
        """From now on, a write raises `BusyError` at once while another connection is writing."""
        self.db.execute("PRAGMA busy_timeout = 0")

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        with self._thread_lock, explained(self.path), transaction(self.db, write=write):
            yield

    @contextmanager
    def trial(self) -> Iterator[Callable[[], None]]:
        """Changes inside a transaction that are undone, unless the function that this gives is called."""
        kept: list[bool] = []
        self.db.execute("SAVEPOINT trial")
        yield lambda: kept.append(True)
        if not kept:
            self.db.execute("ROLLBACK TO trial")
        self.db.execute("RELEASE trial")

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

    def is_swapped(self, worker: str, task: str) -> bool:
        """Whether this worker sees a pair's sides swapped. Nobody can foresee it, and it never changes."""
        showing = json.dumps(["swap", worker, task]).encode()
        return self.study.pair is not None and hmac.digest(self.secret.encode(), showing, "sha256")[0] % 2 == 1

    def promise(self, worker: str, deal: Deal, terms: Terms) -> Deal:
        """Keep the gold and the terms of an annotator, unless some are kept already. It returns the gold that is."""
        with self.transaction():
            self.join(worker)
            if self.db.execute("INSERT OR IGNORE INTO promises VALUES (?, ?)", (worker, terms.text)).rowcount:
                rows = [(worker, task, checked_cell(deal, task)) for task in deal.tasks]
                self.db.executemany("INSERT INTO promised VALUES (?, ?, ?)", rows)
            kept = dict(
                self.db.execute("SELECT task, checked FROM promised WHERE worker = ? ORDER BY rowid", (worker,))
            )
        return Deal(tuple(kept), tuple(Check(task, name) for task, cell in kept.items() for name in json.loads(cell)))

    def version(self) -> int:
        """A number that changes when another connection writes."""
        with self._thread_lock, explained(self.path):
            return int(self.db.value("PRAGMA data_version"))

    def record(
        self, worker: str, task: str, answers: Screen | Answer, *, seconds: float | None = None, swapped: bool = False
    ) -> None:
        """Save or change a worker's answers. Each is a choice's id, or a slider's whole percents in label order."""
        screen = answers if isinstance(answers, Mapping) else {"": answers}
        with self.transaction():
            self.put(self.join(worker), task, "answered", screen, seconds, swapped)

    def skip(self, worker: str, task: str) -> None:
        """Note that the worker passed over an item. An answer that is already saved stays."""
        with self.transaction():
            if not self.db.value("SELECT 1 FROM answers WHERE worker = ? AND task = ?", worker, task):
                self.put(self.join(worker), task, "skipped", None, None, False)

    def screens_of(self, worker: str) -> dict[str, Screen | None]:
        """The worker's answers by task, in the order last given. A skipped item has None."""
        with self.transaction(write=False):
            rows = self.db.execute(f"SELECT task, {SCREEN} FROM answers WHERE worker = ? ORDER BY id", (worker,))
            return {task: decode(*cells) for task, *cells in rows}

    def last_answer(self, worker: str | None = None) -> int:
        """A number that rises with each answer, by one worker or by any. Call it inside a transaction."""
        if worker is None:
            return int(self.db.value("SELECT max(id) FROM answers") or 0)
        return int(self.db.value("SELECT max(id) FROM answers WHERE worker = ?", worker) or 0)

    def labelling_version(self) -> object:
        """A value that changes with every answer, correction, block and erasure. Call it inside a transaction."""
        return (
            self.db.execute("SELECT * FROM known WHERE role = 'correction'").fetchall(),
            self.db.column("SELECT worker FROM blocks"),
            self.last_answer(),
            stored_setting(self.db, "erased"),
        )

    def put(
        self, worker: Worker, task: str, status: str, screen: Screen | None, seconds: float | None, swapped: bool
    ) -> None:
        """Write one row, inside the caller's transaction. Only the status "answered" counts towards labels and pay."""
        items = self.study.items
        if task not in items:
            raise CrowdUIError(f"The study has no item {task!r}. Check the task's id.")
        self.db.execute(
            f"INSERT OR REPLACE INTO answers (worker, arm, task, status, {SCREEN}, seconds, at, swapped)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (worker.name, worker.arm, task, status, *self._encode(worker.arm, screen), seconds, time.time(), swapped),
        )
        if status == "answered" and not self.db.value("SELECT 1 FROM contents WHERE task = ?", task):
            systems = json.dumps({name: cells[items.position(task)] for name, cells in items.systems.items()})
            self.db.execute("INSERT INTO contents VALUES (?, ?, ?)", (task, content_digest(items[task]), systems))

    def _encode(self, arm: str, screen: Screen | None) -> tuple[str | None, str | None, str | None]:
        if screen is None:
            return None, None, None
        designs = self.study.screen(arm)
        if screen.keys() != designs.keys():
            raise CrowdUIError(f"Give an answer to each question, by its name: {listing(designs)}.")
        cells = {name: kind_of(design).stored(screen[name]) for name, design in designs.items()}
        if self.study.questions:
            return None, None, json.dumps(cells)
        label, percents = cells[""]
        return label, json.dumps(percents) if percents else None, None


def checked_cell(deal: Deal, task: str) -> str:
    return json.dumps([check.question for check in deal.checks if check.task == task])


def decode(label: str | None, percents: str | None, by_question: str | None) -> Screen | None:
    """The answers in the cells that `SCREEN` names."""
    if by_question is not None:
        return {name: tuple(shares) if shares else one for name, (one, shares) in json.loads(by_question).items()}
    return None if label is None else {"": label if percents is None else tuple(json.loads(percents))}


def save_correction(path: StrPath, task: str, label: str | None, question: str = "") -> None:
    """Keep a reviewer's label for an item, or with None drop it. It is gold for labelling, and never changes pay."""
    with writing(path) as db:
        if question not in (designs := stored_designs(db)):
            raise CrowdUIError(f"{question!r} is not a question of {path}. Use one of {listing(designs)}.")
        labels = next(iter(designs[question].values()))["labels"]
        if label is None:
            db.execute("DELETE FROM known WHERE role = 'correction' AND task = ? AND question = ?", (task, question))
        elif label in labels:
            db.execute("INSERT OR REPLACE INTO known VALUES (?, 'correction', ?, ?)", (task, label, question))
        else:
            raise CrowdUIError(f"{label!r} is not a label. Use one of {listing(labels)}.")
