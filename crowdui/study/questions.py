"""Several questions about one item. Tags are such questions, each answered by yes or no."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NoReturn

from crowdui.base.errors import CrowdUIError
from crowdui.base.labels import fold
from crowdui.base.text import listing
from crowdui.design.arms import named_arms
from crowdui.design.design import Design
from crowdui.design.names import NO, YES, check_name

MAX_QUESTIONS = 50


@dataclass(frozen=True)
class Question:
    """What one of several questions has of its own."""

    design: Design
    gold: Mapping[str, str]
    practice: Mapping[str, str]
    definitions: Mapping[str, str]


class ByQuestion(Mapping[str, NoReturn]):
    """Keys, such as the gold's tasks, whose values differ by question. Asking for a value is refused, so that one
    question's design or label is never taken for the whole study's."""

    def __init__(self, keys: Iterable[str], questions: Collection[str]) -> None:
        self._keys, self._questions = dict.fromkeys(keys), questions

    def __getitem__(self, key: str) -> NoReturn:
        raise CrowdUIError(
            f"This takes one question, and the study has several ({listing(self._questions)}). Give the design of "
            "one, or in Python one of the study's `.questions`."
        )

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


def tag_labels(design: Design) -> tuple[str, str] | None:
    """The labels for ticked and unticked, if this is a tag: its labels are yes and no, with a choice for each."""
    labels = {fold(label): label for label in design.labels}
    if labels.keys() != {YES, NO} or sorted(str(choice.label) for choice in design.choices) != sorted(design.labels):
        return None
    return labels[YES], labels[NO]


def read_questions(given: object) -> dict[str, Design]:
    """`{question: design}`, in the order of the screen."""
    if not isinstance(given, Mapping) or not 2 <= len(given) <= MAX_QUESTIONS:
        raise CrowdUIError(
            f'questions needs from 2 to {MAX_QUESTIONS} names, each with its design: better = "pair.json". '
            "For one question, give design."
        )
    designs = named_arms(given)
    if len(set(map(fold, designs))) < len(designs):
        raise CrowdUIError(f"Two questions differ only in case or spaces ({listing(designs)}). Rename one.")
    for name, design in designs.items():
        check_name(name, "question")
        if design.rule == "multiplicative":
            raise CrowdUIError(
                f"The question {name!r} has the multiplicative rule, which needs a sitting's gold to itself. "
                "Design it with a bonus table."
            )
    return designs
