"""A pilot's answers, designs and known labels for one question, gathered from whatever the user has."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from crowdui.aggregation.encode import encode
from crowdui.aggregation.votes import NONE, Votes
from crowdui.answers.checks import split_arms
from crowdui.answers.collected import Collected
from crowdui.base.arrays import Floats, Ints
from crowdui.base.errors import CrowdUIError
from crowdui.base.text import listing
from crowdui.design.accuracy import Setting
from crowdui.design.arms import check_same_labels
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of
from crowdui.design.mistake_costs import Matrix
from crowdui.simulation.simulate import SIMULATED

MAX_ARMS = 6
MOST_LABELS_IN_FULL = 100  # with more, trying each method and weighting each label would take minutes
_MOST_NAMED = 6  # choices in an arm's title
ArmRows = tuple[Design, pd.DataFrame]
ENOUGH_ITEMS = 0.8  # a number of workers is tried only if this share of each label's items has that many answers


@dataclass(frozen=True, eq=False)
class PilotArm:
    """One arm's answers. Its votes hold no gold, and number tasks and workers as every other arm's do."""

    name: str
    design: Design
    answers: pd.DataFrame
    votes: Votes
    truth: Ints  # [task]: the known label's place in this design's labels, or NONE

    @cached_property
    def people(self) -> Ints:
        return np.unique(self.votes.worker)

    @cached_property
    def scored_tasks(self) -> Ints:
        """The tasks that have both a known label and an answer in this arm."""
        return np.flatnonzero((self.truth != NONE) & (self.votes.per_task > 0))

    @cached_property
    def pooled(self) -> bool:
        """Whether all known items count alike, since there are too many labels to measure each one's error."""
        labels = len(self.design.labels)
        fewest = np.bincount(self.truth[self.truth != NONE], minlength=labels).min()
        return labels > MOST_LABELS_IN_FULL or (self.design.many_labels and bool(fewest < 2))

    @cached_property
    def strata(self) -> Ints:
        """[task]: the group within which it is weighted."""
        return np.minimum(self.truth, 0) if self.pooled else self.truth

    @cached_property
    def most_workers(self) -> int:
        """The most workers an item for which the error can be measured. It is 0 if no task can be scored."""
        answers, labels = self.votes.per_task[self.scored_tasks], self.strata[self.scored_tasks]
        by_label = [np.sort(answers[labels == label]) for label in np.unique(labels)]
        return min((int(own[int(round(len(own) * (1 - ENOUGH_ITEMS), 9))]) for own in by_label), default=0)

    @cached_property
    def losses(self) -> Floats:
        """[true label, label given]: 1 for a mistake, or with costs its share of the costliest."""
        costs = Setting(self.design.prior, 1, self.design.costs).loss
        return np.asarray(costs / costs.max())


@dataclass(frozen=True, eq=False)
class Pilot:
    """The arms that have answers, and what they share. `labels` and `truth` are in the first arm's order."""

    arms: Sequence[PilotArm]
    empty_arms: Sequence[str]
    tasks: "pd.Index[str]"
    gold: Mapping[str, str]  # what bonuses are paid on
    known: Mapping[str, str]  # what labels are scored on
    paid: Mapping[str, ArmRows]  # by arm: all that earns pay, with the answers of workers who are left out
    simulated: bool

    @property
    def labels(self) -> tuple[str, ...]:
        return self.arms[0].design.labels

    @property
    def truth(self) -> Ints:
        return self.arms[0].truth

    @property
    def weighted(self) -> bool:
        """Whether mistakes count by their cost."""
        return self.arms[0].design.costs is not None

    @cached_property
    def titles(self) -> dict[str, str]:
        """What a sentence calls each arm: its question, and as much more as it takes to tell it from the others."""
        forms = {arm.name: _titles(arm) for arm in self.arms}
        taken = Counter(title for own in forms.values() for title in set(own))
        return {name: next(title for title in own if taken[title] == 1) for name, own in forms.items()}


def _titles(arm: PilotArm) -> tuple[str, ...]:
    question, choices = f"“{arm.design.question}”", [choice.text for choice in arm.design.choices] or ["a slider"]
    with_choices = f"{question} ({' / '.join(choices)})" if len(choices) <= _MOST_NAMED else question
    return question, with_choices, f"{question} (group {arm.name})"


def read_pilot(
    inputs: Collected, paid: pd.DataFrame, used: pd.DataFrame, truth: Mapping[str, str], *, simulated: bool
) -> Pilot:
    """One question's pilot. `paid` has its answers that earn pay, and `used` those of them that count for labels."""
    check_same_labels(inputs.arms)
    designs, known = _with_common_costs(inputs.arms), {**inputs.known, **truth}
    tasks, workers = (pd.Index(used[name].unique()).sort_values() for name in ("task", "worker"))
    parts, answered = _by_arm_name(paid, designs), split_arms(used, designs)
    if len(parts) > MAX_ARMS:
        raise CrowdUIError(f"A report compares up to {MAX_ARMS} arms, and these answers have {len(parts)}. Give fewer.")
    true_labels = pd.Index([known.get(task, "") for task in tasks.tolist()])
    arms = [
        PilotArm(name, one, own, _votes(own, one, tasks, workers), pd.Index(one.labels).get_indexer(true_labels))
        for name, (one, rows) in parts.items()
        if len(own := rows[rows["worker"].isin(workers)])
    ]
    return Pilot(
        arms=arms,
        empty_arms=[name for name in designs if name not in answered],
        tasks=tasks,
        gold=inputs.gold,
        known=known,
        paid=parts,
        simulated=simulated or bool(workers.str.startswith(SIMULATED).any()),
    )


def _with_common_costs(designs: Mapping[str, Design]) -> dict[str, Design]:
    """Arms are compared on one measure, so those that state no costs of mistakes take the others'.

    Costs that serve a recall differ from question to question, and the mildest stand for all.
    """
    costed = sorted((one for one in designs.values() if one.costs), key=lambda one: np.max(one.costs or 0))
    stated = [design for design in costed if design.judged_by_cost] or costed[:1]
    if not stated:
        return dict(designs)
    if len({_costs_for(design, stated[0].labels) for design in stated}) > 1:
        raise CrowdUIError("The arms' designs put different costs on mistakes. Give designs with the same costs.")
    return {name: replace(one, costs=_costs_for(stated[0], one.labels), recall=()) for name, one in designs.items()}


def _costs_for(design: Design, labels: Sequence[str]) -> Matrix:
    places = [design.labels.index(label) for label in labels]
    return tuple(map(tuple, np.asarray(design.costs)[np.ix_(places, places)].tolist()))


def _by_arm_name(frame: pd.DataFrame, designs: Mapping[str, Design]) -> dict[str, ArmRows]:
    """Each arm's design and answers. The `arm` column splits a design's rows, since arms may share a design."""
    parts: dict[str, ArmRows] = {}
    for given, mask in split_arms(frame, designs).items():
        rows = frame[mask]
        names = rows["arm"].replace("", given) if "arm" in rows else pd.Series(given, rows.index)
        for name, part in rows.groupby(names, observed=True):
            parts[f"{name} ({given})" if name in parts else str(name)] = designs[given], part
    return parts


def _votes(answers: pd.DataFrame, design: Design, tasks: "pd.Index[str]", workers: "pd.Index[str]") -> Votes:
    used = ["task", "worker", "label", *(f"p_{label}" for label in design.labels if kind_of(design).stated)]
    own = encode(answers.drop_duplicates(["task", "worker"]).filter(used), {"": design})
    votes = own.arms[0].votes
    if kind_of(design).stated and votes.beliefs is None:
        raise CrowdUIError(f"A slider's answers need the chances stated. Give the columns {listing(used[3:])}.")
    task = tasks.get_indexer(own.tasks)[votes.task]
    worker = workers.get_indexer(own.workers)[votes.worker]
    votes = replace(votes, task=task, worker=worker, gold=np.full(len(tasks), NONE), n_workers=len(workers))
    return votes.take(np.lexsort((worker, task)))
