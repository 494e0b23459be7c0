"""Practice before the real items, and the feedback on it. Nothing here is stored or paid."""

from dataclasses import dataclass

from crowdui.base.money import format_money
from crowdui.design.base_design import Answer
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of
from crowdui.pages.page import Page
from crowdui.study.items import Item
from crowdui.study.study import Study

_IMAGINED_PERCENTS = (60, 70, 90, 55)


@dataclass(frozen=True)
class Exercise:
    """A practice item with its true label, or an imagined one with the percents that the worker is told to believe."""

    item: Item
    label: str | None = None
    percents: tuple[int, ...] = ()


def exercises(study: Study, arm: str) -> list[Exercise]:
    """The study's practice items. Without any, one imagined item still lets a worker try the question."""
    real = [Exercise(study.items[task], label) for task, label in study.practice.items()]
    return real or [_imagined(study.arms[arm])]


def _imagined(design: Design) -> Exercise:
    beliefs = [(percent, 100 - percent, *[0] * (len(design.labels) - 2)) for percent in _IMAGINED_PERCENTS]
    percents = min(beliefs, key=lambda belief: len(kind_of(design).honest(belief)))
    text = (
        f"Imagine an item that you think is {percents[0]}% likely to be {design.labels[0]}, "
        f"and {percents[1]}% likely to be {design.labels[1]}. How would you answer?"
    )
    return Exercise(Item("", text), percents=percents)


def feedback(page: Page, exercise: Exercise, answer: Answer | None) -> list[str]:
    """A headline, then what the answer was worth. None is "did not load"."""
    design, kind = page.design, kind_of(page.design)
    if exercise.label is None:
        best = kind.honest(exercise.percents)
        advice = f"With that belief, the best answer is “{kind.in_words(best[0])}”."
        if answer is None or answer not in best:
            return ["Not quite.", advice, page.instruction]
        return ["That is right.", f"With that belief, “{kind.in_words(answer)}” is the answer to give."]
    if answer is None:
        return [f"This one was {exercise.label}.", "If an item does not load, say so as you just did, and go on."]
    lines = [f"This one is {exercise.label}.", f"You answered “{kind.in_words(answer)}”."]
    if page.scored:
        worth = float(design.pay_for(answer, exercise.label))
        kept = design.rule == "multiplicative"
        outcome = f"keep {worth:.0%} of your bonus" if kept else f"earn {format_money(worth, page.currency)}"
        lines.append(f"On an item that we check, that would {outcome}.")
    return lines
