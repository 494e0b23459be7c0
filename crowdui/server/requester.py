"""The figures on the requester's live page."""

import time
from collections.abc import Collection
from functools import partial
from typing import Any

import pandas as pd

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath
from crowdui.base.money import format_money
from crowdui.base.text import listing
from crowdui.payment.balances import Balance, balances
from crowdui.platforms import LINKS
from crowdui.store.snapshot import StoredStudy, read_store
from crowdui.study.settings import Settings
from crowdui.study.study import Study

MAX_LISTED = 500
_UNDER_WAY = {"instructions": "reading", "practice": "practising", "check": "at the check", "items": "labelling"}
_STATES = {
    **_UNDER_WAY,
    "annotating": "in a notebook",
    "completed": "finished",
    "not_loaded": "most did not load",
    "screened": "failed the check",
    "full": "found no work",
}
_NOTHING = Balance(0, 0, 0, 0)


def overview(path: StrPath, study: Study | None = None, adding_nothing: Collection[str] = ()) -> dict[str, Any]:
    """Totals, and a row for each of the latest workers, who are also in `blocked` if they are."""
    stored, trouble = read_store(path, gold_only=True), ""
    try:
        accounts = balances(stored, study)
    except CrowdUIError as error:
        accounts, trouble = {}, f"The bonuses cannot be shown. {error}"
    workers = stored.workers.assign(state=_states(stored, (study or Settings).hold_minutes))
    latest = workers.iloc[::-1].head(MAX_LISTED).to_dict("records")
    return {
        "tiles": _tiles(stored, workers, None if trouble else list(accounts.values()), study and study.max_answers),
        "workers": [_row(one, stored, accounts.get(one["worker"], _NOTHING), adding_nothing) for one in latest],
        "blocked": stored.blocked,
        "not_loaded": listing(stored.not_loaded),
        "unlisted": len(workers) - len(latest),
        "trouble": trouble,
    }


def _states(stored: StoredStudy, hold_minutes: float) -> list[str]:
    """Each worker's latest ending, or else stage, or "dropped out"."""
    latest = {one["worker"]: one for one in stored.sittings.sort_values("number").to_dict("records")}

    def state(worker: str, stage: str) -> str:
        if (sitting := latest.get(worker)) is None or sitting["ending"]:
            return sitting["ending"] if sitting else stage
        at_work = sitting["holding"] and sitting["seen"] > time.time() - 60 * hold_minutes
        return stage if at_work else "dropped out"

    return list(map(state, stored.workers["worker"], stored.workers["stage"]))


def _tiles(
    stored: StoredStudy, workers: pd.DataFrame, accounts: list[Balance] | None, max_answers: object
) -> list[tuple[str, str, str]]:
    money, states = partial(format_money, currency=stored.currency), workers["state"].value_counts()
    budget = f"of a budget of {max_answers:,}, " if max_answers else ""
    erased = f", and {stored.erased['answers']:,} more were erased" if stored.erased["answers"] else ""
    at_work, left = (
        states.reindex(names, fill_value=0).sum() for names in ([*_UNDER_WAY], ["dropped out", "returned"])
    )
    others = f"{at_work:,} at work, {left:,} dropped out, {states.get('screened', 0):,} failed the check"
    tiles = [
        ("Answers", f"{int(workers['answers'].sum()):,}", f"{budget}gold included{erased}"),
        ("Finished", f"{states.get('completed', 0):,}", others),
    ]
    if accounts is None:
        return tiles
    earned, paid, owed, unsure = map(sum, zip(_NOTHING, *accounts, strict=True))
    recruited = stored.sittings["worker"].isin(workers["worker"][workers["source"].isin(LINKS)])
    sittings = int((recruited & (stored.sittings["ending"] == "completed")).sum()) + stored.erased["completed"]
    earned, paid = earned + stored.erased["bonus"], paid + stored.erased["bonus"]
    sent = f", of which {money(unsure)} was sent with no clear reply" if unsure else ""
    base = f"bonuses and {sittings:,} × {money(stored.base_pay)} base pay, before fees"
    return [
        *tiles,
        ("Bonuses", money(earned), f"earned so far, of which {money(paid)} is paid"),
        ("Still owed", money(owed), f"in bonuses{sent}"),
        ("Spend", money(sittings * stored.base_pay + earned), base),
    ]


def _row(worker: dict[Any, Any], stored: StoredStudy, account: Balance, spammers: Collection[str]) -> dict[str, object]:
    name, state = worker["worker"], _STATES.get(worker["state"], worker["state"])
    note = ", blocked" if name in stored.blocked else ", answers add nothing" if name in spammers else ""
    return {
        "Worker": name,
        **({"Arm": worker["arm"]} if len(stored.arms) > 1 else {}),
        "From": worker["source"],
        "State": state + note,
        "Answers": worker["answers"],
        "Did not load": worker["not_loaded"],
        "Too late": worker["late"],
        "Minutes": f"{(worker['seen'] - worker['joined']) / 60:.1f}" if worker["stage"] != "annotating" else "",
        "Bonus": format_money(account.earned, stored.currency),
        "Owed": format_money(account.owed, stored.currency),
    }
