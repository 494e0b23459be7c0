"""A simple model of what one answer says, fitted to reproduce the posterior of `aggregate`.

A method of aggregation gives a posterior for the answers that it has seen. Stopping must also foresee answers that
have not come, and the server must weigh those that came after its last fit. This model does both, for any method.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from crowdui.aggregation.evidence import map_evidence
from crowdui.aggregation.methods.confusion import crowd_matrix
from crowdui.aggregation.methods.records import Records, records_of
from crowdui.aggregation.posterior import Estimate, Tempering, divisor, log_joint
from crowdui.aggregation.tempering import DEPENDENCES, DOUBTS, FIRM_PRIOR, INDEPENDENT, REAL_CROWD
from crowdui.aggregation.votes import Votes
from crowdui.base.arrays import Floats, Ints, log, softmax
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of

MOST_CELLS, FEWEST_TASKS = 20_000, 200  # the sample of tasks × labels on which the tempering is fitted


@dataclass(frozen=True, eq=False)
class AnswerModel:
    """Evidence from each worker's counts, or with none from the design, and then tempered."""

    prior: Floats
    crowd: Floats  # [choice, label]: p(choice | label) for a worker who is not yet known
    design: Design | None
    workers: Records | None = None
    tempering: Tempering = INDEPENDENT

    def evidence(self, votes: Votes, soft_labels: Floats | None = None) -> Floats:
        """[task, label]. Given the `soft_labels` that were counted, no answer vouches for itself."""
        return self.workers.task_evidence(votes, self.crowd, soft_labels) if self.workers else map_evidence(votes)

    def posterior(self, evidence: Floats, answers: Ints) -> Floats:
        return self.tempering.apply(log_joint(evidence, self.prior), answers, self.prior)

    @cached_property
    def separation(self) -> Floats:
        """[label, label]: the squared distance, in standard deviations, between one answer under each of the two.

        It is that of two normal distributions which overlap as much: eight times the Bhattacharyya distance.
        """
        root = np.sqrt(self.crowd)
        return -8 * log((root.T @ root).clip(1e-6, 1 - 1e-9))

    @cached_property
    def design_dependence(self) -> float:
        """The correlation between two answers to one item that the design's hard items bring."""
        design = self.design
        if self.workers is not None or design is None or kind_of(design).stated or not design.model.hard_items:
            return 0.0
        by_look, looks = design.look_likelihood(), design.model.looks(len(self.prior))
        support = softmax(log_joint(design.evidence(), self.prior))  # [choice, label]
        mean = (self.crowd * support).sum(axis=0)
        between = (looks * (by_look.T @ support) ** 2).sum(axis=0) - mean**2
        whole = (self.crowd * support**2).sum(axis=0) - mean**2
        return float(self.prior @ between / max(self.prior @ whole, 1e-12))


def fit_answer_model(votes: Votes, found: Estimate) -> AnswerModel:
    """The design's evidence or the workers' own, with the tempering, that comes nearest to `found`."""
    soft_labels = found.posterior
    if votes.design is None:  # undo the usual tempering, which would make the workers look weaker than they are
        soft_labels = softmax(log(soft_labels) * divisor(votes.per_task, REAL_CROWD.dependence)[:, None])
    soft_labels = votes.where_checkable(votes.clamp(soft_labels))
    crowd, design = crowd_matrix(votes, soft_labels), votes.design
    models = []
    if design is not None:
        models.append(AnswerModel(found.prior, crowd if votes.from_slider else design.likelihood(), design))
    if len(votes.task) == 0:
        return models[0] if design else AnswerModel(found.prior, crowd, None, None, REAL_CROWD)
    usual = FIRM_PRIOR if design else REAL_CROWD
    models.append(AnswerModel(found.prior, crowd, design, records_of(votes, soft_labels), usual))
    answered = np.flatnonzero(votes.per_task)
    tasks = answered[:: len(answered) // max(MOST_CELLS // votes.n_labels, FEWEST_TASKS) + 1]
    fits = [
        _tempered(model, model.evidence(votes, soft_labels)[tasks], votes.per_task[tasks], found.posterior[tasks])
        for model in models
    ]
    return min(fits, key=lambda fit: fit[0])[1]


def _tempered(model: AnswerModel, evidence: Floats, answers: Ints, target: Floats) -> tuple[float, AnswerModel]:
    """The least cross-entropy with `target`, and its model. A few tasks keep the model's own tempering."""
    losses, usual = np.empty((len(DEPENDENCES), len(DOUBTS))), model.tempering
    logs = log_joint(evidence, model.prior)
    for row, dependence in enumerate(DEPENDENCES):
        posterior = replace(usual, dependence=dependence, doubt=0).apply(logs, answers, model.prior)
        losses[row] = [-(target * log((1 - doubt) * posterior + doubt * model.prior)).sum() for doubt in DOUBTS]
    losses += np.abs(DEPENDENCES - usual.dependence)[:, None] + 1e-6 * (DOUBTS + (model.workers is not None))
    best = np.unravel_index(losses.argmin(), losses.shape)
    tempering = replace(usual, dependence=float(DEPENDENCES[best[0]]), doubt=float(DOUBTS[best[1]]))
    return losses[best], replace(model, tempering=tempering)
