"""One annotator's progress through a study: which item is next, and saving each answer. It knows nothing of widgets."""

from dataclasses import replace

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath
from crowdui.base.text import listing
from crowdui.pages.form import Answers
from crowdui.pages.page import Page
from crowdui.store.store import Store
from crowdui.study.checks import Deal, deal
from crowdui.study.cost import scored_count
from crowdui.study.dealing import seeded
from crowdui.study.items import Item
from crowdui.study.study import Study


class Session:
    """Starts at the first item that `worker` has neither answered nor skipped. `at` is past the end when done.

    Other sessions may write under the same name, as from a copied cell. So each step first reads what is saved.
    """

    def __init__(self, study: Study, db: StrPath, worker: str, *, arm: str | None = None, shuffle: bool = False):
        self.worker, self.store = worker, Store(db, study)
        self.study = study = self.store.study
        try:
            self.arm = self.store.join(worker, arm=arm).arm
            self.store.keep_in_one_file()
            gold, scored = self._deal_checks() if study.questions else self._deal_gold()
            page = Page.of(study, self.arm, where="in this study", scored=scored, released_terms=True)
        except BaseException:
            self.store.close()
            raise
        self.page = replace(page, at_most=bool(study.questions))
        self.tasks = [*study.work(), *gold]
        if shuffle or gold:
            seeded(study.seed, "annotator", worker).shuffle(self.tasks)
        self.answers: dict[str, Answers] = {}
        self.skipped: set[str] = set()
        self._reopened: set[str] = set()
        self._version: int | None = None
        self.reread()
        self.at = self._next_open(0)
        self.last: int | None = None  # the place of the item that was just answered

    @property
    def item(self) -> Item | None:
        return self.study.items[self.tasks[self.at]] if self.at < len(self.tasks) else None

    def is_swapped(self, at: int) -> bool:
        return self.store.is_swapped(self.worker, self.tasks[at])

    def reread(self) -> None:
        """Take in what other sessions have saved."""
        if self._version == (version := self.store.db.value("PRAGMA data_version")):
            return
        self._version, given = version, self.store.screens_of(self.worker)
        self.answers = {task: answers for task in self.tasks if (answers := given.get(task)) is not None}
        self.skipped = {task for task in self.tasks if task in given} - self.answers.keys() - self._reopened

    def answer(self, answers: Answers, *, seconds: float | None = None) -> None:
        """Save unswapped answers to the current item, and go to the next that is open."""
        task = self._task()
        known = self.answers.get(task)
        with self.store.transaction():
            self.reread()
            if self.answers.get(task) not in (None, known, answers):
                raise CrowdUIError(
                    self.page.language.say(
                        "This item was answered elsewhere under your name, and that answer is shown. To change it, "
                        "answer again."
                    )
                )
            self.store.record(self.worker, task, answers, seconds=seconds, swapped=self.is_swapped(self.at))
        self.answers[task] = answers
        self.skipped.discard(task)
        self.last = self.at
        self.at = self._next_open(self.at + 1)

    def skip(self) -> None:
        """Pass over the current item. One that was already answered or skipped stays as it was."""
        task = self._task()
        if not self._is_open(task) and self.at + 1 < len(self.tasks):
            self.at += 1
            return
        self.store.skip(self.worker, task)
        self._reopened.discard(task)
        self.reread()
        if task not in self.answers:
            self.skipped.add(task)
        self.at = self._next_open(self.at + 1)

    def back(self) -> None:
        self.at = max(self.at - 1, 0)

    def back_to_last(self) -> None:
        self.at = self.at if self.last is None else self.last

    def reopen_skipped(self) -> None:
        self.reread()
        self._reopened |= self.skipped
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

    def _deal_checks(self) -> tuple[list[str], int]:
        """The same for several questions. Each gold item is dealt for one of them, so the database keeps the deal."""
        study = self.study
        dealers = {name: part.dealers[self.arm] for name, part in study.parts.items() if part.gold}
        dealt = Deal(tuple(study.gold), ())
        if short := [name for name, dealer in dealers.items() if not dealer.capacity]:
            warn(f"The gold of {listing(short)} lacks a label, so no bonus is offered. Add gold of every label.")
        elif dealers:
            count = min(len(study.gold), len(dealers) * min(dealer.capacity for dealer in dealers.values()))
            dealt = deal(dealers, count, scored_count(count, study.scored_gold), f"{self.store.secret}/{self.worker}")
        return [task for task in dealt.tasks if task in study.gold], len(dealt.checks)
