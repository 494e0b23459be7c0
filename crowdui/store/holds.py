"""Ending a sitting, and taking back what it holds. Any process may do so: a running server learns of it by `stale`."""

from crowdui.store.database import Database

COMPLETED, NOT_LOADED, STOPPED, SCREENED, FULL = "completed", "not_loaded", "stopped", "screened", "full"
RETURNED = "returned"  # on the platform, by the worker or by running out of time
_STAGES = {COMPLETED: "finished", NOT_LOADED: "finished", SCREENED: "screened"}
RECRUITED = "source NOT IN ('colleague', 'notebook')"  # of a row of `workers`: from a platform


def mark_stale(db: Database, worker: str) -> None:
    """Have every item that the worker answered or was given counted again."""
    db.execute(
        """INSERT OR IGNORE INTO stale SELECT arm, task FROM answers WHERE worker = :worker
        UNION SELECT arm, task FROM slots JOIN workers ON name = worker WHERE worker = :worker""",
        {"worker": worker},
    )


def lapse(db: Database, worker: str) -> None:
    """Let others have the worker's items, and their share of the budget. The worker may still come back."""
    _mark_open_slots(db, worker)
    db.execute("UPDATE slots SET state = 'lapsed' WHERE worker = ? AND state = 'held'", (worker,))
    db.execute("UPDATE sittings SET holding = 0 WHERE worker = ?", (worker,))


def drop_slots(db: Database, worker: str) -> None:
    """Take away all the items that the worker has not answered."""
    _mark_open_slots(db, worker)
    db.execute("DELETE FROM slots WHERE worker = ? AND state != 'done'", (worker,))


def end_sitting(db: Database, worker: str, ending: str) -> None:
    """End the worker's sitting, if one is under way. Its answers, and what they earned, stay."""
    update = "UPDATE sittings SET ending = ?, holding = 0 WHERE worker = ? AND ending = ''"
    if db.execute(update, (ending, worker)).rowcount:
        drop_slots(db, worker)
        db.execute("UPDATE workers SET stage = ? WHERE name = ?", (_STAGES.get(ending, "stopped"), worker))
        # Whether a report of "did not load" is believed depends on the ending.
        reported = "SELECT arm, task FROM answers WHERE worker = ? AND status = 'broken'"
        db.execute(f"INSERT OR IGNORE INTO stale {reported}", (worker,))


def _mark_open_slots(db: Database, worker: str) -> None:
    held = "SELECT arm, task FROM slots JOIN workers ON name = worker WHERE worker = ? AND state = 'held'"
    db.execute(f"INSERT OR IGNORE INTO stale {held}", (worker,))
