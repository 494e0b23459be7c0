"""Offers in which people see only the items that the models are unsure of."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from crowdui.aggregation.votes import NONE
from crowdui.base.errors import CrowdUIError
from crowdui.base.money import format_money
from crowdui.base.progress import progress
from crowdui.base.text import listing
from crowdui.design.design import Design
from crowdui.design.forecast import aimed, plain_design
from crowdui.design.search.best import QUICK, search
from crowdui.design.told_prior import round_prior
from crowdui.planning.goal import Goal
from crowdui.planning.prices import Sitting
from crowdui.planning.result import Models, Offer
from crowdui.stopping.rule import Rule
from crowdui.stopping.told import Triage
from crowdui.study.predictions import Predictions

STOP_AT = 0.99  # high, so that the budget or the goal ends the study
LEAST_CAP = 5
ENOUGH_GOLD = 5  # of a label, to calibrate the models on


class Planner:
    """Makes offers for one set of items and predictions."""

    def __init__(self, design: Design, models: Predictions, gold: Mapping[str, str], items: int | None) -> None:
        self._triage = Triage(design, models, dict(gold), items)
        self._population, self._rule = self._triage.population, Rule(STOP_AT, 0, max(design.workers, LEAST_CAP))
        self.items = round(self._population.weights.sum())
        self.design = aimed(replace(design, prior=tuple(round_prior(self._population.mix).tolist())))
        alone, *_ = steps = list(self._population.foresee(plain_design(self._even(design)), self._rule))
        *_, end = self._population.foresee(plain_design(self._even(design)), self._rule, doubt=steps[-1].doubt)
        self.most = end.performance
        self.models = Models(alone.performance, tuple(self._population.mix), self._rule, tuple(self._doubts(design)))

    def offers(self, goal: Goal, *, keep: bool) -> Iterator[Offer]:
        """For each size of question, the simplest first, made for the mix of labels that people will get."""
        first = self.offer(goal, self.design if keep else plain_design(self._even(self.design)))
        base = self._for(self.offer(goal, self._for(first)))
        if keep:
            yield self.offer(goal, base)
            return
        yield self.offer(goal, plain_design(base))
        for size in progress((len(base.labels), 2 * len(base.labels)), "Trying questions"):
            if (found := search(base, "best", size, effort=QUICK if len(base.labels) > 2 else 1)).family != "plain":
                yield self.offer(goal, found)

    def offer(self, goal: Goal, design: Design, sitting: Sitting | None = None) -> Offer:
        """This question with the fewest answers that reach the goal, or else with all that the budget allows."""
        sitting, most, doubt = sitting or goal.prices.sitting(design), np.inf, 1.0
        one = Offer(replace(design, workers=1), 1, sitting, goal.prices.fee)
        if goal.budget is not None and goal.cost(one):
            most = (goal.budget + 1e-6) // goal.cost(one) * (sitting.items - sitting.gold)
        if not most:
            cost = format_money(goal.cost(one), goal.prices.currency)
            raise CrowdUIError(f"One sitting can cost {cost}, which is over the budget. Raise `budget`.")
        for _ in range(2):  # the first pass finds how much harder than the others the items that people get are
            for step in self._population.foresee(design, self._rule, most, doubt):
                offer = Offer(design, self.items, sitting, goal.prices.fee, step)
                if step.answers and goal.reaches(offer):
                    break
            doubt = step.doubt
        return offer

    def _for(self, offer: Offer) -> Design:
        """Its design, with the prior and the workers of the items that people get."""
        assert offer.triage
        workers = max(round(offer.triage.answers / max(offer.triage.asked, 1)), 2)
        return aimed(replace(offer.design, prior=tuple(round_prior(offer.triage.mix).tolist()), workers=workers))

    @staticmethod
    def _even(design: Design) -> Design:
        return replace(design, prior=(1 / len(design.labels),) * len(design.labels))

    def _doubts(self, design: Design) -> Iterator[str]:
        votes = self._triage.votes
        gold = np.bincount(votes.gold[(votes.gold != NONE) & votes.predicted], minlength=votes.n_labels)
        if not gold.any():
            word = "at their word" if all(one.form == "probabilities" for one in votes.models) else "to be middling"
            yield (
                f"Nothing checks the models, so this plan takes them {word}, and may be far off. Give `gold` for "
                "about 100 items, with some of every label."
            )
        elif few := [label for label, count in zip(design.labels, gold, strict=True) if count < ENOUGH_GOLD]:
            yield f"Little gold has {listing(few)}, so how well the models find it is largely their own word. Add some."
