"""The answers so far to each question, and the items that still need a label."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from crowdui.aggregation.encode import Encoded, encode_inputs, no_votes
from crowdui.aggregation.labelling import pool_arms
from crowdui.aggregation.methods.auto import pick
from crowdui.aggregation.methods.registry import cautions
from crowdui.aggregation.votes import NONE, Votes
from crowdui.answers.about import about, orders_for, said_once
from crowdui.answers.collected import Collected
from crowdui.base.arrays import Ints
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.text import listing
from crowdui.design.mistake_costs import Costs, cost_matrix
from crowdui.stopping.assessment import Assessment, assess


class Work(NamedTuple):
    """Of one question."""

    votes: Votes
    labels: tuple[str, ...]
    tasks: "pd.Index[str]"
    rows: Ints  # [task]: its number in `votes`, or -1 if it has no answer
    strangers: Sequence[str] = ()  # answered tasks that are not among the study's items
    rounds: Encoded | None = None  # where the answers were given under several designs, with the latest first

    def assessed(self, costs: Costs | None, **tempering: Any) -> Assessment:
        """With several rounds, items stand by all their answers, and the next answer is one to the latest design."""
        options = {"costs": cost_matrix(self.labels, costs), "by_design": costs is None, **tempering}
        if self.rounds is None:
            found = assess(self.votes, **options)
            for message in cautions(self.votes, found.method, found.found):
                warn(message)
            return found
        methods = [pick(arm.votes)[0] for arm in self.rounds.answered().arms]
        latest = assess(self.rounds.arms[0].votes, **options)
        return replace(latest, found=pool_arms(self.rounds, methods), method="+".join(dict.fromkeys(methods)))


@said_once()
def work_of(inputs: Collected, order: Sequence[str] | None, arm: str | None) -> dict[str, Work]:
    """For each question that has answers or a study."""
    study = inputs.study
    if study and len(study.arms) > 1:
        raise CrowdUIError("Arms are compared on equal terms, so stopping takes a study with one design. Give one.")
    if not inputs.sources and not inputs.models and study is None:
        raise CrowdUIError(
            "Give the answers so far, or for a first batch a study, a design with its items, or `models`."
        )
    answered = inputs.answered(arm) if inputs.sources or inputs.models else {}
    parts, works = inputs.parts if study else answered, {}
    open_tasks = list(study.work()) if study else []
    for name, own in orders_for(parts, order, arm).items():
        listed = pd.Index([task for task in open_tasks if task not in parts[name].known], dtype=str)
        with about(name if inputs.questions else ""):
            works[name] = (
                _answered(parts[name], listed, own, arm) if name in answered else _unasked(parts[name], listed)
            )
    if strange := list(dict.fromkeys(task for work in works.values() for task in work.strangers)):
        warn(f"Left out {len(strange):,} answered task(s) that are not among the items: {listing(strange, most=3)}.")
    return works


def spent_on(inputs: Collected, works: Mapping[str, Work], arm: str | None) -> int:
    """One answer is a worker's whole screen. Those of workers who are left out were paid for too."""
    if inputs.questions and inputs.sources:
        return len(inputs.read_all(arm=arm).drop_duplicates(["task", "worker"])) + inputs.unused
    return len(next(iter(works.values())).votes.task) + inputs.unused


def _unasked(inputs: Collected, listed: "pd.Index[str]") -> Work:
    design = next(iter(inputs.arms.values()))
    return Work(no_votes(design), design.labels, listed, pd.Index([]).get_indexer(listed))


def _answered(inputs: Collected, listed: "pd.Index[str]", order: Sequence[str] | None, arm: str | None) -> Work:
    study, latest = inputs.study, _latest(inputs)
    arms = dict(sorted(inputs.arms.items(), key=lambda named: named[1].fingerprint != latest))
    encoded = encode_inputs(replace(inputs, arms=arms), order=order, arm=arm)
    if len(encoded.arms) > 1 and latest is None:
        names = listing(one.name for one in encoded.arms)
        raise CrowdUIError(
            f"These answers were given under several designs ({names}), and stopping takes one. Choose an `arm`."
        )
    votes, rounds = encoded.everyone, encoded if len(encoded.arms) > 1 else None
    answered = encoded.tasks[(votes.gold == NONE) & (votes.per_task > 0)]
    strangers = [task for task in answered if task not in study.items] if study and len(arms) == 1 else []
    tasks = listed if study else encoded.tasks[votes.gold == NONE]
    return Work(votes, encoded.arms[0].labels, tasks, encoded.tasks.get_indexer(tasks), strangers, rounds)


def _latest(inputs: Collected) -> str | None:
    """The fingerprint of the design to go on with: the study's, or else the last database's."""
    arms = inputs.studies[-1].arms if inputs.studies else {}
    return next(iter(arms.values())).fingerprint if len(arms) == 1 else None
