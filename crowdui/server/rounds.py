"""What earlier rounds of a study, each in a database of its own, have taught about its workers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import pandas as pd

from crowdui.base.errors import CrowdUIError
from crowdui.design.design import Design
from crowdui.server.reputation import known_labels, spammers_in, usable_answers
from crowdui.store.earlier import earlier_rounds, shown_before
from crowdui.store.snapshot import StoredStudy, read_store
from crowdui.study.study import Study


@dataclass(frozen=True)
class Rounds:
    """They are read at each start, and nothing is copied from them but their blocks."""

    stores: Sequence[StoredStudy] = ()

    @classmethod
    def before(cls, db: Path, after: Sequence[Path] | None) -> "Rounds":
        """Those of `after`, with the rounds before them. With None, those that `db` was last served with."""
        if after is None:
            paths = earlier_rounds(db) if db.exists() else []
            for path in (path for path in paths if not path.exists()):
                raise CrowdUIError(f"{db} follows the round {path}, which has moved. Give its new place as `after`.")
        else:
            paths = [one for path in after for one in (*filter(Path.exists, earlier_rounds(path)), path.resolve())]
        if db in paths:
            raise CrowdUIError(f"{db} cannot follow itself. Give the new round a new database (`db`).")
        return cls([read_store(path) for path in dict.fromkeys(paths)])

    @property
    def blocked(self) -> frozenset[str]:
        return frozenset(worker for store in self.stores for worker in store.blocked)

    def spammers(self) -> frozenset[str]:
        return frozenset(worker for store in self.stores for worker in spammers_in(store))

    def seen(self, study: Study) -> Iterator[tuple[str, str]]:
        """Each worker with each item of `study` that the worker has met."""
        for store in self.stores:
            yield from shown_before(store.path, study.items)
            yield from product(store.workers["worker"], (task for task in store.practice if task in study.gold))

    def evidence(self, question: str, design: Design) -> tuple[list[pd.DataFrame], dict[str, str]]:
        """Their answers to this same design, and their known labels, under tasks that no item of ours has."""
        frames = []
        known: dict[str, str] = {}
        for number, store in enumerate(self.stores):
            if part := store.parts.get(question):
                answers, mark = usable_answers(part), f"\t{number}\t"
                if len(answers := answers[answers["design"] == design.fingerprint]):
                    frames.append(answers.assign(task=mark + answers["task"]))
                    known |= {mark + task: label for task, label in known_labels(part).items()}
        return frames, known
