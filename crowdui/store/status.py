"""How a served study stands. The server keeps it in the database, for other processes to read."""

from dataclasses import asdict, dataclass

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, as_path
from crowdui.store.blocks import blocked_workers
from crowdui.store.database import Database, is_served, reading
from crowdui.store.terms import save_setting, stored_setting


@dataclass(frozen=True)
class Status:
    """`closed` is empty while there is work for a newcomer. Otherwise it is "done", "held", "budget" or "broken"."""

    closed: str
    why: str  # the same, for the requester
    places_wanted: int  # sittings that the work needs, beyond those at work
    at_work: int
    completed: int  # sittings of workers from a platform
    answers: int
    items_done: int  # over all the arms
    items_total: int
    codes: dict[str, str]  # for each way of ending
    url: str
    title: str
    language: str
    sitting_seconds: float
    items_per_worker: int
    sittings_per_worker: int
    base_pay: int
    top_bonus: int  # the most that one sitting can earn
    currency: str
    served: bool = True
    blocked: frozenset[str] = frozenset()


def save_status(db: Database, status: Status) -> None:
    fields = {name: value for name, value in asdict(status).items() if name not in ("served", "blocked")}
    if fields != stored_setting(db, "status"):
        save_setting(db, "status", fields)


def read_status(path: StrPath) -> Status:
    """As the server last saved it, which it does about once a second."""
    with reading(path) as db:
        if not (fields := stored_setting(db, "status")):
            raise CrowdUIError(f"{path} is not being served. Start it with `crowdui.serve`, and leave that running.")
        return Status(**fields, served=is_served(as_path(path)), blocked=blocked_workers(db))
