"""What the user said about how to read files of answers."""

from collections.abc import Callable
from dataclasses import dataclass

from crowdui.base.errors import CrowdUIError


@dataclass(frozen=True)
class ReadOptions:
    """The options of `read_answers`."""

    task_column: str | None = None
    worker_column: str | None = None
    label_column: str | None = None
    rows: str | None = None
    encoding: str | None = None
    is_choice: Callable[[str], bool] | None = None  # whether a text is an answer of the design, if there is one

    def __post_init__(self) -> None:
        if self.rows not in (None, "answers", "workers", "tasks"):
            raise CrowdUIError(f"`rows` must be 'answers', 'workers' or 'tasks', not {self.rows!r}.")
