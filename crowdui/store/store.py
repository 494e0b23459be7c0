"""The store of a study's answers: one SQLite file, shared by the server and any number of notebook annotators."""

import json
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath
from crowdui.base.labels import listing
from crowdui.design.design import Answer, Design
from crowdui.store import restart_checks as continuity
from crowdui.store.database import connect, explained, is_served, take_server_lock, transaction
from crowdui.study.gold import seeded
from crowdui.study.study import Study

OWN_ASSIGNMENT = "#"  # marks an assignment id that we made up; a platform's cannot hold it
NOTEBOOK = "notebook"


class Store:
    """Records answers to `study` in the database at `path`, which is made if need be.

    A change is on disk when its method returns. A study that would not fit the answers already there is refused.
    Only one store at a time may be `serving`.
    """

    def __init__(self, path: StrPath, study: Study, *, serving: bool = False) -> None:
        self.path, self.study = Path(path), study
        self._turn = threading.RLock()
        self.db = connect(self.path, create=True)
        self._server_lock = None
        try:
            if serving:
                self._server_lock = take_server_lock(self.path, wait=1)
                if self._server_lock is None:
                    raise CrowdUIError(f"Another server is running on {path}. Stop it, or use another database (--db).")
            with self.transaction():
                continuity.enrol(self.db, study, self.path, served=not serving and is_served(self.path))
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._turn:
            self.db.close()
            if self._server_lock is not None:
                self._server_lock.close()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        with self._turn, explained(self.path), transaction(self.db, write=write):
            yield

    def join(self, worker: str, *, arm: str | None = None, source: str = NOTEBOOK, assignment: str = "") -> str:
        """A worker's arm. A newcomer is put in `arm`, or at random in one of those with the fewest workers."""
        if not worker.strip() or not worker.isprintable():
            raise CrowdUIError(f"{worker!r} cannot be a worker's name. Give some visible text.")
        if arm is not None and arm not in self.study.arms:
            raise CrowdUIError(f"The study has no arm {arm!r}. Use one of {listing(self.study.arms)}.")
        with self.transaction():
            found = self.db.execute("SELECT arm FROM workers WHERE name = ?", (worker,)).fetchone()
            if found and arm not in (None, found[0]):
                raise CrowdUIError(f"{worker!r} is already in the arm {found[0]!r}. Use that arm, or another name.")
            if found:
                return str(found[0])
            arm = arm or self.emptiest_arms()[0]
            # Without an id of its own, a ledger would take her work here for work in another database that it has paid.
            assignment = assignment or f"{worker}{OWN_ASSIGNMENT}{secrets.token_hex(4)}"
            self.db.execute(
                "INSERT INTO workers (name, arm, source, assignment, stage, joined, seen) VALUES (?, ?, ?, ?, ?, ?, ?)",
                (worker, arm, source, assignment, "annotating", time.time(), time.time()),
            )
            return arm

    def emptiest_arms(self) -> list[str]:
        """The arms by rising number of workers, ties in a seeded random order. Those screened out do not count."""
        if len(self.study.arms) == 1:
            return list(self.study.arms)
        with self.transaction(write=False):
            sizes = dict(self.db.execute("SELECT arm, sum(stage != 'screened') FROM workers GROUP BY arm"))
            (joined,) = self.db.execute("SELECT count(*) FROM workers").fetchone()
        rng = seeded(self.study.seed, "arm", joined)
        return sorted(self.study.arms, key=lambda arm: (sizes.get(arm, 0), rng.random()))

    def record(self, worker: str, task: str, answer: Answer, *, seconds: float | None = None) -> None:
        """Save or change a worker's answer: a choice's id, or a slider's whole percents in label order."""
        with self.transaction():
            self.put(worker, self.join(worker), task, "answered", answer, seconds)

    def skip(self, worker: str, task: str) -> None:
        """Note that she passed over an item, in place of any answer."""
        with self.transaction():
            self.put(worker, self.join(worker), task, "skipped", None, None)

    def retract(self, worker: str, task: str) -> None:
        """Forget her answer or her skip."""
        with self.transaction():
            self.db.execute("DELETE FROM answers WHERE worker = ? AND task = ?", (worker, task))

    def responses(self, worker: str) -> dict[str, Answer | None]:
        """Her answers by task, in the order last given. A skipped item has None."""
        with self.transaction(write=False):
            rows = self.db.execute("SELECT task, label, percents FROM answers WHERE worker = ? ORDER BY id", (worker,))
            return {task: decode(label, percents) for task, label, percents in rows}

    def put(self, worker: str, arm: str, task: str, status: str, answer: Answer | None, seconds: float | None) -> None:
        """Write one row, inside the caller's transaction. Only the status "answered" counts towards labels and pay."""
        if task not in self.study.items:
            raise CrowdUIError(f"The study has no item {task!r}. Check the task's id.")
        label, percents = (None, None) if answer is None else encode(self.study.arms[arm], answer)
        self.db.execute(
            "INSERT OR REPLACE INTO answers VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (worker, arm, task, status, label, percents, seconds, time.time()),
        )
        if status == "answered" and not self.db.execute("SELECT 1 FROM contents WHERE task = ?", (task,)).fetchone():
            self.db.execute(
                "INSERT INTO contents VALUES (?, ?)", (task, continuity.content_mark(self.study.items[task]))
            )


def encode(design: Design, answer: Answer) -> tuple[str, str | None]:
    """An answer as it is stored: a label or a choice's id, and a slider's percents."""
    if design.kind != "slider":
        ids = [choice.id for choice in design.choices]
        if not isinstance(answer, str) or answer not in ids:
            raise CrowdUIError(f"{listing([answer])} is no choice of this design. Use one of {listing(ids)}.")
        return answer, None
    shares = [] if isinstance(answer, str) else list(answer)
    if len(shares) != len(design.labels) or any(share not in range(101) for share in shares) or sum(shares) != 100:
        raise CrowdUIError(f"Give a whole percent for each of {listing(design.labels)}, adding up to 100.")
    return design.labels[shares.index(max(shares))], json.dumps([int(share) for share in shares])


def decode(label: str | None, percents: str | None) -> Answer | None:
    return label if percents is None else tuple(json.loads(percents))


def save_correction(path: StrPath, task: str, label: str | None) -> None:
    """Keep a reviewer's label for an item, or with None drop it. It is gold for labelling, and never changes pay."""
    with closing(connect(Path(path))) as db, explained(Path(path)), transaction(db):
        labels = next(iter(continuity.stored_designs(db).values()))["labels"]
        if label is None:
            db.execute("DELETE FROM known WHERE role = 'correction' AND task = ?", (task,))
        elif label in labels:
            db.execute("INSERT OR REPLACE INTO known VALUES (?, 'correction', ?)", (task, label))
        else:
            raise CrowdUIError(f"{label!r} is not a label. Use one of {listing(labels)}.")


@dataclass(frozen=True, eq=False)
class StoredStudy:
    """What a database holds, at one instant. Pay rests on `gold` alone; labelling may use `known`."""

    path: Path
    title: str
    answers: pd.DataFrame  # task, worker, label, assignment (one a sitting), arm, design, seconds, p_<label>
    workers: pd.DataFrame  # worker, arm, source, assignment, stage, joined, seen, answers, not_loaded, late
    arms: dict[str, Design]
    gold: dict[str, str]
    practice: dict[str, str]
    corrections: dict[str, str]
    not_loaded: dict[str, int]  # reports of "did not load" by task, the most reported first
    currency: str
    base_pay: int
    scored_gold: int | None
    seed: int

    @property
    def known(self) -> dict[str, str]:
        """The gold, with reviewers' corrections on top."""
        return self.gold | self.corrections


_ANSWERS = """
    SELECT a.task, a.worker, a.label,
        coalesce(nullif(w.assignment, ''), w.name) || iif(s.sitting > 1, '/' || s.sitting, '') AS assignment,
        a.arm, a.seconds, a.percents
    FROM answers a JOIN workers w ON w.name = a.worker
        LEFT JOIN slots s ON w.sitting > 1 AND s.worker = a.worker AND s.task = a.task
    WHERE a.status = 'answered' AND a.task NOT IN (SELECT task FROM known WHERE role = 'practice')
        AND (NOT :gold_only OR a.task IN (SELECT task FROM known WHERE role = 'gold'))
    ORDER BY a.id"""
_WORKERS = """
    SELECT w.name AS worker, w.arm, w.source, w.assignment, w.stage, w.joined, w.seen,
        count(*) FILTER (WHERE a.status = 'answered') AS answers,
        count(*) FILTER (WHERE a.status = 'broken') AS not_loaded,
        count(*) FILTER (WHERE a.status = 'late') AS late
    FROM workers w LEFT JOIN answers a ON a.worker = w.name GROUP BY w.name ORDER BY w.rowid"""

_NOT_LOADED = "SELECT task, count(*) FROM answers WHERE status = 'broken' GROUP BY task ORDER BY 2 DESC, 1"


def read_store(path: StrPath, *, gold_only: bool = False) -> StoredStudy:
    """Read a study's database, even while it is served. `gold_only` keeps just the answers that pay rests on."""
    path = Path(path)
    with closing(connect(path)) as db, explained(path), transaction(db, write=False):
        settings = continuity.stored_settings(db)
        if not settings:
            raise CrowdUIError(f"{path} holds no study yet. Collect answers with `crowdui serve` or the annotator.")
        arms = {name: Design.from_dict(design) for name, design in continuity.stored_designs(db).items()}
        return StoredStudy(
            path=path,
            answers=_with_designs(_frame(db.execute(_ANSWERS, {"gold_only": gold_only})), arms),
            workers=_frame(db.execute(_WORKERS)),
            arms=arms,
            gold=continuity.stored_labels(db, "gold"),
            practice=continuity.stored_labels(db, "practice"),
            corrections=continuity.stored_labels(db, "correction"),
            not_loaded=dict(db.execute(_NOT_LOADED)),
            **{name: settings[name] for name in ("title", *continuity.PAY_SETTINGS)},
        )


def _frame(rows: sqlite3.Cursor) -> pd.DataFrame:
    return pd.DataFrame(rows.fetchall(), columns=[column[0] for column in rows.description])


def _with_designs(answers: pd.DataFrame, arms: dict[str, Design]) -> pd.DataFrame:
    percents = answers.pop("percents")
    answers.insert(5, "design", answers["arm"].map({name: design.fingerprint for name, design in arms.items()}))
    answers["seconds"] = answers["seconds"].astype(float)
    for name, design in arms.items():
        if design.kind == "slider":
            rows = answers["arm"] == name
            beliefs = np.array(json.loads(f"[{','.join(percents[rows])}]"), float).reshape(-1, len(design.labels))
            for label, chances in zip(design.labels, beliefs.T / 100, strict=True):
                stated = pd.Series(chances, answers.index[rows])
                answers[f"p_{label}"] = answers[f"p_{label}"].fillna(stated) if f"p_{label}" in answers else stated
    return answers
