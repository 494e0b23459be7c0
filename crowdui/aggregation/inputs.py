"""Gather what aggregation needs: the answers, each arm's design, the gold and the order."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from crowdui.aggregation.encode import Encoded, encode
from crowdui.answers.read import Designs, Source, as_arms, as_sources, read_answer_table
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import fold, listing
from crowdui.design.design import Design
from crowdui.store.database import is_store
from crowdui.store.store import read_store
from crowdui.study.gold import LabelSource, read_labels
from crowdui.study.study import Study
from crowdui.tables.columns import cell_text


def read_votes(
    answers: Source | Iterable[Source],
    design: "Designs | Study" = None,
    *,
    gold: "LabelSource | None" = None,
    order: Sequence[Any] | str | None = None,
    arm: str | None = None,
    **reading: Any,
) -> Encoded:
    """Read, check and number answers, with the options of `aggregate` and `read_answers`.

    Each arm's `votes` is ready for `methods.predict`, whole or after `Votes.take`.
    """
    sources, levels = as_sources(answers), _as_order(order)
    designs, known = _from_databases(sources)
    if isinstance(design, Study):
        known, design = {**design.gold, **known}, design.arms
    designs = as_arms(design) or designs
    if gold is not None:
        label_sets = {frozenset(one.labels) for one in designs.values()}
        known |= read_labels(gold, next(iter(designs.values())).labels if len(label_sets) == 1 else levels)
    table = read_answer_table(sources, designs, arm=arm, **reading)
    if not designs and table.get("design").counts():
        warn(
            "These answers were collected with a design, but none was given, so its choices are taken for labels. "
            "Unless it is the plain question, give it with --design or --study."
        )
    return encode(table, designs, gold=known, order=levels)


def _from_databases(sources: Sequence[Source]) -> tuple[dict[str, Design], dict[str, str]]:
    """The designs and the known labels that studies' databases hold."""
    designs: dict[str, Design] = {}
    known: dict[str, str] = {}
    for path in sources:
        if isinstance(path, pd.DataFrame) or not is_store(path):
            continue
        stored = read_store(path, gold_only=True)
        for name, design in stored.arms.items():
            if designs.setdefault(name, design).fingerprint != design.fingerprint:
                raise CrowdUIError(f"{path} has another design for the arm {name!r}. Aggregate each database alone.")
        for task, label in stored.known.items():
            if known.setdefault(task, label) != label:
                raise CrowdUIError(f"{path} has another gold label for {task!r}. Aggregate each database alone.")
    return designs, known


def _as_order(order: Sequence[Any] | str | None) -> list[str] | None:
    if order is None:
        return None
    if isinstance(order, set | frozenset) or not isinstance(order, Iterable):
        raise CrowdUIError("Give the order as a list of the labels from lowest to highest, such as low,mid,high.")
    levels = [cell_text(level).strip() for level in (order.split(",") if isinstance(order, str) else order)]
    if len(levels) < 2 or not all(levels) or len(set(map(fold, levels))) < len(levels):
        raise CrowdUIError(f"The order must name two or more labels, each once, but got {listing(levels) or 'none'}.")
    return levels
