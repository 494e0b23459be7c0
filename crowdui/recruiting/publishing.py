"""Offer places on Prolific, once the user has seen what they cost."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from crowdui.base.errors import CrowdUIError
from crowdui.base.money import format_money
from crowdui.base.summary import Block, Rows
from crowdui.base.text import counted
from crowdui.recruiting import api
from crowdui.recruiting.connection import UnclearError
from crowdui.recruiting.drafting import blocked_ids, blocked_in
from crowdui.recruiting.notice import Notice, Yes, agreed
from crowdui.recruiting.recruitment import change, check_currency, check_funds, difference, drafted, published
from crowdui.store.status import Status, read_status

_SPARE = 0.2  # of the places: for those who keep one without finishing


def cost(db: Path, listing: api.Listing, most: int = 0) -> Notice:
    """Prolific's own price for the places, and the most that the bonuses can come to at the same rate of fees."""
    status = read_status(db)
    funds, money = check_currency(drafted(db), status.currency), partial(format_money, currency=status.currency)
    places, reward = listing.total_available_places, listing.reward
    price = api.price(reward, places)
    rows: Rows = [
        ("", "To workers", "With fees and VAT"),
        (f"{counted(places, 'place')} at {money(reward)}", money(places * reward), money(price)),
    ]
    if (spare := most - places) > 0:
        rows.append((f"Up to {spare:,} more, if needed", money(spare * reward), money(api.price(reward, spare))))
    if bonuses := max(places, most) * status.top_bonus:
        rows.append(("Bonuses, at most", money(bonuses), f"about {money(round(bonuses * price / (places * reward)))}"))
    wage = money(round(60 * reward / listing.estimated_completion_time))
    about = (
        f"A sitting is listed as {listing.estimated_completion_time:g} min, which pays {wage} an hour before the "
        f"bonus. The workspace has {money(funds.available_balance)}."
    ) + bool(bonuses) * (" Someone who leaves midway frees the place and keeps any bonus earned, which comes on top.")
    return Notice([rows, about], places * reward)


def publish(db: Path, listing: api.Listing, max_places: int | None, yes: Yes) -> Notice:
    places = listing.total_available_places
    if (most := max_places or places + math.ceil(_SPARE * places)) < places:
        raise CrowdUIError(f"The draft has {places:,} places, which is more than `max_places`. Make it with fewer.")
    _check_draft(db, listing)
    price = cost(db, listing, most)
    proposal = Notice([f"Publish {listing.name!r} on Prolific, at this cost?", *price.blocks], price.total_cents, True)
    if not agreed(yes, proposal):
        return proposal
    if api.listing(listing.id) != listing:
        raise CrowdUIError("The draft has just been changed on Prolific, so it was not published. Try again.")
    recruitment = change(db, max_places=most, halt="")
    with _may_have_opened("publish"):
        api.transition(listing, "PUBLISH")
    return Notice([f"Published, with {counted(places, 'place')}: {recruitment.page}"], price.total_cents)


@contextmanager
def _may_have_opened(step: str) -> Iterator[None]:
    try:
        yield
    except UnclearError as error:
        raise CrowdUIError(
            f"{error} The places may be open, and nobody is admitted yet. Use `Prolific.{step}` again as soon as you "
            "can, which does not offer them twice, or pause the study on Prolific's website."
        ) from None


def _check_draft(db: Path, listing: api.Listing) -> None:
    status, recruitment = read_status(db), drafted(db)
    _check_served(db, status)
    funds, problem = check_currency(recruitment, status.currency), difference(listing, status)
    if unblocked := set(blocked_ids(status)).difference(blocked_in(listing)):
        problem = f"The draft's block list lacks {counted(len(unblocked), 'blocked worker')}."
    if problem:
        raise CrowdUIError(f"{problem} Nothing was published. Bring the draft up to date with `Prolific.draft`.")
    theirs, ours = api.projected_rewards(listing.id), listing.total_available_places * status.base_pay
    if (theirs.amount, theirs.currency) != (ours, status.currency):
        raise CrowdUIError(
            f"Prolific makes the rewards {theirs.amount / 100:,.2f} {theirs.currency}, and crowdui "
            f"{ours / 100:,.2f} {status.currency}. Nothing was published. Look at the draft: {recruitment.page}"
        )
    check_funds(funds, api.price(listing.reward, listing.total_available_places))


def _check_served(db: Path, status: Status) -> None:
    if not status.served:
        raise CrowdUIError(f"No server is running on {db}, so workers would find nothing. Start `crowdui.serve` first.")


def add_places(db: Path, total: int, yes: Yes) -> Notice:
    (recruitment, listing), status = published(db), read_status(db)
    if (more := total - listing.total_available_places) <= 0:
        return Notice([f"The study has {counted(listing.total_available_places, 'place')} already. None was added."])
    funds, money = check_currency(recruitment, status.currency), partial(format_money, currency=status.currency)
    if problem := difference(listing, status):
        raise CrowdUIError(f"{problem} No place was added. Serve the study as it was published.")
    _check_served(db, status)
    check_funds(funds, price := api.price(listing.reward, more))
    blocks: list[Block] = [
        f"Add {counted(more, 'place')}, to make {total:,}? That costs {money(more * listing.reward)}, or "
        f"{money(price)} with fees and VAT, before bonuses. The work needs {counted(status.places_wanted, 'sitting')}."
    ]
    if not agreed(yes, proposal := Notice(blocks, more * listing.reward, True)):
        return proposal
    # First, in case the reply is lost. If more places do not start the study by themselves, following it does.
    change(db, max_places=max(total, recruitment.max_places), halt="waiting", filled=True)
    with _may_have_opened("add_places"):
        api.update_study(listing.id, {"total_available_places": total})
    return Notice([f"The study now has {total:,} places."], proposal.total_cents)
