"""Simulated answers to a design, with the truth behind them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from crowdui.base.arrays import Floats, Ints
from crowdui.base.errors import CrowdUIError
from crowdui.base.labels import label_matcher
from crowdui.base.numbers import as_seed, distribution, number, whole
from crowdui.base.text import listing
from crowdui.design.checks import as_workers
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of
from crowdui.design.worker_model import Samples
from crowdui.simulation.crowd import Crowd, assign
from crowdui.study.gold import LabelSource, read_labels
from crowdui.study.sources import DesignSource, as_design

SIMULATED = "simulated-"  # starts each simulated worker's id, so that a report knows it through any file
MAX_ANSWERS = 20_000_000
MAX_POOL = 1_000_000
_ANSWERS_PER_WORKER = 50


def simulate(
    design: DesignSource,
    *,
    items: "int | LabelSource",
    seed: int = 0,
    workers: int | None = None,
    pool: int | None = None,
    prior: Mapping[str, float] | Sequence[float] | None = None,
    noise: float | None = None,
    samples: Samples | None = None,
    hard_items: float | None = None,
    bias: float = 0.0,
    spammers: float = 0.0,
    ordinal: bool = False,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Draw the answers that the model's workers would give to a design.

    Args:
        design: A design or a study with one arm, or the file of either.
        items: A number of items, or their true labels in any form that gold takes.
        seed: The same seed gives the same answers.
        workers, pool: Answers for each item, and the number of people who share them.
        prior, noise, samples, hard_items: Make the world differ from the design. Workers are still told its prior.
        bias: The standard deviation of a worker's lean to each label, in log odds.
        spammers: The share of the pool that ignores the item: half at random, and half with one answer for all.
        ordinal: Draw ratings from the ordinal model, in which near misses are commoner than far ones.

    Returns:
        The answers (`task, worker, label`) and the truth (`task, label`).

    >>> answers, truth = crowdui.simulate("design.json", items=100, workers=5)
    >>> len(answers), len(truth)
    (500, 100)
    """
    design = as_design(design)
    workers = as_workers(design.workers if workers is None else workers)
    bias, spammers = number(bias, "The bias"), number(spammers, "The share of spammers")
    if bias < 0 or not 0 <= spammers <= 1:
        raise CrowdUIError(f"The bias must be 0 or more and spammers from 0 to 1, but got {bias:g} and {spammers:g}.")
    given = {"noise": noise, "samples": samples, "hard_items": hard_items}
    changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if ordinal and (not design.ordered or changes):
        raise CrowdUIError(
            "The ordinal model needs a design with ordered labels, and takes no noise, samples or hard items."
        )
    model = replace(design.model, **changes)
    rng = np.random.default_rng(as_seed(seed))
    tasks, truth = _true_labels(design, items, prior, workers, rng)
    if pool is None:
        pool = max(5 * workers, len(tasks) * workers // _ANSWERS_PER_WORKER)
    pool = whole(pool, "The size of the pool", workers, MAX_POOL)

    crowd = Crowd.recruit(design, model, pool, rng, bias=bias, spammers=spammers)
    item, worker = np.repeat(np.arange(len(tasks)), workers), assign(len(tasks), workers, pool, rng).ravel()
    columns: dict[str, Any] = {"task": _take(tasks, item), "worker": _take(_names(f"{SIMULATED}w", pool), worker)}
    stated, look = {}, truth if ordinal else crowd.looks(truth)
    if kind_of(design).stated:
        beliefs = crowd.state_beliefs(worker, look[item], rng)
        columns["label"] = _take(design.labels, beliefs.argmax(axis=1))
        stated = {f"p_{label}": column for label, column in zip(design.labels, beliefs.T, strict=True)}
    else:
        chosen = crowd.rate(worker, item, truth, rng) if ordinal else crowd.choose(worker, look[item], rng)
        columns["label"] = _take([choice.id for choice in design.choices], chosen)
    answers = pd.DataFrame({**columns, "design": design.fingerprint, **stated})
    return answers, pd.DataFrame({"task": tasks, "label": _take(design.labels, truth)})


def _true_labels(
    design: Design, items: Any, prior: Any, workers: int, rng: np.random.Generator
) -> tuple[list[str], Ints]:
    what = f"With {workers} answers each, the number of items"
    if isinstance(items, Number):
        count = whole(items, what, 1, MAX_ANSWERS // workers)
        return _names("t", count), rng.choice(len(design.labels), count, p=_true_prior(design, prior))
    if prior is not None:
        raise CrowdUIError("Give the items' true labels or a prior to draw them from, not both.")
    known = read_labels(items, design.labels, name="the true labels")
    whole(len(known), what, 1, MAX_ANSWERS // workers)
    return list(known), pd.Index(design.labels).get_indexer(pd.Index(known.values()))


def _true_prior(design: Design, prior: Any) -> Floats:
    if isinstance(prior, Mapping | pd.Series):
        match = label_matcher(design.labels)
        shares = {match(str(label)): share for label, share in prior.items()}
        prior = [shares[label] for label in design.labels] if shares.keys() == set(design.labels) else []
    if prior is not None and (not np.ndim(prior) or len(prior) != len(design.labels)):
        raise CrowdUIError(f"The true prior needs one share for each of {listing(design.labels)}.")
    return np.array(design.prior if prior is None else distribution(prior, "the true prior"))


def _names(prefix: str, count: int) -> list[str]:
    width = len(str(count))
    return [f"{prefix}{number:0{width}}" for number in range(1, count + 1)]


def _take(names: Sequence[str], positions: Ints) -> "pd.Index[str]":
    return pd.Index(names).take(positions)
