"""How far each model can be trusted: its accuracy beside one person's, where it errs, and its worth in answers.

An accuracy is the one that the posterior expects over all the tasks, corrected by the gold's error about that
expectation (prediction-powered inference). With no gold, the interval rests on a prior for that error.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from crowdui.aggregation.claims import Claims
from crowdui.aggregation.corrections import without_answered_gold
from crowdui.aggregation.posterior import Estimate
from crowdui.aggregation.tempering import gold_weights
from crowdui.aggregation.votes import NONE, Votes, sum_by
from crowdui.aggregation.workers import MOST_RECALLS
from crowdui.base.arrays import Floats, Ints, log, ratio
from crowdui.base.numbers import Interval
from crowdui.base.summary import Block, Rows

# With no gold, the standard deviation of an accuracy's error, on the arcsine scale. Chosen on the sets with models of
# docs/benchmarks.md, and on sets made from the public crowds.
UNCHECKED_SPREAD = 0.1
_DOUBT_QUANTILES = (0.01, 0.03, 0.1, 0.3, 0.7, 0.9, 0.97, 0.99)  # the bands into which a model's numbers are cut
_MOST_BANDED_LABELS = 30
_LEAST_ROOM = 0.01


def model_table(votes: Votes, labels: Sequence[str], found: Estimate) -> pd.DataFrame:
    """A row for each model."""
    votes, posterior = without_answered_gold(votes) if found.blind else votes, found.posterior
    truth = votes.clamp(posterior)
    mix, named = truth.mean(axis=0), votes.votes_for[votes.choice]
    person = _accuracy(votes, votes.task[named != NONE], named[named != NONE], posterior)
    answered = np.flatnonzero(votes.per_task)
    one_answer = _distance(sum_by(votes.choice, truth[votes.task], votes.n_choices), mix) if len(answered) else np.nan
    rows = []
    for model in votes.models:
        tasks = np.flatnonzero(model.made)
        said = _said(model, mix)
        accuracy = _accuracy(votes, tasks, said[tasks], posterior)
        seen = answered[model.made[answered]]
        confusion = sum_by(said[tasks], truth[tasks], len(labels))  # [said, true]
        bands = _bands(model, tasks, said[tasks])
        rows.append(
            {
                "model": model.name,
                "tasks": len(tasks),
                "gold": int((votes.gold[tasks] != NONE).sum()),
                **dict(zip(("accuracy", "low", "high"), accuracy, strict=True)),
                **dict(zip(("person", "person_low", "person_high"), person, strict=True)),
                "accuracy_where_asked": _accuracy(votes, seen, said[seen], posterior).value,
                "worth": _distance(sum_by(bands, truth[tasks], bands.max() + 1), mix) / max(one_answer, 1e-9),
                **_mistakes(confusion, labels),
            }
        )
    return pd.DataFrame(rows)


def model_blocks(table: pd.DataFrame) -> list[Block]:
    """The table in words."""
    rows: Rows = [("Model", "accuracy", "95% interval", "worth in answers", "commonest mistake")]
    for model in table.to_dict("records"):
        worth = "-" if np.isnan(model["worth"]) else f"{model['worth']:.1f}"
        mistake = f"says {model['says']} for {model['mistake_rate']:.0%} of {model['when_it_is']}"
        cells = Interval(model["accuracy"], model["low"], model["high"]).cells(".1%")
        rows.append((model["model"], *cells, worth, mistake if model["mistake_rate"] >= 0.005 else ""))
    first, notes = table.iloc[0], []
    if not np.isnan(first["person"]):
        rows.append(("One person", *Interval(*first[["person", "person_low", "person_high"]]).cells(".1%"), "1.0", ""))
        best = table.iloc[int(table["accuracy"].argmax())]
        if abs(best["accuracy"] - best["accuracy_where_asked"]) > 0.02:
            notes.append(
                f"People saw only some of the tasks. On those, {best['model']} is {best['accuracy_where_asked']:.0%} "
                "right."
            )
    if not table["gold"].any():
        notes.append("No gold checks these figures, and models and people can be wrong together. Give `gold`.")
    return [rows, *([" ".join(notes)] if notes else [])]


def _said(model: Claims, mix: Floats) -> Ints:
    """[task]: the model's label. A score for one of two labels has no threshold, so it is cut at that label's share."""
    if model.form == "scores" and len(mix) == 2:
        return np.asarray(model.logs[:, 1] > np.quantile(model.logs[model.made, 1], mix[0]), int)
    return np.asarray(model.logs.argmax(axis=1))


def _accuracy(votes: Votes, tasks: Ints, said: Ints, posterior: Floats) -> Interval:
    """Of these statements about tasks, of which one task may have several."""
    if not len(tasks):
        return Interval(np.nan, np.nan, np.nan)
    expected, gold = posterior[tasks, said], votes.gold[tasks]
    known, which = np.unique(tasks[gold != NONE], return_inverse=True)
    misses = np.bincount(which, ((gold == said) - expected)[gold != NONE]) / np.bincount(which)
    weights = gold_weights(votes, known, posterior.mean(axis=0))
    angle, variance = np.arcsin(np.sqrt(expected.mean())), UNCHECKED_SPREAD**2
    if len(known):
        miss, count = np.average(misses, weights=weights), weights.sum() ** 2 / (weights @ weights)
        # Gold that was picked among the doubtful tasks has more room for error than the others do.
        room = expected * (1 - expected) + _LEAST_ROOM
        checked = expected.mean() + miss * min(room.mean() / room[gold != NONE].mean(), 1)
        checked = np.arcsin(np.sqrt(np.clip(checked, 0, 1)))
        # One more task that is wholly wrong, so that a few without a miss do not claim that there are none.
        noise = (np.average((misses - miss) ** 2, weights=weights) + 1 / count) / count
        noise = min(noise / max(np.sin(angle + checked), 0.1) ** 2, 1 / (4 * count))
        gain = variance / (variance + noise)
        angle, variance = angle + gain * (checked - angle), (1 - gain) * variance
    ends = angle + np.sqrt(variance) * ndtri([0.5, 0.025, 0.975])
    return Interval(*(np.sin(ends.clip(0, np.pi / 2)) ** 2).tolist())


def _bands(model: Claims, tasks: Ints, said: Ints) -> Ints:
    """[task]: the model's output as one of a few choices: its label, and for numbers how sure it is of it."""
    if model.form == "labels" or model.logs.shape[1] > _MOST_BANDED_LABELS:
        return said
    lead = model.logs[tasks, said]
    return said * (len(_DOUBT_QUANTILES) + 1) + np.quantile(lead, _DOUBT_QUANTILES).searchsorted(lead)


def _distance(counts: Floats, mix: Floats) -> float:
    """The Bhattacharyya distance between two labels, given [output, label] counts. Independent answers add theirs."""
    root = np.sqrt((counts + 1e-9) / (counts + 1e-9).sum(axis=0))
    pairs = np.outer(mix, mix) * (1 - np.eye(len(mix))) + 1e-12
    return float(np.average(-log((root.T @ root).clip(1e-6, 1)), weights=pairs))


def _mistakes(confusion: Floats, labels: Sequence[str]) -> dict[str, Any]:
    """The commonest one, and the recall of each of the commonest labels."""
    tasks, wrong = confusion.sum(axis=0), confusion * (1 - np.eye(len(labels)))
    says, true = divmod(int(wrong.argmax()), len(labels))
    recall = ratio(confusion.diagonal(), tasks)
    commonest = np.sort(np.argsort(-tasks, kind="stable")[:MOST_RECALLS])
    return {
        "says": labels[says],
        "when_it_is": labels[true],
        "mistake_rate": wrong[says, true] / max(tasks[true], 1e-9),
        **{f"recall_{labels[at]}": recall[at] for at in commonest},
    }
