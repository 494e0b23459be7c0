"""Where items stand when a worker answers all their questions at once: an item is settled when all of them are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from crowdui.base.arrays import Floats, Ints, Mask
from crowdui.stopping.rule import Rule
from crowdui.stopping.standing import Standing


class Screens(NamedTuple):
    tasks: "pd.Index[str]"
    answers: Ints
    certainty: Floats  # of the least certain question
    settled: Mask
    given_up: Mask
    room: Ints  # how many more answers each may get, or 0 if it wants none
    ranked: Ints  # the tasks that want more, the most useful first

    @classmethod
    def of(cls, tasks: Sequence["pd.Index[str]"], standings: Sequence[Standing], rule: Rule) -> "Screens":
        """Each question has its own `tasks`, which lack those whose label it knows."""
        every = tasks[0].append(list(tasks[1:])).unique()
        answers, room, gain = np.zeros(len(every), int), np.zeros(len(every), int), np.zeros(len(every))
        certainty, settled, hopeless = np.ones(len(every)), np.ones(len(every), bool), np.ones(len(every), bool)
        for own, standing in zip(tasks, standings, strict=True):
            rows, verdicts = every.get_indexer(own), standing.verdicts
            answers[rows] = np.maximum(answers[rows], standing.answers)
            room[rows] = np.maximum(room[rows], np.where(standing.wanted, rule.cap - standing.answers, 0))
            gain[rows] += standing.gain * standing.wanted
            certainty[rows] = np.minimum(certainty[rows], verdicts.certainty)
            settled[rows] &= verdicts.settled
            hopeless[rows] &= verdicts.settled | verdicts.given_up
        ranks = np.lexsort((certainty, -gain.round(12), np.minimum(answers, rule.least)))
        ranked = ranks[room[ranks] > 0] if len(standings) > 1 else standings[0].ranked  # which has the models' checks
        return cls(every, answers, certainty, settled, hopeless & ~settled, room, ranked)
