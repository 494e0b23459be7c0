"""The results widget's state: what was opened, the labels that it gives, and the reviewer's corrections."""

import hashlib
import os
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from crowdui.aggregation.aggregate import label_tasks
from crowdui.aggregation.encode import as_order, encode_inputs
from crowdui.aggregation.methods.registry import methods_for, obstacle
from crowdui.aggregation.result import DECIMALS, Result
from crowdui.aggregation.votes import Votes
from crowdui.answers.collected import collect
from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Source
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import as_path, is_database, is_path, protect_inputs, read_bytes, write_files
from crowdui.base.text import listing
from crowdui.store.snapshot import read_store
from crowdui.store.store import save_correction
from crowdui.study.items import Item
from crowdui.tables.write import table_bytes, table_format
from crowdui.widgets.results.uploads import items_in_export
from crowdui.widgets.saving import Overwrites, typed_path


@dataclass(frozen=True, eq=False)
class Inputs:
    """The arguments of `aggregate`."""

    answers: tuple[Source, ...] = ()
    design: Any = None
    gold: Any = None
    order: Any = None
    arm: str | None = None
    method: str = "auto"
    costs: Any = None
    reading: ReadOptions = field(default_factory=ReadOptions)

    @cached_property
    def exported_items(self) -> dict[str, Item]:
        """The items whose content is in the files of answers."""
        found: dict[str, Item] = {}
        for source in self.answers:
            if not is_database(source):
                with suppress(ValueError):  # the answers were read, so this only means that it holds no content
                    found |= items_in_export(source, self.reading)
        return found


class Review:
    """Inputs that are refused stay in place with no result, so that the next change can fix them."""

    def __init__(self) -> None:
        self.inputs = Inputs()
        self.result: Result | None = None
        self.methods: tuple[str, ...] = ()  # those that fit the question
        self.arms: tuple[str, ...] = ()
        self.database: Path | None = None  # where corrections are kept, if not here
        self.corrections: dict[str, str] = {}
        self.queue = np.arange(0)  # rows of the labels, least certain first
        self._corrections_by_files: dict[tuple[str, ...], dict[str, str]] = {}
        self._overwrites = Overwrites()

    def open(self, answers: tuple[Source, ...], *, writable: bool = True, **changes: Any) -> None:
        """Start on other answers. Corrections belong to a set of files, and come back when it is opened again."""
        earlier = {} if self.database else self.corrections
        only = answers[0] if len(answers) == 1 else None
        self.database = as_path(str(only)) if writable and is_database(only) else None
        self.corrections = self._corrections_by_files.setdefault(tuple(map(_identity, answers)), {})
        if earlier and earlier is not self.corrections:
            warn(f"Your {len(earlier):,} correction(s) stay with the earlier answers. Open those again to export them.")
        self.change(answers=answers, **{"arm": None, **changes})

    def change(self, **changes: Any) -> None:
        """Replace some inputs, and label again from what the files hold now."""
        self.inputs = replace(self.inputs, **changes)
        self.result = None
        self._label(keep_method="method" in changes)
        if self.result is not None:
            self.queue = np.argsort(self.result.labels["confidence"].to_numpy(), kind="stable")

    def correct(self, task: str, label: str | None) -> None:
        """Make a label gold, or with None take that back. The queue keeps its order, so no row jumps away."""
        result = self._result()
        if task not in self._encoded.tasks or label not in (None, *self.labels):
            raise CrowdUIError(f"Name a task that has answers, and one of {listing(self.labels)}.")
        if self.database:
            save_correction(self.database, task, label)
        elif label is None:
            self.corrections.pop(task, None)
        else:
            self.corrections[task] = label
        self._label(keep_method=False)
        tasks = self._result().labels["task"]
        if not tasks.equals(result.labels["task"]):  # a live study has moved on
            self.change()

    @property
    def labels(self) -> tuple[str, ...]:
        return self._encoded.arms[0].labels

    def answers_to(self, row: int) -> dict[str, int]:
        """How often each choice was given for one row of the labels."""
        tally: Counter[str] = Counter()
        for arm in self._encoded.arms:
            design = arm.votes.design
            texts = [choice.text for choice in design.choices] if design and design.choices else arm.labels
            for text, count in zip(texts, arm.votes.counts[row], strict=True):
                tally[text] += int(count)
        return {text: count for text, count in tally.items() if count}

    def export(self, path: str, *, protected: tuple[Any, ...] = ()) -> list[Path]:
        """Write the labels and, beside them, the workers and any gold."""
        result, target = self._result(), typed_path(path)
        if target.suffix.lower() == ".gz" or not table_format(target):
            raise CrowdUIError(f"Give a name such as labels.csv or labels.parquet, not {path!r}.")
        tables = {target: result.labels, target.with_stem(f"{target.stem}-workers"): result.workers}
        if result.gold:
            gold = pd.DataFrame(result.gold.items(), columns=["task", "label"])
            tables[target.with_stem(f"{target.stem}-gold")] = gold
        protect_inputs(tables, [*self.inputs.answers, *self._files, *protected])
        with self._overwrites.writing(tables):
            write_files({place: table_bytes(table, place, decimals=DECIMALS) for place, table in tables.items()})
        return list(tables)

    def _result(self) -> Result:
        if self.result is None:
            raise CrowdUIError("There are no labels yet. Upload or open some answers first.")
        return self.result

    def _label(self, *, keep_method: bool) -> None:
        inputs = self.inputs
        designs = getattr(inputs.design, "arms", inputs.design)
        self.arms = tuple(designs) if isinstance(designs, Mapping) else ()
        if self.database:
            stored = read_store(self.database, gold_only=True)
            self.corrections, self.arms = stored.corrections, tuple(stored.arms)
            if not stored.workers["answers"].any():
                return
        if not inputs.answers:
            return
        order = as_order(inputs.order)
        collected = collect(inputs.answers, inputs.design, inputs.gold, inputs.reading, labels=order)
        collected = replace(collected, known={**collected.known, **self.corrections})
        self.arms, self._files = tuple(collected.arms) if len(collected.arms) > 1 else (), collected.files
        encoded = encode_inputs(collected, order=order, arm=inputs.arm)
        first, *others = (_suitable_methods(arm.votes) for arm in encoded.arms)
        self.methods = ("auto", *(method for method in first if all(method in other for other in others)))
        self._encoded = encoded
        if not keep_method and inputs.method not in self.methods:
            self.inputs = replace(inputs, method="auto")
        self.result = label_tasks(encoded, method=self.inputs.method, costs=inputs.costs)


def source_name(source: object) -> str:
    return Path(source).name if is_path(source) else "from the notebook"


def _identity(source: Source) -> str:
    """A file is known by its content, since every upload may be called results.csv."""
    if not isinstance(source, str | os.PathLike):
        return str(id(source))
    is_export = as_path(source).is_file() and not is_database(source)
    return hashlib.sha256(read_bytes(source)).hexdigest() if is_export else str(source)


def _suitable_methods(votes: Votes) -> list[str]:
    ordered, stated, gold = votes.order is not None, votes.beliefs is not None, len(votes.known) > 0
    matched = methods_for(votes.design, ordered=ordered, stated=stated, gold=gold)
    return [method for method in matched if obstacle(votes, method) is None]
