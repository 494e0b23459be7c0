"""Which designs each question's answers were given under."""

from collections.abc import Sequence
from dataclasses import replace

from crowdui.answers.checks import ROUND
from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Screens
from crowdui.base.labels import label_matcher
from crowdui.store.snapshot import StoredStudy
from crowdui.study.parts import MAIN_ARM
from crowdui.study.sources import DesignSource, as_arms
from crowdui.study.study import Study


def screens_of(source: DesignSource) -> Screens:
    """Those of a resolved source."""
    if isinstance(source, Study):
        return {part.question: dict(part.arms) for part in source.parts.values()}
    return {"": as_arms(source)}


def with_other_rounds(given: Screens, stores: Sequence[StoredStudy], *, ahead: bool = False) -> Screens:
    """The designs that are given, and then those of the databases' other rounds.

    Designs that are of no database stay alone, so that a wrong one is refused, unless they are of a round `ahead`.
    """
    stored = [(question, part.arms) for store in stores for question, part in store.parts.items()]
    known = {question: {design.fingerprint for design in arms.values()} for question, arms in given.items()}
    others = [(q, arms) for q, arms in stored if known.get(q, set()).isdisjoint(d.fingerprint for d in arms.values())]
    if given and not ahead and (len(stores) < 2 or len(others) == len(stored)):
        return given
    screens = {question: dict(arms) for question, arms in given.items()}
    for question, own in (one for one in others if one[0] in given or not given):
        arms = screens.setdefault(question, {})
        for name, design in own.items():
            if arms.setdefault(name, design).fingerprint != design.fingerprint:
                arms[name + ROUND + design.fingerprint] = design
    return screens


def picked_by(source: DesignSource | None, options: ReadOptions) -> ReadOptions:
    """One of a study's questions, given in the study's place, picks itself."""
    if isinstance(source, Study) and source.question and options.question is None:
        return replace(options, question=[source.question])
    return options


def for_questions(screens: Screens, questions: Sequence[str]) -> Screens:
    """The designs of these questions. Designs that are named for questions are theirs, and others are for each."""
    arms = screens.get("", {})
    match = label_matcher(arms)
    if questions and not any(map(match, questions)):
        return {name: screens.get(name, arms) for name in questions}
    return {name: {MAIN_ARM: arms[own]} if (own := match(name)) else {} for name in questions} or {"": arms}
