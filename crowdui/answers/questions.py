"""Choose the question to read, among a file's fields."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from crowdui.answers.evidence import content_of, is_aside
from crowdui.answers.options import ReadOptions
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.text import listing
from crowdui.tables.cells import Cells, tally
from crowdui.tables.columns import name_of, named


def choose_question(source: str, questions: Mapping[str, Sequence[Cells]], options: ReadOptions) -> str:
    """The one question that a file's answers are to, out of fields that may also hold comments."""
    counts = {name: sum((Counter(tally(cells)) for cells in columns), Counter()) for name, columns in questions.items()}
    answered = [name for name in questions if counts[name]]
    simple = [name for name in answered if content_of(counts[name]) not in ("times", "JSON")]
    candidates = [name for name in simple if not is_aside(name, counts[name])]
    if not candidates:  # a field such as comment_is_rude, whose answers repeat as no comments do
        candidates = [name for name in simple if 2 * len(counts[name]) <= counts[name].total()]
    if options.is_choice:
        fitting = [name for name in answered if any(map(options.is_choice, counts[name]))]
        candidates = [name for name in fitting if name in candidates] or fitting or candidates
    if not candidates:
        found = (
            f"It has only text, times or structures such as boxes, in {listing(answered)}"
            if answered
            else "No field holds an answer"
        )
        raise CrowdUIError(f"{source} holds no answers to a multiple-choice question. {found}.")
    if len(candidates) > 1:
        raise several_questions(source, candidates)
    say_ignored(source, [name for name in answered if name != candidates[0]])
    return candidates[0]


def named_columns(table: pd.DataFrame, candidates: Sequence[str], option: str) -> list[str]:
    """The columns that `label_column` names. A pattern looks first among those that may hold answers."""
    if not (found := named(candidates, option) or named(table.columns, option)):
        raise CrowdUIError(f"{name_of(table)} has no column {option!r}. It has {listing(candidates)}.")
    return found


def families(names: Iterable[str]) -> dict[str, list[str]]:
    """Names that differ only in their numbers, by their pattern."""
    found: dict[str, list[str]] = {}
    for name in names:
        found.setdefault(re.sub(r"\d+", "*", name), []).append(name)
    return {pattern: members for pattern, members in found.items() if len(members) > 1}


def several_questions(source: str, candidates: Sequence[str]) -> CrowdUIError:
    return CrowdUIError(
        f"{source} holds several questions: {listing(candidates, most=20)}. "
        f"Choose one, as in `label_column={candidates[0]!r}`."
    )


def say_ignored(source: str, names: Sequence[str]) -> None:
    if names:
        warn(f"{source}: did not take {listing(names)} for answers. To read other fields, use `label_column`.")
