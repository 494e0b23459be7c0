"""Keep what workers are told, and the gold that they are dealt, true of the items that models send them."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy.special import logit

from crowdui.aggregation.encode import encode, no_answers
from crowdui.aggregation.methods.registry import estimate
from crowdui.aggregation.votes import NONE, Votes
from crowdui.base.arrays import Floats
from crowdui.base.errors import warn
from crowdui.base.text import in_words
from crowdui.design.design import Design
from crowdui.design.told_prior import round_prior
from crowdui.stopping.rule import Rule
from crowdui.stopping.triage import Foreseen, Population
from crowdui.study.predictions import Predictions
from crowdui.study.study import Study

NEAR, NEAR_ODDS = 0.02, 1.75  # a share is near the one that is told if it is within either
POOL = 3  # each label keeps so many times the gold that one sitting needs of it, so that sittings differ
EASY = 0.5  # gold stands out if the models are less than this part as unsure of it as of the work
_ROUNDS = 4
T = TypeVar("T")


class Triage:
    """A study before its first answer: the models, calibrated on the gold."""

    def __init__(self, design: Design, models: Predictions, known: dict[str, str], items: int | None = None) -> None:
        encoded = encode(no_answers(), {"": design}, gold=known, models=models)
        self.tasks: pd.Index[str] = encoded.tasks
        self.votes: Votes = encoded.arms[0].votes
        self.chances: Floats = estimate(self.votes, "map").posterior
        work = self.chances[self.votes.gold == NONE]
        self.population = Population.of(work if len(work) else self.chances, items)


def for_unsure_items(study: Study, models: Predictions, rule: Rule, budget: int | None) -> tuple[Study, Foreseen]:
    """The study with the gold to deal, and how it is foreseen to end. It warns of anything that would be untrue."""
    design = next(iter(study.arms.values()))
    triage = Triage(design, models, {**study.practice, **study.gold})
    most = np.inf if budget is None else budget * (1 - study.gold_per_worker / study.items_per_worker) / len(study.arms)
    end = triage.population.outcome(design, rule, most)
    for arm in study.arms.values() if end.answers else ():
        if untrue := untrue_prior(arm, end.mix[[design.labels.index(label) for label in arm.labels]]):
            warn(f"{untrue} Before you recruit, make a design for these items: run `crowdui.plan` with the models.")
    return replace(study, dealt=_hard_gold(study, triage, end) if study.gold and end.answers else None), end


def untrue_prior(design: Design, mix: Floats, *, strict: bool = False) -> str | None:
    """How the items that people get differ from what the design tells them, if by much, or if `strict` half as much."""
    told, mix = np.asarray(design.prior), mix.clip(1e-6, 1 - 1e-6)
    gap, odds = np.abs(mix - told) / NEAR, np.abs(logit(mix) - logit(told)) / np.log(NEAR_ODDS)
    far = np.minimum(gap, odds) > (0.5 if strict else 1)
    if not far.any():
        return None
    places = np.flatnonzero(far)[np.argsort(told[far], kind="stable")][: 1 if len(told) == 2 else 3]
    parts = [f"{mix[at]:.0%} {design.labels[at]}, not {told[at]:.0%}" for at in places]
    return f"What workers are told is not true of the items that the models send them: about {in_words(parts)}."


def told_truly(
    found: T, retell: Callable[[T, list[float]], T], seen: Callable[[T], tuple[Design, Foreseen | None]]
) -> T:
    """Retell the prior until it is true of the items that people get, which in turn depend on the prior.

    `seen` gives the design, and how the study goes with it.
    """
    for turn in range(_ROUNDS):
        design, end = seen(found)
        if end is None or (turn and not untrue_prior(design, end.mix, strict=True)):
            break
        found = retell(found, round_prior((end.mix + design.prior) / 2 if turn else end.mix).tolist())
    return found


def _hard_gold(study: Study, triage: Triage, end: Foreseen) -> frozenset[str]:
    """For each label, the gold that is among the items of most doubt, and then the next hardest until it is enough."""
    doubt, work = 1 - triage.chances.max(axis=1), triage.votes.gold == NONE
    asked = np.sort(doubt[work])[::-1][: math.ceil(end.asked)]
    of_gold = pd.Series(doubt, triage.tasks).reindex(list(study.gold)).fillna(1).sort_values(ascending=False)
    needs = pd.DataFrame([dealer.needs(study.gold_per_worker) for dealer in study.dealers.values()]).max()
    dealt, doubts = [], []
    for label, own in of_gold.groupby(of_gold.index.map(study.gold.get)):
        kept = own.head(max(int((own >= asked[-1]).sum()), POOL * int(needs[label])))
        dealt += kept.index.tolist()
        doubts.append(kept.mean() * end.mix[next(iter(study.arms.values())).labels.index(str(label))])
    if sum(doubts) < EASY * asked.mean():
        warn(
            "The models are much surer of the gold than of the items that people get, so the gold may stand out as the "
            "easy ones. Label some of the first items that `crowdui.next_batch` lists, and add them to the gold."
        )
    return frozenset(dealt)
