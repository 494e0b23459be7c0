"""A worker's way through a study: consent, instructions, practice, the check, the items and the end."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from crowdui.base.errors import CrowdUIError
from crowdui.base.language import Language
from crowdui.design.base_design import Answer
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of
from crowdui.design.kinds.base import BROKEN
from crowdui.pages.page import Page, shown
from crowdui.server.links import COLLEAGUE, Links, Visitor
from crowdui.server.practice import exercises, feedback
from crowdui.store.demand import Judge
from crowdui.store.sittings import Given, Sittings
from crowdui.store.store import NOTEBOOK, OWN_ASSIGNMENT, Store, Worker
from crowdui.study.cost import scored_count
from crowdui.study.items import Item

CHECK_TRIES = 2
Form = Mapping[str, str]


@dataclass(frozen=True)
class Step:
    """A page to send: templates/server/<template>.html, and what fills it."""

    template: str
    context: dict[str, Any]
    status: int = 200
    messages: tuple[str, ...] = ()


def notice(why: str, status: int = 200) -> Step:
    return Step("notice", {"why": why}, status)


class _BadAnswerError(Exception):
    """The form holds no answer that the page offered."""


class Flow:
    """Each form names the step that it answers, and a step is taken once. So a request can safely be repeated.

    No page holds a task's id or anything that tells gold apart, and only its giver is shown a stored answer.
    Call it inside a transaction.
    """

    def __init__(self, store: Store, links: Links, judge: Judge | None) -> None:
        self._store, self._study, self._links = store, store.study, links
        self.sittings = Sittings(store, judge)
        self._languages = {language.code: language for language in self._study.languages}
        self._exercises = cache(lambda arm, code: exercises(self._study, self._page(arm, 0, code)))
        self._practice_tasks = {links.key("practice", task): task for task in self._study.practice}
        self._page = cache(self._make_page)
        for arm in self._study.arms:  # a worker should not wait for this, and a fault in it should stop the start
            for code in self._languages:
                _ = self._page(arm, self._study.scored_per_worker, code).options
        self.completion_code = self._study.completion_code
        if not self.completion_code and not self._study.completion_url:
            self.completion_code = links.key("completion")[:8].upper()

    def visit(self, visitor: Visitor, form: Form) -> Step:
        """Apply a form, which is empty for a plain visit, and return the page that the worker should now see."""
        worker = self._store.find(visitor.name)
        if worker and (refusal := self._refusal(worker, visitor)):
            return notice(refusal, 403)
        if worker is None or worker.stage == "annotating":
            return self._arrive(visitor, worker, form)
        worker = worker._replace(language=visitor.language.code)
        if worker.stage not in ("finished", "screened"):
            # `worker` keeps the earlier time, to time the answer from.
            self._store.update(worker, seen=time.time(), language=worker.language)
        away = worker.stage == "items" and self.sittings.was_away(worker)
        try:
            outcome = self._apply(worker, visitor, form)
        except _BadAnswerError:
            outcome = replace(self._show(worker, visitor), status=400)
        step = outcome if isinstance(outcome, Step) else self._show(outcome, visitor)
        if away and step.template == "item" and not step.messages:
            lapsed = visitor.language.say("You were away for a while, so some of your items may have gone to others.")
            return replace(step, messages=(_with_assurance(lapsed, worker, visitor.language),))
        return step

    def item_of(self, ticket: str) -> Item | None:
        task = self._practice_tasks.get(ticket) or self.sittings.task_of(ticket)
        return self._study.items[task] if task is not None and task in self._study.items else None

    def _refusal(self, worker: Worker, visitor: Visitor) -> str | None:
        """A worker's id is no secret, so a revisit needs the first visit's submission id (if any) or its browser."""
        if visitor.source != (COLLEAGUE if worker.source == NOTEBOOK else worker.source):
            return "taken"
        if worker.assignment in ("", visitor.assignment) or OWN_ASSIGNMENT in worker.assignment:
            return None
        if not self._links.fits(visitor.cookie, "browser", worker.name, worker.assignment):
            return "taken"
        return "again" if visitor.assignment and worker.stage == "finished" else None

    def _arrive(self, visitor: Visitor, annotator: Worker | None, form: Form) -> Step:
        """Nothing about a visitor is stored before consent."""
        if form.get("step") == "consent" and form.get("agree") != "yes":
            return notice("declined")
        for arm in [annotator.arm] if annotator else self._store.emptiest_arms():
            if offer := self.sittings.offer(visitor.name, arm):
                break
        else:
            return notice("busy" if self.sittings.any_held() else "full")
        if form.get("step") != "consent":
            context = {"consent": self._study.consent, "count": sum(map(len, offer))}
            return Step("consent", context, 409 if form else 200)
        worker = self._store.join(visitor.name, arm=arm, source=visitor.source, assignment=visitor.assignment)
        worker = self._store.update(worker, stage="instructions", seen=time.time(), language=visitor.language.code)
        self.sittings.begin(worker, *offer)
        return self._show(worker, visitor)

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
                return self._earlier_item(worker, visitor, given) if given else worker
            case "practice" if step == f"practice-{worker.practised}" and self._is_practising(worker):
                return self._practice(worker, form)
            case "practice" if step == f"feedback-{worker.practised}":
                return self._store.update(worker, practised=worker.practised + 1)
            case "check" if step == f"check-{worker.failed_checks}":
                return self._check(worker, form)
            case "finished" if step == f"more-{worker.sitting}" and worker.source in (COLLEAGUE, NOTEBOOK):
                return self._start_next_sitting(worker)
        return worker

    def _answer(self, worker: Worker, visitor: Visitor, form: Form) -> Worker | Step:
        ticket, design = form.get("ticket", ""), self._study.arms[worker.arm]
        slots = self.sittings.waiting(worker, 1) if worker.stage == "items" else []
        if slots and slots[0].ticket == ticket:
            self.sittings.answer(worker, slots[0], _parse(design, form), visitor.browser)
            return worker
        if not self.sittings.is_done(worker, ticket):
            gone = visitor.language.say("That item is no longer in your session, so that answer was not saved.")
            return self._telling(worker, visitor, gone, 409)
        given = self.sittings.given(worker, ticket)
        shown = given if given and _may_see(worker, visitor, given) else None
        if shown and shown.answer == _parse(design, form):  # the same request again
            return worker
        message = visitor.language.say(
            "That item was already answered, perhaps in another tab. The earlier answer stands, and this one was not "
            "saved."
        )
        step = self._telling(worker, visitor, message)
        return replace(step, context=step.context | {"last": self._last(worker, visitor, shown)}) if shown else step

    def _change(self, worker: Worker, visitor: Visitor, form: Form) -> Worker | Step:
        if given := self._changeable(worker, visitor, form.get("ticket", "")):
            self.sittings.change(worker, given, _parse(self._study.arms[worker.arm], form))
            return self._item(worker, visitor, self.sittings.given(worker, given.ticket))
        message = visitor.language.say("That answer can no longer be changed, so the change was not saved.")
        return self._telling(worker, visitor, message, 409)

    def _changeable(self, worker: Worker, visitor: Visitor, ticket: str) -> Given | None:
        given = self.sittings.given(worker, ticket) if worker.stage == "items" else None
        return given if given and given.task in self._study.items and _may_see(worker, visitor, given) else None

    def _telling(self, worker: Worker, visitor: Visitor, message: str, status: int = 200) -> Step:
        step = self._show(worker, visitor)
        return replace(step, status=status, messages=(message, *step.messages))

    def _check(self, worker: Worker, form: Form) -> Worker:
        check = self._page_of(worker).explanation.check
        if form.get("answer", "") not in map(str, range(len(check.options))):
            raise _BadAnswerError
        if form["answer"] == str(check.answer):
            return self._store.update(worker, stage="items")
        if worker.failed_checks + 1 < CHECK_TRIES:
            return self._store.update(worker, failed_checks=worker.failed_checks + 1)
        self.sittings.cancel(worker)
        return self._store.update(worker, failed_checks=CHECK_TRIES, stage="screened")

    def _start_next_sitting(self, worker: Worker) -> Worker:
        if offer := self.sittings.offer(worker.name, worker.arm):
            worker = self._store.update(
                worker, stage="items", sitting=worker.sitting + 1, seen=time.time(), cut_short=""
            )
            self.sittings.begin(worker, *offer)
        return worker

    def _is_practising(self, worker: Worker) -> bool:
        return worker.practised < len(self._exercises(worker.arm, worker.language))

    def _show(self, worker: Worker, visitor: Visitor) -> Step:
        if worker.stage == "practice" and not self._is_practising(worker):
            worker = self._store.update(worker, stage="check" if self._page_of(worker).scored else "items")
        match worker.stage:
            case "instructions":
                return Step("instructions", {"page": self._page_of(worker)})
            case "practice":
                return self._practice(worker, None)
            case "check":
                return Step("check", {"page": self._page_of(worker), "failed": worker.failed_checks})
            case "items":
                return self._item(worker, visitor)
            case "screened":
                return notice("screened")
        return self._finished(worker)

    def _practice(self, worker: Worker, form: Form | None) -> Step:
        page, all_exercises = self._page_of(worker), self._exercises(worker.arm, worker.language)
        exercise = all_exercises[worker.practised]
        context = {
            "page": page,
            "content": _content(exercise.item, self._links.key("practice", exercise.item.task)),
            "done": worker.practised,
            "size": len(all_exercises),
            "imagined": exercise.label is None,
        }
        if form is None:
            return Step("practice", context)
        return Step("feedback", context | {"lines": feedback(page, exercise, _parse(page.design, form))})

    def _item(self, worker: Worker, visitor: Visitor, last: Given | None = None) -> Step:
        """The next item, under the `last` answer given."""
        size_before = self.sittings.progress(worker).size
        slots = self.sittings.upcoming(worker)
        if not slots:
            return self._finished(self._store.update(worker, stage="finished"))
        items = self._study.items
        now, *later = (_content(items[slot.task], slot.ticket) for slot in slots if slot.task in items)
        done, size, gold = self.sittings.progress(worker)
        page = self._page_of(worker, gold)
        context = {"page": page, "ticket": slots[0].ticket, "content": now, "later": later, "done": done, "size": size}
        context |= {"earlier": "", "last": self._last(worker, visitor, last or self.sittings.given_before(worker))}
        return Step("item", context, messages=self._why_shorter(worker) if size < size_before else ())

    def _earlier_item(self, worker: Worker, visitor: Visitor, given: Given) -> Step:
        page = self._page_of(worker)
        context = {
            "page": page,
            "ticket": given.ticket,
            "content": _content(self._study.items[given.task], given.ticket),
            "later": [],
            "done": given.number - 1,
            "size": self.sittings.progress(worker).size,
            "earlier": BROKEN if given.answer is None else page.teacher.posted(given.answer),
            "last": self._last(worker, visitor, self.sittings.given_before(worker, given)),
        }
        return Step("item", context)

    def _last(self, worker: Worker, visitor: Visitor, given: Given | None) -> dict[str, str] | None:
        if given is None or not _may_see(worker, visitor, given):
            return None
        page = self._page(worker.arm, 0, worker.language)
        return {"ticket": given.ticket, "text": page.answered(given.number, given.answer)}

    def _why_shorter(self, worker: Worker) -> tuple[str, ...]:
        language, reason = self._languages[worker.language], (self._store.find(worker.name) or worker).cut_short
        reasons = {
            "away": language.say("While you were away, some of your items went to others, so your session is shorter."),
            "unwanted": language.say("Some of your items no longer need an answer, so your session is shorter."),
        }
        return (_with_assurance(reasons[reason], worker, language),) if reason else ()

    def _finished(self, worker: Worker) -> Step:
        colleague = worker.source in (COLLEAGUE, NOTEBOOK)
        context = {
            "page": self._page_of(worker),
            "code": self.completion_code,
            "url": None if colleague else self._study.completion_url,
            "more": colleague and self.sittings.offer(worker.name, worker.arm) is not None,
            "sitting": worker.sitting,
        }
        return Step("finished", context, messages=self._why_shorter(worker))

    def _page_of(self, worker: Worker, gold: int | None = None) -> Page:
        """The page promises a bonus on the gold that this worker was really dealt."""
        gold = self.sittings.progress(worker).gold if gold is None else gold
        return self._page(worker.arm, scored_count(gold, self._study.scored_gold), worker.language)

    def _make_page(self, arm: str, scored: int, code: str) -> Page:
        return Page.of(self._study, arm, where="in this session", scored=scored, language=self._languages[code])


def _may_see(worker: Worker, visitor: Visitor, given: Given) -> bool:
    """A link that holds only the worker's id is no secret. Then only the browser that gave an answer may see it."""
    has_submission = worker.assignment and OWN_ASSIGNMENT not in worker.assignment
    return bool(visitor.source == COLLEAGUE or has_submission or (given.browser and given.browser == visitor.browser))


def _with_assurance(reason: str, worker: Worker, language: Language) -> str:
    if worker.source in (COLLEAGUE, NOTEBOOK):
        return reason
    return " ".join([reason, language.say("Your pay stands: you get it in full.")])


def _content(item: Item, ticket: str) -> dict[str, str]:
    """A local file is known by the ticket alone, so its address differs for each worker and names nothing."""
    kinds = {place: kind for kind, place in item.media.items()}
    return shown(item, lambda path: f"media/{ticket}/{kinds[path]}")


def _parse(design: Design, form: Form) -> Answer | None:
    """The answer in a form, or None for "did not load"."""
    text = form.get("answer", "")
    if text == BROKEN:
        return None
    kind = kind_of(design)
    try:
        kind.stored(answer := kind.parse(text))
    except CrowdUIError:
        raise _BadAnswerError from None
    return answer
