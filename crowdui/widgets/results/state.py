"""The results widget's state: what was opened, the labels that it gives, and the reviewer's corrections."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from crowdui.aggregation.aggregate import encode_parts, label_parts
from crowdui.aggregation.encode import Encoded, as_order
from crowdui.aggregation.methods.registry import methods_for, obstacle
from crowdui.aggregation.result import Result
from crowdui.aggregation.votes import Votes
from crowdui.answers.collected import Collected, collect
from crowdui.answers.read import Source
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import as_path, is_database
from crowdui.base.text import counted, listing
from crowdui.store.snapshot import read_store
from crowdui.store.store import save_correction
from crowdui.widgets.results.corrections import Corrections
from crowdui.widgets.results.inputs import Inputs, identity


class Review:
    """Inputs that are refused stay in place with no result, so that the next change can fix them.

    `result` is of every question, and `part` of the `question` on show.
    """

    collected: Collected

    def __init__(self) -> None:
        self.inputs = Inputs()
        self.result: Result | None = None
        self.question = ""
        self.methods: tuple[str, ...] = ()  # those that fit every question
        self.arms: tuple[str, ...] = ()
        self.database: Path | None = None  # where corrections are kept, if not here
        self.queue = np.arange(0)  # rows of the part's labels, least certain first
        self._by_files: dict[tuple[str, ...], dict[str, Corrections]] = {}
        self._corrections: dict[str, Corrections] = {}
        self._encoded: dict[str, Encoded] = {}

    def open(self, answers: tuple[Source, ...], *, uploaded: bool = False, **changes: Any) -> None:
        """Start on other answers. Corrections belong to a set of files, and come back when it is opened again."""
        earlier = {} if self.database else self._corrections
        only = answers[0] if len(answers) == 1 else None
        self.database = as_path(str(only)) if not uploaded and is_database(only) else None
        files = tuple(identity(source, uploaded=uploaded) for source in answers)
        self._corrections = self._by_files.setdefault(files, defaultdict(Corrections))
        if earlier is not self._corrections and (made := sum(len(one.made) for one in earlier.values())):
            warn(f"Your {counted(made, 'correction')} stay with the earlier answers. Open those again to export them.")
        self.change(answers=answers, **{"arm": None, **changes})

    def change(self, **changes: Any) -> None:
        """Replace some inputs, and label again from what the files hold now."""
        self.inputs = inputs = replace(self.inputs, **changes)
        self.result = None
        if self.database:
            self._corrections.clear()
            if not read_store(self.database, gold_only=True).workers["answers"].any():
                return
        if "gold" in changes or "design" in changes:
            for corrections in self._corrections.values():
                corrections.before.clear()
        if not inputs.answers and inputs.models is None:
            return
        designs = getattr(inputs.design, "arms", inputs.design)
        self.arms = tuple(designs) if isinstance(designs, Mapping) else ()
        given = {"labels": as_order(inputs.order), "models": inputs.models, "exclude": inputs.exclude or None}
        self.collected = collect(inputs.answers or None, inputs.design, inputs.gold, inputs.reading, **given)
        if inputs.pair or self.collected.pair:
            self.collected.keep_answers()
        self.arms = tuple(self.collected.arms)
        self._label(keep_method="method" in changes)
        self.show(self.question)

    def show(self, question: str) -> None:
        self.question = question if question in self._encoded else next(iter(self._encoded))
        self.queue = np.argsort(self.part.labels["confidence"].to_numpy(), kind="stable")

    def correct(self, task: str, label: str | None) -> None:
        """Make a label gold, or with None take that back. The queue keeps its order, so no row jumps away."""
        tasks = self.part.labels["task"]
        if task not in self._encoded[self.question].tasks or label not in (None, *self.labels):
            raise CrowdUIError(f"Name a task that has answers, and one of {listing(self.labels)}.")
        if self.database:
            save_correction(self.database, task, label, self.question)
        self._corrections[self.question].set(self.collected.parts[self.question], task, label)
        self._label(keep_method=False)
        if not tasks.equals(self.part.labels["task"]):  # a live study has moved on
            self.show(self.question)

    @property
    def whole(self) -> Result:
        if self.result is None:
            raise CrowdUIError("There are no labels yet. Upload or open some answers first.")
        return self.result

    @property
    def part(self) -> Result:
        return self.whole.questions.get(self.question, self.whole)

    @property
    def labels(self) -> tuple[str, ...]:
        return self._encoded[self.question].arms[0].labels

    @property
    def known(self) -> dict[str, dict[str, str]]:
        """Each question's gold, with the corrections."""
        return {name: self._corrections[name].known(part) for name, part in self.collected.parts.items()}

    @property
    def corrections(self) -> dict[str, Mapping[str, str]]:
        """For each question."""
        parts = self.collected.parts if self.result else {}
        return {name: self._corrections[name].in_force(part) for name, part in parts.items()}

    def answers_to(self, task: str) -> dict[str, int]:
        """How often each choice was given."""
        tally, encoded = Counter[str](), self._encoded[self.question]
        row = encoded.tasks.get_loc(task)
        for arm in encoded.arms:
            design = arm.votes.design
            texts = [choice.text for choice in design.choices] if design and design.choices else arm.labels
            for text, count in zip(texts, arm.votes.counts[row], strict=True):
                tally[text] += int(count)
        return {text: count for text, count in tally.items() if count}

    def _label(self, *, keep_method: bool) -> None:
        inputs, whole, known, order = self.inputs, self.collected, self.known, as_order(self.inputs.order)
        parts = {name: replace(part, known=known[name]) for name, part in whole.parts.items()}
        whole = replace(whole, questions=parts) if whole.questions else parts[whole.question]
        self._encoded = encode_parts(whole, order=order, arm=inputs.arm)
        first, *others = (_suitable_methods(arm.votes) for one in self._encoded.values() for arm in one.arms)
        self.methods = ("auto", *(method for method in first if all(method in other for other in others)))
        if not keep_method and inputs.method not in self.methods:
            self.inputs = replace(inputs, method="auto")
        options = {name: getattr(self.inputs, name) for name in ("method", "costs", "arm", "pair", "systems")}
        self.result = label_parts(whole, self._encoded, **options)


def _suitable_methods(votes: Votes) -> list[str]:
    ordered, stated, gold = votes.order is not None, votes.beliefs is not None, len(votes.known) > 0
    matched = methods_for(votes.design, ordered=ordered, stated=stated, gold=gold)
    return [method for method in matched if obstacle(votes, method) is None]
