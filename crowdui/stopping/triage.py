"""Foresee a study in which models choose the items: how many go to people, their mix of labels, and what that buys.

The models' calibrated probabilities are taken for the truth, and the design's crowd answers, batch after batch, the
items that `next_batch` would pick.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from crowdui.aggregation.posterior import Estimate, posterior_of
from crowdui.base.arrays import Floats, Ints, log, softmax
from crowdui.design.accuracy import Performance, Setting
from crowdui.design.design import Design
from crowdui.design.forecast import plain_design
from crowdui.design.kinds import kind_of
from crowdui.design.mistake_costs import decide
from crowdui.design.recall import costs_for
from crowdui.design.worker_model import MAX_HARD_ITEMS
from crowdui.simulation.crowd import draw
from crowdui.stopping.answer_model import AnswerModel
from crowdui.stopping.assessment import Assessment
from crowdui.stopping.checks import EVERY, check_count
from crowdui.stopping.rule import Rule

CELLS, FEWEST_ITEMS = 40_000, 2000  # the simulated items × labels
GROWTH = 0.2  # the share by which each batch adds to the answers
# Chosen on the plans of docs/benchmarks.md.
HEED = 0.6  # the share of the answers' evidence that `aggregate` is taken to use, since it must learn the workers


@dataclass(frozen=True)
class Foreseen:
    """A study after some of its batches. The random checks are counted in."""

    answers: float
    asked: float  # items
    mix: Floats  # [label]: among the answers
    doubt: float  # the models', on the items that are asked about, over that on all the items
    performance: Performance  # on all the items


@dataclass(frozen=True, eq=False)
class Population:
    """Items that stand for all of them, more finely where the models are unsure."""

    chances: Floats  # [item, label]
    weights: Floats  # [item]: the number that it stands for

    @classmethod
    def of(cls, chances: Floats, items: int | None = None) -> "Population":
        """From every item's probabilities, or from those of a sample of `items`."""
        edges = np.linspace(0, 1, max(CELLS // chances.shape[1], FEWEST_ITEMS) + 1) ** 2
        ranks = ((edges[1:] + edges[:-1]) / 2 * len(chances)).astype(int)
        by_doubt = np.argsort(chances.max(axis=1), kind="stable")
        return cls(chances[by_doubt[ranks]], np.diff(edges) * (items or len(chances)))

    @property
    def mix(self) -> Floats:
        return np.asarray(np.average(self.chances, axis=0, weights=self.weights))

    def outcome(
        self, design: Design, rule: Rule, most: float = np.inf, enough: Callable[[Foreseen], bool] | None = None
    ) -> Foreseen:
        """The study at its end, or once it has done `enough`. A first pass finds how hard its items are."""
        doubt = 1.0
        for _ in range(2):
            for step in self.foresee(design, rule, most, doubt):
                if enough and step.answers and enough(step):
                    break
            doubt = step.doubt
        return step

    def foresee(self, design: Design, rule: Rule, most: float = np.inf, doubt: float = 1.0) -> Iterator[Foreseen]:
        """The study with the models alone, and after each batch until `most` answers are bought or none is wanted.

        People find the same items hard as models do, so the crowd's hard items are multiplied by `doubt`.
        """
        design = plain_design(design) if kind_of(design).stated else design
        hard = min(design.model.hard_items * max(doubt, 1), MAX_HARD_ITEMS)
        design = replace(design, model=replace(design.model, hard_items=hard))
        rng, total, mix = np.random.default_rng(0), self.weights.sum(), self.mix
        look = draw(self.chances @ design.model.looks(len(mix)).T, rng)
        model, answering = AnswerModel(mix, design.likelihood(), design), design.look_likelihood().T[look]
        counts, exact, posterior = np.zeros_like(answering), self.chances.copy(), self.chances.copy()
        most -= min(check_count(total), most / EVERY)
        while True:
            answers = counts.sum(axis=1).astype(int)
            yield (state := self._state(design, answers, exact, posterior))
            spent = self.weights @ answers
            assessment = Assessment("map", Estimate(posterior, mix), model, state.performance.costs, None, 0.0)
            _, settled, given_up = rule.judge(assessment, posterior, answers, True)
            wanted = np.flatnonzero(~settled & ~given_up & (answers < rule.cap))
            wanted = wanted[np.argsort(-assessment.gain(posterior[wanted], answers[wanted]), kind="stable")]
            room = min(max(GROWTH * spent, min(total / 200, most / 10), self.weights.max()), most - spent)
            if not len(batch := wanted[self.weights[wanted].cumsum() <= room]):
                return
            counts[batch, draw(answering[batch], rng)] += 1
            evidence = design.joint_evidence(counts[batch])
            exact[batch], posterior[batch] = (posterior_of(heed * evidence, self.chances[batch]) for heed in (1, HEED))

    def _state(self, design: Design, answers: Ints, exact: Floats, posterior: Floats) -> Foreseen:
        """Labels are chosen by `posterior`, and scored by `exact`."""
        total, bought = self.weights.sum(), self.weights * answers
        checks = min(check_count(total), bought.sum() / (EVERY - 1))
        shares = bought + (checks or 1e-9) * self.weights / total
        on_even_mix = 1 - softmax(log(self.chances) - log(self.mix)).max(axis=1) + 1e-9
        asked = self.weights @ (answers > 0)
        costs = costs_for(posterior * self.weights[:, None], design.recall) if design.recall else design.costs
        setting, given = Setting(tuple(self.mix), 1, costs, design.recall), decide(posterior, self.mix, costs)
        return Foreseen(
            answers=bought.sum() + checks,
            asked=asked + checks * (1 - asked / total),
            mix=np.average(exact, axis=0, weights=shares),
            doubt=np.average(on_even_mix, weights=shares) / np.average(on_even_mix, weights=self.weights),
            performance=setting.of_joint(exact * (self.weights / total)[:, None], given),
        )
