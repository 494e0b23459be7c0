"""What an answer to a pair means once its two sides are swapped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crowdui.base.errors import CrowdUIError
from crowdui.design.base_design import Answer, BaseDesign
from crowdui.design.kinds import kind_of


@dataclass(frozen=True, eq=False)
class Mirror:
    """Turns an answer about swapped sides into the answer about the sides as stored. It is its own inverse."""

    order: tuple[int, ...]  # for each label, the position of the one that it becomes
    choices: dict[str, str]

    def __call__(self, answer: Answer) -> Answer:
        return self.choices[answer] if isinstance(answer, str) else tuple(answer[at] for at in self.order)


def opposites(size: int, first: int, second: int, scale: Sequence[int] | None) -> list[int]:
    """For each label, the position of the one that it becomes when the two sides change places. A scale is reversed."""
    moves = {first: second, second: first} if scale is None else dict(zip(scale, reversed(scale), strict=True))
    return [moves.get(at, at) for at in range(size)]


def exchanged(labels: Sequence[str], one: str, other: str, *, ordered: bool) -> list[int]:
    """The `opposites` of a design's labels. Those whose meaning a swap would change are refused."""
    first, second = labels.index(one), labels.index(other)
    order = opposites(len(labels), first, second, range(len(labels)) if ordered else None)
    if order[first] != second:
        raise CrowdUIError(f"On a scale, {one!r} and {other!r} must be equally far from its two ends.")
    for label in (label for label in labels if not ordered and label not in (one, other)):
        twin = re.sub(rf"(?<!\w){re.escape(one)}(?!\w)", lambda _: other, label)
        if twin != label and twin in labels:  # they would keep their places, and so change their meaning
            raise CrowdUIError(
                f"Labels such as {label!r} and {twin!r} take sides too. List all the labels as a scale from one side "
                "to the other, and design it as `ordered`."
            )
    return order


def mirror(design: BaseDesign, one: str, other: str) -> Mirror:
    """The mirror that exchanges two labels, and reverses a scale. A design that tells the two apart is refused."""
    order = exchanged(design.labels, one, other, ordered=kind_of(design).ordered)
    rows = dict(zip(design.table, design.choices, strict=False))
    images = [rows.get(tuple(row[at] for at in order)) for row in design.table]
    if not np.allclose(design.prior, np.take(design.prior, order)) or None in images:
        raise CrowdUIError(
            f"The sides of a pair are swapped at random, so its design must treat {one!r} and {other!r} alike, and "
            "this one does not. Give them equal shares, and name them as its `pair` when you design it."
        )
    return Mirror(tuple(order), {c.id: image.id for c, image in zip(design.choices, images, strict=True) if image})
