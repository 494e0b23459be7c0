"""Practice before the real items, and the feedback on it. Nothing here is stored or paid."""

from dataclasses import dataclass

from crowdui.design.base_design import Answer
from crowdui.pages.page import Page
from crowdui.study.items import Item
from crowdui.study.study import Study


@dataclass(frozen=True)
class Exercise:
    """A practice item with its true label, or an imagined one with the percent that the worker is told to believe."""

    item: Item
    label: str | None = None
    percent: int = 0


def exercises(study: Study, page: Page) -> list[Exercise]:
    """The study's practice items. Without any, imagined ones let a worker try the question, the easiest first."""
    if study.practice:
        return [Exercise(study.items[task], label) for task, label in study.practice.items()]
    asked = page.language.say("How would you answer?")
    return [Exercise(Item("", f"{page.teacher.supposing(p)} {asked}"), percent=p) for p in page.teacher.lessons()]


def feedback(page: Page, exercise: Exercise, answer: Answer | None) -> list[str]:
    """A headline, then the reasons. None is "did not load"."""
    say, teacher = page.language.say, page.teacher
    if answer is None:
        advice = say("If an item does not load, say so as you just did, and go on.")
        return [advice] if exercise.label is None else [page.caption(exercise.label), advice]
    if exercise.label is None:
        return teacher.feedback(answer, exercise.percent, page.currency if page.scored else None)
    lines = [page.caption(exercise.label), say("You answered “{answer}”.", answer=teacher.in_words(answer))]
    worth = float(page.design.pay_for(answer, exercise.label))
    surest = teacher.honest(tuple(100 * (label == exercise.label) for label in page.design.labels))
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
