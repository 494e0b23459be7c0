"""The true labels of simulated items."""

from collections.abc import Mapping
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from crowdui.answers.known import known_labels
from crowdui.answers.options import ReadOptions
from crowdui.base.arrays import Floats, Ints
from crowdui.base.errors import CrowdUIError
from crowdui.base.labels import label_matcher
from crowdui.base.numbers import distribution, whole
from crowdui.base.text import listing
from crowdui.design.design import Design
from crowdui.study.study import Study


def true_labels(
    designs: Mapping[str, Design], items: Any, prior: Any, workers: int, limit: int, rng: np.random.Generator
) -> tuple[list[str], dict[str, Ints]]:
    """The tasks, and each question's label for each. A `prior` is for the questions whose labels it fits.

    `limit` is the most answers in all.
    """
    what, most = f"With {workers} answers each, the number of items", limit // workers // len(designs)
    if isinstance(items, Study):
        tasks = [task for task in items.items.tasks if task not in items.practice]
        truths = true_labels(designs, len(tasks), prior, workers, limit, rng)[1]
        for name, truth in truths.items():
            gold = items.questions.get(name, items).gold
            rows = [at for at, task in enumerate(tasks) if task in gold]
            truth[rows] = [designs[name].labels.index(gold[tasks[at]]) for at in rows]
        return tasks, truths
    if isinstance(items, Number):
        count, priors = whole(items, what, 1, most), {name: _given(design, prior) for name, design in designs.items()}
        if prior is not None and all(shares is None for shares in priors.values()):
            each = ", or of ".join(dict.fromkeys(listing(design.labels) for design in designs.values()))
            raise CrowdUIError(f"The true prior needs one share for each of {each}.")
        chances = {name: designs[name].prior if shares is None else shares for name, shares in priors.items()}
        return numbered("t", count), {name: rng.choice(len(p), count, p=np.array(p)) for name, p in chances.items()}
    if prior is not None:
        raise CrowdUIError("Give the items' true labels or a prior to draw them from, not both.")
    labels = {name: design.labels for name, design in designs.items()}
    known = known_labels(items, labels, ReadOptions(), name="the true labels")
    tasks = list(dict.fromkeys(task for own in known.values() for task in own))
    whole(len(tasks), what, 1, most)
    for name, own in known.items():
        if lacking := [task for task in tasks if task not in own]:
            raise CrowdUIError(f"The true labels lack {name!r} for {listing(lacking, most=3)}. Fill them in.")
    return tasks, {n: pd.Index(labels[n]).get_indexer(pd.Index([own[t] for t in tasks])) for n, own in known.items()}


def numbered(prefix: str, count: int) -> list[str]:
    width = len(str(count))
    return [f"{prefix}{number:0{width}}" for number in range(1, count + 1)]


def _given(design: Design, prior: Any) -> Floats | None:
    if isinstance(prior, Mapping | pd.Series):
        match = label_matcher(design.labels)
        shares = {match(str(label)): share for label, share in prior.items()}
        prior = [shares[label] for label in design.labels] if shares.keys() == set(design.labels) else []
    if not np.ndim(prior) or len(prior) != len(design.labels):
        return None
    return np.array(distribution(prior, "the true prior"))
