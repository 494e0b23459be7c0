"""What the model predicts for a design: accuracy beside the plain question's, pay, and what ties risk."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from crowdui.base.errors import CrowdUIError
from crowdui.design import partition, questions
from crowdui.design.accuracy import DRAWS, Performance, Setting
from crowdui.design.alike import alike_choices
from crowdui.design.base_design import BaseDesign, D
from crowdui.design.checks import MAX_WORKERS, as_workers
from crowdui.design.hard_items import BEST_WORTH, WORST_SHARE
from crowdui.design.heuristic import heuristic_evidence
from crowdui.design.kinds import kind_of
from crowdui.design.mirror import exchanged
from crowdui.design.mistake_costs import decide
from crowdui.design.worker_model import MAX_HARD_ITEMS, WorkerModel, reachable


def plain_design(design: D) -> D:
    """The plain question, "which label is it?", for the same items and workers."""
    return aimed(questions.plain(design.labels).applied_to(design))


def performance(
    design: BaseDesign,
    workers: int | None = None,
    *,
    method: str = "map",
    model: WorkerModel | None = None,
    draws: int = DRAWS,
) -> Performance:
    """The predicted performance with `workers` answers an item, aggregated by map, heuristic or majority.

    With `model`, the workers are really those, while the aggregation still assumes the design's.
    """
    workers = design.workers if workers is None else as_workers(workers)
    setting, crowd = setting_of(design, workers), model or design.model
    if kind_of(design).stated:
        if method in ("map", "full"):
            return setting.ceiling(crowd)
        design = plain_design(design)  # a slider's vote is its likeliest label
    if method == "map":
        decision = None if model is None else setting.deciding(design.joint_evidence)
    elif method == "heuristic":
        decision = setting.trusting(heuristic_evidence(design)[1])
    elif method == "majority":
        votes = np.equal.outer(np.array([choice.label for choice in design.choices]), design.labels).astype(float)
        decision = lambda counts: decide(counts @ votes, design.prior)  # noqa: E731
    else:
        raise CrowdUIError(f"Predictions are for the methods map, heuristic and majority, not {method!r}.")
    looks = crowd.looks(len(design.labels))
    return setting.of_choices(design.look_likelihood(model), decision, looks=looks, draws=draws)


def setting_of(design: BaseDesign, workers: int | None = None) -> Setting:
    mirror = []
    with suppress(CrowdUIError):  # the plain question that a scale is compared with may have none
        mirror = exchanged(design.labels, *design.pair, ordered=kind_of(design).ordered) if design.pair else []
    return Setting(design.prior, workers or design.workers, design.costs, design.recall, tuple(mirror))


def aimed(design: D) -> D:
    """The design with the costs of mistakes that reach its recall, which depend on its question and its workers."""
    if not design.recall:
        return design
    return replace(design, costs=forecast_of(replace(design, costs=None)).performance.costs)


@dataclass(frozen=True)
class Ties:
    """Answers for which two choices pay the same."""

    share: float
    worst_error: float  # if they all go to the first or to the last tied choice, while MAP expects the wording's
    alike: bool  # whether each is between alike labels, which a fair question cannot avoid


@dataclass(frozen=True)
class Forecast:
    """A design's predictions. Bonuses are in cents for one scored answer."""

    design: BaseDesign

    @cached_property
    def performance(self) -> Performance:
        return performance(self.design)

    @cached_property
    def plain(self) -> Performance:
        return self.performance if self._plain == self.design else performance(self._plain)

    @cached_property
    def plain_majority(self) -> Performance:
        return performance(self._plain, method="majority")

    @cached_property
    def ceiling(self) -> Performance:
        return setting_of(self.design).ceiling(self.design.model)

    @cached_property
    def floor(self) -> Performance:
        """What no number of workers does better than, since hard items mislead them all."""
        return setting_of(self.design).floor(self.design.model)

    @cached_property
    def real_range(self) -> tuple[float, float]:
        """The least and the most error for workers this accurate, from the best real crowds to the worst."""
        design, labels = self.design, len(self.design.labels)
        right, errors = design.model.plain_accuracy(labels), [self.performance.error]
        best = min(1 + BEST_WORTH * (design.workers - 1), MAX_WORKERS)
        for hard, workers in ((0, best), (min(WORST_SHARE * (1 - right), MAX_HARD_ITEMS), design.workers)):
            with suppress(CrowdUIError):  # workers who are hardly better than a guess
                crowd = WorkerModel.from_accuracy(right, labels, design.model.samples, hard)
                errors.append(performance(replace(design, model=crowd), workers, draws=DRAWS // 5).error)
        return min(errors), max(errors)

    @property
    def recall(self) -> tuple[float, ...]:
        return self.performance.recall

    @property
    def precision(self) -> tuple[float, ...]:
        return self.performance.precision

    @property
    def reaches_recall(self) -> bool:
        """One label's goal can always be reached, by giving that label more often. Several need not be."""
        return all(self.recall[at] >= goal - 1e-9 for at, goal in enumerate(self.design.recall))

    @property
    def overturns_prior(self) -> bool:
        """Whether any answers can lead to another label than the one that the prior alone gives."""
        design = self.design
        if design.many_labels and design.family == "plain" and not design.costs:  # quicker: let all give one answer
            unanimous = design.workers * np.eye(len(design.labels))[design.likelihood().any(axis=1)]
            return bool(np.ptp(setting_of(design).deciding(design.joint_evidence)(unanimous)))
        return sum(recall > 0 for recall in self.recall) > 1

    @property
    def futility(self) -> str | None:
        """What to tell the user when the answers buy nothing."""
        if self.overturns_prior:
            return None
        design = self.design
        label = design.labels[int(np.argmax(design.prior if np.isnan(self.recall).any() else self.recall))]
        asked = f"the tag {design.tag!r}" if design.tag else "this question"
        return (
            f"With {asked} and {design.workers} an item, workers cannot overturn the prior: every item would be "
            f"labelled {label} whatever they answer, so they buy nothing. Use more workers or another question."
        )

    @cached_property
    def plain_workers(self) -> int | None:
        """The fewest workers with whom the plain question and MAP do as well, or None if MAX_WORKERS do not."""
        target = self.performance.cost * (1 + 1e-9)

        def enough(workers: int) -> bool:
            if workers == self.design.workers:
                return self.plain.cost <= target
            return performance(self._plain, workers, draws=DRAWS // 5).cost <= target

        low, high = 0, self.design.workers
        while not enough(high):
            if high == MAX_WORKERS:
                return None
            low, high = high, min(2 * high, MAX_WORKERS)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if enough(middle) else (middle, high)
        return high

    @cached_property
    def expected_bonus(self) -> float:
        """What an honest worker earns, on gold in the prior's proportions."""
        reach = reachable(self.design.prior, self.design.model)
        return float((reach.mass @ self.design.prior) @ kind_of(self.design).best_pay(reach.beliefs))

    @cached_property
    def guess_bonus(self) -> float:
        """The most that a worker can earn without looking."""
        return float(kind_of(self.design).best_pay(np.array([self.design.prior]))[0])

    def expected_total(self, scored: int, *, guessing: bool = False) -> float:
        """One worker's expected bonus for `scored` gold answers, which the multiplicative rule does not just add."""
        design = self.design
        if design.rule != "multiplicative":
            return scored * (self.guess_bonus if guessing else self.expected_bonus)
        means = [(self.guess_bonus, 1.0)]
        if not guessing:  # a worker keeps one number of samples from item to item
            means = [
                (Forecast(replace(design, model=replace(design.model, samples=((n, 1.0),)))).expected_bonus, share)
                for n, share in design.model.samples
            ]
        return design.max_bonus * scored * sum(share * (mean / design.max_bonus) ** scored for mean, share in means)

    @cached_property
    def ties(self) -> Ties | None:
        """None certifies that every reachable belief has one strictly best choice."""
        design = self.design
        if kind_of(design).stated:
            return None
        reach = reachable(design.prior, design.model)
        best = partition.exactly_best(design.table, reach)
        tied = best.sum(axis=1) > 1
        if not tied.any():
            return None
        order, setting = list(range(len(design.choices))), setting_of(design)
        decision, looks = setting.deciding(design.joint_evidence), design.model.looks(len(design.labels))
        one_way = [reach.likelihood(partition.settle(best, ranks)) for ranks in (order, order[::-1])]
        worst = max(setting.of_choices(likelihood, decision, looks=looks).error for likelihood in one_way)
        twins = alike_choices(design)
        alike = bool((~best[tied] | (twins == twins[best[tied].argmax(axis=1), None])).all())
        return Ties(float((reach.mass[tied] @ design.prior).sum()), max(worst, self.performance.error), alike)

    @cached_property
    def _plain(self) -> BaseDesign:
        return plain_design(self.design)


@lru_cache(maxsize=32)
def forecast_of(design: BaseDesign) -> Forecast:
    """The design's forecast, which is shared so that no sum is done twice."""
    return Forecast(design)
