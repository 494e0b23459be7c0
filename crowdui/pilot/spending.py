"""What each arm cost, by the scoring that pays the bonuses, and what a full study would, by the one cost model."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import pandas as pd

from crowdui.answers.collected import Collected
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.money import format_money
from crowdui.base.text import counted, in_words
from crowdui.design.design import Design
from crowdui.payment.scoring import ScoredSitting, score_sittings
from crowdui.payment.work import read_work
from crowdui.pilot.arms import Pilot
from crowdui.pilot.dry_run import USUAL_SCORED
from crowdui.pilot.matching import TOO_FAR, expected_bonus, mismatch
from crowdui.store.restart_checks import PAY_SETTINGS
from crowdui.store.snapshot import StoredStudy
from crowdui.store.store import NOTEBOOK
from crowdui.study.checks import CHECKED, TERMS
from crowdui.study.cost import Cost, gold_count, scored_count, sitting_count
from crowdui.study.parts import design_currency
from crowdui.study.settings import Settings
from crowdui.study.study import Study
from crowdui.study.wage import FAIR_WAGE, Times, pay_for, slower

LABELS = 1000  # in the study that is priced
_MOST_TRIED = 20_000  # answers scored to see what one earns, where no bonus is really due


@dataclass(frozen=True)
class Spending:
    """One arm's, in cents, before any platform's fee. None stands for what the answers and the terms do not tell."""

    expected_bonus: float  # for a scored answer, as predicted
    earned_bonus: float | None  # for a scored answer
    bonuses: int | None
    base_pay: int | None
    seconds: float | None  # the median for an answer
    full_study: Cost  # of `LABELS` items


@dataclass(frozen=True)
class Costs:
    arms: Mapping[str, Spending]
    currency: str
    workers: int  # for each item of the full study
    items_per_worker: int
    cautions: Sequence[str]

    def money(self, cents: float) -> str:
        return format_money(cents, self.currency)

    @property
    def assumed(self) -> str:
        """The terms on which the full study is priced."""
        costs = [one.full_study for one in self.arms.values()]
        base = in_words(list(dict.fromkeys(self.money(cost.base_pay) for cost in costs)), "or")
        gold = f"{costs[0].gold} of them gold" if costs[0].gold else "none of them gold"
        return (
            f"The price of {LABELS:,} labels is for a full study: {counted(self.workers, 'worker')} an item, in "
            f"{counted(costs[0].sittings, 'sitting')} of {counted(self.items_per_worker, 'item')} ({gold}), each "
            f"with a base pay of {base}. No amount includes a platform's fee."
        )


def read_costs(inputs: Collected, pilots: Sequence[Pilot], workers: int) -> Costs:
    """`pilots` has one for each question on the screen. Workers who are left out are still owed, and so count."""
    study, cautions = inputs.studies[-1] if inputs.studies else None, []
    for conflict in filter(None, map(inputs.conflict, PAY_SETTINGS)):
        warn(f"{conflict} The costs follow the last of those.")
    try:
        earned, currency = _earned(inputs, pilots)
    except CrowdUIError as error:
        earned, currency = None, None
        cautions.append(f"The bonuses are left out, since `crowdui.pay` refuses these inputs: {error}")
    size = (study and study.items_per_worker) or Settings.items_per_worker
    arms = {}
    for name in dict.fromkeys(name for pilot in pilots for name in pilot.paid):
        asked = [pilot for pilot in pilots if name in pilot.paid]
        designs = [pilot.paid[name][0] for pilot in [one for one in asked if one.gold] or asked]
        screens = pd.concat([pilot.paid[name][1] for pilot in asked])
        screens = screens.drop_duplicates(screens.filter(["worker", "task", "assignment"]).columns)
        paid = None if earned is None else earned.get(name, [])
        sittings = paid or [one for pilot in asked if not pilot.gold for one in _if_known_were_gold(pilot, name)]
        scored = sum(len(one.scored) + one.unanswered for one in sittings)
        seconds = screens.reindex(columns=["seconds"])["seconds"].dropna()
        currency = currency or (study.currency if study else design_currency(designs))
        each = max(round(scored / len(sittings)), 1) if sittings else USUAL_SCORED
        arms[name] = Spending(
            expected_bonus=fmean(expected_bonus(design, each) for design in designs),
            earned_bonus=sum(one.cents for one in sittings) / scored if scored else None,
            bonuses=None if paid is None else sum(one.cents for one in paid),
            base_pay=_base_pay(study, screens),
            seconds=float(seconds.median()) if len(seconds) else None,
            full_study=_full_study(study, designs, size, workers, currency, any(pilot.gold for pilot in asked)),
        )
    if (gap := mismatch(one.expected_bonus for one in arms.values())) > TOO_FAR:
        cautions.append(
            f"The arms' expected bonuses differ by {gap:.0%}, so a difference may come from the pay and not the "
            "question. Match them with `crowdui.match_bonuses`."
        )
    return Costs(arms, currency or Settings.currency, workers, size, cautions)


def _earned(inputs: Collected, pilots: Sequence[Pilot]) -> tuple[dict[str, list[ScoredSitting]] | None, str | None]:
    """Each arm's sittings as `pay` scores them, or None if nothing says what was promised. Then the currency."""
    if not any(rows["task"].isin(pilot.gold).any() for pilot in pilots for _, rows in pilot.paid.values()):
        return {} if inputs.studies else None, None
    with warnings.catch_warnings(action="ignore"):  # reading the answers gave them already, or they are for `pay`
        work = read_work(inputs)
    arm_of = {
        (worker, design.fingerprint): name
        for pilot in pilots
        for name, (design, rows) in pilot.paid.items()
        for worker in rows["worker"].unique()
    }
    by_arm: dict[str, list[ScoredSitting]] = {}
    for worker, sittings in work.sittings().items():
        for sitting in (one for one in sittings if one.scored):
            by_arm.setdefault(arm_of[worker, sitting.scored[0].design], []).append(sitting)
    return by_arm, work.currency


def _if_known_were_gold(pilot: Pilot, arm: str) -> Iterator[ScoredSitting]:
    design, answers = pilot.paid[arm]
    tried = {task: pilot.known[task] for task in answers["task"][answers["task"].isin(pilot.known)][:_MOST_TRIED]}
    answers = answers.drop(columns=[CHECKED, TERMS], errors="ignore")
    for sittings in score_sittings(answers, {arm: design}, tried, USUAL_SCORED if design.factors else None, 0).values():
        yield from sittings


def _base_pay(study: Study | StoredStudy | None, answers: pd.DataFrame) -> int | None:
    """The study's base pay for every sitting begun. People who annotate in a notebook have no sittings."""
    if study is None:
        return None
    if isinstance(study, StoredStudy):
        annotators = study.workers["worker"][study.workers["source"] == NOTEBOOK]
        if answers["worker"].isin(annotators).any():
            return None
    elif "assignment" not in answers:
        return study.base_pay * int(np.ceil(answers.groupby("worker").size() / study.items_per_worker).sum())
    return study.base_pay * len(answers.filter(["worker", "assignment"]).drop_duplicates())


def _full_study(
    study: Study | StoredStudy | None, designs: Sequence[Design], size: int, workers: int, currency: str, has_gold: bool
) -> Cost:
    """On the study's terms, or the defaults. A pilot raises the share of gold, so that is at most the usual."""
    share = min(study.gold_share, Settings.gold_share) if isinstance(study, Study) else Settings.gold_share
    gold = gold_count(size, share) if has_gold or study is None else 0
    seconds = Times().sitting(size, max(map(slower, designs)))
    base_pay = study.base_pay if study else pay_for(seconds, FAIR_WAGE[currency])
    sittings = sitting_count(LABELS, size - gold, workers, fixed=False)
    return Cost(designs, sittings, base_pay, gold, scored_count(gold, study.scored_gold if study else None))
