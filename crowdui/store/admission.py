"""Admit only the ids that a platform lists. Another process keeps the list, through the database."""

import hashlib
import json
import time
from collections.abc import Collection
from typing import NamedTuple

from crowdui.base.files import StrPath
from crowdui.store.database import Database, writing
from crowdui.store.holds import RETURNED, end_sitting
from crowdui.store.terms import save_setting, stored_setting


class Admission(NamedTuple):
    """When the list was last brought up to date, and the address to which an ending's code is added."""

    updated: float
    return_url: str


def admit(
    path: StrPath, listed: Collection[tuple[str, str]], gone: Collection[str] = (), *, return_url: str = ""
) -> None:
    """From now on, give a platform's worker a sitting only if the worker's and the submission's ids are `listed`.

    The sittings of submissions that are `gone` end at once, and their items go to others.
    """
    gone = set(gone)
    wanted = {_digest(worker, submission) for worker, submission in listed if submission not in gone}
    with writing(path) as db:
        before = set(db.column("SELECT digest FROM listed"))
        db.executemany("INSERT INTO listed VALUES (?)", [(digest,) for digest in wanted - before])
        db.executemany("DELETE FROM listed WHERE digest = ?", [(digest,) for digest in before - wanted])
        for worker, assignment in db.execute("SELECT worker, assignment FROM sittings WHERE ending = ''").fetchall():
            if assignment in gone:
                end_sitting(db, worker, RETURNED)
        save_setting(db, "admission", Admission(time.time(), return_url))


def admission_of(db: Database) -> Admission | None:
    """None if anybody with a link is admitted."""
    found = stored_setting(db, "admission")
    return Admission(*found) if found else None


def is_listed(db: Database, worker: str, submission: str) -> bool:
    return bool(db.value("SELECT 1 FROM listed WHERE digest = ?", _digest(worker, submission)))


def _digest(worker: str, submission: str) -> str:
    return hashlib.sha256(json.dumps([worker, submission]).encode()).hexdigest()
