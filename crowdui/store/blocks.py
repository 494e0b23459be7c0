"""Workers who get no more work. Their answers are left out of the labels, and what they earned stays owed."""

from collections.abc import Collection

from crowdui.base.files import StrPath
from crowdui.store.database import Database, writing
from crowdui.store.holds import STOPPED, end_sitting, mark_stale

UNBLOCKED = "NOT EXISTS (SELECT 1 FROM blocks b WHERE b.worker = a.worker)"  # of the answer `a`


def blocked_workers(db: Database) -> frozenset[str]:
    """Capitals do not matter in a block, so those who have come are spelt as in their links."""
    came = db.column("SELECT name FROM workers JOIN blocks b ON b.worker = name")
    spelt = {name.lower() for name in came}
    return frozenset([*came, *(name for name in db.column("SELECT worker FROM blocks") if name.lower() not in spelt)])


def is_blocked(db: Database, worker: str) -> bool:
    return bool(db.value("SELECT 1 FROM blocks WHERE worker = ?", worker))


def add_blocks(db: Database, workers: Collection[str], *, by_hand: bool) -> None:
    """A block that is not `by_hand` comes from a list, and lasts only while the worker is on it."""
    before = blocked_workers(db)
    db.executemany(
        "INSERT INTO blocks VALUES (?, ?) ON CONFLICT DO UPDATE SET by_hand = max(by_hand, excluded.by_hand)",
        [(worker, by_hand) for worker in workers],
    )
    for worker in blocked_workers(db) - before:
        end_sitting(db, worker, STOPPED)
        mark_stale(db, worker)


def remove_blocks(db: Database, workers: Collection[str]) -> None:
    before = blocked_workers(db)
    db.executemany("DELETE FROM blocks WHERE worker = ?", [(worker,) for worker in workers])
    for worker in before - blocked_workers(db):
        mark_stale(db, worker)


def set_block(path: StrPath, worker: str, *, blocked: bool) -> None:
    with writing(path) as db:
        if blocked:
            add_blocks(db, [worker], by_hand=True)
        else:
            remove_blocks(db, [worker])


def listed_blocks(db: Database) -> set[str]:
    return set(db.column("SELECT worker FROM blocks WHERE NOT by_hand"))


def set_block_list(db: Database, workers: Collection[str]) -> None:
    remove_blocks(db, listed_blocks(db).difference(workers))
    add_blocks(db, workers, by_hand=False)
