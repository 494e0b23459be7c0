"""The page of items or workers that the results widget has on show."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from crowdui.widgets.results.state import Review

PAGE_SIZES = {"review": 4, "labels": 12, "workers": 12, "corrected": 4}


@dataclass(frozen=True)
class Rows:
    """`records` are rows of the result's labels or workers. The first is number `first` of `total`."""

    records: list[Any]
    page: int
    first: int
    total: int

    @classmethod
    def of(cls, review: Review, tab: str, page: int, search: str) -> "Rows":
        """A page past the end gives the last one."""
        table, key = (review.part.workers, "worker") if tab == "workers" else (review.part.labels, "task")
        if tab == "workers":
            rows = np.argsort(table["accuracy"].to_numpy(), kind="stable")
        else:
            rows = review.queue if tab == "review" else np.arange(len(table))
        if tab == "corrected":
            rows = rows[table[key].isin(review.corrections[review.question])]
        if search:
            rows = rows[table[key].str.contains(search, case=False, regex=False).to_numpy()[rows]]
        size = PAGE_SIZES[tab]
        page = max(0, min(page, (len(rows) - 1) // size))
        return cls(table.iloc[rows[page * size : (page + 1) * size]].to_dict("records"), page, page * size, len(rows))
