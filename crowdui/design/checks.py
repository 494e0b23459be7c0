"""The limits of a design, and the checks that every design passes however it was made."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from crowdui.base.errors import CrowdUIError
from crowdui.base.money import check_currency
from crowdui.base.numbers import exact, whole
from crowdui.base.text import listing
from crowdui.design.base_design import BaseDesign
from crowdui.design.kinds import KINDS, kind_of
from crowdui.design.names import MAX_LABELS, MAX_TABLE_LABELS
from crowdui.design.worker_model import check_size

MAX_CHOICES = 2 * MAX_TABLE_LABELS + 1
MAX_WORKERS = 1000
MAX_BONUS = 10_000


def as_workers(value: object) -> int:
    return whole(value, "The number of workers", 1, MAX_WORKERS)


def as_bonus_limit(value: object) -> int:
    return whole(value, "The bonus limit, in cents,", 1, MAX_BONUS)


def check_names(names: Sequence[str], what: str) -> None:
    """Names must differ by more than case and spaces, since files are read without regard to those."""
    if not all(isinstance(name, str) and name.strip() for name in names):
        raise CrowdUIError(f"Every one of the {what} must be some text, but got {listing(names)}.")
    for name, count in Counter(" ".join(name.split()).casefold() for name in names).items():
        if count > 1:
            raise CrowdUIError(f"Two of the {what} are both {name!r}. Make them differ by more than case or spaces.")


def check_labels(labels: Sequence[str]) -> None:
    if len(labels) > MAX_LABELS:
        raise CrowdUIError(
            f"There are {len(labels):,} labels, and a question can have {MAX_LABELS:,}. Merge the rarest, or ask for "
            "a group of labels first."
        )
    whole(len(labels), "The number of labels", 2, MAX_LABELS)
    check_names(labels, "labels")


def check_plain_enough(labels: int, *, plain: bool) -> None:
    if labels > MAX_TABLE_LABELS and not plain:
        raise CrowdUIError(
            f"With more than {MAX_TABLE_LABELS} labels there is only the plain question, with no order, recall or "
            "costs. Drop the options that ask for more. You can give costs when you aggregate."
        )


def check_design(design: BaseDesign) -> None:
    check_labels(design.labels)
    if len(design.prior) != len(design.labels):
        raise CrowdUIError(f"There are {len(design.labels)} labels, but the prior has {len(design.prior)} shares.")
    check_plain_enough(len(design.labels), plain=design.family == "plain" and not (design.costs or design.recall))
    check_size(len(design.labels), design.model)
    as_workers(design.workers)
    as_bonus_limit(design.max_bonus)
    if not isinstance(design.question, str) or not design.question.strip():
        raise CrowdUIError("The question must be some text.")
    if design.currency is not None:
        check_currency(design.currency)
    if design.pair and not len(design.pair) == len(set(design.pair) & set(design.labels)) == 2:
        raise CrowdUIError(f"The pair must be two of the labels, but got {listing(design.pair)}.")
    if design.tag and not len(design.labels) == len(design.choices or design.labels) == 2:
        raise CrowdUIError("A `tag` has two labels and two choices.")
    if design.kind not in KINDS:
        raise CrowdUIError(f"The kind must be one of {', '.join(KINDS)}, but got {design.kind!r}.")
    kind = kind_of(design)
    if design.rule not in kind.rules:
        raise CrowdUIError(f"This question is paid by the rule {' or '.join(kind.rules)}, not {design.rule!r}.")
    if not kind.stated:
        _check_choices(design)
        _check_thresholds(design)


def _check_choices(design: BaseDesign) -> None:
    whole(len(design.choices), "The number of choices", 2, max(MAX_CHOICES, len(design.labels)))
    check_names([choice.id for choice in design.choices], "choice ids")
    check_names([choice.text for choice in design.choices], "choice texts")
    known = {None, *design.labels}
    for choice in design.choices:
        if choice.label not in known:
            raise CrowdUIError(f"The choice {choice.id!r} counts for {choice.label!r}, which is not a label.")
    if len(design.table) != len(design.choices) or any(len(row) != len(design.labels) for row in design.table):
        raise CrowdUIError("The bonus table needs a row for each choice and a column for each label.")
    for choice, row in zip(design.choices, design.table, strict=True):
        if design.rule == "table" and max(row) > design.max_bonus:
            raise CrowdUIError(
                f"The choice {choice.id!r} pays {max(row)} cents, over the limit of {design.max_bonus}. "
                "Raise `max_bonus`."
            )


def _check_thresholds(design: BaseDesign) -> None:
    """A number in the wording must be exactly the one that the table pays for."""
    if not design.thresholds:
        return
    # Rows run from the surest choice down, and the first label's levels end at the skip choice.
    rows = design.table if design.family == "threshold" else [*design.table[: len(design.thresholds)], design.table[-1]]
    steps = [(high[0] - low[0], low[1] - high[1]) for high, low in pairwise(rows)]
    paid = [Fraction(loss, gain + loss) if min(gain, loss) > 0 else None for gain, loss in reversed(steps)]
    if paid != [exact(threshold) for threshold in design.thresholds]:
        raise CrowdUIError(
            "The bonus table does not pay for the thresholds in the wording. "
            "Make the design again, with `thresholds` or `table`."
        )
