"""The stopping rule for answers that arrive one by one, between fits."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import count
from statistics import fmean

import numpy as np
import pandas as pd

from crowdui.aggregation.encode import encode, no_answers, no_votes
from crowdui.aggregation.votes import NONE
from crowdui.base.arrays import Ints, log, softmax
from crowdui.base.text import in_words
from crowdui.design.base_design import Answer
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of
from crowdui.stopping.assessment import assess
from crowdui.stopping.rule import Rule, Verdicts
from crowdui.stopping.standing import Standing
from crowdui.stopping.told import untrue_prior
from crowdui.store.demand import Answers
from crowdui.study.predictions import Predictions
from crowdui.study.settings import Settings

_STATES = ("open", "settled", "given up")
_ENOUGH_FOR_A_MIX = 200  # answers


class LiveRule:
    """One fit to one design's answers. An item is judged as `next_batch` would, and then moved by its later answers.

    Making one is slow. It never changes afterwards, so one thread can make it for another.
    """

    def __init__(
        self,
        design: Design,
        settings: Settings,
        answers: pd.DataFrame | None = None,
        known: Mapping[str, str] = {},
        models: Predictions | None = None,
    ) -> None:
        self._rule = Rule.of(settings)
        self._choices = {choice: at for at, choice in enumerate(kind_of(design).votes)}
        answers = no_answers() if answers is None else answers
        answered = set(answers["task"].unique())
        gold = known if models else {task: known[task] for task in known if task in answered}
        encoded = encode(answers, {"": design}, gold=gold, models=models)
        votes, tasks = encoded.arms[0].votes, encoded.tasks
        self._rows, self._workers = (dict(zip(ids.tolist(), count())) for ids in (tasks, encoded.workers))
        self._blank, self._counts = replace(no_votes(design), gold=np.full(1, NONE)), votes.per_task
        self._assessment = assessment = assess(votes, least_dependence=settings.dependence)
        model, posterior = assessment.model, assessment.found.posterior
        # What the method knew of each item beyond the simple model, which later answers leave as it is.
        self._offsets = log(posterior) - log(model.posterior(model.evidence(votes), self._counts))
        work = np.flatnonzero(votes.gold == NONE)
        standing = Standing.of(votes, tasks[work], work, assessment, self._rule)
        self._states, self._gains = np.full(len(tasks), _STATES.index("settled")), np.zeros(len(tasks))
        self._states[work], self._gains[work] = _states(standing.verdicts), standing.gain
        self._moved = lru_cache(maxsize=4096)(self._move)
        self.method, self.answers = assessment.method, len(votes.task)
        seen, ranked = standing.answers > 0, standing.ranked
        self.mean_certainty = float(standing.verdicts.certainty[seen].mean()) if seen.any() else None
        self.unseen = tasks[work[ranked[~seen[ranked]]]]  # wanted, with no answer yet, and the most useful first
        self.by_models = int((standing.verdicts.settled & ~seen).sum())
        enough = models and standing.answers.sum() >= _ENOUGH_FOR_A_MIX
        self.untrue = enough and untrue_prior(design, np.average(standing.posterior, 0, standing.answers))

    def fitted_state(self, task: str, answers: int) -> str | None:
        """The state that the fit gave an item, or None if it saw another number of answers."""
        row = self._rows.get(task)
        return _STATES[self._states[row]] if row is not None and self._counts[row] == answers else None

    def judge(self, task: str, answers: Answers) -> tuple[str, float]:
        """Whether an item with these answers is "settled", "given up" or "open", and what another would gain."""
        row = self._rows.get(task)
        if row is not None and self._counts[row] == len(answers):
            return _STATES[self._states[row]], float(self._gains[row])
        if not answers:
            return "open", 0.0
        # Where neither the item nor its workers matter, they are left out of the cache's key.
        workers = {} if self._assessment.model.workers is None else self._workers
        row = row if row is not None and np.abs(self._offsets[row]).max() > 1e-9 else None
        return self._moved(row, tuple(sorted((workers.get(worker, -1), answer) for worker, answer in answers)))

    def _move(self, row: int | None, answers: tuple[tuple[int, Answer], ...]) -> tuple[str, float]:
        workers, given = zip(*answers, strict=True)
        beliefs = np.array(given, float) / 100 if self._blank.from_slider else None
        choice = np.array([self._choices[one] for one in given]) if beliefs is None else beliefs.argmax(axis=1)
        model, size = self._assessment.model, np.array([len(given)])
        if model.workers is None:
            one_task = np.zeros(len(given), np.int32)
            evidence = model.evidence(replace(self._blank, task=one_task, choice=choice, beliefs=beliefs))
        else:
            evidence = model.workers.evidence(np.array(workers), choice, model.crowd).sum(axis=0, keepdims=True)
        posterior = model.posterior(evidence, size)
        if row is not None:
            posterior = softmax(log(posterior) + self._offsets[row])
        assessment = self._assessment
        posterior = assessment.tempered(posterior, size)
        gain = 0.0 if assessment.found.predicted is None else assessment.gain(posterior, size).item()
        return _STATES[_states(self._rule.judge(assessment, posterior, size))[0]], gain


class ScreenRule:
    """A fit for each question of a screen. An item stays open while any question is, and is settled when all are."""

    def __init__(self, rules: Mapping[str, LiveRule]) -> None:
        self._rules, first = rules, next(iter(rules.values()))
        self.unseen, self.by_models, self.untrue = first.unseen, first.by_models, first.untrue  # only one has models
        self.method = in_words(list(dict.fromkeys(rule.method for rule in rules.values())))
        self.answers = first.answers
        certainties = [rule.mean_certainty for rule in rules.values() if rule.mean_certainty is not None]
        self.mean_certainty = fmean(certainties) if certainties else None

    def fitted_state(self, task: str, answers: int) -> str | None:
        states = [state for rule in self._rules.values() if (state := rule.fitted_state(task, answers))]
        return _least_settled(states) if len(states) == len(self._rules) else None

    def judge(self, task: str, answers: Mapping[str, Answers]) -> tuple[str, float]:
        """By the questions that `answers` has."""
        states, gains = zip(*(self._rules[name].judge(task, given) for name, given in answers.items()), strict=True)
        return _least_settled(states), sum(gains)


def _least_settled(states: Collection[str]) -> str:
    return next(state for state in ("open", "given up", "settled") if state in states)


def _states(verdicts: Verdicts) -> Ints:
    return verdicts.settled + 2 * verdicts.given_up
