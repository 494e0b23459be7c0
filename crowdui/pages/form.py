"""A screen's answers, to and from the fields of its form. A worker answers about the sides as they were shown."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from crowdui.base.errors import CrowdUIError
from crowdui.design.base_design import Answer
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of
from crowdui.design.kinds.base import BROKEN
from crowdui.design.mirror import Mirror
from crowdui.study.pair import Pair
from crowdui.study.questions import tag_labels

FIELD = "answer"
NO_TAGS = "!none"  # "None of these", so that tags that were overlooked are not taken for an answer
Answers = Mapping[str, Answer]  # by question


@dataclass(frozen=True, eq=False)
class Form:
    """One question is posted as `answer`. Each of `several` has a field of its own: `answer_q1` and so on."""

    designs: Mapping[str, Design]
    pair: Pair | None
    several: bool

    @cached_property
    def suffixes(self) -> dict[str, str]:
        return {name: f"_q{at}" if self.several else "" for at, name in enumerate(self.designs, 1)}

    @cached_property
    def mirrors(self) -> dict[str, Mirror]:
        """Those of the questions that compare the pair."""
        pair = self.pair
        return {name: found for name, design in self.designs.items() if pair and (found := pair.mirror(design))}

    def _has_no_ticks(self, answers: Answers) -> bool:
        """Whether there are tags, and every one is blank."""
        tags = {name: tag_labels(self.designs[name]) for name in answers if self.several}
        votes = [kind_of(self.designs[name]).votes[str(answers[name])] == tag[0] for name, tag in tags.items() if tag]
        return bool(votes) and not any(votes)

    def turned(self, answers: Answers, swapped: bool) -> dict[str, Answer]:
        """Answers as shown become answers as stored, and the reverse."""
        mirrors = self.mirrors if swapped else {}
        return {name: mirrors[name](answer) if name in mirrors else answer for name, answer in answers.items()}

    def read(self, fields: Mapping[str, str], swapped: bool) -> dict[str, Answer] | None:
        if fields.get(FIELD) == BROKEN:
            return None
        answers = {}
        for name, design in self.designs.items():
            kind = kind_of(design)
            answers[name] = kind.parse(fields.get(FIELD + self.suffixes[name], ""))
            kind.stored(answers[name])  # refuses what the page does not offer
        if self._has_no_ticks(answers) and fields.get(FIELD) != NO_TAGS:
            raise CrowdUIError("No tag is ticked. Tick one, or choose “None of these”.")
        return self.turned(answers, swapped)

    def fields(self, answers: Answers | None, swapped: bool) -> dict[str, str]:
        if answers is None:
            return {FIELD: BROKEN}
        turned = self.turned(answers, swapped)
        texts = {name: kind_of(design).posted(turned[name]) for name, design in self.designs.items() if name in turned}
        none = {FIELD: NO_TAGS} if self._has_no_ticks(turned) else {}
        return none | {FIELD + self.suffixes[name]: text for name, text in texts.items()}

    def value(self, fields: Mapping[str, str]) -> str:
        """The fields as the string that the page's script takes and gives: with several, a JSON object by suffix."""
        if not self.several or fields.get(FIELD) == BROKEN:
            return fields.get(FIELD, "")
        return json.dumps({name.removeprefix(FIELD): text for name, text in fields.items()})

    def from_value(self, value: str) -> dict[str, str]:
        if not self.several or value == BROKEN:
            return {FIELD: value}
        return {FIELD + suffix: text for suffix, text in json.loads(value).items()}
