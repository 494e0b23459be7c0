"""The fits of several questions about the same items."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

from crowdui.base.errors import CrowdUIError
from crowdui.base.summary import Block
from crowdui.base.text import listing
from crowdui.fitting.result import Fit


class SeveralFits(Fit):
    """Users know it as a `Fit` whose `questions` is not empty."""

    def __init__(self, questions: Mapping[str, Fit], notes: tuple[str, ...]) -> None:
        vars(self).update(questions=questions, notes=notes)

    def __getattr__(self, name: str) -> Any:
        if name not in (field.name for field in fields(Fit)) or name == "questions":
            raise AttributeError(name)
        raise CrowdUIError(
            f"Each question has its own `{name}` ({listing(self.questions)}). "
            f"Use `questions[{next(iter(self.questions))!r}].{name}`."
        )

    def __repr__(self) -> str:
        return f"<Fit: {listing(self.questions)}>"

    def _blocks(self) -> Iterator[Block]:
        yield from self.notes
        for name, part in self.questions.items():
            yield f"Question: {name}"
            yield from part._blocks()
