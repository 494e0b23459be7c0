"""Simulated answers to a design, with the truth behind them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from crowdui.base.arrays import Floats, Ints
from crowdui.base.errors import CrowdUIError
from crowdui.base.numbers import as_seed, number, whole, within
from crowdui.design.checks import as_workers
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of
from crowdui.design.worker_model import Samples
from crowdui.simulation.crowd import Crowd, assign
from crowdui.simulation.sides import as_stored
from crowdui.simulation.truth import numbered, true_labels
from crowdui.study.checks import QUESTION, SWAPPED
from crowdui.study.gold import LabelSource
from crowdui.study.sources import DesignSource, as_design, resolved
from crowdui.study.study import Study

SIMULATED = "simulated-"  # starts each simulated worker's id, so that a report knows it through any file
MAX_ANSWERS = 20_000_000
USUAL_ITEMS = 1_000
MAX_POOL = 1_000_000
_ANSWERS_PER_WORKER = 50


def simulate(
    design: DesignSource,
    *,
    items: "int | LabelSource | None" = None,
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
    lean: float = 0.0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Draw the answers that the model's workers would give to a design.

    Args:
        design: A design or a study with one arm, or the file of either. A study may have several questions.
        items: A number of items, or their true labels in any form that gold takes. By default 1,000, or a study's own
            items: its gold keeps its labels, and those of the others are drawn.
        seed: The same seed gives the same answers.
        workers, pool: Answers for each item, and the number of people who share them.
        prior, noise, samples, hard_items: Make the world differ from the design. Workers are still told its prior.
        bias: The standard deviation of a worker's lean to each label, in log odds.
        spammers: The share of the pool that ignores the item: half at random, and half with one answer for all.
        ordinal: Draw ratings from the ordinal model, in which near misses are commoner than far ones.
        lean: For a pair, the share of answers that go to the left side whatever it shows. Under 0, to the right.

    Returns:
        The answers (`task, worker, label`) and the truth (`task, label`). With several questions, both have a
        `question` column. A pair's answers are unswapped, and have `swapped`.

    >>> answers, truth = crowdui.simulate("design.json", items=100, workers=5)
    >>> len(answers), len(truth)
    (500, 100)
    """
    source = resolved(design)
    study = source if isinstance(source, Study) else None
    designs = (
        {n: part.design for n, part in study.questions.items()}
        if study and study.questions
        else {"": as_design(source)}
    )
    workers = as_workers(max(one.workers for one in designs.values()) if workers is None else workers)
    bias, spammers = number(bias, "The bias"), number(spammers, "The share of spammers")
    if bias < 0 or not 0 <= spammers <= 1:
        raise CrowdUIError(f"The bias must be 0 or more and spammers from 0 to 1, but got {bias:g} and {spammers:g}.")
    given = {"noise": noise, "samples": samples, "hard_items": hard_items}
    changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if ordinal and (not any(one.ordered for one in designs.values()) or changes):
        raise CrowdUIError(
            "The ordinal model needs a design with ordered labels, and takes no noise, samples or hard items."
        )
    pairs, lean = _pairs(study, designs), within(lean, "The `lean`", -1, 1)
    if lean and not pairs:
        raise CrowdUIError("`lean` is toward one side of a pair. Give a study or a design that has a pair.")
    models = {name: replace(one.model, **changes) for name, one in designs.items()}
    rng = np.random.default_rng(seed := as_seed(seed))
    tasks, truths = true_labels(designs, _items(items, study), prior, workers, MAX_ANSWERS, rng)
    if pool is None:
        pool = max(5 * workers, len(tasks) * workers // _ANSWERS_PER_WORKER)
    pool = whole(pool, "The size of the pool", workers, MAX_POOL)

    crowds = {}
    for name, one in designs.items():
        people = np.random.default_rng([seed, 1]) if name else None
        crowds[name] = Crowd.recruit(one, models[name], pool, rng, bias=bias, spammers=spammers, people=people)
    item, worker = np.repeat(np.arange(len(tasks)), workers), assign(len(tasks), workers, pool, rng).ravel()
    swapped, by_side = np.random.default_rng([seed, 2]).random((2, len(item) * bool(pairs))) < [[0.5], [abs(lean)]]
    ids = {"task": _take(tasks, item), "worker": _take(numbered(f"{SIMULATED}w", pool), worker)}
    answers, truth = {}, {}
    for name, crowd in crowds.items():
        said = _answer(crowd, worker, item, truths[name], rng, ordinal=ordinal and crowd.design.ordered)
        if name in pairs:
            habitual = crowd.habit.sum(axis=1)[worker] > 0
            said = as_stored(
                crowd.design, pairs[name], said, swapped=swapped, by_side=by_side, habitual=habitual, lean=lean
            )
        answers[name] = pd.DataFrame(ids | _columns(crowd.design, said) | ({SWAPPED: swapped} if pairs else {}))
        truth[name] = pd.DataFrame({"task": tasks, "label": _take(crowd.design.labels, truths[name])})
    return _joined(answers, 3), _joined(truth, 1)


def _items(items: "int | LabelSource | None", study: Study | None) -> "int | LabelSource | Study":
    return items if items is not None else USUAL_ITEMS if study is None else study


def _pairs(study: Study | None, designs: Mapping[str, Design]) -> dict[str, tuple[str, str]]:
    """The labels of the two sides, for each question that compares them."""
    if study and study.pair:
        return {name: study.pair.labels for name, design in designs.items() if study.pair.compares(design)}
    return {name: (design.pair[0], design.pair[1]) for name, design in designs.items() if design.pair and not study}


def _answer(
    crowd: Crowd, worker: Ints, item: Ints, truth: Ints, rng: np.random.Generator, *, ordinal: bool
) -> Ints | Floats:
    """A choice for each answer, or a slider's beliefs."""
    if ordinal:
        return crowd.rate(worker, item, truth, rng)
    respond = crowd.state_beliefs if kind_of(crowd.design).stated else crowd.choose
    return respond(worker, crowd.looks(truth)[item], rng)


def _columns(design: Design, said: Any) -> dict[str, Any]:
    if not kind_of(design).stated:
        return {"label": _take([choice.id for choice in design.choices], said), "design": design.fingerprint}
    stated = {f"p_{label}": column for label, column in zip(design.labels, said.T, strict=True)}
    return {"label": _take(design.labels, said.argmax(axis=1)), "design": design.fingerprint, **stated}


def _joined(tables: Mapping[str, pd.DataFrame], place: int) -> pd.DataFrame:
    """The questions of one screen follow each other, and are named in the column at `place`."""
    if "" in tables:
        return tables[""]
    for name, table in tables.items():
        table.insert(place, QUESTION, name)
    return pd.concat(tables.values()).sort_index(kind="stable", ignore_index=True)


def _take(names: Sequence[str], positions: Ints) -> "pd.Index[str]":
    return pd.Index(names).take(positions)
