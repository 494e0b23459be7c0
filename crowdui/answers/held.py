"""A command's answers, read once however many questions take theirs from them."""

import pandas as pd

from crowdui.answers.exclusion import Exclusion
from crowdui.answers.omissions import find_repeats
from crowdui.answers.read import Reading, Screens
from crowdui.study.checks import QUESTION, SWAPPED


class HeldAnswers:
    """Most commands need the answers once, and the memory after that. So they are kept only if `keeps` is set."""

    def __init__(self, reading: Reading, screens: Screens, exclusion: Exclusion) -> None:
        self.reading, self.screens, self.exclusion = reading, screens, exclusion
        self.keeps = len(screens) > 1
        self.left_out: dict[str, int] = {}  # how many items were answered by each worker who is left out
        self._kept: dict[tuple[str | None, bool], pd.DataFrame] = {}

    def read(self, arm: str | None, keep_repeats: bool) -> pd.DataFrame:
        if (arm, keep_repeats) in self._kept:
            return self._kept[arm, keep_repeats]
        if (paid := self._kept.get((arm, True))) is not None:
            answers = paid[~find_repeats(paid).repeated].reset_index(drop=True)
        else:
            answers = self.reading.answers(self.screens, arm=arm, keep_repeats=keep_repeats)
        if not keep_repeats and (unused := self.exclusion.rows_in(answers)).any():
            screens = answers[unused].drop_duplicates(["task", "worker"]) if QUESTION in answers else answers[unused]
            self.left_out = {str(worker): int(count) for worker, count in screens["worker"].value_counts().items()}
            answers = answers[~unused].reset_index(drop=True)
        if self.keeps or SWAPPED in answers:
            self._kept[arm, keep_repeats] = answers
        return answers
