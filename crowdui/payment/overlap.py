"""Which answers are ones that the ledger already holds, read again from another file."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from crowdui.payment.records import GoldAnswer


def pair_up(old: Sequence[GoldAnswer], new: Sequence[GoldAnswer]) -> dict[int, int]:
    """For each new answer that is an old one read again, the old one's position.

    One worker's answers to one item are the same answer, unless both show that crowdui asked for them separately.
    """
    free: dict[tuple[str, str], list[int]] = defaultdict(list)
    for at, answer in enumerate(old):
        free[answer.worker, answer.task].append(at)
    pairs: dict[int, int] = {}
    for test in (_in_same_sitting, lambda a, b: _could_be_same(a, b) and a.answer == b.answer, _could_be_same):
        for at, answer in enumerate(new):
            others = () if at in pairs else free.get((answer.worker, answer.task), ())
            candidates = (other for other in others if _same_question(old[other], answer))
            if (match := next((other for other in candidates if test(old[other], answer)), None)) is not None:
                pairs[at] = match
                free[answer.worker, answer.task].remove(match)
    return pairs


def _same_question(one: GoldAnswer, other: GoldAnswer) -> bool:
    """A file that holds one of several questions may have lost its name."""
    return one.question == other.question or (not (one.question and other.question) and one.design == other.design)


def _in_same_sitting(one: GoldAnswer, other: GoldAnswer) -> bool:
    return (one.assignment, one.design) == (other.assignment, other.design)


def _could_be_same(one: GoldAnswer, other: GoldAnswer) -> bool:
    return not (one.ours and other.ours) or (one.design == other.design and not (one.assignment and other.assignment))


def same_terms(one: GoldAnswer, other: GoldAnswer) -> bool:
    draw = () if one.terms or other.terms else ("scored_gold", "seed")
    promise = ("terms", "checked") if one.terms and other.terms else ()
    return all(getattr(one, name) == getattr(other, name) for name in ("answer", "design", *draw, *promise))


class Merged(NamedTuple):
    answers: list[GoldAnswer]  # every one, once
    new: list[GoldAnswer]  # those that the ledger lacked
    changed: int  # how many differ from what was paid


def merge(paid: Sequence[GoldAnswer], current: Sequence[GoldAnswer]) -> Merged:
    """An answer that was paid keeps its terms, but takes corrected gold and details that it lacked."""
    merged, pairs = list(paid), pair_up(paid, current)
    for at, before in pairs.items():
        if (old := paid[before]).design == (answer := current[at]).design:
            details = {name: getattr(old, name) or getattr(answer, name) for name in ("ours", "assignment", "question")}
            promise = {} if old.terms else {name: getattr(answer, name) for name in ("terms", "checked", "unanswered")}
            merged[before] = old._replace(truth=answer.truth, **details, **promise)
    new = [answer for at, answer in enumerate(current) if at not in pairs]
    return Merged(merged + new, new, sum(not same_terms(paid[old], current[at]) for at, old in pairs.items()))
