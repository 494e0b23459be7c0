"""Small records that are kept beside a study's answers, such as its id on a platform."""

from collections.abc import Mapping
from typing import Any

from crowdui.base.files import StrPath
from crowdui.store.database import reading, writing
from crowdui.store.terms import save_setting, stored_setting

PROLIFIC = "prolific"  # the note of a study that crowdui has put on Prolific
LEDGER = "ledger"  # where the last payment of its bonuses is recorded


def read_note(path: StrPath, name: str) -> dict[str, Any]:
    """It is empty if none was written."""
    with reading(path) as db:
        return stored_setting(db, f"note:{name}") or {}


def write_note(path: StrPath, name: str, note: Mapping[str, Any]) -> None:
    with writing(path) as db:
        save_setting(db, f"note:{name}", dict(note))
