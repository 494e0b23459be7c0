"""One annotator's progress through a study: which item is next, and saving each answer. It knows nothing of widgets."""

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath
from crowdui.design.base_design import Answer
from crowdui.pages.page import Page
from crowdui.store.store import Store
from crowdui.study.cost import scored_count
from crowdui.study.dealing import seeded
from crowdui.study.items import Item
from crowdui.study.study import Study


class Session:
    """Starts at the first item that `worker` has neither answered nor skipped. `at` is past the end when done."""

    def __init__(self, study: Study, db: StrPath, worker: str, *, arm: str | None = None, shuffle: bool = False):
        self.study, self.worker = study, worker
        self.store = Store(db, study)
        try:
            self.arm = self.store.join(worker, arm=arm).arm
        except BaseException:
            self.store.close()
            raise
        self.store.keep_in_one_file()
        gold, scored = self._deal_gold()
        self.page = Page.of(study, self.arm, where="in this study", scored=scored)
        self.tasks = [*study.work(), *gold]
        if shuffle or gold:
            seeded(study.seed, "annotator", worker).shuffle(self.tasks)
        given = self.store.answers_of(worker)
        self.answers = {task: answer for task in self.tasks if (answer := given.get(task)) is not None}
        self.skipped = {task for task in self.tasks if task in given and task not in self.answers}
        self.at = self._next_open(0)
        self.last: int | None = None  # the place of the item that was just answered

    @property
    def item(self) -> Item | None:
        return self.study.items[self.tasks[self.at]] if self.at < len(self.tasks) else None

    def answer(self, answer: Answer, *, seconds: float | None = None) -> None:
        """Save an answer to the current item, and go to the next that is open."""
        task = self._task()
        self.store.record(self.worker, task, answer, seconds=seconds)
        self.answers[task] = answer
        self.skipped.discard(task)
        self.last = self.at
        self.at = self._next_open(self.at + 1)

    def skip(self) -> None:
        """Pass over the current item. One that was already answered or skipped stays as it was."""
        task = self._task()
        if self._is_open(task):
            self.store.skip(self.worker, task)
            self.skipped.add(task)
        elif self.at + 1 < len(self.tasks):
            self.at += 1
            return
        self.at = self._next_open(self.at + 1)

    def back(self) -> None:
        self.at = max(self.at - 1, 0)

    def back_to_last(self) -> None:
        self.at = self.at if self.last is None else self.last

    def reopen_skipped(self) -> None:
        self.skipped.clear()
        self.at = self._next_open(0)

    def _task(self) -> str:
        if self.at == len(self.tasks):
            raise CrowdUIError("Every item is done. Go back to change an answer.")
        return self.tasks[self.at]

    def _is_open(self, task: str) -> bool:
        return task not in self.answers and task not in self.skipped

    def _next_open(self, start: int) -> int:
        size = len(self.tasks)
        places = (at % size for at in range(start, start + size))
        return next((at for at in places if self._is_open(self.tasks[at])), size)

    def _deal_gold(self) -> tuple[list[str], int]:
        """The worker's gold, and how much is scored. A bonus is truthful only on gold in the prior's mix."""
        study, dealer = self.study, self.study.dealers[self.arm]
        if study.gold and not dealer.capacity:
            lacking = " or ".join(map(repr, dealer.lacking(1)))
            warn(f"No gold item has the label {lacking}, so no bonus is offered. Add gold of every label to offer one.")
            return list(study.gold), 0
        if dealer.capacity < len(study.gold):
            warn(
                f"Each annotator gets {dealer.capacity:,} of the {len(study.gold):,} gold items, because gold is "
                "dealt in the prior's proportions."
            )
        gold = dealer.deal(dealer.capacity, self.worker) if study.gold else []
        return gold, scored_count(len(gold), study.scored_gold)
