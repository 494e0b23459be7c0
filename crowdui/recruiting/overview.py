"""How a study stands on Prolific, and what to do next."""

from functools import partial
from pathlib import Path

from crowdui.base.money import format_money
from crowdui.base.text import in_words
from crowdui.payment.balances import balances
from crowdui.payment.ledger import open_ledger
from crowdui.recruiting import api
from crowdui.recruiting.approving import for_the_user, submissions_table, to_approve
from crowdui.recruiting.following import following, next_move, open_places
from crowdui.recruiting.notice import Notice
from crowdui.recruiting.recruitment import Recruitment, drafted
from crowdui.store.snapshot import read_store
from crowdui.store.status import Status, read_status


def overview(db: Path, ledger: Path) -> Notice:
    recruitment, ours = drafted(db), read_status(db)
    listing, money = api.listing(recruitment.study), partial(format_money, currency=ours.currency)
    submissions = [] if listing.status == api.DRAFT else api.submissions(listing.id)
    table = submissions_table(db, submissions)
    accounts = balances(read_store(db, gold_only=True), ledger=ledger)
    listed = [accounts[worker] for worker in accounts.keys() & set(table["worker"])]
    with open_ledger(ledger, write=False) as book:
        erased = sum(sum(cents) for worker, cents in book.sent_cents(listing.id).items() if worker not in accounts)
    paid, owed, unsure = (sum(getattr(one, name) for one in listed) for name in ("paid", "owed", "unsure"))
    free = open_places(listing, submissions) if listing.status in (api.DRAFT, "ACTIVE") else 0
    counts = [f"{count:,} {str(name).lower()}" for name, count in table["status"].value_counts().items()]
    lines = [
        f"{listing.name!r} is {listing.status.lower()} on Prolific: {recruitment.page}",
        f"Places: {listing.total_available_places:,}, of which {free:,} open."
        + (f" You agreed to up to {recruitment.max_places:,}." if recruitment.max_places else ""),
        f"Submissions: {in_words(counts) or 'none'}.",
        f"Items done: {ours.items_done:,} of {ours.items_total:,}.",
        f"Bonuses: {money(paid + erased)} paid, {money(owed)} owed.",
    ]
    steps = {
        _about_the_places(db, recruitment, listing, submissions, ours): True,
        "Approve those who finished with `Prolific.approve`.": len(to_approve(table)),
        f"Whether {money(unsure)} was paid is unknown: use `Prolific.settle`.": unsure,
        "Pay the bonuses with `Prolific.pay`.": owed and not unsure,
    }
    advice = "\n".join(step for step, due in steps.items() if step and due)
    return Notice(["\n".join(lines), *filter(None, [advice]), *for_the_user(table, recruitment.page)], table=table)


def _about_the_places(
    db: Path, recruitment: Recruitment, listing: api.Listing, submissions: list[api.Submission], ours: Status
) -> str:
    if listing.status == api.DRAFT:
        return "Publish it with `Prolific.publish`."
    move = next_move(db, recruitment, listing, submissions, ours)
    if recruitment.halt == "stopped" and listing.status == "ACTIVE":
        return "The study has reopened since it was stopped: use `Prolific.stop`."
    if recruitment.halt == "stopped" or move.action == "END":
        if ours.closed:
            return ours.why if ours.closed in ("budget", "broken") else ""
        total = listing.total_available_places + max(ours.places_wanted - open_places(listing, submissions), 1)
        return f"Work is left. To reopen the study, use `Prolific.add_places` to make {total:,} in all."
    why = "" if move.action in ("ADD", "START", "STOP") else move.why
    if follower := following(db):
        return f"It is being followed. {why or follower.news}".strip()
    return f"{why} Workers are admitted, and places kept in step, only while `Prolific.follow` is running.".strip()
