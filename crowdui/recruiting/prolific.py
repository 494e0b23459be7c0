"""Run a served study on Prolific."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath, as_path
from crowdui.payment.ledger_location import ledger_of, note_payment
from crowdui.recruiting import api, approving, bonuses, following, publishing, settling
from crowdui.recruiting.drafting import make_draft
from crowdui.recruiting.notice import Notice, Yes
from crowdui.recruiting.overview import overview
from crowdui.recruiting.recruitment import change, drafted, published, stored
from crowdui.server.server import Server
from crowdui.store.snapshot import read_store


class Prolific:
    """The study in a database (or of a `Server`), on Prolific. The token is read from `PROLIFIC_TOKEN`.

    A step that spends money only shows what it would do, until you add `yes=True`. `yes` may also be a function,
    which is given that proposal and returns True or False. Any step can safely be run again. Each returns a notice
    with `summary()`, `needs_yes`, `total_cents` (before fees) and a `table` of the submissions or bonuses concerned.
    `ledger` is as in `pay`.
    """

    def __init__(self, db: StrPath | Server = "study.db", *, ledger: StrPath | None = None) -> None:
        self.db = db.db if isinstance(db, Server) else as_path(db).resolve()
        self._given_ledger = None if ledger is None else as_path(ledger).resolve()
        stored(self.db)  # a wrong path is refused now

    def draft(self, *, project: str | None = None, places: int | None = None, description: str | None = None) -> Notice:
        """Make a draft, or update it. `project` is an id or a title. `places` is by default what the work needs."""
        listing = make_draft(self.db, project, None if places is None else _count("places", places), description)
        if listing.status != api.DRAFT:
            return Notice([f"The study is published already, and was left as it is: {drafted(self.db).page}"])
        cost = publishing.cost(self.db, listing)
        heading = f"{listing.name!r} is a draft on Prolific. Look at it, and add any filters:\n{drafted(self.db).page}"
        return Notice([heading, *cost.blocks, "Nothing is spent until you use `Prolific.publish`."], cost.total_cents)

    def cost(self) -> Notice:
        """What the places cost with Prolific's fees, and the most that the bonuses can add."""
        recruitment = drafted(self.db)
        return publishing.cost(self.db, api.listing(recruitment.study), recruitment.max_places)

    def publish(self, *, max_places: int | None = None, yes: Yes = False) -> Notice:
        """Publish the draft, and `follow` it. It may add places up to `max_places`, by default a fifth more."""
        recruitment = drafted(self.db)
        if (listing := api.listing(recruitment.study)).status != api.DRAFT:
            if max_places is not None and max_places != (agreed := recruitment.max_places):
                warn(f"The study is published, so its limit stays {agreed:,} places. `Prolific.add_places` raises it.")
            return self.follow() if yes else self.status()
        return self._followed(
            publishing.publish(self.db, listing, None if max_places is None else _count("max_places", max_places), yes)
        )

    def follow(self) -> Notice:
        """In the background: admit workers, free returned places, and add, pause or stop as the work requires."""
        published(self.db)
        if drafted(self.db).halt == "paused":
            change(self.db, halt="waiting")
        return self._followed(None)

    def _followed(self, notice: Notice | None) -> Notice:
        if not ((notice and notice.needs_yes) or following.following(self.db)):
            following.Follower(self.db)
        return notice or self.status()

    def wait(self) -> Notice:
        """Block until the following ends, as it does when the work is done."""
        while follower := following.following(self.db):
            follower.ended.wait(0.5)  # short waits let Ctrl+C through on every system
        return self.status()

    def pause(self) -> Notice:
        """Pause the study and stop following it, until the next `follow`. Those at work can finish."""
        following.pause(self.db)
        return self.status()

    def stop(self) -> Notice:
        """Stop the study on Prolific, whether or not the work is done."""
        following.stop(self.db, published(self.db)[1])
        return self.status()

    def add_places(self, *, total: int, yes: Yes = False) -> Notice:
        """Add places to make `total` in all, and `follow`. This also reopens a study that has stopped."""
        return self._followed(publishing.add_places(self.db, _count("total", total), yes))

    def approve(self, *, yes: Yes = False) -> Notice:
        """Approve those who finished, which pays their base pay. Others are listed for you, and never rejected."""
        return approving.approve(self.db, yes)

    def pay(self, *, yes: Yes = False, on_top: bool = False) -> Notice:
        """Pay the bonuses that are due. `on_top` pays even those to whom Prolific shows a bonus from elsewhere."""
        with self._paying() as ledger:
            return bonuses.pay_bonuses(self.db, ledger, yes, on_top)

    def settle(self, *, paid: bool | None = None, yes: Yes = False) -> Notice:
        """Look for a payment of unknown outcome on Prolific. If it does not show, say whether it was `paid`."""
        with self._paying() as ledger:
            return settling.settle(ledger, paid, yes)

    def status(self) -> Notice:
        """The places, the submissions, the work and the bonuses, and what to do next."""
        return overview(self.db, self._ledger())

    def _ledger(self) -> Path:
        return self._given_ledger or ledger_of(read_store(self.db, gold_only=True), None)

    @contextmanager
    def _paying(self) -> Iterator[Path]:
        ledger = self._ledger()
        try:
            yield ledger
        finally:  # some of the lists may be paid, although a later one failed
            note_payment(ledger, [read_store(self.db, gold_only=True)])

    def __repr__(self) -> str:
        return f"<Prolific for {self.db}>"


def _count(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise CrowdUIError(f"`{name}` must be a whole number of at least 1, not {value!r}.")
    return int(value)
