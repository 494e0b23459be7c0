"""Practice before the real items, and the feedback on it. Nothing here is stored, paid or swapped."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from crowdui.design.base_design import Answer
from crowdui.pages.form import Answers
from crowdui.pages.page import Page, practice_labels
from crowdui.pages.tags import Tag
from crowdui.study.items import Item
from crowdui.study.study import Study


@dataclass(frozen=True)
class Exercise:
    """A practice item with its true labels by question, or an imagined one for one `question`, with the percent that
    the worker is told to believe."""

    item: Item
    labels: Mapping[str, str] = field(default_factory=dict)
    percent: int = 0
    question: str = ""

    @property
    def imagined(self) -> bool:
        return not self.labels

    @property
    def label(self) -> str | None:
        return self.labels.get("")

    def asked(self, page: Page) -> Page:
        """The part of the page that this exercise asks."""
        return page.only(self.question) if self.imagined else page


def exercises(study: Study, page: Page) -> list[Exercise]:
    """The study's practice items. Without any, imagined ones let a worker try the question, the easiest first."""
    if study.practice:
        return [Exercise(study.items[task], labels) for task, labels in practice_labels(study).items()]
    if not page.several:
        return [_imagined(page, percent) for percent in page.teacher.lessons()]
    # Of several questions, the hardest lesson of each family will do. Among tags, that is the rarest one's.
    families = {one.design.family: one for one in reversed(page.several) if not one.tag}
    lessons = [_imagined(one, one.teacher.lessons()[-1]) for one in page.several if one in families.values()]
    if tags := {one.name: one.tag for one in page.several if one.tag}:
        lessons.append(_imagined_tag(*min(tags.items(), key=lambda entry: entry[1].prior)))
    return lessons


def _imagined(page: Page, percent: int) -> Exercise:
    text = " ".join([page.teacher.supposing(percent), page.language.say("How would you answer?")])
    return Exercise(Item("", text), percent=percent, question=page.name)


def _imagined_tag(name: str, tag: Tag) -> Exercise:
    """Where it can, the belief lies between the threshold and a half: there the likelier answer is the wrong one."""
    percent = next((percent for percent in (30, 40, 70, 60) if tag.is_due(percent) != (percent > 50)), 90)
    text = tag.language.say(
        "Say you think an item is {chance} likely to have the tag “{tag}”. Would you tick it?",
        chance=tag.language.percent(percent),
        tag=tag.title,
    )
    return Exercise(Item("", text), percent=percent, question=name)


def feedback(page: Page, exercise: Exercise, answers: Answers | Answer | None) -> list[str]:
    """A headline, then the reasons. None is "did not load"."""
    if answers is None:
        advice = page.language.say("If an item does not load, say so as you just did, and go on.")
        return [advice] if exercise.imagined else [page.caption(exercise.labels), advice]
    answers = answers if isinstance(answers, Mapping) else {"": answers}
    if exercise.imagined:
        (question,), answer = exercise.asked(page).questions, answers[exercise.question]
        if question.tag:
            return _on_imagined_tag(question.tag, answer, exercise.percent)
        return question.teacher.feedback(answer, exercise.percent, page.currency if question.scored else None)
    lines = [page.caption(exercise.labels)]
    known = [question for question in page.questions if question.name in exercise.labels]
    for question in known:
        if not question.tag:
            reasons = _on_answer(question, answers[question.name], exercise.labels[question.name])
            named = page.language.say("{question}: {answer}", question=question.heading, answer=" ".join(reasons))
            lines += [named] if page.several else reasons
    tags = [(one.tag, answers[one.name], exercise.labels[one.name]) for one in known if one.tag]
    return [*lines, *_on_tags(page, tags)] if tags else lines


def _on_answer(page: Page, answer: Answer, label: str) -> list[str]:
    say, teacher = page.language.say, page.teacher
    lines = [say("You answered “{answer}”.", answer=teacher.in_words(answer))]
    worth = float(page.design.pay_for(answer, label))
    surest = teacher.honest(tuple(100 * (one == label) for one in page.design.labels))
    if answer not in surest:
        better = say("If you can see that, the best answer is “{answer}”.", answer=teacher.in_words(surest[0]))
        lines += filter(None, [teacher.rule(answer), better])
    if page.scored and page.design.rule == "multiplicative":
        share = page.language.percent(round(100 * worth))
        lines.append(say("On an item that we check, your answer would keep {share} of your bonus.", share=share))
    elif page.scored:
        amount = page.language.money(worth, page.currency)
        lines.append(say("On an item that we check, your answer would earn {amount}.", amount=amount))
    return lines


def _on_tags(page: Page, tags: list[tuple[Tag, Answer, str]]) -> list[str]:
    """Only the mistakes are named, so that twenty tags take two lines."""
    say, series = page.language.say, page.language.series
    missed = [tag.title for tag, answer, label in tags if label == tag.labels[0] and not tag.is_ticked(answer)]
    extra = [tag.title for tag, answer, label in tags if label != tag.labels[0] and tag.is_ticked(answer)]
    lines = [say("You missed: {tags}.", tags=series(missed))] if missed else []
    lines += [say("You ticked what does not apply: {tags}.", tags=series(extra))] if extra else []
    return lines or [say("Your ticks are right.")]


def _on_imagined_tag(tag: Tag, answer: Answer, percent: int) -> list[str]:
    say, should_tick = tag.language.say, tag.is_due(percent)
    verdict = say("That is right.") if tag.is_ticked(answer) == should_tick else say("Not quite.")
    advice = say("With that belief, tick it.") if should_tick else say("With that belief, do not tick it.")
    return [verdict, say("{question}: {answer}", question=tag.title, answer=tag.rule), advice]
