"""The error with fewer workers: draw some of each item's answers, label it, and score the label."""

from dataclasses import dataclass, replace

import numpy as np

from crowdui.aggregation.methods.registry import predict
from crowdui.aggregation.votes import NONE, Votes
from crowdui.base.arrays import Floats, Ints, chunks

DRAWS = 12_000  # over all items


@dataclass(frozen=True)
class Resampled:
    """The outcome of the draws, for the tasks that have enough answers."""

    size: int
    tasks: Ints
    loss: Floats  # [task drawn from]: the mean over draws
    worker: Ints  # [answer]
    place: Ints  # [answer]: its task's place in `tasks`
    influence: Floats  # [answer]: what it adds to its task's loss, compared with another worker's typical answer
    harm: Floats  # [task drawn from]: what it adds to the loss if one answer mistakes the item's label


def resample(votes: Votes, truth: Ints, loss: Floats, method: str, size: int, rng: np.random.Generator) -> Resampled:
    """Label each task of known `truth` many times, from `size` of its answers. No draw has a worker twice.

    `votes` is in task order, `loss` is [true label, label given], and `method` labels each task by itself.
    """
    tasks = np.flatnonzero((truth != NONE) & (votes.per_task >= size))
    votes = votes.take(np.isin(votes.task, tasks))
    place, counts = np.searchsorted(tasks, votes.task), votes.per_task[tasks]
    # Each draw has one fixed answer, its lead, whose influence it measures. A task's answers lead equally often.
    turns = np.ceil(DRAWS / len(tasks) / counts).astype(int)
    leads = np.repeat(np.arange(len(place)), turns[place])
    true = truth[votes.task]
    # Each draw's loss as it is, and with its lead replaced by an answer to an item of the same or another label.
    kept, swapped, mistaken = np.zeros((3, len(leads)))
    for part in chunks(len(leads), size * votes.n_labels + votes.n_choices):
        lead = leads[part]
        rows = _with_others(lead, (counts.cumsum() - counts)[place[lead]], counts[place[lead]], size, rng)
        kept[part] = loss[true[lead], _label(votes, rows, method)]
        for outcome, replacements in zip((swapped, mistaken), _replacements(lead, true, rng), strict=True):
            rows[:, 0] = replacements
            outcome[part] = loss[true[lead], _label(votes, rows, method)]
    alike = _alike(votes)  # equal answers to one task have equal influence, so their draws are pooled
    influence = _means(alike[leads], kept - swapped)[alike] * size / counts[place]
    harm = _means(place[leads], mistaken - swapped)
    return Resampled(size, tasks, _means(place[leads], kept), votes.worker, place, influence, harm)


def _with_others(lead: Ints, start: Ints, count: Ints, size: int, rng: np.random.Generator) -> Ints:
    """[draw, size]: the leading answer, and distinct others from its task's run of rows, by Floyd's algorithm."""
    others = np.empty((len(lead), size - 1), np.int64)
    for at in range(size - 1):
        last = count - size + at
        pick = rng.integers(last + 1)
        others[:, at] = np.where((others[:, :at] == pick[:, None]).any(axis=1), last, pick)
    others += start[:, None]
    return np.column_stack([lead, others + (others >= lead[:, None])])


def _replacements(lead: Ints, true: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """For each answer, a random one to an item with the same true label, and one to an item with another."""
    order, counts = np.argsort(true, kind="stable"), np.bincount(true)
    end, own = counts.cumsum()[true[lead]], counts[true[lead]]
    other = end + rng.integers(np.where(own < len(true), len(true) - own, own))
    return order[end - 1 - rng.integers(own)], order[other % len(true)]


def _label(votes: Votes, rows: Ints, method: str) -> Ints:
    """Each row of answers, labelled as a task of its own."""
    task = np.repeat(np.arange(len(rows)), rows.shape[1])
    return predict(replace(votes.take(rows.ravel()), task=task, gold=np.full(len(rows), NONE)), method)


def _alike(votes: Votes) -> Ints:
    said = votes.choice if votes.beliefs is None else np.unique(votes.beliefs, axis=0, return_inverse=True)[1].ravel()
    return np.asarray(np.unique(votes.task.astype(np.int64) * (said.max() + 1) + said, return_inverse=True)[1])


def _means(group: Ints, values: Floats) -> Floats:
    return np.asarray(np.bincount(group, values) / np.bincount(group))
