"""What a page says and offers, ready for the templates. The bundles, the server and the annotator all use it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from markupsafe import Markup

from crowdui.base.language import Language
from crowdui.design.base_design import Answer
from crowdui.design.explain import Explanation, explain
from crowdui.design.pay_rules import unanswered_terms
from crowdui.pages.content import Address, Shown, data_address, every_field, shown
from crowdui.pages.form import Answers, Form
from crowdui.pages.markdown import guidelines_html
from crowdui.pages.own_templates import outdated
from crowdui.pages.question import QuestionPage
from crowdui.study.items import Item
from crowdui.study.study import Study

__all__ = ["Page", "data_address", "shown"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Page(QuestionPage):
    """The wording of one screen, whose `scored` answers earn a bonus `where`.

    With `several` questions, each is a page of its own, and `design` is only that of the one used in the check.
    """

    where: str = "on this page"
    at_most: bool = False  # the worker may be given fewer gold items than `scored`
    several: tuple["Page", ...] = ()
    guidelines: str = ""  # as HTML
    kinds: Mapping[str, str] = field(default_factory=dict)  # of the items' fields
    released_terms: bool = False  # the worker began before a check with no answer earned anything

    @classmethod
    def of(
        cls,
        study: Study,
        arm: str,
        *,
        where: str = "on this page",
        scored: int | None = None,
        language: Language | None = None,
        address: Address = data_address,
        released_terms: bool = False,
    ) -> "Page":
        """The page of one arm. By default it promises the study's number of scored answers, in its first language.

        `address` is for the guidelines' local pictures.
        """
        scored, language = study.scored_per_worker if scored is None else scored, language or study.languages[0]
        words = study.title_in(language), language.own(study.instructions), language.own(study.consent)
        guidelines = guidelines_html(study.guidelines, address) if study.guidelines else ""
        can_search = outdated(study.templates, "a search") is None
        pages = [
            cls(
                part.arms[arm],
                *words,
                study.currency,
                scored if part.gold or not name else 0,
                where=where,
                language=language,
                name=name,
                definitions={language.own(label): language.own(text) for label, text in part.definitions.items()},
                guidelines=guidelines,
                kinds=study.items.kinds,
                pair=study.pair,
                can_search=can_search,
                released_terms=released_terms,
            )
            for name, part in study.parts.items()
        ]
        if not study.questions:
            return pages[0]
        return replace(_explained(pages), scored=scored, name="", definitions={}, several=tuple(pages))

    @property
    def questions(self) -> tuple["Page", ...]:
        return self.several or (self,)

    @property
    def tags(self) -> list["Page"]:
        """The questions that are shown as ticks."""
        return [question for question in self.several if question.tag]

    @property
    def layouts(self) -> set[str]:
        return {question.layout for question in self.questions}

    @cached_property
    def has_named_fields(self) -> bool:
        return bool(self.variables(1).places)

    @property
    def wide(self) -> bool:
        """Whether the controls go under the item, and not beside it."""
        if self.pair or (self.has_named_fields and len(self.kinds) > 2):
            return True
        return any(question.dense for question in self.questions) or (not self.several and self.layout == "scale")

    def only(self, name: str) -> "Page":
        """The screen with just one of its questions."""
        question = next(question for question in self.questions if question.name == name)
        return replace(question, name="", several=(question,)) if question.tag else question

    def show(self, item: Item, address: Address = data_address, swapped: bool = False) -> Shown:
        return shown(item, address, swapped, self.pair, self.language)

    @property
    def content_keys(self) -> list[str]:
        return list(self.variables(1))

    def variables(self, slot: int) -> Shown:
        """An item whose every field is a platform's variable, such as ${text_3}."""
        return every_field(self.kinds, lambda key: Markup(f"${{{key}_{slot}}}"), self.pair, self.language)

    @cached_property
    def fields(self) -> Form:
        return Form({question.name: question.design for question in self.questions}, self.pair, bool(self.several))

    def read(self, form: Mapping[str, str], swapped: bool = False) -> dict[str, Answer] | None:
        """A posted form's answers by question, unswapped. None is "did not load", and an incomplete form is refused."""
        return self.fields.read(form, swapped)

    def form(self, answers: Answers | None, swapped: bool = False) -> dict[str, str]:
        """The reverse: what a browser posts for these answers."""
        return self.fields.fields(answers, swapped)

    def posted(self, answers: Answers | None, swapped: bool = False) -> str:
        """The same as one string, from which the page's script shows the answers again."""
        return self.fields.value(self.form(answers, swapped))

    @cached_property
    def explanation(self) -> Explanation:
        if not self.several:
            return explain(self.design, self.currency, self.language)
        question = _explained(self.several)
        check = question.explanation.check
        about = self.language.say("This is about the question “{question}”.", question=question.heading)
        check = question.tag.check if question.tag else replace(check, question=f"{about} {check.question}")
        return replace(question.explanation, check=check)

    @property
    def promise(self) -> str:
        """How many answers earn a bonus, and per what."""
        say, count = self.language.say, self.language.number(self.scored)
        if not self.scored:
            return ""
        if self.at_most:
            return say("We check up to {count} of your answers in this project.", count=count)
        return {
            "on this page": say("We check {count} of your answers on this page.", count=count),
            "in this session": say("We check {count} of your answers in this session.", count=count),
        }.get(self.where, say("We check {count} of your answers in this study.", count=count))

    @property
    def terms(self) -> str:
        """How those answers are paid."""
        say = self.language.say
        known, *lines, honest = self.explanation.bonus
        if self.several:
            lines = [say("We check single answers, not whole items. Each earns the bonus in its own table.")]
        if self.released_terms or self.at_most:
            unanswered = say("An item that did not load is not checked.")
        else:
            unanswered = unanswered_terms([one.design for one in self.questions], self.currency, self.language)
        return " ".join([known, *lines, honest, unanswered])

    def caption(self, label: str | Mapping[str, str]) -> str:
        """For an item whose label is given, or whose labels are, by question."""
        say, own = self.language.say, self.language.own
        if isinstance(label, str) or not self.several:
            label = own(label if isinstance(label, str) else label[self.name])
            if self.compares:
                return say("The right answer is “{answer}”.", answer=label)
            return say("This one is {label}.", label=label)
        known = [question for question in self.several if question.name in label]
        ticks = {one.heading: label[one.name] == one.tag.labels[0] for one in known if one.tag}
        listed = self._listed({one.heading: own(label[one.name]) for one in known if not one.tag}, ticks)
        return say("The right answer is “{answer}”.", answer=listed)

    def answered(self, number: int, answers: Answers | Answer | None, swapped: bool = False) -> str:
        """What the worker answered to an item, about the sides as they were shown. None is "did not load"."""
        if answers is None:
            words = self.language.say("Did not load")
        else:
            given = self.fields.turned(answers if isinstance(answers, Mapping) else {self.name: answers}, swapped)
            asked = [question for question in self.questions if question.name in given]
            texts = {one.heading: one.teacher.in_words(given[one.name]) for one in asked if not one.tag}
            ticks = {one.heading: one.tag.is_ticked(given[one.name]) for one in asked if one.tag}
            words = self._listed(texts, ticks) if self.several else texts[self.heading]
        return self.language.say("Item {number}: you answered “{answer}”.", number=number, answer=words)

    def _listed(self, texts: Mapping[str, str], ticks: Mapping[str, bool]) -> str:
        say = self.language.say
        parts = [say("{question}: {answer}", question=question, answer=text) for question, text in texts.items()]
        if ticks:
            parts.append(self.language.series([tag for tag, ticked in ticks.items() if ticked]) or say("no tags"))
        return " · ".join(parts)


def practice_labels(study: Study) -> dict[str, dict[str, str]]:
    """The labels of each practice item, by question."""
    parts = study.parts.items()
    return {task: {name: of.practice[task] for name, of in parts if task in of.practice} for task in study.practice}


def _explained(questions: Sequence[Page]) -> Page:
    """The question that the check on the bonus asks about: the first that earns one."""
    return next((question for question in questions if question.scored), questions[0])
