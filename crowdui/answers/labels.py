"""Make each cell of a file's labels one answer, or none."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from crowdui.answers.beliefs import belief_columns
from crowdui.answers.evidence import JSON
from crowdui.answers.options import ReadOptions
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import fold
from crowdui.base.text import listing
from crowdui.tables.cells import blank, cell_list, mapped, only_item, otherwise, tally
from crowdui.tables.columns import column, name_of, row_of
from crowdui.tables.markers import missing_markers

MAX_LABEL = 1_000  # characters
MISSING_VALUE = "marked as missing"
_SEVERAL = "is several answers in one"
_JOINERS = ",;#\n"  # between ticks: in surveys, Microsoft Forms, doccano and Figure Eight. `|` is MTurk's


def single_labels(answers: pd.DataFrame, options: ReadOptions, *, has_markers: bool) -> pd.DataFrame:
    """Unpack lists of one, leave out missing values, and refuse a cell that is no single choice."""
    texts = list(tally(answers["label"]))
    if any(only_item(text) != text for text in texts):
        label = mapped(answers["label"], lambda text: text if options.is_label(text) else only_item(text))
        answers, texts = answers.assign(label=label), list(tally(label))
    if "design" in answers and not blank(answers["design"]).all():  # a page that crowdui built gave the choices
        return answers
    doubtful = [text for text in texts if not options.is_label(text)]
    if has_markers and (markers := sorted(missing_markers(texts).intersection(doubtful))):
        answers = _without(answers, markers)
    known = set(map(fold, (text for text in texts if len(text) <= MAX_LABEL)))
    ticks = _numbered_ticks(texts, known)
    faults = {text: fault for text in doubtful if (fault := _fault(text, known, ticks))}
    if faults and (wrong := answers["label"].isin(faults).to_numpy() & blank(column(answers, "left_out"))).any():
        text = answers["label"].iloc[at := int(wrong.argmax())]
        tags = " To read each tick as a question, give `question='all'`." * (faults[text] == _SEVERAL)
        raise CrowdUIError(
            f"{row_of(answers, at)}: {listing([text])} {faults[text]}. "
            f"Mend the row, or choose another question with `label_column`.{'' if options.several else tags}"
        )
    if partly := [text for text in doubtful if text not in faults and any(map(_is_word, known & _parts(text)))]:
        warn(
            f"{name_of(answers)}: took {listing(partly, most=3)} for one label. If that is several ticks, put | "
            "between them and give `question='all'`."
        )
    return answers


def _without(answers: pd.DataFrame, markers: list[str]) -> pd.DataFrame:
    missing = np.asarray(answers["label"].isin(markers))
    if len(belief_columns(answers)) > 1:  # the stated chances may still give an answer
        return answers.assign(label=answers["label"].mask(missing, ""))
    reason = column(answers, "").mask(missing, f"{MISSING_VALUE} by {listing(markers)}")
    return answers.assign(left_out=otherwise(column(answers, "left_out"), reason))


def _fault(text: str, known: set[str], numbered_ticks: bool) -> str | None:
    if JSON.match(text[:MAX_LABEL] + text[-1]):
        return "is a structure such as a box or a span, and not a choice"
    if len(text) > MAX_LABEL:
        return f"has {len(text):,} characters, and the limit for a label is {MAX_LABEL:,}"
    parts = _parts(text)
    ticked = parts and parts <= known and (numbered_ticks or not re.fullmatch(r"-?\d+,\d+", text))
    if ticked or re.search(r"\S\|\S", text) or cell_list(text):
        return _SEVERAL
    return None


def tick_joiner(texts: list[str], tags: Sequence[str]) -> str | None:
    """The marks between ticks, if any of a field's texts is several of them. `tags` are known to be ticks."""
    known = set(map(fold, (*tags, *(text for text in texts if len(text) <= MAX_LABEL))))
    numbered = _numbered_ticks(texts, known)
    several = [text for text in texts if _fault(text, known, numbered) == _SEVERAL]
    joined = (text for text in several if not cell_list(text) and "|" not in text)
    return "|" + "".join({mark for text in joined for mark in _JOINERS if mark in text}) if several else None


def _parts(text: str) -> set[str]:
    parts = re.split(f"[{_JOINERS}]", text)
    return set(map(fold, parts)) if len(parts) > 1 else set()


def _is_word(text: str) -> bool:
    return not text.lstrip("-").isdigit()


def _numbered_ticks(texts: list[str], known: set[str]) -> bool:
    """Whether 1,3 is two ticks and no decimal: ticks are in rising order, and half points all end in 5."""
    pairs = [text.split(",") for text in texts if re.fullmatch(r"\d{1,9}(,\d{1,9})+", text)]
    rising = all(set(pair) <= known and all(int(a) < int(b) for a, b in pairwise(pair)) for pair in pairs)
    return rising and any(pair[1:] != ["5"] for pair in pairs)


def check_ending(answers: pd.DataFrame, last_cell: str | None) -> None:
    """Warn of a file that stops, with no line end, on what may be the first letters of a label."""
    if last_cell and len(answers) and answers["label"].iloc[-1] == last_cell:
        counts = tally(answers["label"])
        longer = [label for label in counts if label.startswith(last_cell) and label[len(last_cell) :].isalpha()]
        if counts[last_cell] == 1 and longer:
            warn(
                f"{name_of(answers)} ends with {last_cell!r}, which no other row has. If that is the start of "
                f"{longer[0]!r}, the file was cut short: download or copy it again."
            )
