"""Notice ids that a spreadsheet has respelt, so that answers are not paid again under a new spelling."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import fold
from crowdui.base.text import counted, listing
from crowdui.payment.records import GoldAnswer

_NUMBER = re.compile(r"[+-]?[0-9]+([.,][0-9]+)?(e[+-]?[0-9]{1,3})?")
_GROUPED = re.compile(r"[0-9]{1,3}([,. ][0-9]{3}){2,}")  # with only one mark, it may be a decimal
_FORMULA = re.compile(r'="(.*)"')  # a way to make a spreadsheet keep an id as text
_ROUNDED = re.compile(r"[0-9]([.,][0-9]+)?[Ee]\+[0-9]{2,3}")
_LONG = 10**11  # a spreadsheet shows a number from here on in scientific notation
# It keeps 15 digits, and writes as few as 3 of them, in a form that `_ROUNDED` refuses. A float keeps about 17.
_ROUNDINGS = [Context(digits, way) for digits in (3, 6, 15) for way in (ROUND_HALF_UP, ROUND_HALF_EVEN)]
_ROUNDINGS.append(Context(15, ROUND_DOWN))


@lru_cache(maxsize=65_536)
def _readings(text: str) -> tuple[object, ...]:
    """What an id is without its spelling, and then all that a spreadsheet might round it to."""
    folded = fold(text).removeprefix("'")
    if formula := _FORMULA.fullmatch(folded):
        folded = formula[1]
    if _GROUPED.fullmatch(folded):
        folded = re.sub("[^0-9]", "", folded)
    if not _NUMBER.fullmatch(folded):
        return (folded,)
    number = Decimal(folded.replace(",", "."))
    if abs(number) < _LONG:
        return (number,)
    return (
        number,
        *(context.plus(number) for context in _ROUNDINGS),
        Decimal(repr(float(number))),
        Decimal(float(number)),
    )


def alike(one: str, other: str) -> bool:
    """Whether two ids are the same but for what a spreadsheet does: case, leading zeros and rounding."""
    return _readings(one)[0] in _readings(other) or _readings(other)[0] in _readings(one)


def _lookalikes(ids: Iterable[str]) -> dict[str, set[str]]:
    """For each id, all that are alike, itself included."""
    exactly, found = defaultdict(set), defaultdict(set)
    for text in (ids := set(ids)):
        exactly[_readings(text)[0]].add(text)
    for text in ids:
        for other in {other for reading in _readings(text) for other in exactly.get(reading, ())}:
            found[text].add(other)
            found[other].add(text)
    return found


def check_spelling(
    new: Collection[GoldAnswer], known: Collection[GoldAnswer], distinct: Collection[str], *, one_file: bool = False
) -> None:
    """Refuse a `new` answer that may be one of the `known` ones respelt, unless its worker is `distinct`.

    Two new answers in `one_file` draw only a warning, since a spreadsheet would have respelt both.
    """
    workers, tasks = (_lookalikes(_ids(one)[part] for one in (*known, *new)) for part in (0, 1))
    at: dict[tuple[str, str], list[GoldAnswer]] = defaultdict(list)
    for answer in known:
        at[answer.worker, answer.task].append(answer)
    beside, doubts, caution = set(new if one_file else ()), dict[str, str](), ""
    for answer in (one for one in new if one.worker not in distinct):
        for twin in (one for w in workers[answer.worker] for t in tasks[answer.task] for one in at.get((w, t), ())):
            if twin.worker not in distinct and (change := _respelling(answer, twin)):
                if twin not in beside:
                    doubts.setdefault(answer.worker, f"{change}, and could be paid twice")
                elif twin.answer == answer.answer:
                    caution = change
        for text in filter(_ROUNDED.fullmatch, (answer.worker, answer.assignment)):
            doubts.setdefault(answer.worker, f"The id {text!r} looks like a number that has lost its last digits")
    if doubts:
        raise CrowdUIError(
            f"{next(iter(doubts.values()))}. A spreadsheet does this to ids when it saves a file. Give the platform's "
            "own download, or the database. If these answers really are new work, name the "
            f"{counted(len(doubts), 'worker')} in `distinct`: {listing(sorted(doubts), most=20)}."
        )
    if caution:
        warn(f"{caution}. Both are in one file, so both are paid. Check that no rows were pasted in twice.")


def _ids(answer: GoldAnswer) -> tuple[str, str, str]:
    return answer.worker, answer.task, answer.assignment


def _respelling(one: GoldAnswer, other: GoldAnswer) -> str | None:
    """How two answers, whose workers and tasks are alike, differ, if they could be the same one."""
    if one.question != other.question or (one.ours and other.ours and one.design != other.design):
        return None
    in_sittings = one.ours and other.ours and one.assignment and other.assignment
    if in_sittings and not alike(one.assignment, other.assignment):
        return None
    names = ("worker", "task", "assignment") if in_sittings else ("worker", "task")
    changes = zip(names, _ids(one), _ids(other), strict=False)
    return next((f"The {name} {now!r} looks like {was!r} respelt" for name, now, was in changes if now != was), None)


def warn_of_respelt_gold(answered: set[str], gold: Collection[str]) -> None:
    """A gold task that is spelt otherwise in the answers would earn nothing."""
    if unanswered := set(gold) - answered:
        others = answered.difference(gold)
        tasks = _lookalikes(unanswered | others)
        if pairs := sorted((task, other) for task in unanswered for other in tasks[task] & others):
            warn(
                f"The gold has the task {pairs[0][0]!r}, and the answers have {pairs[0][1]!r}, which earns nothing "
                f"({counted(len(pairs), 'such task')} in all). If a spreadsheet has respelt them, give the first files."
            )
