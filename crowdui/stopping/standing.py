"""Where every item stands after one fit: how certain it is, whether it is done, and what an answer would gain."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdui.aggregation.votes import NONE, Votes
from crowdui.base.arrays import Floats, Ints, Mask
from crowdui.stopping.assessment import Assessment
from crowdui.stopping.balance import balanced
from crowdui.stopping.checks import ENOUGH_CHECKED, random_checks, with_checks
from crowdui.stopping.rule import Rule, Verdicts


@dataclass(frozen=True, eq=False)
class Standing:
    """For each of some tasks, as `next_batch` and the server both see it."""

    answers: Ints
    posterior: Floats
    verdicts: Verdicts
    gain: Floats
    wanted: Mask  # it is neither settled, given up nor at the cap
    ranked: Ints  # the wanted tasks, the most useful first

    @classmethod
    def of(cls, votes: Votes, tasks: "pd.Index[str]", rows: Ints, assessment: Assessment, rule: Rule) -> "Standing":
        """`rows` has each task's number in `votes`, or -1 if it has none."""
        found, answers = assessment.found, np.append(votes.per_task, 0)[rows]
        posterior = assessment.tempered(np.vstack([found.posterior, found.prior])[rows], answers)
        gain, vouched, unchecked = assessment.gain(posterior, answers), np.zeros(len(rows), bool), rows[:0]
        if votes.models:
            predicted = np.append(votes.predicted, False)[rows]
            checks = random_checks(tasks, predicted)
            unchecked = checks[answers[checks] == 0]
            checked = len(checks) - len(unchecked) + (votes.predicted & (votes.gold != NONE)).sum()
            vouched = predicted & (checked >= min(ENOUGH_CHECKED, len(checks)))
            vouched[unchecked] = False
        elif assessment.model.workers is not None:
            once = answers == 1
            gain[once] = balanced(gain[once], votes.counts[rows[once]].argmax(axis=1))
        verdicts = rule.judge(assessment, posterior, answers, vouched)
        wanted = ~verdicts.settled & ~verdicts.given_up & (answers < rule.cap)
        ranks = np.lexsort((verdicts.certainty, -gain.round(12), np.minimum(answers, rule.least)))
        ranked = with_checks(ranks[wanted[ranks]], unchecked)
        gain[ranked] = np.maximum.accumulate(gain[ranked][::-1])[::-1]  # so that a check keeps its place on the server
        return cls(answers, posterior, verdicts, gain, wanted, ranked)
