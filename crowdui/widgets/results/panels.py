"""What the results widget's tabs say, in the words and tables of the library's own summaries."""

from collections.abc import Callable, Sequence
from typing import Any

from markupsafe import Markup

from crowdui.aggregation.audit.findings import Audit, share_rows
from crowdui.aggregation.methods.registry import METHODS
from crowdui.aggregation.model_table import model_blocks
from crowdui.aggregation.result import Result
from crowdui.base.summary import Block, as_html
from crowdui.stopping.batch import Batch

_LISTED = 8  # items of a batch
_UNAUDITED = (
    "These shares only count the labels, so they carry any bias of the workers or the models. An audit corrects "
    "them, and gives each an interval: you label a random sample, without seeing the crowd's labels."
)

_METHOD_NOTES = {
    "auto": "pick for me",
    "map": "by the design's model",
    "heuristic": "by each choice's typical evidence",
    "full": "add up the stated chances",
    "calibrated": "stated chances, checked on gold",
    "majority": "count the votes",
    "skill": "learn each worker",
    "blend": "several models of ratings",
    "ordinal": "learn each worker's scale",
    "ordinal-no-lambda": "the same, all equally steady",
    "olympic": "mean without the extremes",
}


def methods(suitable: Sequence[str], chosen: str) -> dict[str, str]:
    """The menu's entries. One that was asked for stays on it, even if it was refused."""
    names = dict.fromkeys([*suitable, *([chosen] if chosen in METHODS else [])])
    return {name: f"{name}: {_METHOD_NOTES.get(name, '')}".removesuffix(": ") for name in names}


def shares(result: Result, audit: Audit | None) -> dict[str, Any]:
    if audit:
        return {"summary": Markup(audit._repr_html_())}
    counted = result.labels["label"].value_counts(normalize=True).reset_index().assign(low=None, high=None)
    return {"summary": Markup(as_html([share_rows(counted), _UNAUDITED]))}


def upcoming(batch: Batch | None, worded: Callable[[str], str]) -> dict[str, Any]:
    """`worded` puts the boxes' titles in place of arguments."""
    if batch is None:
        return {"summary": "", "batch": None}
    first = batch.items.head(_LISTED)
    rows = [(str(one.task), str(one.answers), f"{one.certainty:.0%}") for one in first.itertuples()]
    table: list[Block] = [[("The most useful items", "answers so far", "certainty"), *rows]] if rows else []
    blocks = [worded(block) if isinstance(block, str) else block for block in batch._blocks()]
    return {"summary": Markup(as_html([*blocks, *table])), "batch": batch}


def wins(result: Result) -> dict[str, Any]:
    return {"summary": Markup(result.wins._repr_html_() if result.wins else "")}


def models(result: Result) -> dict[str, Any]:
    return {"summary": "" if result.models is None else Markup(as_html(model_blocks(result.models)))}
