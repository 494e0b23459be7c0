"""The databases of the rounds that came before a study."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from crowdui.base.files import relative_path
from crowdui.store.database import Database, reading
from crowdui.store.restart_checks import content_digest
from crowdui.store.terms import save_setting, stored_setting
from crowdui.study.items import Items


def earlier_rounds(path: Path) -> list[Path]:
    with reading(path) as db:
        return [(path.resolve().parent / name).resolve() for name in stored_setting(db, "after") or ()]


def save_earlier_rounds(db: Database, path: Path, rounds: Iterable[Path]) -> None:
    """The paths are relative, so that a folder of rounds can move."""
    save_setting(db, "after", [relative_path(one, path.resolve().parent) for one in rounds])


def shown_before(path: Path, items: Items) -> list[tuple[str, str]]:
    """Workers and the tasks that they met there. A task that showed something else then is another item."""
    digest = cache(lambda task: content_digest(items[task]).split()[0])
    with reading(path) as db:
        rows = db.execute("SELECT worker, task, content FROM answers JOIN contents USING (task)")
        return [(worker, task) for worker, task, was in rows if task in items and was.split()[0] == digest(task)]
