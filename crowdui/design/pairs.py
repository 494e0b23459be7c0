"""Designing a question that compares two sides, which the page swaps at random."""

from collections.abc import Iterable, Sequence

import numpy as np

from crowdui.base.errors import CrowdUIError
from crowdui.base.labels import label_matcher
from crowdui.base.numbers import exact
from crowdui.base.text import listing
from crowdui.design.base_design import BaseDesign
from crowdui.design.kinds import kind_of
from crowdui.design.mirror import exchanged, mirror


def read_sides(labels: Sequence[str], pair: object) -> tuple[str, ...]:
    """The two labels that `pair` names, in the order of the labels."""
    given = list(pair) if isinstance(pair, Iterable) and not isinstance(pair, str) else [pair]
    sides = set(map(label_matcher(labels), map(str, given)))
    if len(given) != 2 or len(sides - {None}) != 2:
        raise CrowdUIError(f"The `pair` must be two of the labels ({listing(labels)}), but got {listing(given)}.")
    return tuple(label for label in labels if label in sides)


def evened(labels: Sequence[str], prior: Sequence[float], sides: Sequence[str], *, ordered: bool) -> tuple[float, ...]:
    """The prior as a worker meets it, who sees each item either way round."""
    order = exchanged(labels, sides[0], sides[1], ordered=ordered)
    return tuple(
        p if p == prior[at] else float((exact(p) + exact(prior[at])) / 2) for p, at in zip(prior, order, strict=True)
    )


def check_even_handed(design: BaseDesign) -> None:
    """Refuse goals, or a question of the user's own, that tell the two sides apart."""
    one, other = design.pair
    order = exchanged(design.labels, one, other, ordered=kind_of(design).ordered)
    goals = np.asarray(design.recall or design.costs or np.zeros(len(order)))
    if not np.array_equal(goals, goals[np.ix_(*[order] * goals.ndim)]):
        raise CrowdUIError(f"A `pair` treats {one!r} and {other!r} alike. Give both the same `costs` or `recall`.")
    try:
        mirror(design, one, other)
    except CrowdUIError:
        raise CrowdUIError(
            f"A `pair` treats {one!r} and {other!r} alike, and this question does not. Give each choice a mirror "
            "image, as the `thresholds` 0.3 and 0.7 have, or let the question be searched for."
        ) from None
