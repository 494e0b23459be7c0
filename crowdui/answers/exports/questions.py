"""What the readers of every shape share: the user's hints, the usual names, and the table that they return.

A reader returns a `Table` with a row for each answer and the columns `task`, `worker` and `label`. It may add
`assignment`, `arm`, `design`, `seconds`, `probability`, `confidence`, `p_<label>`, a slider's `percents` ("70/30")
with their `labels` (a JSON list), and `left_out`, the reason why a row does not count.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import listing
from crowdui.tables.columns import Column, Mask
from crowdui.tables.read import Table, column_key


def _with_ids(*names: str) -> tuple[str, ...]:
    return tuple(f"{name}{suffix}" for name in names for suffix in ("", "_id", "_name"))


TASK_NAMES = (
    *_with_ids("task", "item", "question", "example", "instance", "sample", "stimulus"),
    "object_id",
    "unit_id",
)
WORKER_NAMES = (
    *_with_ids("worker"),
    "prolific_pid",
    *_with_ids("annotator", "rater", "coder", "judge", "labeler", "labeller", "participant", "respondent"),
    *_with_ids("prolific", "user", "reviewer", "contributor", "turker", "assessor", "performer", "person"),
    *("pid", "email", "email_address"),
)
LABEL_NAMES = (
    *("label", "answer", "response", "choice", "annotation", "rating", "vote", "judgment", "judgement"),
    *("class", "category", "result", "output", "decision", "score", "value"),
)
CONTENT_NAMES = (
    *_with_ids("image", "file", "document", "doc", "sentence", "tweet", "photo", "audio", "video", "text"),
    *("image_url", "audio_url", "video_url", "url", "content"),
)
REJECTED = "rejected"
_ASIDE = re.compile(
    r"comment|feedback|remark|explanation|justification|suggestion|consent|csrf"
    r"|^(notes?|reason|why|submit|submitbutton|assignmentid|hitid|workerid|turksubmitto|useragent)\d*$"
)


@dataclass(frozen=True)
class Hints:
    """What the user said about the files."""

    task_column: str | None = None
    worker_column: str | None = None
    label_column: str | None = None
    rows: str | None = None
    is_choice: Callable[[str], bool] | None = None  # whether a text is an answer of the design, if there is one

    def __post_init__(self) -> None:
        if self.rows not in (None, "answers", "workers", "tasks"):
            raise CrowdUIError(f"rows must be 'answers', 'workers' or 'tasks', not {self.rows!r}.")


def named(names: Iterable[str], wanted: str) -> list[str]:
    """The names that an option means: one name, or a comma-separated list in which * stands for anything."""
    keys = {name: column_key(name) for name in names}
    exact = [name for name, key in keys.items() if key == column_key(wanted)]
    patterns = [column_key(part).replace("[", "[[]") for part in wanted.split(",")]
    return exact or [name for name, key in keys.items() if any(fnmatchcase(key, pattern) for pattern in patterns)]


def is_aside(name: str, counts: Mapping[str, int]) -> bool:
    """Whether a field is a comment or the like: it is named so, or it holds sentences that nobody repeats."""
    if _ASIDE.search(column_key(name)) and len(name.split()) <= 4:
        return True
    unrepeated = len(counts) == sum(counts.values())
    return unrepeated and sum(len(text.split()) for text in counts) > 3 * len(counts)


def choose_question(source: str, questions: Mapping[str, Sequence[Column]], hints: Hints) -> str:
    """The one question that a file's answers are to, out of fields that may also hold comments."""
    counts = {name: sum((Counter(c.counts()) for c in columns), Counter()) for name, columns in questions.items()}
    answered = [name for name in questions if counts[name]]
    candidates = [name for name in answered if not is_aside(name, counts[name])]
    if not candidates:  # a field such as comment_is_rude, whose answers repeat as no comments do
        candidates = [name for name in answered if 2 * len(counts[name]) <= counts[name].total()]
    if hints.is_choice:
        fitting = [name for name in answered if any(map(hints.is_choice, counts[name]))]
        candidates = [name for name in fitting if name in candidates] or fitting or candidates
    if not candidates:
        found = f"Its answers are only in {listing(answered)}" if answered else "No field holds an answer"
        raise CrowdUIError(f"{source} holds no answers to a multiple-choice question. {found}. See --label-column.")
    if len(candidates) > 1:
        raise several_questions(source, candidates)
    say_ignored(source, [name for name in answered if name != candidates[0]])
    return candidates[0]


def several_questions(source: str, candidates: Sequence[str]) -> CrowdUIError:
    return CrowdUIError(
        f"{source} holds several questions: {listing(candidates, most=20)}. "
        f"Choose one with --label-column, as in --label-column {candidates[0]!r} (label_column= in Python)."
    )


def say_ignored(source: str, names: Sequence[str]) -> None:
    if names:
        warn(f"{source}: did not take {listing(names)} for answers. To read other fields, use --label-column.")


def reasons(length: int, why: Mapping[str, Mask]) -> Column:
    """For each row, the first of these reasons to leave it out that applies, or nothing."""
    codes = np.zeros(length, np.int32)
    for code, applies in reversed(list(enumerate(why.values(), 1))):
        codes[applies] = code
    return Column(codes, ["", *why])


def bad_status(status: Column) -> Column:
    """The reason to leave out each row that a platform's status column gives."""
    return status.map(lambda text: text.lower() if text.lower() in (REJECTED, "expired", "skipped") else "")


def anonymous(source: str, worker: Column, stand_in: Column) -> Column:
    """Workers, where those with no id are told apart by something else, such as their assignment."""
    missing = worker.equals("")
    if not missing.any():
        return worker
    warn(f"{source}: no worker id in {missing.sum():,} of {len(worker):,} rows, so each counts as a worker of its own.")
    return worker.otherwise(stand_in.map("anonymous-{}".format))


def stacked(tables: Sequence[Table]) -> Table:
    """One table under another. A column that some lack is empty there."""
    if len(tables) == 1:
        return tables[0]
    names = dict.fromkeys(name for table in tables for name in table.columns)
    columns = {
        name: Column.joined([table.columns.get(name) or Column.filled("", len(table)) for table in tables])
        for name in names
    }
    return Table(tables[0].name, columns, np.concatenate([table.rows for table in tables]))


def by_row(tables: Sequence[Table]) -> Table:
    """Answers taken from several columns of one file, in the file's order."""
    table = stacked(tables)
    return table.take(np.argsort(table.rows, kind="stable"))
