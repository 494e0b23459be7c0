"""Read a study's designs and known labels, whether it has one question or several."""

from collections.abc import Collection, Mapping
from types import MappingProxyType
from typing import NamedTuple

from crowdui.base.errors import CrowdUIError, warn
from crowdui.design.arms import Designs, check_same_labels, named_arms
from crowdui.design.design import Design
from crowdui.design.names import check_name
from crowdui.study.gold import LabelSource, label_table, read_known_items, with_known
from crowdui.study.gold_by_question import labels_by_question
from crowdui.study.guidelines import read_definitions
from crowdui.study.items import Items
from crowdui.study.questions import ByQuestion, Question, read_questions
from crowdui.study.settings import Settings

MAIN_ARM = "main"


class Parts(NamedTuple):
    """The fields of a `Study` that have these names."""

    arms: Mapping[str, Design]
    items: Items
    gold: Mapping[str, str]
    practice: Mapping[str, str]
    definitions: Mapping[str, str]
    asked: Mapping[str, Question]


def read_designs(design: Designs | None, questions: object) -> tuple[dict[str, Design], dict[str, Design]]:
    """The arms and the questions. One of the two is empty."""
    if (design is None) == (questions is None):
        raise CrowdUIError("A study needs either `design` or `questions`, and not both.")
    if design is None:
        return {}, read_questions(questions)
    check_same_labels(arms := named_arms(design, alone=MAIN_ARM))
    for name in arms:
        check_name(name)
    return arms, {}


def design_currency(designs: Collection[Design]) -> str:
    stated = sorted({design.currency for design in designs if design.currency})
    if len(stated) > 1:
        raise CrowdUIError(f"The designs are in {' and '.join(stated)}. Set the study's currency to the one to pay in.")
    return stated[0] if stated else Settings.currency


def read_parts(
    arms: Mapping[str, Design],
    asked: Mapping[str, Design],
    items: Items,
    gold: "LabelSource | None",
    practice: "LabelSource | None",
    definitions: object,
    *reading: str | None,
) -> Parts:
    """`reading` is the encoding, the task column and the label column."""
    designs = asked or {"": next(iter(arms.values()))}
    items, golds = _known(gold, items, designs, "gold", *reading)
    items, practices = _known(practice, items, designs, "practice", *reading)
    practised = dict.fromkeys(task for labels in practices.values() for task in labels)
    if len(practised) == len(items):
        raise CrowdUIError("Every item is a practice item, so none is left to label. List only a few as practice.")
    if shown := {task for labels in golds.values() for task in labels if task in practised}:
        warn(f"{len(shown)} gold item(s), such as {min(shown)!r}, are also practice, so they are never scored.")
    defined = read_definitions({} if definitions is None else definitions, designs)
    questions = {
        name: Question(
            design,
            MappingProxyType({task: label for task, label in golds[name].items() if task not in shown}),
            MappingProxyType(practices[name]),
            MappingProxyType(defined[name]),
        )
        for name, design in designs.items()
    }
    if not asked:
        only = questions[""]
        return Parts(MappingProxyType(dict(arms)), items, only.gold, only.practice, only.definitions, {})
    tasks = ByQuestion((task for question in questions.values() for task in question.gold), asked)
    for name, question in questions.items():
        if len(question.gold) < len(tasks):
            pay = "" if question.gold else ", which earns no bonus"
            warn(
                f"{len(tasks) - len(question.gold):,} gold item(s) have no label for {name!r}{pay}. They get only the "
                "answers of the workers who are dealt them, which may be few. To label them, add them to the gold."
            )
    return Parts(ByQuestion([MAIN_ARM], asked), items, tasks, ByQuestion(practised, asked), {}, questions)


def _known(
    source: "LabelSource | None", items: Items, designs: Mapping[str, Design], what: str, *reading: str | None
) -> tuple[Items, dict[str, dict[str, str]]]:
    encoding, task_column, label_column = reading
    if source is None:
        return items, {name: {} for name in designs}
    if "" in designs:
        items, known = read_known_items(source, items, designs[""].labels, what, encoding, task_column, label_column)
        return items, {"": known}
    table = label_table(source, f"the {what}", encoding, task_column, label_column)
    ids, found = labels_by_question(table, {name: d.labels for name, d in designs.items()}, task_column, label_column)
    items, names = with_known(items, table, ids, set().union(*found.values()), what, source, task_column)
    return items, {name: {names.get(task, task): label for task, label in of.items()} for name, of in found.items()}
