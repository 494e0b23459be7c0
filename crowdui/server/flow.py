"""A worker's way through a study: consent, instructions, practice, the check, the items and the end."""

import time
from collections.abc import Mapping
from dataclasses import replace

from crowdui.base.errors import CrowdUIError
from crowdui.pages.page import Page
from crowdui.server.door import Door
from crowdui.server.links import COLLEAGUE, Links, Visitor
from crowdui.server.media import Media
from crowdui.server.reputation import Reputation
from crowdui.server.screens import Screens, is_colleague, may_see
from crowdui.server.steps import Codes, Step, notice
from crowdui.store.admission import admission_of
from crowdui.store.demand import Judge
from crowdui.store.holds import SCREENED
from crowdui.store.offers import Offer
from crowdui.store.sittings import Given, Sittings
from crowdui.store.store import OWN_ASSIGNMENT, Screen, Store, Worker

CHECK_TRIES = 2
Form = Mapping[str, str]


class _BadAnswerError(Exception):
    """The form holds no answer that the page offered."""


class Flow:
    """Each form names the step that it answers, and a step is taken once. So a request can safely be repeated.

    No page holds a task's id or anything that tells gold apart, and only its giver is shown a stored answer.
    Call it inside a transaction.
    """

    def __init__(self, store: Store, links: Links, judge: Judge | None, reputation: Reputation) -> None:
        self._store, self._study = store, store.study
        self.sittings = Sittings(store, judge)
        self.codes, self.media = Codes(self._study, links), Media(store, links, self.sittings)
        self._door = Door(store, links, self.sittings, reputation)
        self.screens = Screens(store, self.sittings, self.media, self._door)

    def visit(self, visitor: Visitor, form: Form) -> Step:
        """Apply a form, which is empty for a plain visit, and return the page that the worker should now see."""
        self.sittings.demand.refresh()
        worker = self._store.find(visitor.name)
        if worker is None or self._door.is_back_for_more(worker, visitor):
            step = self._arrive(visitor, worker, form)
        elif wrong := self._door.wrong_link(worker, visitor):
            step = wrong
        elif worker.stage == "annotating":
            step = self._arrive(visitor, worker, form)
        else:
            step = self._carry_on(worker._replace(language=visitor.language.code), visitor, form)
        if not step.ending:
            return step
        return self.codes.added_to(step, None if visitor.source == COLLEAGUE else admission_of(self._store.db))

    def _arrive(self, visitor: Visitor, known: Worker | None, form: Form) -> Step:
        """Nothing about a visitor is stored before consent."""
        if refusal := self._door.refusal(visitor):
            return refusal
        consenting = form.get("step") == "consent"
        if consenting and form.get("agree") != "yes":
            return notice("declined")
        found = self._door.offer(visitor, [known.arm] if known else self._store.emptiest_arms(), taking=consenting)
        if isinstance(found, Step):
            return found
        arm, offer = found
        if not consenting:
            return Step("consent", {"consent": self._study.consent, "count": len(offer.tasks)}, 409 if form else 200)
        worker = self._store.join(visitor.name, arm=arm, source=visitor.source, assignment=visitor.assignment)
        worker = self._store.update(worker, language=visitor.language.code)
        if worker.stage == "finished":
            worker = self._store.update(worker, assignment=visitor.assignment)
        # Answers from a notebook are paid as a sitting of their own.
        number = worker.sitting + bool(worker.stage == "finished" or (known and self._store.screens_of(known.name)))
        return self.screens.show(self._begin(worker, offer, "instructions", number), visitor)

    def _begin(self, worker: Worker, offer: Offer, stage: str, number: int) -> Worker:
        worker = self._store.update(worker, stage=stage, sitting=number, seen=time.time(), cut_short="")
        own = number > 1 and (is_colleague(worker) or OWN_ASSIGNMENT in worker.assignment)
        self.sittings.begin(worker, offer, (worker.assignment or worker.name) + (f"/{number}" if own else ""))
        return worker

    def _carry_on(self, worker: Worker, visitor: Visitor, form: Form) -> Step:
        sitting = self.sittings.of(worker)
        if sitting.ending:
            return self._take_step(worker, visitor, form)
        # `worker` keeps the earlier time, to time the answer from.
        self._store.update(worker, seen=time.time(), language=worker.language)
        away, shorter = time.time() - worker.seen >= self.sittings.offers.hold_seconds, False
        if not sitting.holding and not (sitting.terms and worker.stage == "instructions"):
            size = self.sittings.progress(worker).size
            worker = self.sittings.resume(worker)
            shorter = self.sittings.progress(worker).size < size
        elif not sitting.holding and form.get("step") == "instructions":
            self.sittings.clear(worker)
            if isinstance(found := self._door.offer(visitor, [worker.arm], taking=True), Step):
                return found
            worker = self._begin(worker, found[1], "instructions", worker.sitting)
        step = self._take_step(worker, visitor, form)
        if (away or shorter) and step.template == "item" and not step.messages:
            return replace(step, messages=self.screens.after_absence(worker, shorter=shorter))
        return step

    def _take_step(self, worker: Worker, visitor: Visitor, form: Form) -> Step:
        try:
            outcome = self._apply(worker, visitor, form)
        except _BadAnswerError:
            return replace(self.screens.show(worker, visitor), status=400)
        if isinstance(outcome, Step):
            return outcome
        if outcome != worker:
            self.sittings.renew(outcome)
        return self.screens.show(outcome, visitor)

    def _apply(self, worker: Worker, visitor: Visitor, form: Form) -> Worker | Step:
        step = form.get("step", "")
        if step == "item":
            return self._answer(worker, visitor, form)
        if step == "change":
            return self._change(worker, visitor, form)
        match worker.stage:
            case "instructions" if step == "instructions":
                return self._store.update(worker, stage="practice")
            case "items" if step.startswith("back-"):
                given = self._changeable(worker, visitor, step.removeprefix("back-"))
                return self.screens.earlier_item(worker, visitor, given) if given else worker
            case "practice" if step == f"practice-{worker.practised}" and (exercise := self.screens.exercise(worker)):
                answers = _read(exercise.asked(self.screens.page_of(worker)), form, swapped=False)
                return self.screens.feedback(worker, exercise, answers)
            case "practice" if step == f"feedback-{worker.practised}":
                return self._store.update(worker, practised=worker.practised + 1)
            case "check" if step == f"check-{worker.failed_checks}":
                return self._check(worker, form)
            case "finished" | "stopped" if step == f"more-{worker.sitting}" and is_colleague(worker):
                if not self._door.refusal(visitor) and (offer := self.sittings.offers.offer(worker.name, worker.arm)):
                    return self._begin(worker, offer, "items", worker.sitting + 1)
        return worker

    def _answer(self, worker: Worker, visitor: Visitor, form: Form) -> Worker | Step:
        ticket = form.get("ticket", "")
        slots = self.sittings.waiting(worker, 1) if worker.stage == "items" else []
        if slots and slots[0].ticket == ticket:
            self.sittings.answer(worker, slots[0], self._answers(worker, slots[0].task, form), visitor.browser)
            return self.screens.item(worker, visitor, on_screen=False)
        if not self.sittings.is_done(worker, ticket):
            gone = visitor.language.say("That item is no longer in your session, so that answer was not saved.")
            return self._telling(worker, visitor, gone, 409)
        given = self.sittings.given(worker, ticket)
        shown = given if given and may_see(worker, visitor, given) else None
        if shown and shown.answers == self._answers(worker, shown.task, form):  # the same request again
            return worker
        message = visitor.language.say(
            "That item was already answered, perhaps in another tab. The earlier answer stands, and this one was not "
            "saved."
        )
        step = self._telling(worker, visitor, message)
        last = {"last": self.screens.last(worker, visitor, shown)} if shown else {}
        return replace(step, context=step.context | last)

    def _change(self, worker: Worker, visitor: Visitor, form: Form) -> Step:
        if given := self._changeable(worker, visitor, form.get("ticket", "")):
            self.sittings.change(worker, given, self._answers(worker, given.task, form))
            return self.screens.item(worker, visitor, self.sittings.given(worker, given.ticket))
        message = visitor.language.say("That answer can no longer be changed, so the change was not saved.")
        return self._telling(worker, visitor, message, 409)

    def _changeable(self, worker: Worker, visitor: Visitor, ticket: str) -> Given | None:
        given = self.sittings.given(worker, ticket) if worker.stage == "items" else None
        return given if given and given.task in self._study.items and may_see(worker, visitor, given) else None

    def _telling(self, worker: Worker, visitor: Visitor, message: str, status: int = 200) -> Step:
        step = self.screens.show(worker, visitor)
        return replace(step, status=status, messages=(message, *step.messages))

    def _check(self, worker: Worker, form: Form) -> Worker:
        check = self.screens.page_of(worker).explanation.check
        if form.get("answer", "") not in map(str, range(len(check.options))):
            raise _BadAnswerError
        if form["answer"] == str(check.answer):
            return self._store.update(worker, stage="items")
        worker = self._store.update(worker, failed_checks=worker.failed_checks + 1)
        return worker if worker.failed_checks < CHECK_TRIES else self.sittings.end(worker, SCREENED)

    def _answers(self, worker: Worker, task: str, form: Form) -> Screen | None:
        page = self.screens.page(worker.arm, 0, worker.language, False)
        return _read(page, form, swapped=self._store.is_swapped(worker.name, task))


def _read(page: Page, form: Form, *, swapped: bool) -> Screen | None:
    """The answers in a form, about the sides as they are stored. None is "did not load"."""
    try:
        return page.read(form, swapped)
    except CrowdUIError:
        raise _BadAnswerError from None
