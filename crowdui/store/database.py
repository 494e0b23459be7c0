"""A study's SQLite file: its tables, its version, and connections that commit to disk."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import is_database

FORMAT = 2
_APPLICATION_ID = int.from_bytes(b"CrUI")
_PATIENCE_SECONDS = 30

_SCHEMA = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE arms (name TEXT PRIMARY KEY, design TEXT NOT NULL)",
    """CREATE TABLE known (
        task TEXT NOT NULL,
        role TEXT NOT NULL CHECK (role IN ('gold', 'practice', 'correction')),
        label TEXT NOT NULL,
        PRIMARY KEY (role, task))""",
    "CREATE TABLE contents (task TEXT PRIMARY KEY, content TEXT NOT NULL)",
    """CREATE TABLE workers (
        name TEXT PRIMARY KEY,
        arm TEXT NOT NULL REFERENCES arms,
        source TEXT NOT NULL,
        assignment TEXT NOT NULL DEFAULT '',
        stage TEXT NOT NULL,
        practised INTEGER NOT NULL DEFAULT 0,
        failed_checks INTEGER NOT NULL DEFAULT 0,
        sitting INTEGER NOT NULL DEFAULT 1,
        joined REAL NOT NULL,
        seen REAL NOT NULL)""",
    "CREATE INDEX workers_by_arm ON workers (arm, stage)",
    """CREATE TABLE answers (
        id INTEGER PRIMARY KEY,
        worker TEXT NOT NULL REFERENCES workers,
        arm TEXT NOT NULL,
        task TEXT NOT NULL,
        status TEXT NOT NULL CHECK (status IN ('answered', 'skipped', 'broken', 'late')),
        label TEXT,
        percents TEXT,
        seconds REAL,
        at REAL NOT NULL,
        UNIQUE (worker, task))""",
    "CREATE INDEX answers_by_task ON answers (task, arm)",
    """CREATE TABLE slots (
        worker TEXT NOT NULL REFERENCES workers,
        place INTEGER NOT NULL,
        sitting INTEGER NOT NULL,
        ticket TEXT NOT NULL UNIQUE,
        task TEXT NOT NULL,
        gold INTEGER NOT NULL,
        state TEXT NOT NULL CHECK (state IN ('held', 'lapsed', 'done')),
        PRIMARY KEY (worker, place)) WITHOUT ROWID""",
    "CREATE INDEX held_slots ON slots (task) WHERE state = 'held'",
)
# _SCHEMA is format 1. A new database is made in it, and then brought up to date like any other.
_MIGRATIONS = {
    2: (
        "ALTER TABLE workers ADD COLUMN language TEXT NOT NULL DEFAULT 'en'",
        "ALTER TABLE workers ADD COLUMN cut_short TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE slots ADD COLUMN browser TEXT NOT NULL DEFAULT ''",
    ),
}


class Database(sqlite3.Connection):
    """A connection to a study or a ledger. It starts no transaction by itself, and any thread may use it."""

    def __init__(self, place: str | Path, *, wait: float, uri: bool = False) -> None:
        super().__init__(place, uri=uri, timeout=wait, isolation_level=None, check_same_thread=False)

    def value(self, query: str, *parameters: object) -> Any:
        """The first cell of the first row, or None if there is no row."""
        row = self.execute(query, parameters).fetchone()
        return row and row[0]

    def column(self, query: str, *parameters: object) -> list[Any]:
        return [cell for (cell,) in self.execute(query, parameters)]

    def is_empty(self) -> bool:
        return not self.value("SELECT 1 FROM sqlite_master")

    def create_if_empty(self, schema: Sequence[str], application_id: int, version: int) -> None:
        """Call it inside a transaction, since another process may be doing the same."""
        if self.is_empty():
            for sql in (*schema, f"PRAGMA application_id = {application_id}", f"PRAGMA user_version = {version}"):
                self.execute(sql)

    def refuse_newer(self, path: Path, newest: int) -> None:
        if (version := self.value("PRAGMA user_version")) > newest:
            raise CrowdUIError(f"{path} has format {version}, and this crowdui reads up to {newest}. Upgrade crowdui.")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn a failure of the database or the disk into a refusal that names the file."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        remedy = "Check that it is a whole crowdui study, on a local disk that has room and that you may write to."
        raise CrowdUIError(f"Cannot use the database {path}: {error}. {remedy}") from error


@contextmanager
def transaction(db: Database, *, write: bool = True) -> Iterator[None]:
    """All or nothing, and on disk when the block ends. A transaction inside another is undone by itself."""
    nested = db.in_transaction
    db.execute("SAVEPOINT step" if nested else "BEGIN IMMEDIATE" if write else "BEGIN")
    try:
        yield
        db.execute("RELEASE step" if nested else "COMMIT")
    except BaseException:
        if db.in_transaction:  # after some failures, such as a full disk, SQLite has already rolled back
            db.execute("ROLLBACK TO step" if nested else "ROLLBACK")
            if nested:
                db.execute("RELEASE step")
        raise


def connect(path: Path, *, create: bool = False) -> Database:
    """Open a study's database. Another program's database, and a newer format, are refused untouched."""
    if not create and not path.is_file():
        raise CrowdUIError(f"There is no database at {path}. Check the path.")
    with explained(path):
        if path.exists() and (path.is_dir() or path.stat().st_size) and not is_database(path):
            raise _foreign(path)
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        db = Database(_uri(path), wait=_PATIENCE_SECONDS, uri=True)
        try:
            db.execute("PRAGMA synchronous = FULL")
            db.execute("PRAGMA temp_store = MEMORY")
            if create and db.is_empty():
                _use_write_ahead_log(db)
                with transaction(db):
                    db.create_if_empty(_SCHEMA, _APPLICATION_ID, 1)
            if db.value("PRAGMA application_id") != _APPLICATION_ID:
                raise _foreign(path)
            db.refuse_newer(path, FORMAT)
        except BaseException:
            db.close()
            raise
    return db


def migrate(db: Database) -> None:
    """Bring a study's database up to date, inside the caller's transaction. Readers take an older one as it is."""
    for version in range(db.value("PRAGMA user_version") + 1, FORMAT + 1):
        for sql in (*_MIGRATIONS[version], f"PRAGMA user_version = {version}"):
            db.execute(sql)


def _uri(path: Path) -> str:
    """A write-ahead log needs files beside the database, so an archived study is opened as unchanging."""
    path = path.resolve()
    archived = path.exists() and not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    return path.as_uri() + ("?immutable=1" if archived else "")


def _use_write_ahead_log(db: Database) -> None:
    """SQLite does not wait for a lock when it changes the journal, so we do."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _foreign(path: Path) -> CrowdUIError:
    return CrowdUIError(f"{path} is not a crowdui study. Name a database that the server or the annotator made.")


def take_server_lock(path: Path, *, wait: float) -> Database | None:
    """The lock that one server holds on a database until it is closed, or None if another has it.

    It is a SQLite lock on an empty file: portable, and released by the system however the process ends.
    """
    with explained(path):
        lock = Database(f"{path.resolve()}-lock", wait=wait)
        try:
            lock.execute("PRAGMA journal_mode = MEMORY")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            lock.close()
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            return None
    return lock


def is_served(path: Path) -> bool:
    """Whether a server is running on this database."""
    if not Path(f"{path.resolve()}-lock").exists():
        return False
    lock = take_server_lock(path, wait=0)
    if lock is not None:
        lock.close()
    return lock is None
