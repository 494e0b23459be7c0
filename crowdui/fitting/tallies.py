"""A pilot's answers, boiled down to what a fit needs: how often each choice was given for each item."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crowdui.aggregation.votes import NONE, Votes, sum_by
from crowdui.base.arrays import Floats, Ints, Mask, log, whole_shares
from crowdui.design.design import Design
from crowdui.design.histograms import histograms
from crowdui.design.kinds import kind_of
from crowdui.design.worker_model import WorkerModel

MAX_ANSWERS = 20_000  # a sample of this size pins a few parameters down as finely as is of use
PSEUDO_ITEMS = 0.5  # of each label, which keeps a label that was never seen possible
_FEWEST_SAMPLED = 200  # items, however many answers each has
_SLIP = 0.002  # the share of answers taken for stray clicks, so that no single answer can rule a model out
_STRENGTHS = np.array([0.06, 0.23, 0.43, 0.63, 0.83])


@dataclass(frozen=True)
class Tallies:
    """Items with the same counts and the same gold label share a row. A cell is a choice, or a band of a slider."""

    counts: Ints  # [row, cell]
    gold: Ints  # [row]: a label, or NONE
    items: Floats  # [row]: how many items it stands for
    typical: Floats  # [row]: how many of them show the mix of labels, which gold picked by hand does not
    item: Ints  # [answer]
    row: Ints  # [answer]
    cell: Ints  # [answer]
    worker: Ints  # [answer]
    labels: int

    @classmethod
    def of(cls, votes: Votes, design: Design) -> "Tallies":
        votes = sampled(votes)
        cell, cells = votes.choice, votes.n_choices
        if kind_of(design).stated and votes.beliefs is not None:
            cell, cells = _bands(design, votes.beliefs), _band_count(design)
        tasks, task = np.unique(votes.task, return_inverse=True)
        counts = np.bincount(task * cells + cell, minlength=len(tasks) * cells).reshape(-1, cells)
        keys = np.column_stack([counts, votes.gold[tasks]])
        rows, row, items = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
        return cls(
            counts=rows[:, :-1],
            gold=rows[:, -1],
            items=items.astype(float),
            typical=np.bincount(row.ravel(), typical_items(votes)[tasks]).astype(float),
            item=task,
            row=row.ravel()[task],
            cell=cell.astype(np.int64),
            worker=np.unique(votes.worker, return_inverse=True)[1],
            labels=votes.n_labels,
        )

    @property
    def ruled_out(self) -> Floats:
        """[row, label]: minus infinity where gold excludes the label, and 0 elsewhere."""
        gold = self.gold[:, None]
        return np.where((gold == NONE) | (gold == np.arange(self.labels)), 0.0, -np.inf)

    def log_likelihoods(self, likelihood: Floats) -> Floats:
        """[..., row, label]: log p(the row's answers | label), from p(cell | label) as [..., cell, label]."""
        return np.asarray(self.counts.astype(float) @ np.log(likelihood) + self.ruled_out)


def cell_likelihoods(design: Design, model: WorkerModel, sizes: Sequence[int]) -> Floats:
    """[size, cell, label]: p(cell | label) at the model's noise, for a worker who draws each number of samples.

    The worker holds the design's prior, whatever the items' true mix is.
    """
    labels = len(design.labels)
    sample, found = log(model.sample_likelihood(labels)), []
    for counts, ways in (histograms(n, labels) for n in sizes):
        beliefs, mass = model.beliefs(design.prior, counts), np.exp(ways[:, None] + counts @ sample)
        if kind_of(design).stated:
            found.append(sum_by(_bands(design, whole_shares(beliefs, 100) / 100), mass, _band_count(design)))
        else:
            found.append(design.respond(beliefs).T @ mass)
    return allow_slips(np.array(found))


def allow_slips(likelihood: Floats) -> Floats:
    return np.asarray((1 - _SLIP) * likelihood + _SLIP / likelihood.shape[-2])


def cell_names(design: Design) -> list[str]:
    if not kind_of(design).stated:
        return [repr(choice.id) for choice in design.choices]
    sizes = ("very small", "small", "middling", "large", "very large")
    return ["about the prior", *(f"a {size} move toward {label!r}" for label in design.labels for size in sizes)]


def _bands(design: Design, beliefs: Floats) -> Ints:
    """Group a slider's answers by the label that they move toward and how far: none is exactly the model's."""
    even = 1 / len(design.labels)
    ratios = np.round(beliefs / design.prior, 9)
    strength = (ratios.max(axis=1) / ratios.sum(axis=1) - even) / (1 - even)
    band = np.searchsorted(_STRENGTHS, strength)
    return np.where(band == 0, 0, ratios.argmax(axis=1) * len(_STRENGTHS) + band)


def _band_count(design: Design) -> int:
    return 1 + len(design.labels) * len(_STRENGTHS)


def typical_items(votes: Votes) -> Mask:
    """[task]: whether it shows the mix of labels. Gold is often picked by label, and counts only if most items are."""
    answered = votes.per_task > 0
    return answered if len(votes.known) >= 0.75 * answered.sum() else answered & (votes.gold == NONE)


def sampled(votes: Votes) -> Votes:
    """The answers to a seeded sample of the items, if they are too many. Gold has first call on a third of them."""
    if len(votes.task) <= MAX_ANSWERS:
        return votes
    tasks = np.random.default_rng(0).permutation(np.flatnonzero(votes.per_task))
    gold = votes.gold[tasks] != NONE
    first = gold & (np.cumsum(gold * votes.per_task[tasks]) <= MAX_ANSWERS // 3)
    tasks = tasks[np.lexsort((~votes.checkable[tasks], ~first))]
    count = max(int(np.searchsorted(np.cumsum(votes.per_task[tasks]), MAX_ANSWERS)), _FEWEST_SAMPLED)
    return votes.take(np.isin(votes.task, tasks[:count]))
