"""Block a worker, or erase one who withdraws. Both work while the study is being served."""

from collections.abc import Sequence
from pathlib import Path

from crowdui.answers.exclusion import read_excluded
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath, as_path, paths_in
from crowdui.base.money import format_money
from crowdui.base.text import listing
from crowdui.payment.balances import balances, erase_from_ledger
from crowdui.store.blocks import add_blocks, blocked_workers, listed_blocks, remove_blocks
from crowdui.store.database import writing
from crowdui.store.earlier import earlier_rounds
from crowdui.store.erasure import erase_worker, scrub
from crowdui.store.snapshot import read_store
from crowdui.study.workers import WorkerSource


def block(db: StrPath, workers: WorkerSource, *, undo: bool = False) -> list[str]:
    """Give some workers no more work, and leave their answers out of the labels. What they earned stays owed.

    A sitting that is under way ends at once, and the items that they answered go to others.

    Args:
        db: The study's database.
        workers: An id, a list of ids, or a file with one on each line.
        undo: Unblock them, so that their answers count again.

    Returns:
        All the workers who are now blocked.

    >>> crowdui.serve("study.toml", db="run.db", port=0).stop()
    >>> crowdui.block("run.db", ["w17", "w4"])
    ['w17', 'w4']
    """
    names = sorted(read_excluded(workers, None))
    with writing(db) as connection:
        if undo:
            known = {name.lower() for name in blocked_workers(connection)}
            if unknown := [name for name in names if name.lower() not in known]:
                raise CrowdUIError(f"Not blocked in {db}: {listing(unknown)}. Check the spelling.")
            if listed := sorted(listed_blocks(connection).intersection(names)):
                warn(f"A restart blocks {listing(listed)} again: they are on the study's list, or an earlier round's.")
            remove_blocks(connection, names)
        else:
            known = {name.lower() for name in connection.column("SELECT name FROM workers")}
            if known and (unknown := [name for name in names if name.lower() not in known]):
                warn(f"Nobody has come as {listing(unknown)}. Check the spelling. If they come, they are turned away.")
            add_blocks(connection, names, by_hand=True)
        return sorted(blocked_workers(connection))


def erase(
    db: StrPath | Sequence[StrPath], worker: str, *, forfeit: bool = False, ledger: StrPath | None = None
) -> list[Path]:
    """Erase a participant who withdraws: the id and every answer, from the database, earlier rounds and the ledger.

    It cannot be undone. Files that you exported, bonus lists and backups are yours to delete.

    Args:
        db: The study's database, or several.
        worker: The participant's id.
        forfeit: Erase even if a bonus is still owed, which then can never be paid.
        ledger: As in `pay`.

    Returns:
        The databases that had the worker.

    >>> crowdui.serve("study.toml", db="run.db", port=0).stop()
    >>> _ = crowdui.block("run.db", "w17")
    >>> [path.name for path in crowdui.erase("run.db", "w17")]
    ['run.db']
    """
    worker, book = str(worker).strip(), None if ledger is None else as_path(ledger)
    paths = list(dict.fromkeys(one for path in paths_in(db) for one in (path.resolve(), *earlier_rounds(path))))
    for path in (path for path in paths if not path.exists()):
        warn(f"The earlier round {path} is no longer there. If it has moved, erase the worker from it too.")
    stores = [read_store(path, gold_only=True) for path in paths if path.exists()]
    having = [store for store in stores if worker in {*store.workers["worker"], *store.blocked}]
    accounts = [balances(store, ledger=book).get(worker) for store in having]
    for store, balance in zip(having, accounts, strict=True):
        if balance and balance.owed and not forfeit:
            raise CrowdUIError(
                f"{worker!r} is still owed a bonus of {format_money(balance.owed, store.currency)} in {store.path}, "
                "which could not be paid afterwards. Pay it first with `crowdui.pay`, or erase with `forfeit=True`."
            )
    for store in having:
        erase_from_ledger(store, worker, ledger=book)
    for store, balance in zip(having, accounts, strict=True):
        erase_worker(store.path, worker, balance.paid if balance else 0)
    for store in stores:  # all of them, since an earlier try may have got only this far
        scrub(store.path)
    if not having:
        raise CrowdUIError(f"There is no worker {worker!r} in {listing(paths)}. Check the spelling and the capitals.")
    return [store.path for store in having]
