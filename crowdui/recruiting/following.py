"""Keep a published study in step with the work: admit, free, add places, pause, resume and stop."""

import atexit
import logging
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.text import counted
from crowdui.recruiting import api
from crowdui.recruiting.connection import RefusedError
from crowdui.recruiting.recruitment import WEBSITE, Recruitment, change, difference, drafted, published
from crowdui.store.admission import admit
from crowdui.store.snapshot import read_store
from crowdui.store.status import Status, read_status

SECONDS_BETWEEN_LOOKS = 3.0
_log = logging.getLogger("crowdui.prolific")
_following: dict[Path, "Follower"] = {}


class Move(NamedTuple):
    """One of Prolific's transitions, "ADD" for more `places`, "END" to stop following, or "" for nothing."""

    action: str = ""
    why: str = ""
    places: int = 0


def open_places(listing: api.Listing, submissions: Sequence[api.Submission]) -> int:
    return max(listing.total_available_places - sum(one.status not in api.GONE for one in submissions), 0)


def admit_listed(db: Path, listing: api.Listing, submissions: Sequence[api.Submission]) -> None:
    admit(
        db,
        [(one.participant_id, one.id) for one in submissions],
        [one.id for one in submissions if one.status in api.GONE],
        return_url=f"{WEBSITE}/submissions/complete?cc=",
    )


def next_move(
    db: Path, recruitment: Recruitment, listing: api.Listing, submissions: Sequence[api.Submission], status: Status
) -> Move:
    live, free = {one.id for one in submissions if one.status in api.LIVE}, open_places(listing, submissions)
    active = listing.status == "ACTIVE"
    if recruitment.halt == "stopped" or (listing.status in api.ENDED and free and not recruitment.filled):
        return Move("STOP" if active else "" if live else "END", "The study was stopped.")
    if status.closed not in ("", "held") and not (status.at_work or live):
        return Move("STOP", f"Items done: {status.items_done:,} of {status.items_total:,}.")
    if problem := difference(listing, status) if status.served else "No server is running.":
        return Move("PAUSE" if active else "", problem)
    if (needed := status.places_wanted - _arriving(db, live, status)) <= 0:
        return Move("PAUSE", "Nobody else is needed just now.") if active and free else Move()
    if recruitment.halt == "paused" and not active:
        return Move("", "You have paused the study.")
    if listing.status == "PAUSED" and not (recruitment.halt == "waiting" or (recruitment.filled and free)):
        return Move("", "The study was paused on Prolific's website. To carry on, start it there.")
    if (more := min(needed - free, recruitment.max_places - listing.total_available_places)) > 0:
        return Move("ADD", "The work needs them.", more)
    if listing.status in ("PAUSED", *api.ENDED) and free:
        return Move("START", "There is work to do.")
    if needed > free:
        total = listing.total_available_places + needed - free
        return Move("", f"The work needs {total:,} places, more than you agreed to. Use `Prolific.add_places`.")
    return Move()


def _arriving(db: Path, live: set[str], status: Status) -> int:
    """Those who have a place, and whom the server's last count did not include."""
    if not live:
        return 0
    sittings = read_store(db, gold_only=True).sittings
    return len(live.difference(sittings["assignment"])) + max(int(sittings["holding"].sum()) - status.at_work, 0)


def _note_if_filled(db: Path, listing: api.Listing, submissions: Sequence[api.Submission]) -> Recruitment:
    """It stays filled until it recruits again. A pause with no place open is the user's, since Prolific's has one."""
    recruitment, full = drafted(db), not open_places(listing, submissions)
    filled = recruitment.filled
    if listing.status == "ACTIVE" or (listing.status in api.ENDED and full):
        filled = full
    elif listing.status == "PAUSED" and full:
        filled = bool(recruitment.halt)
    return recruitment if filled == recruitment.filled else change(db, filled=filled)


def stop(db: Path, listing: api.Listing) -> None:
    """A study that has ended needs no stop: a late return does not start it again."""
    if listing.status not in api.ENDED:
        try:
            api.transition(listing, "STOP")
        except RefusedError:
            if api.listing(listing.id).status not in api.ENDED:
                raise
    change(db, halt="stopped")


def pause(db: Path) -> None:
    """Those who have a place by then are still admitted."""
    if follower := following(db):
        follower.leave()
    _pause(db)


def _pause(db: Path) -> None:
    recruitment, listing = published(db)
    if recruitment.halt != "stopped" and (listing.status == "ACTIVE" or recruitment.halt or recruitment.filled):
        change(db, halt="paused")
    if listing.status == "ACTIVE":
        api.transition(listing, "PAUSE")
    admit_listed(db, listing, api.submissions(listing.id))


def following(db: Path) -> "Follower | None":
    return found if (found := _following.get(db)) and not found.ended.is_set() else None


class Follower:
    """A thread that looks at Prolific and the database every few seconds. `news` is the last thing that it said."""

    def __init__(self, db: Path) -> None:
        self.db, self.news, self._troubled = db, "", False
        self.ended, self._leaving, self._last = threading.Event(), threading.Event(), Move()
        _following[db] = self
        atexit.register(self._at_exit)
        threading.Thread(target=self._run, name="Prolific follower", daemon=True).start()

    def leave(self) -> None:
        self._leaving.set()
        self.ended.wait()

    def _at_exit(self) -> None:
        try:
            pause(self.db)
        except CrowdUIError as error:
            warn(f"{error} The study could not be paused, and nobody is admitted now. Pause it on Prolific's website.")

    def _run(self) -> None:
        try:
            while not self._leaving.is_set():
                try:
                    self._look()
                except CrowdUIError as error:
                    self._say(f"{error} Trying again.", trouble=True)
                self._leaving.wait(SECONDS_BETWEEN_LOOKS)
        except Exception:
            _pause(self.db)
            raise
        finally:
            atexit.unregister(self._at_exit)
            self.ended.set()

    def _look(self) -> None:
        listing = api.listing(drafted(self.db).study)
        admit_listed(self.db, listing, submissions := api.submissions(listing.id))
        recruitment = _note_if_filled(self.db, listing, submissions)
        move = next_move(self.db, recruitment, listing, submissions, read_status(self.db))
        last, self._last = self._last, move
        if listing.status == "ACTIVE" and recruitment.halt == "waiting" and "PAUSE" not in (move.action, last.action):
            change(self.db, halt="")  # our pause is over, so a pause on the website would be the user's
        # Prolific and the server are read at different moments, so what cannot be undone must be due twice running.
        match move.action:
            case "PAUSE":
                change(self.db, halt="waiting")
                api.transition(listing, "PAUSE")
                self._say(f"Paused. {move.why}")
            case "START":
                api.transition(listing, "START")
                change(self.db, halt="", filled=False)
                self._say(f"Resumed. {move.why}")
            case "ADD" if last.action == "ADD":
                self._last, total = Move(), listing.total_available_places + (more := min(move.places, last.places))
                api.update_study(listing.id, {"total_available_places": total})
                self._say(f"Added {counted(more, 'place')}, to make {total:,}. {move.why}")
            case "STOP" if last.action == "STOP":
                stop(self.db, listing)
                self._say(f"Stopped. {move.why}")
            case "END" if last.action == "END":
                self._leaving.set()
            case "" if move.why and move == last and recruitment.halt != "stopped":
                self._say(move.why, trouble=True)
            case "" if not move.why and self._troubled:
                self._say("All is well again.")

    def _say(self, news: str, *, trouble: bool = False) -> None:
        if news != self.news:
            self.news, self._troubled = news, trouble
            (warn if trouble else _log.info)(news)
