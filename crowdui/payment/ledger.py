"""The ledger of bonuses: a SQLite file that holds each list written, and whether it was paid.

A list also keeps every gold answer known when it was written. So later files may overlap earlier ones, or lack
them, and still come to the same total for each worker.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from crowdui.base.errors import CrowdUIError
from crowdui.design.design import Design
from crowdui.platforms.platform import Line
from crowdui.store.database import Database, transaction

FORMAT = 1
LEDGER_NAME = "bonuses.ledger"
_APPLICATION_ID = int.from_bytes(b"CrUL")
_PATIENCE_SECONDS = 60
_SCHEMA = (
    """CREATE TABLE lists (
        number INTEGER PRIMARY KEY,
        state TEXT NOT NULL CHECK (state IN ('open', 'paid', 'discarded')),
        currency TEXT NOT NULL,
        written TEXT NOT NULL,
        closed TEXT,
        answers TEXT NOT NULL)""",
    "CREATE UNIQUE INDEX one_open_list ON lists (state) WHERE state = 'open'",
    """CREATE TABLE lines (
        list INTEGER NOT NULL REFERENCES lists,
        worker TEXT NOT NULL,
        assignment TEXT NOT NULL,
        checked INTEGER NOT NULL,
        earned_cents INTEGER NOT NULL,
        paid_before_cents INTEGER NOT NULL,
        bonus_cents INTEGER NOT NULL CHECK (bonus_cents >= 0),
        statement TEXT NOT NULL,
        PRIMARY KEY (list, worker))""",
    "CREATE TABLE designs (fingerprint TEXT PRIMARY KEY, design TEXT NOT NULL)",
)


class GoldAnswer(NamedTuple):
    """An answer to a gold item, with the terms that pay it."""

    worker: str
    task: str
    assignment: str
    ours: bool  # it carried a fingerprint, so it was given on a page that crowdui built
    answer: str | tuple[float, ...]
    truth: str
    design: str  # a fingerprint
    scored_gold: int | None
    seed: int


@dataclass(frozen=True)
class BonusList:
    number: int
    currency: str
    written: str
    lines: list[Line]
    answers: list[GoldAnswer]


class Ledger:
    """A ledger inside one transaction. Get it from `open_ledger`."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def latest(self, state: str) -> BonusList | None:
        """The list that is "open", or the last one "paid"."""
        found = self._db.execute(
            "SELECT number, currency, written, answers FROM lists WHERE state = ? ORDER BY number DESC", (state,)
        ).fetchone()
        if found is None:
            return None
        number, currency, written, stored = found
        rows = self._db.execute("SELECT * FROM lines WHERE list = ? ORDER BY worker", (number,))
        answers = [GoldAnswer(*row) for row in json.loads(stored)]
        answers = [one if isinstance(one.answer, str) else one._replace(answer=tuple(one.answer)) for one in answers]
        return BonusList(number, currency, written, [Line(*row[1:]) for row in rows], answers)

    def paid_cents(self) -> dict[str, int]:
        """What each worker has been paid in all."""
        paid = "SELECT worker, sum(bonus_cents) FROM lines JOIN lists ON number = list WHERE state = 'paid' GROUP BY 1"
        return dict(self._db.execute(paid))

    def fingerprints(self) -> set[str]:
        return set(self._db.column("SELECT fingerprint FROM designs"))

    def design(self, fingerprint: str) -> Design:
        stored = self._db.value("SELECT design FROM designs WHERE fingerprint = ?", fingerprint)
        return Design.from_dict(json.loads(stored))

    def add(
        self, currency: str, lines: Sequence[Line], answers: Sequence[GoldAnswer], designs: Mapping[str, Design]
    ) -> None:
        """Open a list."""
        number = self._db.value("SELECT count(*) + 1 FROM lists")
        self._db.execute(
            "INSERT INTO lists VALUES (?, 'open', ?, ?, NULL, ?)", (number, currency, _now(), json.dumps(answers))
        )
        self._db.executemany("INSERT INTO lines VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [(number, *line) for line in lines])
        for fingerprint in designs.keys() - self.fingerprints():
            stored = json.dumps(designs[fingerprint].to_dict())
            self._db.execute("INSERT INTO designs VALUES (?, ?)", (fingerprint, stored))

    def close_list(self, state: str) -> None:
        """Mark the open list "paid" or "discarded"."""
        self._db.execute("UPDATE lists SET state = ?, closed = ? WHERE state = 'open'", (state, _now()))


@contextmanager
def open_ledger(path: Path, *, create: bool = False) -> Iterator[Ledger]:
    """Hold the ledger alone: other runs wait. Changes are all kept when the block ends, or none is.

    Unless `create` is set, a ledger that does not exist reads as empty, and no file is made.
    """
    try:
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        place = path.resolve() if create or path.exists() else ":memory:"
        with closing(Database(place, wait=_PATIENCE_SECONDS)) as db:
            db.execute("PRAGMA synchronous = EXTRA")
            with transaction(db):
                db.create_if_empty(_SCHEMA, _APPLICATION_ID, FORMAT)
                if db.value("PRAGMA application_id") != _APPLICATION_ID:
                    raise CrowdUIError(
                        f"{path} is not a crowdui ledger. Give `ledger` a file of its own, such as {LEDGER_NAME}."
                    )
                db.refuse_newer(path, FORMAT)
                yield Ledger(db)
    except (sqlite3.Error, OSError, json.JSONDecodeError) as error:
        raise CrowdUIError(
            f"Cannot use the ledger {path}: {error}. Check that it is a whole crowdui ledger that you may write to, "
            "or restore it from a copy. A new one would not know who has been paid."
        ) from error


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
