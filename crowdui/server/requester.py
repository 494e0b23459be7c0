"""The figures on the requester's live page."""

import time
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from crowdui.base.money import format_money
from crowdui.base.text import listing
from crowdui.payment.scoring import score_sittings
from crowdui.platforms import LINKS
from crowdui.store.snapshot import read_store
from crowdui.study.study import Study

MAX_LISTED = 500
_STAGES = {
    "instructions": "reading",
    "practice": "practising",
    "check": "at the check",
    "items": "labelling",
    "screened": "failed the check",
    "annotating": "in a notebook",
}
_UNDER_WAY = ("instructions", "practice", "check", "items")


def overview(path: Path, study: Study) -> dict[str, Any]:
    """Totals, and a row for each of the latest workers."""
    stored = read_store(path, gold_only=True)
    sittings = score_sittings(stored.answers, stored.arms, stored.gold, stored.scored_gold, stored.seed)  # as in `pay`
    bonuses = {worker: sum(sitting.cents for sitting in own) for worker, own in sittings.items()}
    workers = stored.workers.assign(bonus=stored.workers["worker"].map(bonuses).fillna(0))
    gone = workers["stage"].isin(_UNDER_WAY) & (workers["seen"] < time.time() - 60 * study.hold_minutes)
    workers.loc[gone, "stage"] = "dropped out"
    latest = workers.iloc[::-1].head(MAX_LISTED)
    return {
        "tiles": _tiles(workers, study),
        "workers": [_row(worker, study) for worker in latest.to_dict("records")],
        "not_loaded": listing(stored.not_loaded),
        "unlisted": len(workers) - len(latest),
    }


def _tiles(workers: pd.DataFrame, study: Study) -> list[tuple[str, str, str]]:
    money = partial(format_money, currency=study.currency)
    stages = workers["stage"].value_counts()
    recruited = int((workers["source"].isin(LINKS) & (workers["stage"] == "finished")).sum())
    base, bonus = recruited * study.base_pay, int(workers["bonus"].sum())
    budget = f"of a budget of {study.max_answers:,}, " if study.max_answers else ""
    others = f"{stages.reindex(_UNDER_WAY, fill_value=0).sum():,} at work, {stages.get('dropped out', 0):,} dropped out"
    return [
        ("Answers", f"{int(workers['answers'].sum()):,}", f"{budget}gold included"),
        ("Finished", f"{stages.get('finished', 0):,}", f"{others}, {stages.get('screened', 0):,} failed the check"),
        ("Bonuses", money(bonus), "earned so far, paid or not"),
        ("Spend", money(base + bonus), f"bonuses and {recruited:,} × {money(study.base_pay)} base pay, before fees"),
    ]


def _row(worker: dict[Any, Any], study: Study) -> dict[str, object]:
    return {
        "Worker": worker["worker"],
        **({"Arm": worker["arm"]} if len(study.arms) > 1 else {}),
        "From": worker["source"],
        "State": _STAGES.get(worker["stage"], worker["stage"]),
        "Answers": worker["answers"],
        "Did not load": worker["not_loaded"],
        "Too late": worker["late"],
        "Minutes": f"{(worker['seen'] - worker['joined']) / 60:.1f}" if worker["stage"] != "annotating" else "",
        "Bonus": format_money(worker["bonus"], study.currency),
    }
