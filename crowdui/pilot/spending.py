"""What each arm cost, by the same scoring that pays the bonuses."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from crowdui.payment.scoring import score_sittings
from crowdui.pilot.arms import Pilot, PilotArm
from crowdui.pilot.dry_run import USUAL_SCORED
from crowdui.pilot.matching import expected_bonus
from crowdui.store.snapshot import StoredStudy
from crowdui.store.store import NOTEBOOK
from crowdui.study.settings import BASE_CENTS_PER_ITEM, Settings

_MOST_TRIED = 20_000  # answers scored to see what one earns, where no bonus is really due


@dataclass(frozen=True)
class Spending:
    """Cents, before any platform's fee. None stands for what the answers and the terms do not tell."""

    expected_bonus: float  # for a scored answer, as predicted
    earned_bonus: float | None  # for a scored answer
    bonuses: int | None
    base_pay: int | None  # with none, `per_answer` assumes a study's default terms
    per_answer: float  # for an answer to an item that needs a label: gold is an overhead
    seconds: float | None  # the median for an answer


def spending(pilot: Pilot, arm: PilotArm) -> Spending:
    study, answers = pilot.study, arm.answers
    is_gold = answers["task"].isin(pilot.gold)
    if is_gold.any():
        draw = (study.scored_gold, study.seed) if study else (None, 0)
        cents, scored, sittings = _bonuses(arm, pilot.gold, *draw)
    else:
        known = answers["task"].isin(pilot.known)
        tried = {task: pilot.known[task] for task in answers["task"][known][:_MOST_TRIED]}
        cents, scored, sittings = _bonuses(arm, tried, USUAL_SCORED if arm.design.factors else None, 0)
    expected = expected_bonus(arm.design, round(scored / sittings) if sittings else USUAL_SCORED)
    earned = cents / scored if scored else None
    base_pay = _base_pay(pilot, arm)
    if base_pay is None:
        bonus = expected if earned is None else earned
        per_answer = (BASE_CENTS_PER_ITEM + Settings.gold_share * bonus) / (1 - Settings.gold_share)
    else:
        per_answer = (base_pay + cents * is_gold.any()) / ((~is_gold).sum() or len(answers))
    seconds = answers.reindex(columns=["seconds"])["seconds"].dropna()
    return Spending(
        expected_bonus=expected,
        earned_bonus=earned,
        bonuses=cents if is_gold.any() else None if study is None else 0,
        base_pay=base_pay,
        per_answer=float(per_answer),
        seconds=float(seconds.median()) if len(seconds) else None,
    )


def _bonuses(arm: PilotArm, gold: Mapping[str, str], scored_gold: int | None, seed: int) -> tuple[int, int, int]:
    """The cents earned on `gold`, the answers scored, and the sittings that they were in."""
    by_worker = score_sittings(arm.answers, {arm.name: arm.design}, gold, scored_gold, seed)
    sittings = [one for own in by_worker.values() for one in own]
    return sum(one.cents for one in sittings), sum(len(one.scored) for one in sittings), len(sittings)


def _base_pay(pilot: Pilot, arm: PilotArm) -> int | None:
    """The study's base pay for every sitting begun. People who annotate in a notebook have no sittings."""
    study, answers = pilot.study, arm.answers
    if study is None:
        return None
    if isinstance(study, StoredStudy):
        annotators = study.workers["worker"][study.workers["source"] == NOTEBOOK]
        if answers["worker"].isin(annotators).any():
            return None
    elif "assignment" not in answers:
        return study.base_pay * int(np.ceil(answers.groupby("worker").size() / study.items_per_worker).sum())
    return study.base_pay * len(answers.filter(["worker", "assignment"]).drop_duplicates())
