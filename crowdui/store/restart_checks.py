"""Write a study's terms into its database, and refuse a change that would spoil the answers or the pay in it."""

import hashlib
import json
import os
import secrets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.text import listing
from crowdui.store.database import Database
from crowdui.study.items import Item
from crowdui.study.study import Study

PAY_SETTINGS = ("currency", "base_pay", "scored_gold", "seed")
_SAMPLE_BYTES = 65536
_AFRESH = "or start afresh with another database (`db`)"


def stored_settings(db: Database) -> dict[str, Any]:
    return {name: json.loads(value) for name, value in db.execute("SELECT name, value FROM settings")}


def stored_designs(db: Database) -> dict[str, dict[str, Any]]:
    return {name: json.loads(design) for name, design in db.execute("SELECT name, design FROM arms ORDER BY rowid")}


def stored_labels(db: Database, role: str) -> dict[str, str]:
    return dict(db.execute("SELECT task, label FROM known WHERE role = ? ORDER BY task", (role,)))


def check_fit(db: Database, study: Study, path: Path, *, served: bool) -> None:
    """The design can never change. The other terms are fixed once a worker has seen them, or may be about to."""
    _check_designs(db, study, path)
    if _terms_are_fixed(db, served):
        _check_pay(db, study, path)
        _check_known(db, study, path, "gold", study.gold)
        _check_known(db, study, path, "practice", study.practice)
        _check_contents(db, study, path)


def enrol(db: Database, study: Study, path: Path, *, served: bool) -> None:
    """Record `study`, inside the caller's transaction. `served` says that another server is running on it."""
    check_fit(db, study, path, served=served)
    if not _terms_are_fixed(db, served):
        db.execute("DELETE FROM known WHERE role != 'correction'")
    db.execute("INSERT OR IGNORE INTO settings VALUES ('secret', ?)", (json.dumps(secrets.token_hex(32)),))
    db.executemany(
        "INSERT OR REPLACE INTO settings VALUES (?, ?)",
        [(name, json.dumps(getattr(study, name))) for name in ("title", *PAY_SETTINGS)],
    )
    if study.models:
        db.execute("INSERT OR REPLACE INTO settings VALUES ('had_models', 'true')")
    db.executemany(
        "INSERT INTO arms VALUES (?, ?) ON CONFLICT DO UPDATE SET design = excluded.design",
        [(name, json.dumps(design.to_dict())) for name, design in study.arms.items()],
    )
    for role, known in (("gold", study.gold), ("practice", study.practice)):
        db.executemany("INSERT OR REPLACE INTO known VALUES (?, ?, ?)", [(task, role, known[task]) for task in known])


def _terms_are_fixed(db: Database, served: bool) -> bool:
    return served or bool(db.value("SELECT 1 FROM workers"))


def _check_designs(db: Database, study: Study, path: Path) -> None:
    before = {name: design["fingerprint"] for name, design in stored_designs(db).items()}
    now = {name: design.fingerprint for name, design in study.arms.items()}
    if before and before != now:
        was, given = (", ".join(f"{name}: {code}" for name, code in arms.items()) for arms in (before, now))
        raise CrowdUIError(
            f"{path} belongs to another design ({was}; you gave {given}). Answers to different questions cannot "
            f"be mixed. Use the design that it was started with, {_AFRESH}."
        )


def _check_pay(db: Database, study: Study, path: Path) -> None:
    before = stored_settings(db)
    for name in PAY_SETTINGS:
        if before and before[name] != getattr(study, name):
            default = " (by default it follows items_per_worker)" if name == "base_pay" else ""
            raise CrowdUIError(
                f"{path} was started with {name} = {before[name]!r}{default}, not {getattr(study, name)!r}, and "
                f"its workers' pay rests on that. Set it back, {_AFRESH}."
            )


def _check_known(db: Database, study: Study, path: Path, role: str, now: Mapping[str, str]) -> None:
    """Known labels may be added for items that nobody was given. One that leaves with its item stays on record."""
    before = stored_labels(db, role)
    if changed := [task for task in before if task in study.items and now.get(task) != before[task]]:
        raise CrowdUIError(
            f"{path} was started with other {role}: {listing(changed, most=3)} changed or went missing, and what "
            f"its workers were told and are paid rests on it. Give the same {role} (to retire an item, remove it "
            f"from the items as well), {_AFRESH}."
        )
    given = "SELECT 1 FROM answers WHERE task = ? UNION ALL SELECT 1 FROM slots WHERE task = ? AND state = 'held'"
    if used := [task for task in now if task not in before and db.value(given, task, task)]:
        raise CrowdUIError(
            f"{path}: {listing(used, most=3)} already went to workers as ordinary work, and cannot become {role} "
            f"now. Leave them out of the {role} here (aggregation can still take them as gold), {_AFRESH}."
        )


def _check_contents(db: Database, study: Study, path: Path) -> None:
    gone: list[str] = []
    changed: list[str] = []
    moved: list[str] = []
    for task, stored in db.execute("SELECT task, content FROM contents"):
        if task not in study.items:
            gone.append(task)
        elif (now := content_digest(study.items[task])) != stored:
            (moved if now.split()[0] == stored.split()[0] else changed).append(task)
    if changed:
        raise CrowdUIError(
            f"{path} holds answers to {listing(changed, most=3)}, which showed something else then. Restore the "
            f"content, give the new content a new task id, {_AFRESH}."
        )
    if moved:
        warn(f"The address of {listing(moved, most=3)} changed after the '?'. It must still show the same thing.")
    if gone:
        warn(f"{len(gone):,} answered item(s), such as {gone[0]!r}, are no longer among the items. The answers stay.")


def content_digest(item: Item) -> str:
    """Two digests of what an item shows: without the queries of its addresses, which may be signatures, and with."""
    whole = {kind: _file_digest(at) if isinstance(at, Path) else at for kind, at in item.media.items()}
    bare = {kind: at.partition("?")[0] for kind, at in whole.items()}
    return " ".join(_digest(json.dumps([item.text, media], sort_keys=True).encode()) for media in (bare, whole))


def _file_digest(path: Path) -> str:
    """A file may move, so it is known by its size and its two ends, which are quick to read even for a film."""
    with suppress(OSError), path.open("rb") as file:
        size, head = os.fstat(file.fileno()).st_size, file.read(_SAMPLE_BYTES)
        file.seek(max(len(head), size - _SAMPLE_BYTES))
        return f"{size}:{_digest(head + file.read())}"
    return "unreadable"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
