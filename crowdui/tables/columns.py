"""Find a table's columns by their usual names, and name its rows in messages.

A table is a DataFrame of text. Its index holds each row's number in the file, as a spreadsheet shows it, and
`attrs["name"]` is what messages call it.
"""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, SupportsInt

import pandas as pd

from crowdui.base.errors import CrowdUIError
from crowdui.base.text import listing
from crowdui.tables.cells import Cells, cells_of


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
    *_with_ids("prolific", "user", "reviewer", "contributor", "turker", "assessor", "performer", "person", "evaluator"),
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
# Tables of items and of known labels take the same names, and try these first.
ITEM_NAMES = ("task", "task_id", "item", "item_id", "id", *TASK_NAMES)
KNOWN_TRUTH_NAMES = ("gold", "truth", "true_label", "gold_label", "ground_truth")
TRUTH_NAMES = ("label", *KNOWN_TRUTH_NAMES, "answer", "class", *LABEL_NAMES)


@lru_cache(maxsize=65_536)
def column_key(name: str) -> str:
    """A column's name without case, spaces, hyphens or underscores: `Worker ID` is `worker_id`."""
    return re.sub(r"[\s_\-\ufeff\u200b]|^#\s*(?=\w)", "", name).casefold()


def words(name: str) -> list[str]:
    """A column's name in lower-case words and numbers: `pairID` is "pair", "id"."""
    return [word.lower() for word in re.findall(r"\d+|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+", name)]


def named(names: Iterable[str], wanted: str) -> list[str]:
    """The names that an option means: one name, or a comma-separated list in which * stands for anything."""
    keys = {name: column_key(name) for name in names}
    exact = [name for name, key in keys.items() if key == column_key(wanted)]
    patterns = [column_key(part).replace("[", "[[]") for part in wanted.split(",")]
    return exact or [name for name, key in keys.items() if any(fnmatchcase(key, pattern) for pattern in patterns)]


def has(table: pd.DataFrame, *names: str) -> str | None:
    """The header of the first of these columns that the table has, whatever its case or spacing.

    Of several columns with that name it is the one spelt just so, or else the first. That suits a platform's own
    columns, and those that decide no result.
    """
    headers = {column_key(header): header for header in reversed(table.columns.tolist())}
    return next(
        (name if name in table else headers[key] for name in names if (key := column_key(name)) in headers), None
    )


def find(table: pd.DataFrame, *names: str) -> str | None:
    """Like `has`, but refuses a table in which different columns have that name."""
    if (found := has(table, *names)) is not None:
        for other in table.columns.tolist():
            if column_key(first_name(table, other)) == column_key(found) and not table[other].equals(table[found]):
                raise CrowdUIError(f"{name_of(table)} has more than one column named {found!r}. Rename or remove one.")
    return found


def first_name(table: pd.DataFrame, header: str) -> str:
    """A header as the file has it, without the "(2)" that tells it from an earlier column of that name."""
    twin = re.fullmatch(r"(.*) \(\d+\)", header)
    return twin[1] if twin and twin[1] in table else header


def require(table: pd.DataFrame, *names: str) -> str:
    """Like `find`, but refuses a table that has none of them."""
    if (found := find(table, *names)) is None:
        raise CrowdUIError(
            f"{name_of(table)} has no column {names[0]!r}. Its columns are {listing(table.columns, most=12)}. "
            "Check the name, and that the file starts with a header row."
        )
    return found


def chosen(table: pd.DataFrame, option: str) -> str:
    """The column that the user named. Its exact spelling tells `ID` from `id`."""
    return option if option in table and f"{option} (2)" not in table else require(table, option)


def also_named(table: pd.DataFrame, option: str | None) -> str | None:
    """The column that an option for the answers names in another table, if there is one. `Input.url` is `url` there."""
    names = (option, re.sub(r"^(input|answer|output)[.:]", "", option, flags=re.IGNORECASE)) if option else ()
    return next((chosen(table, name) for name in names if has(table, name)), None)


def column(table: pd.DataFrame, *names: str) -> Cells:
    """The first of these columns that the table has, or else a column of empty cells."""
    return cells_of("", table.index) if (found := has(table, *names)) is None else table[found]


def with_columns(table: pd.DataFrame, columns: Mapping[str, Any]) -> pd.DataFrame:
    """A table with the same name and rows, and these columns in place of its own."""
    made = pd.DataFrame(
        {name: getattr(cells, "array", cells) for name, cells in columns.items()}, table.index, copy=False
    )
    made.attrs["name"] = name_of(table)
    return made


def with_joined(table: pd.DataFrame, option: str | None) -> pd.DataFrame:
    """If an option such as "doc,line" lists columns of the table, add one of that name, with ids such as "d1|7"."""
    if not option or "," not in option or has(table, option) or not all(has(table, name) for name in option.split(",")):
        return table
    first, *rest = names = [chosen(table, name) for name in option.split(",")]
    ids = table[first].str.cat(table[rest], sep="|")
    return table.assign(**{option: ids.mask((table[names] == "").all(axis=1), "")})


def name_of(table: pd.DataFrame) -> str:
    return str(table.attrs.get("name", "the table"))


def row_of(table: pd.DataFrame, position: SupportsInt) -> str:
    """A row's place, to start a message with: "gold.csv, row 7"."""
    return f"{name_of(table)}, row {table.index[int(position)]}"
