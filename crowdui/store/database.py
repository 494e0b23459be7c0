"""A study's SQLite file: its version, and connections that commit to disk."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, as_path, database_uri, is_database
from crowdui.store.schema import FORMAT, MIGRATIONS, SCHEMA

_APPLICATION_ID = int.from_bytes(b"CrUI")
PATIENCE_SECONDS = 30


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


class BusyError(CrowdUIError):
    """Another connection is writing."""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn a failure of the database or the disk into a refusal that names the file."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
            raise BusyError(
                f"Cannot use the database {path}: it is locked. Close any other program that is writing to it."
            ) from error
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
        db = Database(_uri(path), wait=PATIENCE_SECONDS, uri=True)
        try:
            db.execute("PRAGMA synchronous = FULL")
            db.execute("PRAGMA fullfsync = ON")  # on a Mac, an ordinary sync stops at the disk's cache
            db.execute("PRAGMA temp_store = MEMORY")
            if create and db.is_empty():
                _use_write_ahead_log(db)
                with transaction(db):
                    db.create_if_empty(SCHEMA, _APPLICATION_ID, 1)
            if db.value("PRAGMA application_id") != _APPLICATION_ID:
                raise _foreign(path)
            db.refuse_newer(path, FORMAT)
            if create:
                _use_write_ahead_log(db)  # a backup has none
        except BaseException:
            db.close()
            raise
    return db


def migrate(db: Database) -> None:
    """Bring a study's database up to date, inside the caller's transaction."""
    for version in range(db.value("PRAGMA user_version") + 1, FORMAT + 1):
        for sql in (*MIGRATIONS[version], f"PRAGMA user_version = {version}"):
            db.execute(sql)


@contextmanager
def reading(path: StrPath) -> Iterator[Database]:
    """A study's database at one instant, in the latest format. An older file stays as it is, and a copy is read."""
    with closing(connect(file := as_path(path))) as db, explained(file), transaction(db, write=False):
        if db.value("PRAGMA user_version") == FORMAT:
            yield db
            return
        with closing(Database(":memory:", wait=0)) as copy:
            db.backup(copy)
            migrate(copy)
            yield copy


@contextmanager
def writing(path: StrPath) -> Iterator[Database]:
    """One change to a study's database, which may be served meanwhile."""
    with closing(connect(file := as_path(path))) as db, explained(file), transaction(db):
        if db.value("PRAGMA user_version") < FORMAT and is_served(file):
            raise CrowdUIError(f"An earlier crowdui is serving {file}. Restart that server with this one first.")
        migrate(db)
        yield db


def _uri(path: Path) -> str:
    """A write-ahead log needs files beside the database, so an archived study is opened as unchanging."""
    path = path.resolve()
    archived = path.exists() and not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    return database_uri(path) + ("?immutable=1" if archived else "")


def _use_write_ahead_log(db: Database) -> None:
    """SQLite does not wait for a lock when it changes the journal, so we do."""
    deadline = time.monotonic() + PATIENCE_SECONDS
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
