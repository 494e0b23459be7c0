"""The stopping rule for answers that arrive one by one, between fits."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from crowdui.aggregation.encode import encode
from crowdui.aggregation.votes import NONE
from crowdui.base.arrays import Floats, Ints, log, softmax
from crowdui.design.base_design import Answer
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of
from crowdui.stopping.assessment import assess, no_votes
from crowdui.stopping.rule import Rule, Verdicts
from crowdui.study.settings import Settings

_STATES = ("open", "settled", "given up")


class LiveRule:
    """One fit to one design's answers. An item is judged as `next_batch` would, and then moved by its later answers.

    Making one is slow. It never changes afterwards, so one thread can make it for another.
    """

    def __init__(
        self, design: Design, settings: Settings, answers: pd.DataFrame | None = None, known: Mapping[str, str] = {}
    ) -> None:
        assert settings.stop_at is not None
        self._rule = Rule(settings.stop_at, settings.min_answers, settings.answers_per_item)
        self._choices = {choice: at for at, choice in enumerate(kind_of(design).votes)}
        votes, tasks, workers = no_votes(design), [], []
        if answers is not None and len(answers):
            answered = set(answers["task"].unique())
            encoded = encode(answers, {"": design}, gold={task: known[task] for task in known if task in answered})
            votes, tasks, workers = encoded.arms[0].votes, encoded.tasks.tolist(), encoded.workers.tolist()
        self._rows, self._workers = ({name: at for at, name in enumerate(names)} for names in (tasks, workers))
        self._blank, self._counts = replace(no_votes(design), gold=np.full(1, NONE)), votes.per_task
        self._assessment = assessment = assess(votes, least_dependence=settings.dependence)
        model, posterior = assessment.model, assessment.found.posterior
        # What the method knew of each item beyond the simple model, which later answers leave as it is.
        self._offsets = (
            log(posterior) - log(model.posterior(model.evidence(votes), self._counts)) if tasks else posterior
        )
        verdicts = self._judge(posterior, self._counts)
        self._states = np.where(votes.gold == NONE, _states(verdicts), _STATES.index("settled"))
        unknown = verdicts.certainty[votes.gold == NONE]
        self._moved = lru_cache(maxsize=4096)(self._move)
        self.method, self.answers = assessment.method, len(votes.task)
        self.mean_certainty = float(unknown.mean()) if len(unknown) else None

    def fitted_state(self, task: str, answers: int) -> str | None:
        """The state that the fit gave an item, or None if it saw another number of answers."""
        row = self._rows.get(task)
        return _STATES[self._states[row]] if row is not None and self._counts[row] == answers else None

    def state(self, task: str, answers: tuple[tuple[str, Answer], ...]) -> str:
        """Whether an item with these answers, each with its worker, is "settled", "given up" or "open"."""
        if len(answers) < self._rule.least:
            return "open"
        if fitted := self.fitted_state(task, len(answers)):
            return fitted
        # Where neither the item nor its workers matter, they are left out of the cache's key.
        row, workers = self._rows.get(task), {} if self._assessment.model.workers is None else self._workers
        row = row if row is not None and np.abs(self._offsets[row]).max() > 1e-9 else None
        return self._moved(row, tuple(sorted((workers.get(worker, -1), answer) for worker, answer in answers)))

    def _move(self, row: int | None, answers: tuple[tuple[int, Answer], ...]) -> str:
        workers, given = zip(*answers, strict=True)
        beliefs = np.array(given, float) / 100 if self._blank.from_slider else None
        choice = np.array([self._choices[one] for one in given]) if beliefs is None else beliefs.argmax(axis=1)
        model, count = self._assessment.model, np.array([len(given)])
        if model.workers is None:
            one_task = np.zeros(len(given), np.int32)
            evidence = model.evidence(replace(self._blank, task=one_task, choice=choice, beliefs=beliefs))
        else:
            evidence = model.workers.evidence(np.array(workers), choice, model.crowd).sum(axis=0, keepdims=True)
        posterior = model.posterior(evidence, count)
        if row is not None:
            posterior = softmax(log(posterior) + self._offsets[row])
        return _STATES[_states(self._judge(posterior, count))[0]]

    def _judge(self, posterior: Floats, answers: Ints) -> Verdicts:
        return self._rule.judge(self._assessment, self._assessment.tempered(posterior, answers), answers)


def _states(verdicts: Verdicts) -> Ints:
    return verdicts.settled + 2 * verdicts.given_up
