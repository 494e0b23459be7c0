"""Work on one of several questions: say which one a message is about, and which ones an option is for."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from crowdui.answers.collected import Collected
from crowdui.base.errors import CrowdUIError, CrowdUIWarning, warn
from crowdui.base.labels import label_matcher
from crowdui.base.text import listing
from crowdui.design.mistake_costs import Costs, cost_matrix
from crowdui.tables.cells import tally

T = TypeVar("T")
_HELD: ContextVar[dict[str, list[str]]] = ContextVar("held")  # each warning, with its questions


@contextmanager
def about(question: str) -> Iterator[None]:
    """Put the question's name, if it has one, before each warning and refusal."""
    if not question:
        yield
        return
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", CrowdUIWarning)
            yield
    except CrowdUIError as error:
        raise CrowdUIError(f"Question {question!r}: {error}") from error
    for one in caught:
        if one.category is CrowdUIWarning:
            with said_once():
                _HELD.get().setdefault(str(one.message), []).append(question)
        else:
            warnings.warn_explicit(one.message, one.category, one.filename, one.lineno)


@contextmanager
def said_once() -> Iterator[None]:
    """Hold the warnings of `about` until the end, so that one which is true of several questions names them all."""
    if _HELD.get(None) is not None:
        yield
        return
    held: dict[str, list[str]] = {}
    token = _HELD.set(held)
    try:
        yield
    finally:
        _HELD.reset(token)
    for message, questions in held.items():
        names = dict.fromkeys(questions)
        warn(f"{'Question' if len(names) == 1 else 'Questions'} {listing(names, most=5)}: {message}")


def orders_for(parts: Mapping[str, Collected], order: Sequence[str] | None, arm: str | None) -> dict[str, Any]:
    """Of several questions, an order is for those whose labels it names."""
    if order is None or len(parts) == 1:
        return dict.fromkeys(parts, order)
    match = label_matcher(order)
    return _for_some({name: all(map(match, _labels(part, arm))) for name, part in parts.items()}, order, "order")


def costs_by_question(labels: Mapping[str, Sequence[str]], costs: Costs | None) -> dict[str, Any]:
    """And costs are for those that have the labels which they name."""
    if costs is None or len(labels) == 1:
        return dict.fromkeys(labels, costs)
    return _for_some({name: _can_cost(own, costs) for name, own in labels.items()}, costs, "costs")


def _labels(part: Collected, arm: str | None) -> Sequence[str]:
    if part.arms:
        return next(iter(part.arms.values())).labels
    return list(tally(part.read(arm=arm)["label"]))


def _can_cost(labels: Sequence[str], costs: Costs) -> bool:
    try:
        cost_matrix(labels, costs)
    except CrowdUIError:
        return False
    return True


def _for_some(fits: Mapping[str, bool], value: T, option: str) -> dict[str, T | None]:
    if not any(fits.values()):
        raise CrowdUIError(f"`{option}` fits the labels of no question ({listing(fits)}). Check it, or leave it out.")
    return {name: value if fit else None for name, fit in fits.items()}
