"""Choose the question to read, among a file's fields."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from crowdui.answers.options import ReadOptions
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.text import listing
from crowdui.tables.cells import Cells, tally
from crowdui.tables.columns import column_key

_ASIDE = re.compile(
    r"comment|feedback|remark|explanation|justification|suggestion|consent|csrf"
    r"|^(notes?|reason|why|submit|submitbutton|assignmentid|hitid|workerid|turksubmitto|useragent)\d*$"
)


def is_aside(name: str, counts: Mapping[str, int]) -> bool:
    """Whether a field is a comment or the like: it is named so, or it holds sentences that nobody repeats."""
    if _ASIDE.search(column_key(name)) and len(name.split()) <= 4:
        return True
    unrepeated = len(counts) == sum(counts.values())
    return unrepeated and sum(len(text.split()) for text in counts) > 3 * len(counts)


def choose_question(source: str, questions: Mapping[str, Sequence[Cells]], options: ReadOptions) -> str:
    """The one question that a file's answers are to, out of fields that may also hold comments."""
    counts = {name: sum((Counter(tally(cells)) for cells in columns), Counter()) for name, columns in questions.items()}
    answered = [name for name in questions if counts[name]]
    candidates = [name for name in answered if not is_aside(name, counts[name])]
    if not candidates:  # a field such as comment_is_rude, whose answers repeat as no comments do
        candidates = [name for name in answered if 2 * len(counts[name]) <= counts[name].total()]
    if options.is_choice:
        fitting = [name for name in answered if any(map(options.is_choice, counts[name]))]
        candidates = [name for name in fitting if name in candidates] or fitting or candidates
    if not candidates:
        found = f"Its answers are only in {listing(answered)}" if answered else "No field holds an answer"
        raise CrowdUIError(f"{source} holds no answers to a multiple-choice question. {found}. See `label_column`.")
    if len(candidates) > 1:
        raise several_questions(source, candidates)
    say_ignored(source, [name for name in answered if name != candidates[0]])
    return candidates[0]


def several_questions(source: str, candidates: Sequence[str]) -> CrowdUIError:
    return CrowdUIError(
        f"{source} holds several questions: {listing(candidates, most=20)}. "
        f"Choose one, as in `label_column={candidates[0]!r}`."
    )


def say_ignored(source: str, names: Sequence[str]) -> None:
    if names:
        warn(f"{source}: did not take {listing(names)} for answers. To read other fields, use `label_column`.")
