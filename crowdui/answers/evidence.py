"""What a column's name and content show about whether it holds answers."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice
from statistics import median

import pandas as pd

from crowdui.answers.options import ReadOptions
from crowdui.base.labels import fold
from crowdui.tables.cells import Cells, cell_number, tally
from crowdui.tables.columns import column_key
from crowdui.tables.markers import missing_markers

SAMPLE = 5_000  # rows: enough to judge a table by
Counts = Mapping[str, int]  # how many cells of a column hold each text

_ASIDE = re.compile(
    r"comment|feedback|remark|explanation|justification|suggestion|consent|csrf"
    r"|^(notes?|reason|why|submit|submitbutton|assignmentid|hitid|workerid|turksubmitto|useragent)\d*$"
)
JSON = re.compile(r"""\{\s*["'].*\}$|\[\s*[\[{]""", re.DOTALL)
_CONTENT = {
    "times": re.compile(
        r"\d{4}([-/.])\d\d?\1\d|\d\d?([-/.])\d\d?\2(19|20)\d\d|\d\d?/\d\d?/\d\d|1\d{9}(\d{3})?(\.\d+)?$"
    ),
    "JSON": JSON,
    "addresses": re.compile(r"\w+://|data:\w+/|.*\.(jpe?g|png|gif|webp|bmp|tiff?|wav|mp[34]|ogg|flac|txt|pdf)$", re.I),
}


def values_in(cells: Cells, options: ReadOptions) -> dict[str, int]:
    """A column's tally, without the markers of a missing value."""
    counts = tally(cells)
    for marker in missing_markers(counts):
        if not options.is_label(marker):
            del counts[marker]
    return counts


def content_of(counts: Counts) -> str | None:
    """ "times", "JSON" or "addresses", if most of a column's texts are those."""
    texts = list(islice(counts, 50))
    return next(
        (kind for kind, form in _CONTENT.items() if 2 * sum(bool(form.match(t)) for t in texts) > len(texts)), None
    )


def is_prose(counts: Counts) -> bool:
    texts = list(islice(counts, 50))
    return sum(len(text[:200].split()) for text in texts) > 3 * len(texts)


def is_aside(name: str, counts: Counts) -> bool:
    """Whether a field is a comment or the like: it is named so, or it holds sentences that nobody repeats."""
    if _ASIDE.search(column_key(name)) and len(name.split()) <= 4:
        return True
    return len(counts) == sum(counts.values()) and is_prose(counts)


def is_numeric(counts: Counts) -> bool:
    return bool(counts) and not any(math.isnan(cell_number(text)) for text in counts)


def fractions(counts: Counts) -> list[str]:
    return [text for text in counts if re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", text)]


def is_small(counts: Mapping[str, Counts]) -> bool:
    """Whether columns hold a handful of ratings on a short scale: too few to show that they differ in kind."""
    return all(
        sum(used.values()) < 6 and all(re.fullmatch(r"\d|10", text) for text in used) for used in counts.values()
    )


def repeats(cells: Cells) -> bool:
    """Whether a column repeats itself too much to name the rows of a table."""
    return 3 * len(tally(cells)) < 2 * (cells != "").sum()


def varies_within(groups: Cells, cells: Cells) -> bool:
    """Whether two rows of one group differ in this column, as answers to one item do and its own fields do not."""
    pairs = pd.DataFrame({"group": groups.array, "cell": cells.array}).drop_duplicates()
    return bool(pairs["group"].duplicated().any())


def like_others(counts: Mapping[str, Counts], others: Sequence[str] | None = None) -> list[str]:
    """The columns most of whose cells hold a text that other columns hold too, or a number in their usual range."""
    others = list(counts) if others is None else others
    holders = Counter(text for name in others for text in set(map(fold, counts[name])))
    scales = {name: sorted(map(cell_number, counts[name])) for name in others if is_numeric(counts[name])}
    low, high = (median([scale[end] for scale in scales.values()] or [math.nan]) for end in (0, -1))
    in_range = len(scales) > 2 or (
        len(scales) == 2 and max(s[0] for s in scales.values()) <= min(s[-1] for s in scales.values())
    )
    own = set(others)

    def shared(name: str, text: str) -> bool:
        return holders[fold(text)] > (name in own) or (in_range and low <= cell_number(text) <= high)

    return [
        name
        for name, used in counts.items()
        if 2 * sum(n for text, n in used.items() if shared(name, text)) > sum(used.values())
    ]


def kinds_of_answer(counts: Mapping[str, Counts]) -> list[list[str]]:
    """Columns in groups that share no answer with each other. A group with a single answer shows nothing."""
    groups: list[tuple[set[str], list[str]]] = []
    for name, used in counts.items():
        texts, members = set(map(fold, used)), [name]
        for group in [group for group in groups if group[0] & texts]:
            groups.remove(group)
            texts, members = group[0] | texts, group[1] + members
        groups.append((texts, members))
    return [members for texts, members in groups if len(texts) > 1]
