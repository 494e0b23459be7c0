"""Who is given a sitting, and what everybody else is told."""

from collections.abc import Sequence

from crowdui.server.links import COLLEAGUE, Links, Visitor
from crowdui.server.reputation import Reputation
from crowdui.server.steps import REFUSED, Step, ended, notice
from crowdui.store.admission import admission_of, is_listed
from crowdui.store.blocks import is_blocked
from crowdui.store.holds import COMPLETED, lapse
from crowdui.store.offers import Offer
from crowdui.store.sittings import Sittings
from crowdui.store.store import NOTEBOOK, OWN_ASSIGNMENT, Store, Worker


class Door:
    """Call every method inside a transaction."""

    def __init__(self, store: Store, links: Links, sittings: Sittings, reputation: Reputation) -> None:
        self._store, self._links, self._sittings, self._reputation = store, links, sittings, reputation

    def is_back_for_more(self, worker: Worker, visitor: Visitor) -> bool:
        """Whether this is a platform's new submission, by a worker who may take another sitting."""
        return (
            visitor.source == worker.source
            and visitor.assignment not in ("", worker.assignment)
            and worker.stage == "finished"
            and worker.sitting < self._store.study.sittings_per_worker
            and self._sittings.of(worker).ending == COMPLETED
            and not self._sittings.has_had(worker, visitor.assignment)
        )

    def wrong_link(self, worker: Worker, visitor: Visitor) -> Step | None:
        """A worker's id is no secret, so a revisit needs the first visit's submission id (if any) or its browser."""
        if visitor.source != (COLLEAGUE if worker.source == NOTEBOOK else worker.source):
            return notice("taken", 403)
        if worker.assignment in ("", visitor.assignment) or OWN_ASSIGNMENT in worker.assignment:
            return None
        known = self._links.fits(visitor.cookie, "browser", worker.name, worker.assignment)
        has_ended = worker.stage in ("finished", "screened", "stopped")
        if visitor.assignment and has_ended and (known or is_listed(self._store.db, worker.name, visitor.assignment)):
            return notice("again", 403) if self._store.study.sittings_per_worker == 1 else ended(REFUSED)
        return None if known else notice("taken", 403)

    def refusal(self, visitor: Visitor) -> Step | None:
        """Why the visitor gets no new sitting, however much work is left. It may raise `NotJudgedError`."""
        db = self._store.db
        if visitor.source != COLLEAGUE and admission_of(db) and not is_listed(db, visitor.name, visitor.assignment):
            return ended("checking")
        self._reputation.require(visitor.name)
        return ended(REFUSED) if self.is_barred(visitor.name) else None

    def is_barred(self, name: str) -> bool:
        return is_blocked(self._store.db, name) or name in self._reputation.adding_nothing

    def offer(self, visitor: Visitor, arms: Sequence[str], *, taking: bool) -> tuple[str, Offer] | Step:
        """A sitting in the first of `arms` that has one. Unless the visitor is `taking` it, nothing changes."""
        offers, recruited = self._sittings.offers, visitor.source != COLLEAGUE
        if found := self._first(visitor.name, arms):
            return found
        # Someone whom the platform lists has a place there, and would be turned away unpaid.
        listed = recruited and admission_of(self._store.db) is not None
        if not listed and (reader := offers.longest_reader()):
            # Consent costs nothing, so it must not keep anybody out. The reader asks again after the instructions.
            with self._store.trial() as keep:
                lapse(self._store.db, reader)
                if (found := self._first(visitor.name, arms)) and taking:
                    keep()
        if not found and (listed or (recruited and offers.places_left_by_leavers())):
            found = self._first(visitor.name, arms, spare=True)
        if found:
            return found
        closed = offers.closed()
        return notice("busy" if closed == "held" else "full", done=closed == "done")

    def _first(self, name: str, arms: Sequence[str], *, spare: bool = False) -> tuple[str, Offer] | None:
        return next(((arm, one) for arm in arms if (one := self._sittings.offers.offer(name, arm, spare=spare))), None)
