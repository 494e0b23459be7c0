"""Read a field with several ticks as a yes-or-no question for each tag."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from crowdui.answers.labels import tick_joiner
from crowdui.answers.options import ReadOptions
from crowdui.answers.rows import FIELD, NONE_IF_BLANK, by_row
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import fold, label_matcher
from crowdui.base.text import listing
from crowdui.design.kinds.base import BROKEN
from crowdui.design.names import NO, NO_TAGS, YES
from crowdui.study.checks import QUESTION
from crowdui.tables.cells import blank, cell_parts, mapped, tally
from crowdui.tables.columns import column, name_of
from crowdui.tables.markers import missing_markers

MAX_TAGS = 200
Ticks = dict[str, frozenset[str]]  # for each text of a field, the questions that it says yes to


def with_tags(tables: Sequence[pd.DataFrame], options: ReadOptions) -> list[pd.DataFrame]:
    """The files are judged together, since a tag that one of them never ticks was still asked there."""
    texts: dict[str, Counter[str]] = {}
    for table in tables:
        strangers = table[blank(column(table, "design"))]  # crowdui's own pages give a row for each tag
        for field, cells in strangers.groupby(QUESTION, sort=False)["label"]:
            texts.setdefault(str(field), Counter()).update(tally(cells))
    lists = {field: found for field, used in texts.items() if (found := _lists(list(used), field, options))}
    taken = Counter(map(fold, [*(field for field in texts if field not in lists), *_each_tag(lists.values())]))
    fields = {field: _named(field, found, taken, options, alone=len(lists) == 1) for field, found in lists.items()}
    return [_split(table, fields) if fields else table for table in tables]


def _lists(texts: list[str], field: str, options: ReadOptions) -> dict[str, list[str]] | None:
    """What each text ticks, if this is a field of ticks."""
    if label_matcher(options.asked)(field):
        return None
    texts = [text for text in texts if text != BROKEN and text not in missing_markers(texts)]
    is_tag = label_matcher(options.tags)
    joiner = tick_joiner(texts, options.tags)
    if not (joiner or any(is_tag(part) for text in texts for part in _parts(text, "|"))):
        return None
    return {text: [text] if is_tag(text) else _parts(text, joiner or "|") for text in texts}


def _parts(text: str, joiner: str) -> list[str]:
    return [part.strip() for part in cell_parts(text, joiner) if fold(part) not in ("", NO_TAGS)]


def _each_tag(fields: Iterable[dict[str, list[str]]]) -> list[str]:
    return [tag for lists in fields for tag in {fold(tag) for tags in lists.values() for tag in tags}]


def _named(
    field: str, lists: dict[str, list[str]], taken: Counter[str], options: ReadOptions, *, alone: bool
) -> tuple[list[str], Ticks]:
    """A field's questions, and its ticks. A tag names its question, after the field if that name is taken."""
    tags = {fold(tag): tag for tag in sorted({tag for tags in lists.values() for tag in tags}, reverse=True)}
    tags |= {fold(tag): tag for tag in options.tags if alone or fold(tag) in tags}
    if len(tags) > MAX_TAGS:
        raise CrowdUIError(
            f"{field or 'The label'} has {len(tags):,} different ticks ({listing(tags.values(), most=3)}), and the "
            f"limit is {MAX_TAGS}. Is it free text? Choose the fields to read with `label_column`."
        )
    names = {key: f"{field}.{tag}" if taken[key] > 1 else tag for key, tag in sorted(tags.items())}
    return list(names.values()), {text: frozenset(names[fold(tag)] for tag in tags) for text, tags in lists.items()}


def _split(table: pd.DataFrame, fields: dict[str, tuple[list[str], Ticks]]) -> pd.DataFrame:
    ticked = table[QUESTION].isin(list(fields)).to_numpy() & blank(column(table, "design"))
    parts = [table[~ticked]]
    for field, (questions, ticks) in fields.items():
        rows = table[ticked & np.asarray(table[QUESTION] == field)]
        label = rows["label"].mask(blank(rows["label"]) & ~blank(column(rows, NONE_IF_BLANK)), NO_TAGS)
        if empty := int((blank(label) & blank(column(rows, "left_out"))).sum()):
            warn(
                f"{name_of(table)}: {empty:,} empty cell(s) of ticks count as no answer, and not as no to every tag. "
                "Where a worker ticked nothing, write none."
            )
        every = {NO_TAGS: frozenset[str]()} | ticks
        for question in questions:
            said = {text: YES if question in tags else NO for text, tags in every.items()}
            answers = mapped(label, lambda text: said.get(text, text))  # noqa: B023 (it is called at once)
            parts.append(rows.assign(**{QUESTION: question, FIELD: field, "label": answers}))
    split = by_row(parts)
    split.attrs = table.attrs
    return split
