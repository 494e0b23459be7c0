"""What the user said about how to read files of answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from crowdui.base.errors import CrowdUIError

ROWS = ("answers", "workers", "tasks", "counts")


@dataclass(frozen=True)
class ReadOptions:
    """The options of `read_answers`, and then what the reader adds to them."""

    task_column: str | None = None
    worker_column: str | None = None
    label_column: str | None = None
    rows: str | None = None
    encoding: str | None = None
    is_choice: Callable[[str], bool] | None = None  # whether a text is an answer of the design, if there is one
    labels: Sequence[str] = ()  # those that the user has named, with or without a design
    file_name: str | None = None  # what tells this file from the others, if there are several
    row_names: "pd.Index[Any] | None" = None  # the index of a frame

    def __post_init__(self) -> None:
        if self.rows not in (None, *ROWS):
            raise CrowdUIError(f"`rows` must be 'answers', 'workers', 'tasks' or 'counts', not {self.rows!r}.")

    @property
    def for_labels(self) -> dict[str, Any]:
        """The options that tables of known labels take too."""
        return {"encoding": self.encoding, "task_column": self.task_column, "label_column": self.label_column}

    def is_label(self, text: str) -> bool:
        """Whether the user has said that this text is an answer."""
        return text in self.labels or bool(self.is_choice and self.is_choice(text))
