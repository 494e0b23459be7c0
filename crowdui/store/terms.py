"""A study's settings, designs and known labels, as its database has them."""

import json
from typing import Any

from crowdui.store.database import Database
from crowdui.study.pair import Pair


def stored_settings(db: Database) -> dict[str, Any]:
    return {name: json.loads(value) for name, value in db.execute("SELECT name, value FROM settings")}


def stored_setting(db: Database, name: str) -> Any:
    return json.loads(db.value("SELECT value FROM settings WHERE name = ?", name) or "null")


def save_setting(db: Database, name: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))


def stored_designs(db: Database) -> dict[str, dict[str, dict[str, Any]]]:
    """`{question: {arm: design}}`. A study's only question has an empty name."""
    arms = {name: json.loads(design) for name, design in db.execute("SELECT name, design FROM arms ORDER BY rowid")}
    questions = db.execute("SELECT name, design FROM questions ORDER BY rowid")
    return {name: dict.fromkeys(arms, json.loads(design)) for name, design in questions} or {"": arms}


def stored_labels(db: Database, role: str, question: str) -> dict[str, str]:
    query = "SELECT task, label FROM known WHERE role = ? AND question = ? ORDER BY task"
    return dict(db.execute(query, (role, question)))


def stored_pair(db: Database) -> Pair | None:
    found = stored_setting(db, "pair")
    return Pair(*map(tuple, found)) if found else None
