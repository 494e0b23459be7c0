"""Workers whose answers are not used for labels. What they earned stays owed."""

from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import pandas as pd

from crowdui.base.arrays import Mask
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import as_path
from crowdui.base.labels import label_matcher
from crowdui.base.text import listing, split_list
from crowdui.study.workers import WorkerSource, read_workers
from crowdui.tables.cells import tally

_FILE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl", ".parquet", ".gz")


@dataclass(frozen=True)
class Exclusion:
    excluded: frozenset[str] = frozenset()  # by the caller
    blocked: frozenset[str] = frozenset()  # by a study or its database

    def rows_in(self, answers: pd.DataFrame) -> Mask:
        """Their answers. A block list may well name people who never came, so only `excluded` is checked."""
        if not self.excluded and not self.blocked:
            return np.zeros(len(answers), bool)
        match = label_matcher(workers := tally(answers["worker"]))
        if unknown := sorted(name for name in self.excluded if match(name) is None):
            warn(
                f"`exclude` names {listing(unknown, most=5)}, who gave none of these answers. Check the spelling: "
                f"the workers are {listing(workers, most=3)}."
            )
        rows = np.asarray(answers["worker"].isin(list(filter(None, map(match, self.excluded | self.blocked)))))
        if rows.all():
            raise CrowdUIError(
                "Every worker is blocked or named in `exclude`, so no answer is left. Name only those to leave out: "
                "of a table of workers, every row counts."
            )
        return rows


def read_excluded(source: WorkerSource | None, encoding: str | None) -> frozenset[str]:
    """A text that names no file is an id, or several with commas between them."""
    if isinstance(source, str) and not names_a_file(source):
        source = split_list(source)
    return frozenset() if source is None else read_workers(source, encoding)


def names_a_file(text: str) -> bool:
    try:
        return PurePath(text).suffix.lower() in _FILE_SUFFIXES or as_path(text).is_file()
    except OSError:  # too long for a path
        return False
