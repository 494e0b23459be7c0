"""The figures on the requester's live page."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from crowdui.base.money import format_money
from crowdui.base.text import listing
from crowdui.payment.scoring import score_sittings
from crowdui.platforms import LINKS
from crowdui.store.sittings import Sittings
from crowdui.store.snapshot import StoredStudy, read_store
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


@dataclass(frozen=True)
class ArmProgress:
    name: str
    total: int
    done: int
    settled: int
    share: float  # of the work, counting items that have only some of their answers
    broken: str


def progress_by_arm(study: Study, sittings: Sittings) -> list[ArmProgress]:
    """Call it inside a transaction. A study whose items are all gold has none."""
    demand, found = sittings.demand, []
    for arm in study.arms if demand.total else ():
        states, partial = demand.states(arm), demand.answers_to_unfinished(arm) / study.answers_per_item
        settled = states.get("settled", 0)
        done = states.get("full", 0) + settled
        broken = listing(demand.broken(arm))
        found.append(ArmProgress(arm, demand.total, done, settled, (done + partial) / demand.total, broken))
    return found


def bonuses(stored: StoredStudy) -> dict[str, int]:
    """The cents that each worker has earned so far, by the very scoring that `pay` uses."""
    sittings = score_sittings(stored.answers, stored.arms, stored.gold, stored.scored_gold, stored.seed)
    return {worker: sum(sitting.cents for sitting in own) for worker, own in sittings.items()}


def overview(path: Path, study: Study) -> dict[str, Any]:
    """Totals, and a row for each of the latest workers."""
    stored = read_store(path, gold_only=True)
    workers = stored.workers.assign(bonus=stored.workers["worker"].map(bonuses(stored)).fillna(0))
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
    def money(cents: float) -> str:
        return format_money(cents, study.currency)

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
