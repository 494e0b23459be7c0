"""Back up a study's database and its ledger, even while it is served."""

import time
from contextlib import closing
from pathlib import Path

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath, as_path
from crowdui.payment.ledger import open_ledger
from crowdui.payment.ledger_location import ledger_of
from crowdui.store.backup import copy_whole
from crowdui.store.database import connect
from crowdui.store.snapshot import read_store


def backup(db: StrPath, out: StrPath | None = None) -> Path:
    """Copy a study's database into one file. A plain copy of one that is being served lacks the latest answers.

    If the study has a ledger of bonuses, that is copied too: to the same name, with `.ledger` added.

    Args:
        db: The database.
        out: A new file, or a folder. By default, the copy goes beside the database, with the time in its name.

    Returns:
        The path of the database's copy.

    >>> crowdui.serve("study.toml", db="run.db", port=0).stop()
    >>> crowdui.backup("run.db", "copy.db").name
    'copy.db'
    """
    path = as_path(db)
    target = path.parent if out is None else as_path(out)
    if target.is_dir() or str(out).endswith(("/", "\\")):
        target /= f"{path.stem}-{time.strftime('%Y%m%d-%H%M%S')}{path.suffix}"
    for taken in (target, Path(f"{target}-wal"), ledger_copy(target)):
        if taken.exists():
            raise CrowdUIError(f"{taken} already exists. A backup replaces nothing: choose another name.")
    with closing(connect(path)) as source:
        copy_whole(source, target)
    try:  # second, so that it has every payment that the database's copy knows of
        if (ledger := ledger_of(read_store(path, gold_only=True), None)).exists():
            with open_ledger(ledger, write=False) as book:
                book.copy_to(ledger_copy(target))
    except CrowdUIError as error:
        warn(f"The database was copied, but not its ledger. {error}")
    return target


def ledger_copy(copy: Path) -> Path:
    return Path(f"{copy}.ledger")
