"""The link between a database and its study on Prolific, and the checks that the two agree."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from crowdui.base.errors import CrowdUIError
from crowdui.base.money import format_money
from crowdui.platforms import LINKS
from crowdui.recruiting import api
from crowdui.store.notes import PROLIFIC, read_note, write_note
from crowdui.store.status import Status

FORMAT = 1
WEBSITE = "https://app.prolific.com"


@dataclass(frozen=True)
class Recruitment:
    """It is kept in the database."""

    name: str  # Prolific's `internal_name`, by which a draft is found if the reply to its creation is lost
    workspace: str
    project: str
    study: str = ""
    max_places: int = 0  # that the user has agreed to
    # "waiting" is a pause of our own, which ends when there is work. The other two are the user's or the work's end.
    halt: Literal["", "waiting", "paused", "stopped"] = ""
    # Prolific halts a study that fills up, even if someone then returns. This tells that apart from the user's halt.
    filled: bool = False

    @property
    def page(self) -> str:
        return f"{WEBSITE}/researcher/workspaces/studies/{self.study}"


def stored(db: Path) -> Recruitment | None:
    if not (note := read_note(db, PROLIFIC)):
        return None
    if note.pop("format") > FORMAT:
        raise CrowdUIError(f"A newer crowdui put {db} on Prolific. Upgrade crowdui.")
    return Recruitment(**note)


def save(db: Path, recruitment: Recruitment) -> Recruitment:
    write_note(db, PROLIFIC, {"format": FORMAT, **asdict(recruitment)})
    return recruitment


def drafted(db: Path) -> Recruitment:
    if not ((found := stored(db)) and found.study):
        raise CrowdUIError(f"{db} has no study on Prolific yet. Make one with `Prolific.draft`.")
    return found


def change(db: Path, **changes: Any) -> Recruitment:
    return save(db, replace(drafted(db), **changes))


def published(db: Path) -> tuple[Recruitment, api.Listing]:
    recruitment = drafted(db)
    if (listing := api.listing(recruitment.study)).status == api.DRAFT:
        raise CrowdUIError("The study is still a draft on Prolific. Publish it first, with `Prolific.publish`.")
    return recruitment, listing


def check_currency(recruitment: Recruitment, currency: str) -> api.Funds:
    """Amounts go to Prolific as bare numbers, which it reads in the workspace's currency."""
    if (funds := api.funds(recruitment.workspace)).currency_code != currency:
        raise CrowdUIError(
            f"Workers are promised {currency}, but this Prolific workspace pays in {funds.currency_code}. Nothing has "
            "been done. Use a workspace in the study's currency."
        )
    return funds


def check_funds(funds: api.Funds, cents: float) -> None:
    if funds.available_balance < cents:
        needed, there = (format_money(one, funds.currency_code) for one in (cents, funds.available_balance))
        raise CrowdUIError(f"This costs {needed} with fees, and the Prolific workspace has {there}. Add money first.")


def study_url(status: Status) -> str:
    return status.url + LINKS["prolific"].query


def difference(listing: api.Listing, status: Status) -> str | None:
    """How what Prolific promises a worker differs from what the server does, if it does."""
    if listing.external_study_url != study_url(status):
        address = listing.external_study_url.removesuffix(LINKS["prolific"].query)
        return f"Prolific sends workers to {address}, but the study is served at {status.url}."
    if listing.reward != status.base_pay:
        theirs, ours = (format_money(cents, status.currency) for cents in (listing.reward, status.base_pay))
        return f"Prolific's reward is {theirs}, but the study's base_pay is {ours}."
    if lacking := set(status.codes.values()) - {one.get("code") for one in listing.completion_codes}:
        return f"The server gives the completion code {min(lacking)}, which Prolific does not know."
    return None
