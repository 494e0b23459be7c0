"""What a step on Prolific says, and the yes that it needs before it spends money."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

import pandas as pd

from crowdui.base.errors import CrowdUIError
from crowdui.base.summary import Block, Summarised


@dataclass(frozen=True, repr=False)
class Notice(Summarised):
    """What a step did or, if it `needs_yes`, what it would do. `table` has the submissions or bonuses concerned."""

    blocks: list[Block]
    total_cents: int = 0  # for workers, before fees
    needs_yes: bool = False
    table: pd.DataFrame = field(default_factory=pd.DataFrame, compare=False)

    def _blocks(self) -> list[Block]:
        return [*self.blocks, *["Nothing has been done. To go ahead, add `yes=True`."] * self.needs_yes]

    def __repr__(self) -> str:
        return self.summary()


Yes: TypeAlias = bool | Callable[[Notice], bool]


def agreed(yes: Yes, proposal: Notice) -> bool:
    """Only True is a yes. A function is asked about the very proposal that will be carried out."""
    answer = yes(proposal) if callable(yes) else yes
    if not isinstance(answer, bool):
        raise CrowdUIError(f"`yes` must be True or False, not {answer!r}. Nothing has been done.")
    return answer
