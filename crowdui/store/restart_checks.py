"""Write a study's terms into its database, and refuse a change that would spoil the answers or the pay in it."""

import hashlib
import json
import os
import secrets
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.text import listing
from crowdui.store.database import Database
from crowdui.store.terms import save_setting, stored_designs, stored_labels, stored_pair, stored_settings
from crowdui.study.items import Item
from crowdui.study.study import Study

PAY_SETTINGS = ("currency", "base_pay", "scored_gold", "seed")
_ROLES = ("gold", "practice")
_SAMPLE_BYTES = 65536
_AFRESH = "or start afresh with another database (`db`)"


def check_fit(db: Database, study: Study, path: Path, *, served: bool) -> None:
    """The designs can never change. The other terms are fixed once a worker has seen them, or may be about to."""
    _check_designs(db, study, path)
    if terms_are_fixed(db, served):
        _check_pay(db, study, path)
        _check_pair(db, study, path)
        for role in _ROLES:
            for part in study.parts.values():
                _check_known(db, part, path, role)
        _check_contents(db, study, path)


def enrol(db: Database, study: Study, path: Path, *, served: bool) -> None:
    """Record `study`, inside the caller's transaction. `served` says that another server is running on it."""
    check_fit(db, study, path, served=served)
    if not terms_are_fixed(db, served):
        db.execute("DELETE FROM known WHERE role != 'correction'")
    db.execute("INSERT OR IGNORE INTO settings VALUES ('secret', ?)", (json.dumps(secrets.token_hex(32)),))
    for name in ("title", "items_per_worker", *PAY_SETTINGS):
        save_setting(db, name, getattr(study, name))
    save_setting(db, "pair", study.pair and astuple(study.pair))
    save_setting(db, "items_total", len(study.items) - len(study.gold) - len(study.practice))
    if study.models:
        save_setting(db, "had_models", True)
    db.executemany(
        "INSERT INTO arms VALUES (?, ?) ON CONFLICT DO UPDATE SET design = excluded.design",
        [(arm, json.dumps(None if study.questions else study.arms[arm].to_dict())) for arm in study.arms],
    )
    db.execute("DELETE FROM questions")
    db.executemany(
        "INSERT INTO questions VALUES (?, ?)",
        [(name, json.dumps(part.design.to_dict())) for name, part in study.questions.items()],
    )
    for role in _ROLES:
        for name, part in study.parts.items():
            rows = [(task, role, label, name) for task, label in getattr(part, role).items()]
            db.executemany("INSERT OR REPLACE INTO known VALUES (?, ?, ?, ?)", rows)


def terms_are_fixed(db: Database, served: bool) -> bool:
    return served or bool(db.value("SELECT 1 FROM workers"))


def _check_designs(db: Database, study: Study, path: Path) -> None:
    before = {
        (question, arm): design["fingerprint"]
        for question, arms in stored_designs(db).items()
        for arm, design in arms.items()
    }
    now = {(question, arm): part.arms[arm].fingerprint for question, part in study.parts.items() for arm in study.arms}
    if before and before != now:
        was, given = (", ".join(f"{name or arm}: {code}" for (name, arm), code in of.items()) for of in (before, now))
        raise CrowdUIError(
            f"{path} belongs to another design ({was}; you gave {given}). Answers to different questions cannot "
            f"be mixed. Use the design that it was started with, {_AFRESH}."
        )


def _check_pair(db: Database, study: Study, path: Path) -> None:
    before, now = (pair and dict(zip(pair.labels, pair.fields, strict=True)) for pair in (stored_pair(db), study.pair))
    if before != now:
        raise CrowdUIError(
            f"{path} was started with the pair {before or 'left out'}, not {now or 'left out'}, and the meaning of "
            f"its answers rests on that. Set it back, {_AFRESH}."
        )


def _check_pay(db: Database, study: Study, path: Path) -> None:
    before = stored_settings(db)
    for name in PAY_SETTINGS:
        if before and before[name] != getattr(study, name):
            if name == "base_pay" and study.pay_is_default:
                continue
            raise CrowdUIError(
                f"{path} was started with {name} = {before[name]!r}, not {getattr(study, name)!r}, and "
                f"its workers' pay rests on that. Set it back, {_AFRESH}."
            )


def _check_known(db: Database, study: Study, path: Path, role: str) -> None:
    """Known labels may be added for items that nobody was given. One that leaves with its item stays on record."""
    before, now = stored_labels(db, role, study.question), getattr(study, role)
    if changed := [task for task in before if task in study.items and now.get(task) != before[task]]:
        raise CrowdUIError(
            f"{path} was started with other {role}: {listing(changed, most=3)} changed or went missing, and what "
            f"its workers were told and are paid rests on it. Give the same {role} (to retire an item, remove it "
            f"from the items as well), {_AFRESH}."
        )
    given = "SELECT 1 FROM answers WHERE task = ? UNION ALL SELECT 1 FROM slots WHERE task = ? AND state = 'held'"
    known = set(db.column("SELECT task FROM known WHERE role = ?", role))  # for any question
    if used := [task for task in now if task not in known and db.value(given, task, task)]:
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
    named = [item.texts] if item.texts else []  # without any, the digest is that of formats 1 and 2
    return " ".join(_digest(json.dumps([item.text, media, *named], sort_keys=True).encode()) for media in (bare, whole))


def _file_digest(path: Path) -> str:
    """A file may move, so it is known by its size and its two ends, which are quick to read even for a film."""
    with suppress(OSError), path.open("rb") as file:
        size, head = os.fstat(file.fileno()).st_size, file.read(_SAMPLE_BYTES)
        file.seek(max(len(head), size - _SAMPLE_BYTES))
        return f"{size}:{_digest(head + file.read())}"
    return "unreadable"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
