"""Offers in which people see only the items that the models are unsure of."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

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
from crowdui.planning.goal import Goal, sizes_to_try
from crowdui.planning.prices import Sitting
from crowdui.planning.result import Models, Offer
from crowdui.stopping.rule import Rule
from crowdui.stopping.told import Triage, told_truly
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
        plain = plain_design(self._even(design))
        alone, self.most = (
            next(self._population.foresee(plain, self._rule)),
            self._population.outcome(plain, self._rule).performance,
        )
        self.models = Models(alone.performance, tuple(self._population.mix), self._rule, tuple(self._doubts(design)))

    def offers(self, goal: Goal, *, keep: bool) -> Iterator[Offer]:
        """For each size of question, the simplest first, made for the mix of labels that people will get."""
        first = self.offer(goal, self.design if keep else plain_design(self._even(self.design)))
        yield self._true(goal, first, (lambda design: design) if keep else plain_design)
        labels = len(self.design.labels)
        for size in () if keep else progress(sizes_to_try(self.design), "Trying questions"):
            yield self._true(
                goal, first, partial(search, family="best", choices=size, effort=QUICK if labels > 2 else 1)
            )

    def offer(self, goal: Goal, design: Design, sitting: Sitting | None = None) -> Offer:
        """This question with the fewest answers that reach the goal, or else with all that the budget allows."""
        sitting, most = sitting or goal.prices.sitting(design), np.inf
        one = Offer(replace(design, workers=1), 1, sitting, goal.prices.fee)
        if goal.budget is not None and goal.cost(one):
            most = (goal.budget + 1e-6) // goal.cost(one) * (sitting.items - sitting.gold)
        if not most:
            cost = format_money(goal.cost(one), goal.prices.currency)
            raise CrowdUIError(f"One sitting can cost {cost}, which is over the budget. Raise `budget`.")
        offer = partial(Offer, design, self.items, sitting, goal.prices.fee)
        return offer(self._population.outcome(design, self._rule, most, lambda step: goal.reaches(offer(step))))

    def _true(self, goal: Goal, offer: Offer, question: Callable[[Design], Design]) -> Offer:
        """An offer whose prior is true of the items that people get."""

        def retold(offer: Offer, prior: list[float]) -> Offer:
            assert offer.triage
            workers = max(round(offer.triage.answers / max(offer.triage.asked, 1)), 2)
            told = replace(offer.design, prior=tuple(prior), workers=workers)
            # A recall is of all the items. The question serves the costs that reach it there, not on those sent.
            asked = question(replace(told, recall=(), costs=offer.performance.costs) if told.recall else told)
            return self.offer(goal, aimed(replace(asked, recall=told.recall)))

        return told_truly(offer, retold, lambda one: (one.design, one.triage))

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
