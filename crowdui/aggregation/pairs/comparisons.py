"""Answers to a pair as arrays: who was compared, who won, and on which side each was shown."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crowdui.base.arrays import Floats, Ints

LEAST_BALANCE = 5  # the fewest answers in each order of the sides, about, from which a lean is measured


@dataclass(frozen=True, eq=False)
class Comparisons:
    """Each item sets a system against an opponent. `vote` and `side` are from the system's point of view."""

    system: Ints  # [item]
    opponent: Ints  # [item]
    item: Ints  # [answer]
    worker: Ints  # [answer]
    vote: Ints  # [answer]: 1 for the system, -1 for its opponent, and 0 for neither
    side: Ints  # [answer]: 1 if the system was shown first, -1 if second, and 0 if that is not known

    def of_items(self, kept: Ints) -> "Comparisons":
        """`kept` is in rising order."""
        places = np.full(len(self.system), -1)
        places[kept] = np.arange(len(kept))
        rows = places[self.item] >= 0
        answers = (places[self.item[rows]], self.worker[rows], self.vote[rows], self.side[rows])
        return Comparisons(self.system[kept], self.opponent[kept], *answers)

    def turned(self, sign: Ints) -> "Comparisons":
        """The same answers, from the opponent's point of view for the items whose `sign` is -1."""
        system, opponent = np.where(sign > 0, [self.system, self.opponent], [self.opponent, self.system])
        return Comparisons(
            system, opponent, self.item, self.worker, self.vote * sign[self.item], self.side * sign[self.item]
        )

    @cached_property
    def matchup(self) -> Ints:
        """[item]: the same number for the same two systems in the same order."""
        return np.unique(self.system * (self.opponent.max() + 1) + self.opponent, return_inverse=True)[1]

    @cached_property
    def per_item(self) -> Ints:
        return np.bincount(self.item)

    @cached_property
    def side_contrast(self) -> Floats:
        """[answer]: its side, less the mean side of its matchup. Only this tells a lean from a better system."""
        matchup, known = self.matchup[self.item], self.side != 0
        mean = np.bincount(matchup, self.side) / np.maximum(np.bincount(matchup, known), 1)
        return np.asarray((self.side - mean[matchup]) * known)

    @property
    def shows_lean(self) -> bool:
        return bool(self.side_contrast @ self.side_contrast >= 2 * LEAST_BALANCE)
