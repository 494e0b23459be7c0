"""Choose the question to read, among a file's fields."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from crowdui.answers.evidence import Counts, content_of, is_aside, is_prose
from crowdui.answers.options import ReadOptions
from crowdui.answers.rows import by_row
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import label_matcher
from crowdui.base.text import listing
from crowdui.study.checks import QUESTION
from crowdui.tables.cells import Cells, tally
from crowdui.tables.columns import name_of, named


def choose_question(source: str, questions: Mapping[str, Sequence[Cells]], options: ReadOptions) -> str:
    """The one question that a file's answers are to, out of fields that may also hold comments."""
    return choose_questions(source, questions, replace(options, question=None, asked=()))[0]


def choose_questions(source: str, questions: Mapping[str, Sequence[Cells]], options: ReadOptions) -> list[str]:
    """The same, but there may be several if the options allow it."""
    counts = {name: sum((Counter(tally(cells)) for cells in columns), Counter()) for name, columns in questions.items()}
    answered = [name for name in questions if counts[name]]
    simple = [name for name in answered if content_of(counts[name]) not in ("times", "JSON")]
    candidates = [name for name in simple if not is_aside(name, counts[name])]
    if not candidates:  # a field such as comment_is_rude, whose answers repeat as no comments do
        candidates = [name for name in simple if 2 * len(counts[name]) <= counts[name].total()]
    if options.several and (wanted := wanted_fields(counts, options)):
        others = [name for name in candidates if name not in wanted]
        say_ignored(source, others if options.asked else [])
        return wanted if options.asked else [name for name in answered if name in wanted or name in others]
    if options.is_choice and (options.asked or not options.picks):
        fitting = [name for name in answered if any(map(options.is_choice, counts[name]))]
        candidates = [name for name in fitting if name in candidates] or fitting or candidates
    if not candidates:
        found = (
            f"It has only text, times or structures such as boxes, in {listing(answered)}"
            if answered
            else "No field holds an answer"
        )
        raise CrowdUIError(f"{source} holds no answers to a multiple-choice question. {found}.")
    if len(candidates) > 1 and not options.several:
        raise several_questions(source, candidates)
    say_ignored(source, [name for name in answered if name not in candidates])
    return candidates


def wanted_fields(counts: Mapping[str, Counts], options: ReadOptions) -> list[str]:
    """The fields that the user has named, or that a study names, or that tick its tags."""
    is_tag = label_matcher(options.tags)
    return [
        name
        for name, used in counts.items()
        if options.names(name)
        or (not is_prose(used) and any(is_tag(part) for text in used for part in re.split(r"""[][|,;"']""", text)))
    ]


def as_questions(parts: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The answers to each of a file's fields as one table."""
    whole = by_row([part.assign(**{QUESTION: name}) for name, part in parts.items()])
    whole.attrs = dict(next(iter(parts.values())).attrs)  # which name the file
    return whole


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
        f"Choose one, as in `label_column={candidates[0]!r}`, or read them all with `question='all'`."
    )


def say_ignored(source: str, names: Sequence[str]) -> None:
    if names:
        warn(f"{source}: did not take {listing(names)} for answers. To read other fields, use `label_column`.")
