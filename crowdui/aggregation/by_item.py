"""The labels of several questions with a row for each item, where yes-or-no questions are a list of tags."""

from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from crowdui.base.labels import fold
from crowdui.design.names import NO, NO_TAGS, TAGS, YES


def tags_among(labels: Mapping[str, Sequence[str]]) -> list[str]:
    """The questions that are answered by yes or no, if there are several."""
    tags = [name for name, own in labels.items() if set(map(fold, own)) <= {YES, NO}]
    return tags if len(tags) > 1 else []


def label_columns(
    labels: Mapping[str, "pd.Series[str]"], tags: Collection[str], tasks: "pd.Index[str]"
) -> pd.DataFrame:
    """A column for each question, and one for all the tags. `labels` are indexed by task."""
    table = pd.DataFrame({name: own.reindex(tasks) for name, own in labels.items()}, tasks)
    if not tags:
        return table
    said = table[list(tags)].astype("string").apply(lambda cells: cells.str.casefold())
    listed = ["|".join(tag for tag, yes in zip(tags, row, strict=True) if yes) for row in said.isin([YES]).to_numpy()]
    cells = pd.Series(listed, tasks, dtype=str).replace("", NO_TAGS).where(said.notna().any(axis=1))
    return table.drop(columns=list(tags)).assign(**{TAGS: cells})
