"""The ledger of bonuses: a SQLite file that holds each list written, and whether it was paid.

A list also keeps every gold answer known when it was written. So later files may overlap earlier ones, or lack
them, and still come to the same total for each worker.

An open list that has a transfer was sent to a platform's API, and whether it was paid is unknown.
"""

import hashlib
import json
import secrets
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from crowdui.base.errors import CrowdUIError
from crowdui.base.labels import fold
from crowdui.design.design import Design
from crowdui.payment.records import BonusList, GoldAnswer, Transfer
from crowdui.platforms.platform import Line
from crowdui.store.backup import copy_whole
from crowdui.store.database import Database, explained, transaction

FORMAT = 2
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
# _SCHEMA is format 1. A ledger is brought up to date when it is first written to.
_MIGRATIONS = {
    2: (
        """CREATE TABLE transfers (
            list INTEGER PRIMARY KEY REFERENCES lists,
            study TEXT NOT NULL,
            batch TEXT NOT NULL,
            sent TEXT NOT NULL,
            before TEXT NOT NULL)""",
        "CREATE TABLE erased (salt TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (salt, digest))",
    ),
}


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
        return BonusList(number, currency, written, [Line(*row[1:]) for row in rows], answers, self._transfer(number))

    def _transfer(self, number: int) -> Transfer | None:
        query = "SELECT study, batch, sent, before FROM transfers WHERE list = ?"
        row = self._db.execute(query, (number,)).fetchone() if self._version() > 1 else None
        return Transfer(row[0], row[1], row[2], json.loads(row[3])) if row else None

    def has_paid(self, number: int, written: str) -> bool:
        query = "SELECT 1 FROM lists WHERE state = 'paid' AND number = ? AND written = ?"
        return bool(self._db.value(query, number, written))

    def paid_cents(self) -> dict[str, int]:
        """What each worker has been paid in all."""
        paid = "SELECT worker, sum(bonus_cents) FROM lines JOIN lists ON number = list WHERE state = 'paid' GROUP BY 1"
        return dict(self._db.execute(paid))

    def sent_cents(self, study: str) -> dict[str, list[int]]:
        """Each worker's payments through a platform's API, in one of its studies."""
        query = """SELECT worker, json_group_array(bonus_cents) FROM lines JOIN transfers USING (list)
            JOIN lists ON number = list WHERE state = 'paid' AND study = ? GROUP BY 1"""
        rows = self._db.execute(query, (study,)) if self._version() > 1 else ()
        return {worker: json.loads(amounts) for worker, amounts in rows}

    def count(self) -> int:
        """How many lists were ever opened."""
        return int(self._db.value("SELECT count(*) FROM lists"))

    def fingerprints(self) -> set[str]:
        return set(self._db.column("SELECT fingerprint FROM designs"))

    def designs(self, fingerprints: Iterable[str]) -> dict[str, Design]:
        query = "SELECT design FROM designs WHERE fingerprint = ?"
        return {key: Design.from_dict(json.loads(self._db.value(query, key))) for key in fingerprints}

    def add(
        self, currency: str, lines: Sequence[Line], answers: Sequence[GoldAnswer], designs: Mapping[str, Design]
    ) -> None:
        """Open a list."""
        self._upgrade()
        number = self.count() + 1
        self._db.execute(
            "INSERT INTO lists VALUES (?, 'open', ?, ?, NULL, ?)", (number, currency, _now(), json.dumps(answers))
        )
        self._db.executemany("INSERT INTO lines VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [(number, *line) for line in lines])
        for fingerprint in designs.keys() - self.fingerprints():
            stored = json.dumps(designs[fingerprint].to_dict())
            self._db.execute("INSERT INTO designs VALUES (?, ?)", (fingerprint, stored))

    def mark_sent(self, study: str, batch: str, before: Mapping[str, tuple[str, list[int]]]) -> None:
        """Record that the open list is about to go to a platform."""
        self._db.execute(
            "INSERT INTO transfers SELECT number, ?, ?, ?, ? FROM lists WHERE state = 'open'",
            (study, batch, _now(), json.dumps(before)),
        )

    def close_list(self, state: str, *, without: Collection[str] = ()) -> None:
        """Mark the open list "paid" or "discarded". The workers in `without` are first taken off it."""
        self._upgrade()
        number = self._db.value("SELECT number FROM lists WHERE state = 'open'")
        self._db.executemany("DELETE FROM lines WHERE list = ? AND worker = ?", [(number, one) for one in without])
        self._db.execute("UPDATE transfers SET before = '{}' WHERE list = ?", (number,))
        self._db.execute("UPDATE lists SET state = ?, closed = ? WHERE number = ?", (state, _now(), number))

    def erase(self, worker: str) -> None:
        """Forget a worker's id, answers and statements. The amounts stay, and hashes of the sittings that were paid."""
        self._upgrade()
        salt = self._db.value("SELECT salt FROM erased") or secrets.token_hex(16)
        if (last := self.latest("paid")) and self.paid_cents().get(worker):
            sittings = {_sitting(one) for one in last.answers if one.worker == worker} | {"any"}
            digests = [(salt, _digest(salt, worker, sitting)) for sitting in sittings]
            self._db.executemany("INSERT OR IGNORE INTO erased VALUES (?, ?)", digests)
        for number, stored in self._db.execute("SELECT number, answers FROM lists").fetchall():
            kept = [row for row in json.loads(stored) if GoldAnswer(*row).worker != worker]
            self._db.execute("UPDATE lists SET answers = ? WHERE number = ?", (json.dumps(kept), number))
        self._db.execute(
            "UPDATE lines SET worker = ?, assignment = '', statement = '' WHERE worker = ?",
            (f"erased {secrets.token_hex(6)}", worker),
        )

    def erased(self, answers: Iterable[GoldAnswer]) -> set[GoldAnswer]:
        """Those of the answers that could be from sittings that were paid, and then erased."""
        if self._version() < 2 or not (salt := self._db.value("SELECT salt FROM erased")):
            return set()
        digests = set(self._db.column("SELECT digest FROM erased"))
        return {
            one
            for one in answers
            if any(_digest(salt, one.worker, key) in digests for key in (_sitting(one) or "any", ""))
        }

    def copy_to(self, target: Path) -> None:
        copy_whole(self._db, target)

    def _version(self) -> int:
        return int(self._db.value("PRAGMA user_version"))

    def _upgrade(self) -> None:
        for version in range(self._version() + 1, FORMAT + 1):
            for sql in (*_MIGRATIONS[version], f"PRAGMA user_version = {version}"):
                self._db.execute(sql)


def _sitting(answer: GoldAnswer) -> str:
    """Empty if the answer does not show which sitting it is from."""
    return f"in {answer.assignment}" if answer.ours and answer.assignment else ""


def _digest(salt: str, worker: str, sitting: str) -> str:
    return hashlib.sha256(json.dumps([salt, fold(worker), fold(sitting)]).encode()).hexdigest()


@contextmanager
def open_ledger(path: Path, *, create: bool = False, write: bool = True) -> Iterator[Ledger]:
    """Hold the ledger alone: other runs wait. Changes are all kept when the block ends, or none is.

    Unless `create` is set, a ledger that does not exist reads as empty, and no file is made. Without `write`, it is
    only read, and nobody waits.
    """
    try:
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        made = path.exists() and path.stat().st_size  # it is empty while another run is making it
        place = path.resolve() if create or made else ":memory:"
        with closing(Database(place, wait=_PATIENCE_SECONDS)) as db:
            db.execute("PRAGMA synchronous = EXTRA")
            db.execute("PRAGMA fullfsync = ON")
            db.execute("PRAGMA secure_delete = ON")  # so that nothing is left of an erased worker
            with transaction(db, write=write):
                db.create_if_empty(_SCHEMA, _APPLICATION_ID, 1)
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


def vacuum(path: Path) -> None:
    """Write the file afresh, so that nothing stays in pages that an earlier release left unused."""
    with explained(path), closing(Database(path.resolve(), wait=_PATIENCE_SECONDS)) as db:
        db.execute("VACUUM")


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
