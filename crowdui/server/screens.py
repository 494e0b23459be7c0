"""The page that a worker sees at each step."""

from dataclasses import replace
from functools import cache
from itertools import product

from crowdui.pages.page import Page
from crowdui.server.door import Door
from crowdui.server.links import COLLEAGUE, Visitor
from crowdui.server.media import Media
from crowdui.server.practice import Exercise, exercises, feedback
from crowdui.server.steps import Step, ended, notice
from crowdui.store.holds import COMPLETED, FULL, SCREENED
from crowdui.store.sittings import Given, Sittings
from crowdui.store.store import NOTEBOOK, OWN_ASSIGNMENT, Screen, Store, Worker
from crowdui.study.cost import scored_count


class Screens:
    """Call it inside a transaction: a step that has nothing left to show moves the worker on."""

    def __init__(self, store: Store, sittings: Sittings, media: Media, door: Door) -> None:
        self._store, self._study, self._sittings, self._media, self._door = store, store.study, sittings, media, door
        self._languages = {language.code: language for language in self._study.languages}
        self.page = cache(self._make_page)
        self._exercises = cache(lambda arm, code: exercises(self._study, self.page(arm, 0, code, False)))
        # A worker should not wait for this, and a fault in it should stop the start.
        for arm, code in product(self._study.arms, self._languages):
            _ = [one.options for one in self.page(arm, self._study.scored_per_worker, code, False).questions]

    def page_of(self, worker: Worker) -> Page:
        """The page promises a bonus on the checks that this worker was really dealt, under the sitting's own terms."""
        sitting = self._sittings.of(worker)
        scored = sitting.checks
        if not sitting.terms:
            scored = scored_count(self._sittings.progress(worker).gold, self._study.scored_gold)
        return self.page(worker.arm, scored, worker.language, not sitting.terms)

    def show(self, worker: Worker, visitor: Visitor) -> Step:
        if worker.stage == "practice":
            if exercise := self.exercise(worker):
                return self._practice(worker, exercise)
            asked = self.page_of(worker).scored and (worker.sitting == 1 or is_colleague(worker))
            worker = self._store.update(worker, stage="check" if asked else "items")
        match worker.stage:
            case "instructions":
                return Step("instructions", {"page": self.page_of(worker)})
            case "check":
                return Step("check", {"page": self.page_of(worker), "failed": worker.failed_checks})
            case "items":
                return self.item(worker, visitor)
        return self._end(worker)

    def exercise(self, worker: Worker) -> Exercise | None:
        """The one that the worker is at, if any is left."""
        return next(iter(self._exercises(worker.arm, worker.language)[worker.practised :]), None)

    def feedback(self, worker: Worker, exercise: Exercise, answers: Screen | None) -> Step:
        context = self._practice(worker, exercise).context
        return Step("feedback", context | {"lines": feedback(context["page"], exercise, answers)})

    def item(self, worker: Worker, visitor: Visitor, last: Given | None = None, *, on_screen: bool = True) -> Step:
        """The next item, under the `last` answer given. `on_screen` says that the worker may have seen it already."""
        size_before = self._sittings.progress(worker).size
        slots = self._sittings.upcoming(worker, on_screen=on_screen)
        if not slots:
            return self._end(self._sittings.finish(worker)._replace(language=worker.language))
        page, (done, size, _) = self.page_of(worker), self._sittings.progress(worker)
        items = self._study.items
        ahead = (slot for slot in slots[1:] if slot.task in items and items[slot.task].media)  # only media load ahead
        now, *later = (self._media.show(page, worker.name, slot.task, slot.ticket) for slot in (slots[0], *ahead))
        context = {"page": page, "ticket": slots[0].ticket, "content": now, "later": later, "done": done, "size": size}
        context |= {"earlier": "", "last": self.last(worker, visitor, last or self._sittings.given_before(worker))}
        return Step("item", context, messages=self._why_shorter(worker) if size < size_before else ())

    def earlier_item(self, worker: Worker, visitor: Visitor, given: Given) -> Step:
        page = self.page_of(worker)
        context = {
            "page": page,
            "ticket": given.ticket,
            "content": self._media.show(page, worker.name, given.task, given.ticket),
            "later": [],
            "done": given.number - 1,
            "size": self._sittings.progress(worker).size,
            "earlier": page.posted(given.answers, self._store.is_swapped(worker.name, given.task)),
            "last": self.last(worker, visitor, self._sittings.given_before(worker, given)),
        }
        return Step("item", context)

    def last(self, worker: Worker, visitor: Visitor, given: Given | None) -> dict[str, str] | None:
        if given is None or not may_see(worker, visitor, given):
            return None
        page, swapped = (
            self.page(worker.arm, 0, worker.language, False),
            self._store.is_swapped(worker.name, given.task),
        )
        return {"ticket": given.ticket, "text": page.answered(given.number, given.answers, swapped)}

    def after_absence(self, worker: Worker, *, shorter: bool) -> tuple[str, ...]:
        say = self._languages[worker.language].say
        away = say("You were away for a while, so some of your items may have gone to others.")
        return self._why_shorter(worker) if shorter else (self._with_assurance(away, worker),)

    def _practice(self, worker: Worker, exercise: Exercise) -> Step:
        page = self.page_of(worker)
        context = {
            "page": page,
            "asked": (asked := exercise.asked(page)),
            "content": self._media.show_practice(asked, exercise.item),
            "done": worker.practised,
            "size": len(self._exercises(worker.arm, worker.language)),
            "imagined": exercise.imagined,
        }
        return Step("practice", context)

    def _end(self, worker: Worker) -> Step:
        ending, colleague = self._sittings.of(worker).ending, is_colleague(worker)
        if ending == SCREENED:
            return notice("screened")
        if ending != COMPLETED and not colleague:
            return notice("full", done=False) if ending == FULL else ended(ending)
        more = colleague and not self._door.is_barred(worker.name)
        context = {
            "page": self.page_of(worker),
            "more": more and self._sittings.offers.offer(worker.name, worker.arm) is not None,
            "sitting": worker.sitting,
            **({"url": None} if colleague else {}),
        }
        step = Step("finished", context, messages=self._why_shorter(worker))
        return replace(step, ending=COMPLETED) if ending == COMPLETED else step

    def _why_shorter(self, worker: Worker) -> tuple[str, ...]:
        language, reason = self._languages[worker.language], (self._store.find(worker.name) or worker).cut_short
        reasons = {
            "away": language.say("While you were away, some of your items went to others, so your session is shorter."),
            "unwanted": language.say("Some of your items no longer need an answer, so your session is shorter."),
        }
        return (self._with_assurance(reasons[reason], worker),) if reason else ()

    def _with_assurance(self, reason: str, worker: Worker) -> str:
        language = self._languages[worker.language]
        return (
            reason if is_colleague(worker) else " ".join([reason, language.say("Your pay stands: you get it in full.")])
        )

    def _make_page(self, arm: str, scored: int, code: str, released_terms: bool) -> Page:
        return Page.of(
            self._study,
            arm,
            where="in this session",
            scored=scored,
            language=self._languages[code],
            address=self._media.guideline_address,
            released_terms=released_terms,
        )


def is_colleague(worker: Worker) -> bool:
    return worker.source in (COLLEAGUE, NOTEBOOK)


def may_see(worker: Worker, visitor: Visitor, given: Given) -> bool:
    """A link that holds only the worker's id is no secret. Then only the browser that gave an answer may see it."""
    has_submission = worker.assignment and OWN_ASSIGNMENT not in worker.assignment
    return bool(visitor.source == COLLEAGUE or has_submission or (given.browser and given.browser == visitor.browser))
