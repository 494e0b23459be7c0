"""How certain each item is under the posterior of `aggregate`, and what more answers would do for it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from crowdui.aggregation.contradiction import contradicts_design
from crowdui.aggregation.methods import registry
from crowdui.aggregation.methods.auto import pick
from crowdui.aggregation.methods.confusion import crowd_matrix
from crowdui.aggregation.methods.worker_types import fit_worker_types
from crowdui.aggregation.posterior import Estimate, divisor, reachable_goals
from crowdui.aggregation.tempering import INDEPENDENT, temper
from crowdui.aggregation.votes import NONE, Votes
from crowdui.base.arrays import Floats, Ints, chunks, log, softmax
from crowdui.design.kinds import kind_of
from crowdui.design.mistake_costs import Matrix
from crowdui.design.recall import costs_for
from crowdui.stopping import lookahead
from crowdui.stopping.answer_model import AnswerModel, fit_answer_model
from crowdui.stopping.misfit import fits_design

AHEAD = (1, 2, 4, 8)  # the numbers of answers over which a gain is reckoned: one alone seldom changes a label
SMOOTHING = 0.5  # the power to which a posterior is raised for its gain, since the next fit will move it too


@dataclass(frozen=True, eq=False)
class Assessment:
    """One run of the method auto, before gold overrules it. Its methods take any rows of a posterior."""

    method: str
    found: Estimate
    model: AnswerModel
    costs: Matrix | None
    levels: Ints | None  # [label]: its place in the order, where the label given is the posterior's median
    dependence: float  # that of `model`, unless the user asked for another

    def tempered(self, posterior: Floats, answers: Ints) -> Floats:
        """The same posterior, unless the user asked for another dependence than the one that it has."""
        own = self.model.tempering
        if self.dependence == own.dependence:
            return posterior
        power = divisor(answers, own.dependence) / divisor(answers, self.dependence)
        kept = log(self.model.prior) * own.firm_prior
        return softmax((log(posterior) - kept) * power[:, None] + kept)

    def certainty(self, posterior: Floats) -> Floats:
        """The probability of the label that is given. With costs, the share of the stake that is safe.

        A label's stake is its probability times the cost of the worst mistake about it. So when a missed defect costs
        ten false alarms, "ok" needs ten times the odds to be as certain, and "defect" a tenth.
        """
        if self.costs is not None:
            return np.asarray(1 - (posterior @ self._losses).min(axis=1) / (posterior @ self._losses.max(axis=1)))
        if self.levels is None:
            return np.asarray(posterior.max(axis=1))
        return np.asarray(posterior[np.arange(len(posterior)), (posterior @ self._losses).argmin(axis=1)])

    def gain(self, posterior: Floats, answers: Ints) -> Floats:
        """The expected fall in the cost of each item's label for each answer, with the best number of further ones."""
        ahead, gain = np.array(AHEAD)[:, None], np.zeros(len(answers))
        # Flattened about the point where the label changes, which costs move.
        stakes = 0.0 if self.costs is None else log(self._losses.max(axis=1))
        for rows in chunks(len(answers), posterior.shape[1] + len(AHEAD)):
            smooth = softmax(SMOOTHING * (log(posterior[rows]) + stakes) - stakes)
            fresh = lookahead.worth(answers[rows], ahead, self.correlation)
            gain[rows] = (lookahead.expected_gain(smooth, self._losses, self.model.separation, fresh) / ahead).max(
                axis=0
            )
        return gain

    def chance_to_settle(self, posterior: Floats, answers: Ints, more: Ints, stop_at: float) -> Floats:
        """The chance that each item is `stop_at` certain after `more` answers."""
        likeliest = np.argsort(-posterior, axis=1, kind="stable")[:, :2]
        separation = self.model.separation[likeliest[:, 0], likeliest[:, -1]]
        variance = separation * lookahead.worth(answers, more, self.correlation)
        return lookahead.chance_to_settle(self.certainty(posterior), stop_at, variance)

    @property
    def fewest_answers(self) -> int:
        """Two, where workers are learned with no design and no models to hold on to: see `balance` for the cause."""
        design = self.model.design
        modelled = design is not None and (kind_of(design).searched or kind_of(design).stated)
        return 1 if modelled or self.found.predicted is not None or self.method not in registry.LEARNING else 2

    @property
    def correlation(self) -> float:
        """Between two answers to one item, given its label: the tempering's, or that of the design's hard items."""
        return max(self.dependence, self.model.design_dependence)

    @cached_property
    def _losses(self) -> Floats:
        if self.costs is not None:
            return np.asarray(self.costs)
        if self.levels is not None:
            return np.asarray(np.abs(self.levels[:, None] - self.levels), float)
        return 1 - np.eye(len(self.model.prior))


def assess(
    votes: Votes,
    costs: Matrix | None = None,
    *,
    by_design: bool = True,
    dependence: float | None = None,
    least_dependence: float = 0.0,
) -> Assessment:
    """Run the method that `aggregate` would, with the design's costs, or if not `by_design` with `costs`.

    `dependence` replaces its tempering, and `least_dependence` raises it.
    """
    method, people = _estimate(votes.people)
    found, model = registry.beside_models(votes, method, people), fit_answer_model(votes.people, people)
    if votes.models and len(votes.task):  # the models have checked the answers that stand alone
        model = replace(model, crowd=crowd_matrix(votes, votes.where_checkable(votes.clamp(found.posterior))))
    if by_design and votes.design:
        goals = reachable_goals(votes, found)
        costs = costs_for(found.posterior[votes.gold == NONE], goals) if goals else votes.design.costs
    return Assessment(
        method=method,
        found=found,
        model=model,
        costs=costs,
        levels=votes.levels if found.median and costs is None else None,
        dependence=max(model.tempering.dependence, least_dependence) if dependence is None else dependence,
    )


def _estimate(votes: Votes) -> tuple[str, Estimate]:
    """As in `aggregate`, unless that would doubt the design's model for what is only the effect of stopping."""
    method = pick(votes)[0]
    answers = votes.per_task[(votes.gold == NONE) & (votes.per_task > 0)]
    uneven = len(answers) > 0 and answers.min() < answers.max()
    tested = method == "skill" and not votes.many_labels  # the model for many labels makes no such test
    if not (votes.design and tested and uneven and contradicts_design(votes) and fits_design(votes)):
        return method, registry.estimate(votes, method)
    if not kind_of(votes.design).searched:
        method = "full" if votes.from_slider else "map"
        return method, registry.estimate(votes, method)
    fit = fit_worker_types(votes, registry.estimate(votes, "map").posterior, trusted=True)
    return method, Estimate(temper(votes, fit.logs, fit.prior, INDEPENDENT), fit.prior)
