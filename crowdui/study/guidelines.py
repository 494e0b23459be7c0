"""What tells workers how to label: the guidelines, and each label's definition."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, as_path, is_path
from crowdui.base.labels import label_matcher
from crowdui.base.text import listing
from crowdui.design.design import Design
from crowdui.study.questions import tag_labels
from crowdui.tables.text import read_text


@dataclass(frozen=True)
class Guidelines:
    """A Markdown file. Its pictures' paths are relative to its folder."""

    path: Path
    text: str


def read_guidelines(path: StrPath, encoding: str | None) -> Guidelines:
    if not is_path(path) or "\n" in str(path):
        raise CrowdUIError("guidelines must be the path of a Markdown file. For plain text, use instructions.")
    return Guidelines(as_path(path).resolve(), read_text(as_path(path), encoding).strip())


def read_definitions(given: object, designs: Mapping[str, Design]) -> dict[str, dict[str, str]]:
    """`{question: {label: definition}}`. A key is a label of any question, a tag, or a question with its own table."""
    if not isinstance(given, Mapping):
        raise CrowdUIError('definitions must be a table: a line [definitions], then label = "What it means."')
    found: dict[str, dict[str, str]] = {name: {} for name in designs}
    question_of, label_of = label_matcher(designs), {name: label_matcher(d.labels) for name, d in designs.items()}
    for key, value in sorted(given.items(), key=lambda entry: isinstance(entry[1], Mapping)):
        name = question_of(str(key))
        if name and isinstance(value, Mapping):
            found[name] |= read_definitions(value, {"": designs[name]})[""]
            continue
        if not isinstance(value, str):
            raise CrowdUIError(f"definitions: {key!r} needs text in quotes, not {value!r}.")
        places = {question: label for question, match in label_of.items() if (label := match(str(key)))}
        if name and (tag := tag_labels(designs[name])):
            places = {name: tag[0]}
        if not places:
            known = dict.fromkeys(label for design in designs.values() for label in design.labels)
            raise CrowdUIError(f"definitions: {key!r} is not a label. Use one of {listing(known)}.")
        for question, label in places.items():
            found[question][label] = value.strip()
    return found
