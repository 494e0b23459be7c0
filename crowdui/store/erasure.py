"""Remove a worker from a study's database, so that no trace stays in its files."""

from contextlib import closing
from pathlib import Path

from crowdui.base.errors import CrowdUIError
from crowdui.store.database import Database, connect, explained, writing
from crowdui.store.holds import COMPLETED, RECRUITED, mark_stale
from crowdui.store.terms import save_setting, stored_setting


def erased_counts(db: Database) -> dict[str, int]:
    """The answers, completed sittings and cents of paid bonus that were erased. They still count as spent."""
    return stored_setting(db, "erased") or {"answers": 0, "completed": 0, "bonus": 0}


def erase_worker(path: Path, worker: str, bonus_paid: int) -> None:
    with writing(path) as db:
        db.execute("PRAGMA secure_delete = ON")
        counts = erased_counts(db)
        counts["bonus"] += bonus_paid
        counts["answers"] += db.value("SELECT count(*) FROM answers WHERE worker = ? AND status = 'answered'", worker)
        counts["completed"] += db.value(
            "SELECT count(*) FROM sittings JOIN workers ON name = worker"
            f" WHERE worker = ? AND ending = ? AND {RECRUITED}",
            worker,
            COMPLETED,
        )
        save_setting(db, "erased", counts)
        mark_stale(db, worker)
        for table in ("answers", "slots", "sittings", "promises", "promised", "blocks"):
            db.execute(f"DELETE FROM {table} WHERE worker = ?", (worker,))
        db.execute("DELETE FROM workers WHERE name = ?", (worker,))
        db.execute("DELETE FROM contents WHERE task NOT IN (SELECT task FROM answers)")


def scrub(path: Path) -> None:
    """Write the file afresh and empty its log, since both keep old copies of deleted rows."""
    with closing(connect(path)) as db, explained(path):
        db.execute("VACUUM")
        if db.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise CrowdUIError(
                f"Another program is reading {path}, so its files still hold old copies of the erased rows. Close "
                "that program, and erase again."
            )
