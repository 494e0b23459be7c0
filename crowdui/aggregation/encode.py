"""From a table of answers to arrays, in an order of their own, so that the order of the rows never matters."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from crowdui.aggregation.beliefs import stated_beliefs
from crowdui.aggregation.claims import claims_of, labels_in
from crowdui.aggregation.votes import NONE, Votes
from crowdui.answers.beliefs import belief_columns
from crowdui.answers.checks import split_arms
from crowdui.answers.collected import Collected
from crowdui.base.arrays import Ints
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import fold, label_matcher
from crowdui.base.text import listing
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of
from crowdui.design.names import MAX_LABELS
from crowdui.study.predictions import Predictions
from crowdui.tables.cells import Cells, cell_number, cell_text, distinct, tally

MAX_CELLS = 100_000_000  # tasks × labels


@dataclass(frozen=True)
class Arm:
    """The answers to one design, or all of them when there is no design."""

    name: str
    labels: tuple[str, ...]
    votes: Votes


@dataclass(frozen=True)
class Encoded:
    """Answers as arrays. The arms share the numbers of the tasks and the workers, and have the same labels.

    With models, the tasks include all that have a prediction, and the first arm's `votes` holds the models.
    """

    tasks: "pd.Index[str]"
    workers: "pd.Index[str]"
    arms: tuple[Arm, ...]

    @cached_property
    def everyone(self) -> Votes:
        """All the arms' answers under the first arm's labels. With several, each choice stands for its label alone."""
        first = self.arms[0]
        if len(self.arms) == 1:
            return first.votes
        named = [
            np.array([*map(first.labels.index, arm.labels), len(first.labels)])[arm.votes.votes_for][arm.votes.choice]
            for arm in self.arms
        ]
        task, worker = (np.concatenate([getattr(arm.votes, name) for arm in self.arms]) for name in ("task", "worker"))
        choice, votes_for = np.concatenate(named), np.append(np.arange(len(first.labels)), NONE)
        return replace(first.votes, task=task, worker=worker, choice=choice, votes_for=votes_for, beliefs=None)

    def answered(self) -> "Encoded":
        """Without the models, and the tasks that have only their predictions."""
        if not self.arms[0].votes.models:
            return self
        tasks = np.flatnonzero(self.everyone.per_task)
        arms = (replace(arm, votes=replace(arm.votes, models=()).of_tasks(tasks)) for arm in self.arms)
        return Encoded(self.tasks[tasks], self.workers, tuple(arms))


def as_order(order: Sequence[Any] | str | None) -> list[str] | None:
    if order is None:
        return None
    if isinstance(order, set | frozenset) or not isinstance(order, Iterable):
        raise CrowdUIError("Give the order as a list of the labels from lowest to highest, such as low,mid,high.")
    levels = [cell_text(level).strip() for level in (order.split(",") if isinstance(order, str) else order)]
    if len(levels) < 2 or not all(levels) or len(set(map(fold, levels))) < len(levels):
        raise CrowdUIError(f"The order must name two or more labels, each once, but got {listing(levels) or 'none'}.")
    return levels


def encode_inputs(inputs: Collected, *, order: Sequence[str] | None = None, arm: str | None = None) -> Encoded:
    """Read and number the answers. Each arm's `votes` is ready for any method, whole or after `Votes.take`."""
    if not inputs.sources and not inputs.models:
        raise CrowdUIError("No file of answers was given. Name at least one.")
    answers = inputs.read(arm=arm) if inputs.sources else no_answers()
    if not inputs.arms and "design" in answers:
        warn(
            "These answers were collected with a design, but none was given, so its choices are taken for labels. "
            "Unless it is the plain question, give it as `design`."
        )
    if not inputs.models and (used := [store.path for store in inputs.stores if store.had_models]):
        warn(f"{used[0]} asked only about the items that models were unsure of. Give `models`, or the study too.")
    encoded = encode(answers, inputs.arms, gold=inputs.known, order=order, models=inputs.models)
    del answers
    pa.default_memory_pool().release_unused()  # or Arrow keeps the text's memory, which numpy cannot use
    return encoded


def no_answers() -> pd.DataFrame:
    return pd.DataFrame({"task": [], "worker": [], "label": []}, dtype=str)


def no_votes(design: Design) -> Votes:
    """A design's question before its first answer."""
    return encode(no_answers(), {"": design}).arms[0].votes


def encode(
    answers: pd.DataFrame,
    designs: Mapping[str, Design],
    *,
    gold: Mapping[str, str] | None = None,
    order: Sequence[str] | None = None,
    models: Predictions | None = None,
) -> Encoded:
    """Number everything in answers that have been read and checked. `designs` has one for each arm, or is empty."""
    tasks, task = _ranked(answers["task"]) if models is None else _with_predicted(answers["task"], models)
    workers, worker = _ranked(answers["worker"])
    known = _gold_of(tasks, gold or {})
    arms: list[Arm] = []
    for name, design, rows in _split(answers, designs):
        labels = design.labels if design else _labels_of(answers, known, order, models)
        _check_size(len(tasks), labels)
        choices = kind_of(design).votes if design else {x: x for x in labels}
        choice = _choice_numbers(answers, rows, list(choices))
        ranks = np.argsort((task[rows].astype(np.int64) * len(workers) + worker[rows]) * len(choices) + choice)
        rows, choice = rows[ranks], choice[ranks]
        votes = Votes(
            task=task[rows],
            worker=worker[rows],
            choice=choice,
            beliefs=stated_beliefs(answers, rows, choice, labels) if list(choices) == list(labels) else None,
            votes_for=np.array([NONE if label is None else labels.index(label) for label in choices.values()]),
            gold=_gold_numbers(len(tasks), known, labels),
            n_labels=len(labels),
            n_workers=len(workers),
            order=_levels(labels, order or (labels if design and design.ordered else None)),
            design=design,
            models=claims_of(models, tasks, labels) if models and not arms else (),
            from_columns=bool(belief_columns(answers)),
        )
        if votes.beliefs is None and (unused := [n for n in belief_columns(answers) if answers[n].iloc[rows].count()]):
            warn(
                f"The answers' column(s) {listing(unused, most=3)} are not used: a worker's chances need a column for "
                "every label, and a slider or the plain question. If they are a model's, give them as `models`."
            )
        arms.append(Arm(name, labels, votes))
    if any(set(arm.labels) != set(arms[0].labels) for arm in arms):
        names = listing(arm.name for arm in arms)
        raise CrowdUIError(f"The arms {names} have different labels, so cannot be pooled. Choose one with `arm`.")
    return Encoded(tasks, workers, tuple(arms))


def _ranked(cells: Cells) -> tuple["pd.Index[str]", Ints]:
    """The ids, sorted, and each row's place among them. Ids that differ only in a final number count up."""
    codes, ids = distinct(cells)
    ranks, stems = ids.argsort(), ids.str.rstrip("0123456789")
    if len(ids) and (stems == stems[0]).all():
        ranks = ranks[np.argsort(ids.str.len().to_numpy()[ranks], kind="stable")]
    return ids[ranks], np.argsort(ranks).astype(np.int32)[codes]


def _with_predicted(answered: Cells, models: Predictions) -> tuple["pd.Index[str]", Ints]:
    """As `_ranked`, with the tasks that have only predictions."""
    tasks, places = _ranked(pd.concat([answered, pd.Series(models.tasks)]))
    task, predicted = np.split(places, [len(answered)])
    if len(task) and not np.isin(task, predicted).any():
        raise CrowdUIError(
            f"{models.source} has no prediction for any answered task. It names {listing(models.tasks, most=3)}, and "
            f"the answers {listing(tasks[np.unique(task)], most=3)}. Use the same ids in both."
        )
    return tasks, task


def _split(answers: pd.DataFrame, designs: Mapping[str, Design]) -> list[tuple[str, Design | None, Ints]]:
    """Each design's rows, and the name of its arm if there are several. Arms that differ only in wording are one."""
    masks = (
        split_arms(answers, designs) if len(designs) > 1 and len(answers) else dict.fromkeys(designs, np.ones(1, bool))
    )
    alike: dict[str, list[str]] = {}
    for name in masks:
        alike.setdefault(designs[name].fingerprint, []).append(name)
    if len(alike) <= 1:
        return [("", next((designs[name] for name in masks), None), np.arange(len(answers)))]
    return [
        ("+".join(names), designs[names[0]], np.flatnonzero(np.any([masks[name] for name in names], axis=0)))
        for names in alike.values()
    ]


def _gold_of(tasks: "pd.Index[str]", gold: Mapping[str, str]) -> dict[int, str]:
    """The gold of these tasks, by their numbers."""
    places = tasks.get_indexer(pd.Index(list(gold), dtype=str)).tolist() if gold else []
    known = dict(sorted((at, label) for at, label in zip(places, gold.values(), strict=True) if at != NONE))
    if gold and not known:
        warn(
            f"No gold task has an answer, so the gold is not used. It names {listing(sorted(gold), most=3)}, "
            f"and the answers {listing(tasks, most=3)}."
        )
    return known


def _labels_of(
    answers: pd.DataFrame, known: Mapping[int, str], order: Sequence[str] | None, models: Predictions | None
) -> tuple[str, ...]:
    """With no design: the order if there is one, or else whatever the answers, the models and the gold name, sorted."""
    if order:
        return tuple(order)
    labels = set(tally(answers["label"]))
    stated = {name[2:] for name in belief_columns(answers)}
    if len(stated) > 1 and labels <= stated:
        labels = stated
    if models:
        labels |= labels_in(models, labels or set(known.values()), any_form=not labels)
    match = label_matcher(labels)
    unseen = {fold(label): label for label in sorted(set(known.values())) if match(label) is None}.values()
    if unseen and len(labels) > 1 and all(match(label) is None for label in set(known.values())):
        raise CrowdUIError(
            f"The gold's labels ({listing(unseen)}) are not among the answers ({listing(sorted(labels))}). "
            "Spell them alike, or give the `design` if the answers are its choices."
        )
    if unseen and len(answers):
        warn(f"No worker answered {listing(unseen)}, which the gold has. Check the spelling.")
    every = sorted([*labels, *unseen], key=lambda label: (fold(label), label))
    return tuple(every if np.isnan(list(map(cell_number, every))).any() else sorted(every, key=cell_number))


def _check_size(tasks: int, labels: Sequence[str]) -> None:
    if len(labels) > MAX_LABELS:
        raise CrowdUIError(
            f"The answers have {len(labels):,} different labels ({listing(labels, most=3)}), and the limit is "
            f"{MAX_LABELS:,}. Is this free text or the wrong column? See `label_column`."
        )
    if tasks * len(labels) > MAX_CELLS:
        raise CrowdUIError(
            f"{tasks:,} tasks × {len(labels):,} labels is over the limit of {MAX_CELLS:,}. Split the tasks up."
        )


def _choice_numbers(answers: pd.DataFrame, rows: Ints, choices: Sequence[str]) -> Ints:
    codes, texts = distinct(answers["label"])
    match, place = label_matcher(choices), {text: at for at, text in enumerate(choices)}
    numbers = np.array([place.get(match(text) or "", NONE) for text in texts], np.int32)[codes[rows]]
    if (numbers == NONE).any():
        row = answers.iloc[int(rows[numbers == NONE][0])]
        raise CrowdUIError(
            f"{row['worker']!r} answered {row['label']!r} to {row['task']!r}, but the order has only "
            f"{listing(choices, most=20)}. Add it to the order, or correct the answer."
        )
    return numbers


def _gold_numbers(tasks: int, known: Mapping[int, str], labels: Sequence[str]) -> Ints:
    match = label_matcher(labels)
    meant = {text: match(text) for text in sorted(set(known.values()))}
    if strange := [text for text, label in meant.items() if label is None]:
        raise CrowdUIError(f"The gold has {listing(strange)}, but the labels are {listing(labels)}. Correct the gold.")
    place = {text: labels.index(label) for text, label in meant.items()}
    gold = np.full(tasks, NONE, np.int32)
    gold[list(known)] = [place[text] for text in known.values()]
    return gold


def _levels(labels: Sequence[str], order: Sequence[str] | None) -> Ints | None:
    if order is None:
        return None
    matched = list(map(label_matcher(labels), order))
    if len(matched) != len(labels) or set(matched) != set(labels):
        raise CrowdUIError(f"The order must name each of the design's labels once: {listing(labels, most=20)}.")
    return np.array([labels.index(label) for label in matched])
