"""Show a pair on either side at random, to workers who may lean toward one."""

import numpy as np

from crowdui.base.arrays import Floats, Ints, Mask
from crowdui.design.design import Design
from crowdui.design.mirror import mirror


def as_stored(
    design: Design,
    pair: tuple[str, str],
    given: Ints | Floats,
    *,
    swapped: Mask,
    by_side: Mask,
    habitual: Mask,
    lean: float,
) -> Ints | Floats:
    """Choices or stated beliefs, unswapped. Those `by_side` go to the left, or if `lean` is negative to the right.

    A spammer's habit is a place on the screen, so `habitual` answers change with the sides too.
    """
    sure, turn = np.eye(len(design.labels))[design.labels.index(pair[lean < 0])], mirror(design, *pair)
    given, mirrored = given.copy(), swapped & (by_side | habitual)
    if given.ndim == 2:
        given[by_side] = sure
        given[mirrored] = given[mirrored][:, turn.order]
    else:
        ids = [choice.id for choice in design.choices]
        given[by_side] = design.respond(sure[None]).argmax()
        given[mirrored] = np.array([ids.index(turn.choices[one]) for one in ids])[given[mirrored].astype(int)]
    return given
