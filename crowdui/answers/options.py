"""What the user said about how to read files of answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from crowdui.base.errors import CrowdUIError
from crowdui.base.labels import fold
from crowdui.tables.columns import named

ROWS = ("answers", "workers", "tasks", "counts")
ALL = "all"  # as a `question`


@dataclass(frozen=True)
class ReadOptions:
    """The options of `read_answers`, and then what the reader adds to them."""

    task_column: str | None = None
    worker_column: str | None = None
    label_column: str | None = None
    rows: str | None = None
    encoding: str | None = None
    question: str | Sequence[str] | None = None
    asked: Sequence[str] = ()  # the questions of a study that has several
    tags: Sequence[str] = ()  # those of them that are answered by yes or no
    is_choice: Callable[[str], bool] | None = None  # whether a text is an answer of the design, if there is one
    labels: Sequence[str] = ()  # those that the user has named, with or without a design
    file_name: str | None = None  # what tells this file from the others, if there are several
    row_names: "pd.Index[Any] | None" = None  # the index of a frame

    def __post_init__(self) -> None:
        if self.rows not in (None, *ROWS):
            raise CrowdUIError(f"`rows` must be 'answers', 'workers', 'tasks' or 'counts', not {self.rows!r}.")
        given = [self.question] if isinstance(self.question, str) else self.question
        if given is not None and not (
            isinstance(given, Sequence) and given and all(isinstance(name, str) and name for name in given)
        ):
            raise CrowdUIError(f"`question` takes a name, a list of names or {ALL!r}, not {self.question!r}.")

    @property
    def several(self) -> bool:
        """Whether a file's several fields and ticks are to be read as questions, and not refused."""
        return self.question is not None or bool(self.asked)

    @property
    def picks(self) -> list[str]:
        """The names or patterns that `question` gives. With none, every question is wanted."""
        given = [self.question] if isinstance(self.question, str) else list(self.question or ())
        return [] if list(map(fold, given)) == [ALL] and ALL not in self.asked else given

    def names(self, question: str) -> bool:
        """Whether the study or the user has named this question."""
        return fold(question) in map(fold, self.asked) or self.is_picked(question)

    def is_picked(self, name: str) -> bool:
        return any(self.means(wanted, name) for wanted in self.picks)

    @staticmethod
    def means(wanted: str, name: str) -> bool:
        return bool(name and named([name], wanted))

    def is_label(self, text: str) -> bool:
        """Whether the user has said that this text is an answer."""
        return text in self.labels or bool(self.is_choice and self.is_choice(text))
