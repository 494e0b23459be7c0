"""A whole copy of a SQLite file, even while it is written to."""

import secrets
from contextlib import closing
from pathlib import Path

from crowdui.store.database import Database, explained


def copy_whole(source: Database, target: Path) -> None:
    draft = target.with_name(f".crowdui-{secrets.token_hex(6)}.tmp")
    with explained(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(Database(draft, wait=0)) as copy:
                copy.execute("PRAGMA fullfsync = ON")
                source.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")  # so that reading it needs no files beside it
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
