"""The worker model whose errors on the pilot's question are the measured ones.

Such a model describes the crowd as `aggregate` sees it, after it has learned each worker. So the model's forecasts,
which are for MAP, stand for `aggregate`'s.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from scipy.optimize import brentq

from crowdui.base.arrays import Floats
from crowdui.design.accuracy import Setting
from crowdui.design.design import Design
from crowdui.design.hard_items import TYPICAL_SHARE
from crowdui.design.kinds import kind_of
from crowdui.design.worker_model import MAX_HARD_ITEMS, WorkerModel
from crowdui.fitting.error_curve import ErrorCurve

MANY = 25  # answers an item, past which the curve is only extrapolation
_ANSWERS = (1, 3, 9, MANY)
_FLOORS = (0.1, 0.25, 0.45, 0.62, 0.78, 0.88, 0.97)  # those tried, as shares of the error with many answers
_NOISES = (0.99, 0.85, 0.7, 0.55, 0.4, 0.25, 0.12, 0.04, 0.01)
_FEWEST_HARD_ITEMS = 0.001  # since 0 would mean the paper's exact model
_OF_GUESSING = 0.95  # the highest error to match, since a model that tells nothing cannot choose a question
_EXACT = 20  # the extra weight of the error with the next design's workers
_USUAL = 0.02  # the pull to typical hard items on an even mix. It grows with skew, under which errors say less of them
_ANSWERS_ALIKE = 1.0  # the weight of each choice's share of the answers
_DRAWS = 4_000


@dataclass(frozen=True)
class Matcher:
    """A question, as workers were asked it, on items with the true mix of labels."""

    question: Design
    mix: tuple[float, ...]
    curve: ErrorCurve
    given: Floats  # [choice]: its share of the answers

    def best(self, workers: int) -> WorkerModel:
        """The model that has the curve's error with `workers` answers, and follows the rest of it most closely."""
        workers = min(workers, MANY)
        most = _OF_GUESSING * (1 - max(self.mix))
        targets = {answers: min(self.curve.at(answers).value, most) for answers in {*_ANSWERS, workers}}

        def misfit(model: WorkerModel) -> float:
            gaps = {answers: np.sqrt(self.error(model, answers)) - np.sqrt(targets[answers]) for answers in targets}
            unusual = model.hard_items - TYPICAL_SHARE * (1 - model.plain_accuracy(len(self.mix)))
            apart = sum(gap**2 for gap in gaps.values()) + _EXACT * gaps[workers] ** 2
            return float(
                apart + _USUAL * (unusual / min(2 * most, 1)) ** 2 + _ANSWERS_ALIKE * self._unlike_answers(model)
            )

        shares = dict.fromkeys(hard_items_for(self.mix, part * targets[MANY]) for part in _FLOORS)
        return min((self._with_error(share, workers, targets[workers]) for share in shares), key=misfit)

    def ends(self, model: WorkerModel) -> list[WorkerModel]:
        """Models for the best and the worst plausible errors, with the floor scaled alike."""
        errors, floor = self.curve.at(3), Setting(self.mix, 1).floor(model).error
        return [self._with_error(hard_items_for(self.mix, floor * end / errors.value), 3, end) for end in errors[1:]]

    def error(self, model: WorkerModel, answers: int) -> float:
        if kind_of(self.question).stated:  # a slider reveals every sample
            answers = round(answers * sum(n * share for n, share in model.samples))
            likelihood = model.sample_likelihood(len(self.mix))
        else:
            likelihood = self.question.look_likelihood(model)
        return Setting(self.mix, answers).of_choices(likelihood, looks=model.looks(len(self.mix)), draws=_DRAWS).error

    def _unlike_answers(self, model: WorkerModel) -> float:
        """The squared distance between the roots of the choices' shares and of those that the model predicts.

        Quite different workers can have the same errors, and `aggregate` will start from this model's.
        """
        if kind_of(self.question).stated:
            return 0.0
        return float(((np.sqrt(self.question.likelihood(model) @ self.mix) - np.sqrt(self.given)) ** 2).sum())

    def _with_error(self, hard_items: float, answers: int, error: float) -> WorkerModel:
        """The noisiest model with this error, or else the nearest.

        Under a skewed prior the error rises again at very low noise, where hard items can no longer be told from clear.
        """

        def model(noise: float) -> WorkerModel:
            return WorkerModel(round(noise, 3), self.question.model.samples, hard_items)

        @cache
        def excess(noise: float) -> float:
            return self.error(model(noise), answers) - error

        for high, low in pairwise(_NOISES):
            if excess(low) < 0:
                return model(_root(excess, low, high, 0.003))
        return model(min(_NOISES, key=excess))


def hard_items_for(mix: tuple[float, ...], floor: float) -> float:
    """The share of hard items that gives this floor. On an even mix the two are the same."""

    def excess(share: float) -> float:
        return Setting(mix, 1).floor(WorkerModel(0.5, 1, share)).error - floor

    if floor <= 0:
        return 0.0
    return round(_root(excess, _FEWEST_HARD_ITEMS, MAX_HARD_ITEMS, 1e-4), 3)


def _root(rising: Callable[[float], float], low: float, high: float, tolerance: float) -> float:
    """Where the function crosses 0, or the end that comes nearest."""
    if rising(low) >= 0:
        return low
    return high if rising(high) <= 0 else float(brentq(rising, low, high, xtol=tolerance))
